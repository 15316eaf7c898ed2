// The cases, and how a result is judged. Each named case is a way that modes go wrong.
#include "common/harness/machine.h"
#include "common/harness/random_data.h"
#include "common/huge_pages.h"
#include "mode/harness/lab.h"

namespace cudalabs::mode {
namespace {

constexpr size_t bench_size = size_t{1} << 28;
constexpr uint32_t scatter = 2654435761U;

using Draw = std::function<int32_t(Random &)>;
using Source = std::function<Values(Random &)>;

Inputs from(const Source &source) {
  return [source](Random &random) { return arguments_of(source(random)); };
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
Inputs count_past(size_t count) {
  return [=](Random &random) {
    const auto common = static_cast<int32_t>(random.below(1 << 30));
    Values values(count + 1003, common);
    for (int32_t i = 0; i < 1000; ++i) values[count / 1000 * i] = -1 - i;
    return arguments_of(std::move(values)).with_answer(std::array{Mode{common, count + 3}});
  };
}

Inputs random_case(Random &random) {
  const size_t size = random.below(4) == 0 ? 1 + random.size(14) : 16'000 + random.size(18);
  return [size, misalignment = sizeof(int32_t) * random.below(4)](Random &data) {
    return arguments_of(close_counts(size, data)).misaligned_by({misalignment});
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

Exercise this_exercise() {
  using enum Size;
  constexpr uint64_t all_values = uint64_t{1} << 32;
  const std::vector<Exercise::NamedCase> cases = {
      {"one-value", from(fixed({-7}))},
      {"ties", from(fixed({1, 2, 3, 3, 2}))},
      {"range-overflow", from(fixed({INT32_MAX, INT32_MIN, 0, INT32_MIN, INT32_MAX}))},
      {"top-of-range", from(drawn(30'001, uniform(9, INT32_MAX - 8)))},
      {"across-zero", from(drawn(40'000, uniform(300'000, -150'000)))},
      {"skewed", from(drawn(30'000, zipf))},
      {"far-outlier", from(hiding(INT32_MIN, 1, drawn(20'000, uniform(10))))},
      {"hidden-mode", from(hiding(1 << 30, 5'000, drawn(30'000, uniform(10))))},
      {"hidden-tie", from(hiding(-99'999, 10'000, drawn(20'000, uniform(1))))},
      {"strays-lose",
       from(hiding(1 << 29, 7'000, hiding(-1 << 29, 7'000, drawn(24'000, uniform(1)))))},
      {"hidden-majority", from(hiding(1 << 30, 19'000, drawn(30'000, uniform(10))))},
      {"hidden-rival", from(hiding(12'345, 1'850, drawn(30'000, zipf)))},
      {"scattered-keys", from(drawn(50'000, uniform(700, 0, scatter)))},
      {"too-many-keys", from(drawn(150'000, few_keys_and_a_tail))},
      {"ascending", from(in_order(drawn(20'003, uniform(3'000, 5, scatter))))},
      {"descending", from(in_order(drawn(20'003, uniform(3'000, 5, scatter)), std::greater()))},
      {"nearly-sorted", from(hiding(0, 2, in_order(drawn(60'000, uniform(9'000, 0, scatter)))))},
      {"three-kinds-of-group", from(groups_of({3, 8'189, 8'193, 65'535, 65'536, 160'001}))},
      {"full-groups", from(groups_of({65'535, 65'535, 65'535, 65'535, 65'535})), full},
      {"colliding-keys", from(drawn(1'000'000, uniform(60'000, 7, 1 << 16))), full},
      {"random-groups", from(random_groups), full},
      {"small-groups", from(drawn(2'000'000, uniform(all_values))), full},
      {"past-24-bits", count_past(1 << 24), grid},
      {"range-10", from(drawn(bench_size, uniform(10))), timed},
      {"range-32k", from(drawn(bench_size, uniform(1 << 15))), timed},
      {"range-1m", from(drawn(bench_size, uniform(1 << 20))), timed},
      {"zipf", from(drawn(bench_size, zipf)), timed},
      {"full", from(drawn(bench_size, uniform(all_values))), timed},
      {"strays", from(drawn(bench_size, two_clusters)), timed},
      {"hostile", from(hiding(-7, bench_size / 100, drawn(bench_size, false_favourite))), timed},
      {"keys-1000", from(drawn(bench_size, uniform(1000, 0, scatter))), timed},
      {"keys-50k", from(drawn(bench_size, uniform(50'000, 0, scatter))), timed},
      {"sorted", from(runs_of_16), timed},
      {"normal", from(drawn(bench_size, wide_normal)), timed},
      {"short", from(drawn(1 << 20, uniform(100))), timed},
      {"medium-range-1m", from(drawn(3'000'000, uniform(1'000'000))), timed},
      {"medium-full", from(drawn(1 << 24, uniform(all_values))), timed},
      {"past-31-bits", count_past(size_t{1} << 31), huge},
  };
  return {.cases = cases,
          .random_case = random_case,
          .counted = from(drawn(1 << 18, uniform(1 << 10))),
          .timed = from(drawn(bench_size / 2, uniform(1 << 20)))};
}

Rules rules() {
  const auto other_data = [](const Sizes &of, Random &random) {
    return arguments_of(close_counts(of[0], random));
  };
  return {on_cpu("ref", ref_mode), find_wrong_mode<Mode>, other_data};
}

Lab handout_lab() {
  using enum Command;
  const Lab lab{
      .name = "mode",
      .summary = "Finds the most frequent of some integers; of several, the smallest.",
      .options = {{"size", "N", {classic}, "how many values (default: 2^22; with --verbose, 30)"},
                  {"range", "N", {classic}, "draw them from 0 to N - 1 (default: 10)"},
                  {"verbose", "", {classic}, "show the data, sorted too, and its counts"}},
      .variants = {on_gpu(), floor_that_reads(1)},
      .past_random_sizes = "colliding-keys",
      .largest_simulated_case = 1 << 18};
  return lab_of(this_exercise(), rules(), lab);
}

}  // namespace cudalabs::mode
