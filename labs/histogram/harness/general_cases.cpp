// The general histogram's cases for `check` and `bench`: each kind of sample, through each way of
// counting.
#include <bit>
#include <cmath>

#include "common/harness/zipf.h"
#include "histogram/harness/classic_input.h"
#include "histogram/harness/general_problem.h"
#include "histogram/library/even_bins.h"

namespace cudalabs::histogram {
namespace {

using enum SampleType;

constexpr size_t gigabyte = 1'000'000'000;

Maker sampled(const GeneralSpec &spec, const DrawSample &draw) {
  return [=](Random &random) { return general_problem(spec, draw, random); };
}

Maker awkward(const GeneralSpec &spec) {
  return [=](Random &random) { return awkward_problem(spec, random); };
}

Binning line(uint32_t bins, bool all_valid = false) {
  return {.columns = {bins}, .all_valid = all_valid};
}

DrawSample uniform(uint32_t bins) {
  return [bins](Random &random, size_t, int) { return random.below(bins); };
}

// An odd multiplier scatters the ranks over a power of two.
uint32_t zipf_id(uint32_t bins, Random &random) {
  return zipf_rank(bins, random) * 2654435761U % bins;
}

// The two sides of a pair are halves of one ID, which comes from the pair's index alone.
double zipf_pair(Random & /*random*/, size_t index, int side) {
  Random random(static_cast<int64_t>(index));
  return zipf_id(1 << 16, random) >> 8 * side & 0xff;
}

// In `full_from` samples every bin is reached often enough, but before that the last is missing.
DrawSample late_last_bin(uint32_t bins, size_t full_from) {
  return [=](Random &random, size_t index, int) {
    return random.below(index < full_from ? bins - 1 : bins);
  };
}

Problem classic_256x4096(Random &random) {
  const Grid grid = classic_input(INPUT_HEIGHT, INPUT_WIDTH, 0, 256, 4096, 8);
  const GeneralSpec spec{.binning = {{256}, {4096}, 8, true},
                         .width = grid.width,
                         .height = grid.height,
                         .padding = grid.pitch - grid.width,
                         .saturating = true};
  return sampled(spec, [&](Random &, size_t index, int) { return grid.ids()[index]; })(random);
}

void add_benchmarks(std::vector<Case> &cases) {
  const std::vector<std::string> variants = {"opt", "cub", "read"};
  for (const uint32_t bins : {4096, 32768, 65536, 1 << 20}) {
    const std::string name = bins == 1 << 20 ? "bins-1m" : concat("bins-", bins);
    const GeneralSpec spec{.binning = line(bins, true), .width = gigabyte / 4};
    const auto zipf = [bins](Random &random, size_t, int) { return zipf_id(bins, random); };
    cases.push_back({name, Size::huge, sampled(spec, uniform(bins)), variants});
    cases.push_back({name + "-zipf", Size::huge, sampled(spec, zipf), variants});
  }
  const GeneralSpec images{
      .type = u8, .binning = {{256}, {256}}, .width = 512'000'000, .paired = true};
  cases.push_back({"joint-u8", Size::huge, sampled(images, uniform(256)), variants});
  cases.push_back({"joint-u8-zipf", Size::huge, sampled(images, zipf_pair), variants});
  cases.push_back({"classic-256x4096", Size::huge, classic_256x4096, variants});
}

}  // namespace

GeneralSpec random_spec(Random &random) {
  GeneralSpec spec{.type = static_cast<SampleType>(random.below(5))};
  spec.paired = random.below(2) == 0;
  const bool is_2d = spec.paired || (spec.type == u32 && random.below(2) == 0);
  const auto axis = [&](unsigned max_bits) {
    const double low = nearest_float(random.between(-300, 100) / 7.0);
    const double high = nearest_float(low + 20 + random.below(1000) / 3.0);
    return Axis{1 + random.below(1U << random.between(1, max_bits)), low, high,
                spec.type == f32 && random.below(2) == 0};
  };
  spec.binning.columns = axis(is_2d ? 10 : 19);
  if (is_2d) spec.binning.rows = axis(10);
  if (!spec.paired) spec.binning.row_shift = std::bit_width(spec.binning.columns.bins);
  spec.width = 1 + random.size(17);
  spec.height = 1 + random.below(1 + 200'000 / spec.width);
  spec.padding = random.below(2) * random.below(40);
  spec.saturating = random.below(2) == 0;
  spec.accumulate = random.below(2) == 0;
  spec.misalignment[0] = random.below(16);
  spec.misalignment[1] = random.below(4) == 0 ? random.below(16) : spec.misalignment[0];
  return spec;
}

Problem random_general_problem(Random &random) {
  return awkward_problem(random_spec(random), random);
}

std::vector<Case> general_cases() {
  using enum Size;
  const auto constant = [](double value) {
    return [value](Random &, size_t, int) { return value; };
  };
  const Binning plane{{300, -1, 2}, {700, 0.1, 0.8}};
  std::vector<Case> cases = {
      {"no-samples", quick, awkward({.binning = line(5)})},
      {"one-bin", quick, awkward({.type = u8, .binning = line(1), .width = 70'001})},
      {"spilling-counters", quick,
       sampled({.type = u8, .binning = {{256}, {256}}, .width = 200'000, .paired = true},
               constant(255))},
      {"packed-ids", quick,
       awkward({.binning = {{300}, {700}, 9}, .width = 999, .height = 41, .padding = 6})},
      {"float-edges", quick,
       awkward({.type = f32, .binning = {{1000, 0.1, 0.7}}, .width = 50'000})},
      {"double-pairs", quick,
       awkward({.type = f64,
                .binning = plane,
                .width = 40'000,
                .paired = true,
                .misalignment = {0, 1}})},
      {"accumulating", quick,
       awkward({.type = u16, .binning = line(60'000), .width = 90'001, .accumulate = true})},
      {"stops-early", quick,
       sampled({.binning = line(3, true), .width = 4'200'000, .saturating = true}, uniform(3))},
      {"one-popular-bin", full,
       sampled({.binning = line(1 << 18, true), .width = 3'000'000}, constant(70'000))},
      {"most-bins", full,
       awkward({.binning = line(max_bins), .width = 1'000'000, .saturating = true})},
      {"full-late", full,
       sampled({.binning = line(100, true),
                .width = 3'000,
                .height = 6'000,
                .padding = 1,
                .saturating = true},
               late_last_bin(100, 17'990'000))},
  };
  for (int i = 1; i <= 60; ++i) cases.push_back({concat("job-", i), full, random_general_problem});
  add_benchmarks(cases);
  return cases;
}

}  // namespace cudalabs::histogram
