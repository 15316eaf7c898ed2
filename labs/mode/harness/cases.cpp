// The inputs of `check` and `bench`. Each named one is a way that modes go wrong.
#include "common/harness/random_data.h"
#include "common/huge_pages.h"
#include "mode/harness/lab.h"

namespace cudalabs::mode {
namespace {

constexpr size_t bench_size = size_t{1} << 28;
constexpr uint32_t scatter = 2654435761U;

using Draw = std::function<int32_t(Random &)>;
using Source = std::function<Values(Random &)>;

Maker from(const Source &source) {
  return [source](Random &random) { return problem_of(source(random)); };
}

Maker solved_by(decltype(ref_mode) *solve, const Source &source) {
  return [=](Random &random) {
    Values values = source(random);
    const Mode gold = solve(values.data(), values.size());
    return problem_of(std::move(values), gold);
  };
}

Source fixed(const Values &values) {
  return [values](Random &) { return values; };
}

Source drawn(size_t size, const Draw &draw) {
  return [=](Random &random) { return draw_values(size, random, draw); };
}

Draw uniform(uint64_t range, uint32_t first = 0, uint32_t stride = 1) {
  return [=](Random &random) { return static_cast<int32_t>(first + random.below(range) * stride); };
}

int32_t zipf(Random &random) {
  static const auto rank = zipf_ranks(1 << 24);
  return static_cast<int32_t>(rank(random) * scatter);
}

int32_t wide_normal(Random &random) { return static_cast<int32_t>(normal(random) * 1e6F); }

template <class Order = std::less<>>
Source in_order(const Source &source, Order order = {}) {
  return [=](Random &random) {
    Values values = source(random);
    std::ranges::sort(values, order);
    return values;
  };
}

// Ascending, in runs of 16 but for one of 32.
Values runs_of_16(Random &random) {
  auto values = large_buffer<Values>(bench_size);
  const size_t merged = 1 + random.below(bench_size / 16 - 1);
#pragma omp parallel for
  for (size_t i = 0; i < bench_size; ++i)
    values[i] = static_cast<int32_t>(97 * (i / 16 - (i / 16 == merged ? 1 : 0)));
  return values;
}

// Most values are one of a few keys. Each of the rest is a key of its own.
int32_t few_keys_and_a_tail(Random &random) {
  return (random.below(4) == 0 ? uniform(uint64_t{1} << 32) : uniform(900, 0, scatter))(random);
}

// The values of a group share their low 16 bits. Each group has 1 to 64 different ones.
Source groups_of(const std::vector<size_t> &sizes) {
  return [sizes](Random &random) {
    Values values;
    for (const size_t size : sizes) {
      const uint32_t keys = 1 + random.size(6);
      std::generate_n(std::back_inserter(values), size,
                      std::bind_front(uniform(keys, random.next(), 1 << 16), std::ref(random)));
    }
    return values;
  };
}

Values random_groups(Random &random) {
  std::vector<size_t> sizes(200);
  std::ranges::generate(sizes, [&] { return random.size(18); });
  return groups_of(sizes)(random);
}

// `copies` of `hidden`, at random places.
Source hiding(int32_t hidden, size_t copies, const Source &source) {
  return [=](Random &random) {
    Values values = source(random);
    for (size_t left = copies; left > 0;) {
      int32_t &value = values[random.below(values.size())];
      if (std::exchange(value, hidden) != hidden) --left;
    }
    return values;
  };
}

// Two ranges, far apart.
int32_t two_clusters(Random &random) {
  return static_cast<int32_t>((random.below(100) < 44 ? 1 << 30 : 0) + random.below(8'000) * 250);
}

// A popular value that is not the mode. For a sort, each other key is a large group by itself, so
// its copies take turns at one counter, and the groups' own counters all share a bank.
int32_t false_favourite(Random &random) {
  return random.below(128) == 0 ? 7 : static_cast<int32_t>(random.below(1024) * 64 * scatter);
}

// One value occurs three times more than `count`, and 1000 others lie evenly among its copies.
Maker count_past(size_t count) {
  return [=](Random &random) {
    const auto common = static_cast<int32_t>(random.below(1 << 30));
    Values values(count + 1003, common);
    for (int32_t i = 0; i < 1000; ++i) values[count / 1000 * i] = -1 - i;
    return problem_of(std::move(values), Mode{common, count + 3});
  };
}

}  // namespace

Values draw_values(size_t size, Random &random, const Draw &draw) {
  auto values = large_buffer<Values>(size);
  for_each_seeded_block(size, random, [&](size_t begin, size_t end, Random &block_random) {
    for (size_t i = begin; i < end; ++i) values[i] = draw(block_random);
  });
  return values;
}

Values close_counts(size_t size, Random &random) {
  const uint32_t keys = 1 + random.size(22);
  const uint32_t stride = random.below(2) == 0 ? 1 : 1 + random.size(32);
  return drawn(size, uniform(keys, random.next(), stride))(random);
}

std::vector<Case> cases(decltype(ref_mode) *solve_timed) {
  using enum Size;
  constexpr uint64_t all_values = uint64_t{1} << 32;
  const auto solved = std::bind_front(solved_by, solve_timed);
  return {
      {"one-value", quick, from(fixed({-7}))},
      {"ties", quick, from(fixed({1, 2, 3, 3, 2}))},
      {"range-overflow", quick, from(fixed({INT32_MAX, INT32_MIN, 0, INT32_MIN, INT32_MAX}))},
      {"top-of-range", quick, from(drawn(30'001, uniform(9, INT32_MAX - 8)))},
      {"across-zero", quick, from(drawn(40'000, uniform(300'000, -150'000)))},
      {"skewed", quick, from(drawn(30'000, zipf))},
      {"far-outlier", quick, from(hiding(INT32_MIN, 1, drawn(20'000, uniform(10))))},
      {"hidden-mode", quick, from(hiding(1 << 30, 5'000, drawn(30'000, uniform(10))))},
      {"hidden-tie", quick, from(hiding(-99'999, 10'000, drawn(20'000, uniform(1))))},
      {"strays-lose", quick,
       from(hiding(1 << 29, 7'000, hiding(-1 << 29, 7'000, drawn(24'000, uniform(1)))))},
      {"hidden-majority", quick, from(hiding(1 << 30, 19'000, drawn(30'000, uniform(10))))},
      {"hidden-rival", quick, from(hiding(12'345, 1'850, drawn(30'000, zipf)))},
      {"scattered-keys", quick, from(drawn(50'000, uniform(700, 0, scatter)))},
      {"too-many-keys", quick, from(drawn(150'000, few_keys_and_a_tail))},
      {"ascending", quick, from(in_order(drawn(20'003, uniform(3'000, 5, scatter))))},
      {"descending", quick,
       from(in_order(drawn(20'003, uniform(3'000, 5, scatter)), std::greater()))},
      {"nearly-sorted", quick,
       from(hiding(0, 2, in_order(drawn(60'000, uniform(9'000, 0, scatter)))))},
      {"three-kinds-of-group", quick, from(groups_of({3, 8'189, 8'193, 65'535, 65'536, 160'001}))},
      {"full-groups", full, from(groups_of({65'535, 65'535, 65'535, 65'535, 65'535}))},
      {"colliding-keys", full, from(drawn(1'000'000, uniform(60'000, 7, 1 << 16)))},
      {"random-groups", full, from(random_groups)},
      {"small-groups", full, from(drawn(2'000'000, uniform(all_values)))},
      {"past-24-bits", grid, count_past(1 << 24)},
      {"range-10", timed, solved(drawn(bench_size, uniform(10)))},
      {"range-32k", timed, solved(drawn(bench_size, uniform(1 << 15)))},
      {"range-1m", timed, solved(drawn(bench_size, uniform(1 << 20)))},
      {"zipf", timed, solved(drawn(bench_size, zipf))},
      {"full", timed, solved(drawn(bench_size, uniform(all_values)))},
      {"strays", timed, solved(drawn(bench_size, two_clusters))},
      {"hostile", timed, solved(hiding(-7, bench_size / 100, drawn(bench_size, false_favourite)))},
      {"keys-1000", timed, solved(drawn(bench_size, uniform(1000, 0, scatter)))},
      {"keys-50k", timed, solved(drawn(bench_size, uniform(50'000, 0, scatter)))},
      {"sorted", timed, solved(runs_of_16)},
      {"normal", timed, solved(drawn(bench_size, wide_normal))},
      {"short", timed, from(drawn(1 << 20, uniform(100)))},
      {"medium-range-1m", timed, solved(drawn(3'000'000, uniform(1'000'000)))},
      {"medium-full", timed, solved(drawn(1 << 24, uniform(all_values)))},
      {counted_case, timed, from(drawn(1 << 18, uniform(1 << 10)))},
      {graded_case, timed, solved(drawn(bench_size / 2, uniform(1 << 20)))},
      {"past-31-bits", huge, count_past(size_t{1} << 31)},
  };
}

Problem random_problem(Random &random) {
  const size_t size = random.below(4) == 0 ? 1 + random.size(14) : 16'000 + random.size(18);
  const size_t misalignment = sizeof(int32_t) * random.below(4);
  return problem_of(close_counts(size, random), {}, misalignment);
}

}  // namespace cudalabs::mode
