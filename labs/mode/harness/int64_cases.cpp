#include "mode/harness/int64_cases.h"

#include "common/harness/machine.h"
#include "common/harness/variant_table.h"
#include "common/huge_pages.h"
#include "mode/harness/cub_peer.h"
#include "mode/harness/opt_methods.h"
#include "mode/library/hash.h"
#include "mode/tool/int64.h"

namespace cudalabs::mode {
namespace {

Variants all_int64_variants() {
  Variants table = int64_variants();
  table.insert(
      table.end(),
      {on_gpu("opt-sampled", CUDA_ONLY(always_sample<int64_t>), opt_mode_i64_workspace_bytes),
       on_gpu("opt-partition", CUDA_ONLY(always_partition<int64_t>), opt_mode_i64_workspace_bytes),
       on_gpu("cub", CUDA_ONLY(cub_mode<int64_t>), cub_workspace_bytes<int64_t>),
       floor_that_reads(1)});
  return table;
}

// On long inputs the CPU path gives the expected answer. `check` compares it with the reference.
Problem int64_problem(std::vector<int64_t> values) {
  const auto solve = values.size() > 1 << 22 ? cpu_mode<int64_t> : ref_mode_i64;
  const size_t size = values.size();
  Problem problem = problem_of({on_cpu("ref", solve), find_wrong_mode<ModeI64>},
                               arguments_of<ModeI64>(std::move(values)));
  problem.with_other_data = [size](Random &random) {
    Arguments narrow = arguments_of(close_counts(size, random));
    return widened_at_random(problem_of(rules(), narrow.with_answer(std::array{Mode{}})), random);
  };
  problem.variant_for = namesakes_in(all_int64_variants());
  return problem;
}

// Value number `i` is `draw(i, random)`.
Case drawn_int64(const char *name, size_t size, uint64_t (*draw)(size_t, Random &)) {
  const auto make = [=](Random &random) {
    auto values = large_buffer<std::vector<int64_t>>(size);
    for_each_seeded_block(size, random, [&](size_t begin, size_t end, Random &draws) {
      for (size_t i = begin; i < end; ++i) values[i] = static_cast<int64_t>(draw(i, draws));
    });
    return int64_problem(std::move(values));
  };
  return {name, Size::timed, make, {"opt", "cub", "read"}};
}

// A thin tail makes `opt` widen the range that it counts, which must not wrap around to the least
// int64. That one ties for the mode, and is too rare for the sample to see.
Problem tie_past_the_top(Random &random) {
  std::vector<int64_t> values(2'200'000);
  for (int64_t &value : values)
    value = INT64_MAX - std::min(random.below(1'800'000), random.below(1'800'000));
  std::fill_n(values.begin() + 1, cpu_mode(values.data(), values.size()).count, INT64_MIN);
  return int64_problem(std::move(values));
}

// All 20,000 keys would have the same hash, if its multiplier were known.
Problem colliding_keys(Random &random) {
  std::vector<int64_t> values(100'000);
  for (int64_t &value : values) {
    const uint32_t high = random.below(20'000);
    value = static_cast<int64_t>(uint64_t{high} << 32 | -scrambled(high));
  }
  return int64_problem(std::move(values));
}

}  // namespace

Problem widened(const Problem &narrow, Widening how) {
  const auto from = view_as<int32_t>(narrow.operands.inputs[0]);
  std::vector<int64_t> values(from.size());
  for (size_t i = 0; i < from.size(); ++i)
    values[i] = static_cast<int64_t>(from[i] * how.factor + how.shift);
  Problem wide = int64_problem(std::move(values));
  wide.misalignments = {narrow.misalignments[0] / sizeof(int32_t) % 2 * sizeof(int64_t)};
  wide.with_other_data = [narrow](Random &random) {
    return widened_at_random(narrow.with_other_data(random), random);
  };
  return wide;
}

Problem widened_at_random(const Problem &narrow, Random &random) {
  const uint64_t factor = random.below(2) == 0 ? 1 : uint64_t{1} + random.size(32);
  return widened(narrow, {factor, random.below(2) == 0 ? 0 : static_cast<int64_t>(random.next())});
}

std::vector<Case> int64_cases() {
  const auto like = [narrow = handout_lab().cases](const char *name, Size size,
                                                   Widening how) -> Case {
    const Maker make = find_named(narrow, name, "case").make;
    return {concat("int64-", name), size,
            [=](Random &random) { return widened(make(random), how); }};
  };
  using enum Size;
  constexpr Widening far{1, -5'000'000'000'000'000'000}, to_top{1, INT64_MAX - INT32_MAX};
  constexpr Widening by_20_bits{1'000'003, 77}, to_high_half{uint64_t{1} << 32};
  constexpr Widening to_both_ends{(uint64_t{1} << 32) + 1, int64_t{1} << 31};
  constexpr size_t size = size_t{1} << 27;
  static constexpr uint64_t now = 1'800'000'000'000'000, odd = 0x9e3779b97f4a7c15;
  return {
      like("ties", quick, far),
      like("range-overflow", quick, to_both_ends),
      like("top-of-range", quick, to_top),
      like("across-zero", full, far),
      like("skewed", full, to_high_half),
      like("hidden-mode", full, far),
      like("hidden-tie", quick, by_20_bits),
      like("hidden-rival", full, by_20_bits),
      like("scattered-keys", full, to_high_half),
      like("too-many-keys", full, to_high_half),
      like("descending", quick, by_20_bits),
      like("ascending", full, to_high_half),
      like("nearly-sorted", full, far),
      like("random-groups", full, to_top),
      like("small-groups", full, by_20_bits),
      {"int64-colliding-keys", full, colliding_keys},
      {"int64-tie-past-the-top", full, tie_past_the_top},
      drawn_int64("range-10-int64", size, [](size_t, Random &r) { return now + r.below(10); }),
      drawn_int64("range-1m-int64", size, [](size_t, Random &r) { return now + r.below(1 << 20); }),
      drawn_int64("keys-1000-int64", size, [](size_t, Random &r) { return odd * r.below(1000); }),
      drawn_int64("keys-5m-int64", size,
                  [](size_t, Random &r) { return Random(r.below(5'000'000)).next(); }),
      drawn_int64("sorted-int64", size,
                  [](size_t i, Random &) { return now + i / 16 * 1'000'003; }),
      drawn_int64("32-bits-int64", size, [](size_t, Random &r) { return now + (r.next() >> 32); }),
      drawn_int64("40-bits-int64", size, [](size_t, Random &r) { return now + (r.next() >> 24); }),
      drawn_int64("full-int64", size, [](size_t, Random &r) { return r.next(); }),
      drawn_int64("short-int64", 1 << 20, [](size_t, Random &r) { return now + r.below(100); }),
  };
}

}  // namespace cudalabs::mode
