// The general histogram's inputs, for `check` and `bench`. Each brings its own table of variants.
#pragma once

#include "common/harness/lab.h"
#include "histogram/tool/general_variants.h"

namespace cudalabs::histogram {

struct GeneralSpec {
  SampleType type = SampleType::u32;
  Binning binning;
  size_t width = 0;
  size_t height = 1;
  size_t padding = 0;
  bool paired = false;
  bool saturating = false;
  bool accumulate = false;                      // Onto the harness's poison.
  std::array<size_t, 2> misalignment = {0, 0};  // In samples.

  GeneralForm form() const { return {type, binning, saturating, accumulate}; }
};

// Gives the value of a sample in `values` (side 0) or in `paired` (side 1). Threads share it.
using DrawSample = std::function<double(Random &, size_t index, int side)>;

Problem general_problem(const GeneralSpec &spec, const DrawSample &draw, Random &random);

inline Maker sampled(const GeneralSpec &spec, const DrawSample &draw) {
  return [=](Random &random) { return general_problem(spec, draw, random); };
}

inline Binning line(uint32_t bins, bool all_valid = false) {
  return {.columns = {bins}, .all_valid = all_valid};
}

inline DrawSample uniform(uint32_t bins) {
  return [bins](Random &random, size_t, int) { return random.below(bins); };
}

// Values in the bins, on and beside their edges, and unless all must be valid, outside them.
Problem awkward_problem(const GeneralSpec &spec, Random &random);

GeneralSpec random_spec(Random &random);
Problem random_general_problem(Random &random);
std::vector<Case> general_cases();  // With the benchmarks last.
std::vector<Case> general_benchmarks();

}  // namespace cudalabs::histogram
