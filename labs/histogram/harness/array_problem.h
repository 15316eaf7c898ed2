// The array histogram's inputs, for `check` and `bench`. Each brings its own table of variants.
#pragma once

#include "common/harness/lab.h"
#include "histogram/library/number_types.h"

namespace cudalabs::histogram {

// A long double holds any number of any type. Threads share the function.
using DrawNumber = std::function<long double(Random &, size_t index)>;

struct DimensionSpec {
  NumberType type;
  Spacing spacing;
  Axis axis;
  NumberType edge_type = NumberType::f64;
  std::vector<long double> edges = {};
  DrawNumber draw = {};  // By default: in the bins, on and beside their edges, and outside them.
};

// Real weights are multiples of a power of two, so that their sums are exact in any order.
struct ArraySpec {
  size_t size;
  DimensionSpec columns;
  std::optional<DimensionSpec> rows = {};
  std::optional<NumberType> weights = {};
  bool real_sums = false;   // Even of integer weights.
  bool accumulate = false;  // Onto the harness's poison.
  bool density = false;
};

enum Input { column_samples, row_samples, sample_weights, all_edges };

// Turns a Call into the arguments that it stands for.
struct ArrayForm : ArraySpec {
  size_t row_edges_at() const { return columns.edges.size() * sizeof(double); }
  bool sums_reals() const { return weights && (real_sums || !is_integer(*weights)); }

  Arrays arrays_of(const Call &call) const {
    const auto dimension = [&](const DimensionSpec &of, Input input, size_t edges_at) {
      const auto *edges = static_cast<const std::byte *>(call.inputs[all_edges]) + edges_at;
      return Dimension{{of.type, call.inputs[input]}, of.spacing, of.axis, {of.edge_type, edges}};
    };
    Arrays arrays{size, dimension(columns, column_samples, 0)};
    if (rows) arrays.rows = dimension(*rows, row_samples, row_edges_at());
    if (weights) arrays.weights = {*weights, call.inputs[sample_weights]};
    return arrays;
  }

  Totals totals_at(void *output) const {
    Totals totals{.rejected = static_cast<Rejected *>(output), .accumulate = accumulate};
    void *first = totals.rejected + 1;
    if (!weights) totals.counts = static_cast<uint64_t *>(first);
    if (weights && !sums_reals()) totals.integer_sums = static_cast<int64_t *>(first);
    if (sums_reals()) totals.real_sums = static_cast<double *>(first);
    if (density) totals.density = static_cast<double *>(first) + bins();
    return totals;
  }

  size_t bins() const { return size_t{columns.axis.bins} * (rows ? rows->axis.bins : 1); }
  size_t totals_end() const { return sizeof(Rejected) + bins() * sizeof(double); }
};

DimensionSpec with_edges(NumberType type, NumberType edge_type, std::vector<long double> edges);

// The inputs are the columns' samples, the rows', the weights, and both sets of edges. The output
// is a Rejected, the totals, and then any density.
Problem array_problem(const ArraySpec &spec, Random &random);

ArraySpec random_array_spec(Random &random);
inline Problem random_array_problem(Random &random) {
  return array_problem(random_array_spec(random), random);
}
std::vector<Case> array_cases();

}  // namespace cudalabs::histogram
