// The array histogram's inputs, for `check` and `bench`. Each brings its own table of variants.
#pragma once

#include "common/harness/lab.h"
#include "common/harness/strided.h"
#include "histogram/library/job.h"

namespace cudalabs::histogram {

struct DimensionSpec {
  NumberType type = NumberType::u32;
  Spacing spacing = Spacing::ids;
  Axis axis = {};
  DrawNumber draw = {};  // By default: in the bins, on and beside their edges, and outside them.
  NumberType edge_type = NumberType::f64;
  std::vector<long double> edges = {};
};

inline DimensionSpec ids_of(NumberType type, uint32_t bins, const DrawNumber &draw = {}) {
  return {type, Spacing::ids, {bins}, draw};
}
DimensionSpec with_edges(NumberType type, NumberType edge_type, std::vector<long double> edges,
                         const DrawNumber &draw = {});
std::vector<long double> logarithmic(uint32_t bins, double low, double high);

inline DrawNumber uniform(uint32_t bins) {
  return [bins](Random &random, size_t) { return random.below(bins); };
}
inline Shape flat(size_t size) { return {1, {size}}; }

// The inputs of a Call. The output is a Rejected, the totals, and then any density.
enum Input { column_samples, row_samples, sample_weights, all_edges };

// Real weights are multiples of a power of two, so that their sums are exact in any order.
struct ArraySpec {
  Shape shape;
  DimensionSpec columns;
  std::optional<DimensionSpec> rows = {};
  std::optional<NumberType> weights = {};
  std::vector<Strides> strides = {};  // Of each Input. The last serves for the rest.
  std::optional<unsigned> row_shift = {};
  bool all_valid = false;
  bool saturating = false;
  bool real_sums = false;   // Even of integer weights.
  bool accumulate = false;  // Onto the harness's poison.
  bool density = false;
  // `opt` is gpu_histogram. The shape has one or two axes, and only the rows may be padded.
  bool short_form = false;
  std::array<size_t, 3> misalignments = {};  // In numbers.

  // The arguments that a Call stands for.
  Arrays arrays_of(const Call &call) const;
  Totals totals_at(void *output) const;
  std::tuple<Samples, Binning, Counts> short_form_of(const Call &call) const;

  Placement placement(Input input) const;
  bool sums_reals() const { return weights && (real_sums || !is_integer(*weights)); }
  size_t all_bins() const {
    return shape.series() * columns.axis.bins * (rows ? rows->axis.bins : 1);
  }
  size_t totals_end() const { return sizeof(Rejected) + all_bins() * (saturating ? 1 : 8); }
};

Problem array_problem(const ArraySpec &spec, Random &random);
inline Maker maker_of(const ArraySpec &spec) { return std::bind_front(array_problem, spec); }

ArraySpec random_array_spec(Random &random);
ArraySpec random_short_spec(Random &random);
inline Problem random_array_problem(Random &random) {
  return array_problem(random_array_spec(random), random);
}
inline Problem random_short_problem(Random &random) {
  return array_problem(random_short_spec(random), random);
}
std::vector<Case> array_cases();
std::vector<Case> array_benchmarks();

}  // namespace cudalabs::histogram
