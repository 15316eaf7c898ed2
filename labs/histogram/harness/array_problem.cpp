#include "histogram/harness/array_problem.h"

#include <cfloat>
#include <utility>

#include "common/gpu/counting/binner.h"
#include "common/harness/machine.h"
#include "common/harness/variant_table.h"
#include "histogram/harness/cub_peer.h"
#include "histogram/library/binning/even_bins.h"
#include "histogram/library/cpu/cpu_histogram.h"
#include "histogram/library/reference/ref_histogram.h"

namespace cudalabs::histogram {
namespace {

size_t row_edges_at(const ArraySpec &spec) { return spec.columns.edges.size() * sizeof(double); }

// CUB's workspace grows by a table for each block, which is gigabytes beyond a million bins.
bool suits_cub(const ArraySpec &spec) {
  return spec.short_form && spec.columns.type == NumberType::u32 && !spec.accumulate &&
         spec.all_valid && spec.all_bins() <= 1 << 20 &&
         (!spec.rows || spec.columns.axis.bins == 1U << spec.row_shift.value_or(31));
}

Variant in_short_form(const char *name, const ArraySpec &spec, decltype(gpu_histogram) *kernel,
                      size_t (*workspace_bytes)(size_t bins, size_t samples)) {
  const auto run = [=](const Call &call) {
    const auto [samples, binning, counts] = spec.short_form_of(call);
    return kernel(samples, binning, counts, call.workspace, call.workspace_bytes, call.stream);
  };
  return {name, Backend::cuda, run,
          [=](const Sizes &) { return workspace_bytes(spec.all_bins(), spec.shape.size()); }};
}

// The floor reads long rows without their padding. Of any other layout it reads the whole buffer.
Variant read_floor_of(const ArraySpec &spec, const Operands &operands) {
  std::vector<std::pair<Input, SampleRows>> arrays;  // In bytes.
  for (const Input input : {column_samples, row_samples, sample_weights}) {
    const size_t size = operands.inputs[input].size();
    if (size == 0) continue;
    const Placement placement = spec.placement(input);
    const size_t bytes = number_bytes(placement.type);
    const auto rows = as_rows(View(placement.in(operands.inputs[input].data()), spec.shape));
    arrays.emplace_back(
        input, rows && has_long_rows(*rows, placement.type)
                   ? SampleRows{{}, {}, rows->width * bytes, rows->height, rows->pitch * bytes}
                   : SampleRows{{}, {}, size, 1, size});
  }
  const auto read = [=](const Call &call) {
    for (const auto &[input, rows] : arrays) {
      const cudaError_t status = read_floor(call.inputs[input], rows.height, rows.width, rows.pitch,
                                            call.output, call.stream);
      if (status != cudaSuccess) return status;
    }
    return cudaSuccess;
  };
  return {.name = "read", .run = read, .is_floor = true};
}

Variants array_variants(const ArraySpec &spec, const Operands &operands) {
  const auto on_cpu = [&](const char *name, auto *add_up) {
    const auto run = [=](const Call &call) {
      add_up(spec.arrays_of(call), spec.totals_at(call.output));
      return cudaSuccess;
    };
    return Variant{name, Backend::cpu, run};
  };
  const auto run = [=](const Call &call) {
    return gpu_array_histogram(spec.arrays_of(call), spec.totals_at(call.output), call.workspace,
                               call.workspace_bytes, call.stream);
  };
  const auto bytes = [=](const Sizes &) {
    uint8_t any = 0;
    return gpu_array_histogram_workspace_bytes(spec.arrays_of({}),
                                               {.saturating = spec.saturating ? &any : nullptr});
  };
  Variant opt{"opt", Backend::cuda, run, bytes};
  if (spec.short_form) {
    opt = in_short_form("opt", spec, gpu_histogram, gpu_histogram_workspace_bytes);
    opt.prepare = gpu_histogram_prepare;
  }
  Variants variants = {on_cpu("ref", ref_histogram), on_cpu("cpu", cpu_histogram), opt,
                       read_floor_of(spec, operands)};
  if (suits_cub(spec))
    variants.push_back(
        in_short_form("cub", spec, CUDA_ONLY(cub_histogram), CUDA_ONLY(cub_workspace_bytes)));
  return variants;
}

// One bin may be far more popular than the others.
DrawNumber awkward_samples(const DimensionSpec &of, bool all_valid, Random &of_case) {
  if (of.draw) return of.draw;
  const EvenBins even(of.axis, false);
  const uint32_t popular_in_8 = of_case.below(2) * of_case.below(8);
  return [=, &of](Random &random, size_t) -> long double {
    const uint32_t kind = random.below(64);
    const uint32_t bin =
        random.below(8) < popular_in_8 ? of.axis.bins - 1 : random.below(of.axis.bins);
    if (all_valid) return bin;
    if (kind < 4) return std::array<long double, 4>{NAN, -INFINITY, INFINITY, -1}[kind];
    const auto edge = [&](uint32_t index) -> long double {
      if (of.spacing == Spacing::ids) return index;
      return of.spacing == Spacing::even ? even.edge(index) : of.edges[index];
    };
    if (kind >= 40) return edge(bin) + (edge(bin + 1) - edge(bin)) * random.below(1000) / 1000;
    const long double near = edge(bin + kind % 2);
    const long double ulp = near * (of.type == NumberType::f64 ? DBL_EPSILON : FLT_EPSILON) * 0.7;
    return near + random.between(-1, 1) * (is_integer(of.type) ? 1 : ulp);
  };
}

DrawNumber draw_columns(const ArraySpec &spec, Random &of_case) {
  DrawNumber column = awkward_samples(spec.columns, spec.all_valid, of_case);
  if (!spec.row_shift || spec.columns.draw) return column;
  return [column, row = awkward_samples(*spec.rows, spec.all_valid, of_case),
          shift = *spec.row_shift](Random &random, size_t place) {
    const auto low = narrowed<uint32_t>(column(random, place));
    return low | narrowed<uint32_t>(row(random, place)) << shift;
  };
}

DrawNumber draw_weights(const ArraySpec &spec) {
  const bool may_wrap = !spec.sums_reals() && !spec.density;
  return [=](Random &random, size_t) -> long double {
    return may_wrap ? static_cast<int64_t>(random.next()) >> random.below(64)
                    : static_cast<double>(random.between(-500, 1500)) / 8;
  };
}

Fault compare_outputs(const ArraySpec &spec, Bytes output, Bytes gold) {
  const auto compare = [&]<class T>(T, const char *item, size_t begin, size_t end) {
    return first_difference(item, view_as<T>(output.subspan(begin, end - begin)),
                            view_as<T>(gold.subspan(begin, end - begin)));
  };
  const size_t begin = sizeof(Rejected), end = spec.totals_end();
  Fault fault = spec.saturating     ? compare(uint8_t{}, "bin", begin, end)
                : spec.sums_reals() ? compare(0.0, "bin", begin, end)
                                    : compare(int64_t{}, "bin", begin, end);
  if (!fault) fault = compare(uint64_t{}, "the count of rejects of kind", 0, begin);
  const auto is = view_as<double>(output.subspan(end)), should = view_as<double>(gold.subspan(end));
  for (size_t bin = 0; bin < is.size() && !fault; ++bin) {
    if (is[bin] == should[bin] || (std::isnan(is[bin]) && std::isnan(should[bin]))) continue;
    fault = concat("the density of bin ", bin, " is ", is[bin], ", but should be ", should[bin]);
  }
  return fault;
}

}  // namespace

DimensionSpec with_edges(NumberType type, NumberType edge_type, std::vector<long double> edges,
                         const DrawNumber &draw) {
  for (long double &edge : edges) edge = narrowed(edge_type, edge);
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  if (edges.size() < 2) edges = {0, 1};
  return {type, Spacing::edges, {static_cast<uint32_t>(edges.size() - 1)}, draw, edge_type, edges};
}

std::vector<long double> logarithmic(uint32_t bins, double low, double high) {
  const std::vector<double> edges = logarithmic_edges(bins, low, high);
  return {edges.begin(), edges.end()};
}

Placement ArraySpec::placement(Input input) const {
  const NumberType type = input == column_samples ? columns.type
                          : input == row_samples  ? rows->type
                                                  : *weights;
  if (strides.empty()) return {type, shape, std::nullopt};
  return {type, shape, strides[std::min<size_t>(input, strides.size() - 1)]};
}

Arrays ArraySpec::arrays_of(const Call &call) const {
  const auto dimension = [&](const DimensionSpec &of, Input input, size_t edges_at) {
    const auto *edges = static_cast<const std::byte *>(call.inputs[all_edges]) + edges_at;
    return Dimension{
        placement(input).in(call.inputs[input]), of.spacing, of.axis, {of.edge_type, edges}};
  };
  Arrays arrays{0, dimension(columns, column_samples, 0), {}, {}, shape, row_shift, all_valid};
  if (rows) arrays.rows = dimension(*rows, row_samples, row_edges_at(*this));
  if (weights) arrays.weights = placement(sample_weights).in(call.inputs[sample_weights]);
  return arrays;
}

Totals ArraySpec::totals_at(void *output) const {
  Totals totals{.rejected = static_cast<Rejected *>(output), .accumulate = accumulate};
  void *first = totals.rejected + 1;
  if (saturating) totals.saturating = static_cast<uint8_t *>(first);
  if (!weights && !saturating) totals.counts = static_cast<uint64_t *>(first);
  if (weights && !sums_reals()) totals.integer_sums = static_cast<int64_t *>(first);
  if (sums_reals()) totals.real_sums = static_cast<double *>(first);
  if (density) totals.density = static_cast<double *>(first) + all_bins();
  return totals;
}

std::tuple<Samples, Binning, Counts> ArraySpec::short_form_of(const Call &call) const {
  const size_t bytes = number_bytes(columns.type), width = shape.lengths[shape.axes - 1];
  const auto type = static_cast<SampleType>(is_integer(columns.type) ? bytes / 2 : bytes / 4 + 2);
  Samples samples{type, call.inputs[column_samples], nullptr, width,
                  shape.axes == 1 ? 1 : shape.lengths[0]};
  if (!strides.empty()) samples.pitch = strides[0][0];
  if (rows && !row_shift) samples.paired = std::exchange(samples.values, call.inputs[row_samples]);
  const Totals totals = totals_at(call.output);
  return {samples,
          {columns.axis, rows ? rows->axis : Axis(), row_shift.value_or(0), all_valid},
          {totals.counts, totals.saturating, totals.rejected, accumulate}};
}

Problem array_problem(const ArraySpec &spec, Random &random) {
  struct Data {
    std::vector<std::byte> inputs[4], gold;
  };
  const auto data = std::make_shared<Data>();
  Problem problem{
      {{}, {}, spec.totals_end() + (spec.density ? spec.all_bins() * sizeof(double) : 0)}};

  const auto draw = [&](Input input, const DrawNumber &number) {
    const Placement placement = spec.placement(input);
    data->inputs[input] = placement.drawn(number, random);
    problem.work += spec.shape.size() * number_bytes(placement.type);
    problem.misalignments[input] = spec.misalignments[input] * number_bytes(placement.type);
  };
  const auto store_edges = [&](const DimensionSpec &of, size_t at) {
    data->inputs[all_edges].resize(at + of.edges.size() * sizeof(double));
    store_numbers(of.edge_type, data->inputs[all_edges].data() + at, 0, of.edges.size(),
                  [&](size_t i) { return of.edges[i]; });
  };
  draw(column_samples, draw_columns(spec, random));
  store_edges(spec.columns, 0);
  if (spec.rows && !spec.row_shift) {
    draw(row_samples, awkward_samples(*spec.rows, spec.all_valid, random));
    store_edges(*spec.rows, row_edges_at(spec));
  }
  if (spec.weights) draw(sample_weights, draw_weights(spec));

  problem.operands.inputs.assign(std::begin(data->inputs), std::end(data->inputs));
  data->gold.resize(problem.operands.output_bytes, std::byte{poison});
  const Call call = problem.operands.call_on_host(data->gold);
  // On a benchmark's long arrays, the CPU path gives the expected answer. `check` compares it with
  // the reference.
  const auto solve = spec.shape.size() >> 25 != 0 ? cpu_histogram : ref_histogram;
  solve(spec.arrays_of(call), spec.totals_at(call.output));
  problem.find_fault = [=](Bytes output) { return compare_outputs(spec, output, data->gold); };
  problem.adds_to_output = spec.accumulate;
  problem.with_other_data = maker_of(spec);
  problem.variant_for = namesakes_in(array_variants(spec, problem.operands));
  return problem;
}

}  // namespace cudalabs::histogram
