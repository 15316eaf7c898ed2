// The bindings of the array histogram.
#include <nanobind/stl/optional.h>

#include "histogram/library/binning/even_edges.h"
#include "histogram/library/cpu/cpu_histogram.h"
#include "histogram/library/extremes/extremes.h"
#include "python/native/call.h"

namespace cudalabs::python {
namespace {

using namespace histogram;

Totals totals_in(Numbers sums, const Arrays &arrays, const std::optional<Numbers> &density) {
  Totals totals{.density = density ? as<double>(*density) : nullptr};
  if (sums.type == NumberType::u8) totals.saturating = as<uint8_t>(sums);
  if (!arrays.weights && sums.type == NumberType::i64) totals.counts = as<uint64_t>(sums);
  if (arrays.weights && is_integer(sums.type)) totals.integer_sums = as<int64_t>(sums);
  if (!is_integer(sums.type)) totals.real_sums = as<double>(sums);
  return totals;
}

void for_each_even(const Arrays &arrays, const auto &work) {
  for (const Dimension *of : {&arrays.columns, arrays.rows ? &*arrays.rows : nullptr}) {
    if (of != nullptr && of->spacing == Spacing::even)
      work(EvenEdges(*of, arrays.rows.has_value()));
  }
}

void add_up(nb::handle gpu, const Shape &shape, const Dimension &columns,
            const std::optional<Dimension> &rows, const std::optional<Numbers> &weights,
            Numbers sums, const std::optional<Numbers> &density) {
  const Arrays arrays{0, columns, rows, weights, shape};
  const Totals totals = totals_in(sums, arrays, density);
  if (const char *flaw = find_array_flaw(arrays, totals)) throw std::invalid_argument(flaw);
  if (gpu.is_none()) {
    // host_array_histogram would refuse equal edges, which NumPy takes.
    return on_cpu([&] {
      cpu_histogram(arrays, totals);
      for_each_even(arrays, [](const EvenEdges &edges) { edges.write(); });
      return Status();
    });
  }
  const GpuCall call(gpu);
  const size_t bytes = gpu_array_histogram_workspace_bytes(arrays, totals);
  void *workspace = call.workspace(bytes)[0];
  call.run([&] {
    check_cuda(gpu_array_histogram(arrays, totals, workspace, bytes, call.stream()), "counting");
    for_each_even(arrays, [&](const EvenEdges &edges) {
      check_cuda(edges.write_on_gpu(call.stream()), "writing the edges");
    });
  });
}

void find_extremes(nb::handle gpu, const Numbers &numbers, const Shape &shape,
                   const Numbers &extremes) {
  if (const char *flaw = cudalabs::find_flaw(numbers, shape)) throw std::invalid_argument(flaw);
  const View view(numbers, shape);
  if (gpu.is_none())
    return on_cpu([&] { return cpu_extremes(view, as<void>(extremes)), Status(); });
  const GpuCall call(gpu);
  void *workspace = call.workspace(gpu_extremes_workspace_bytes)[0];
  call.run([&] {
    check_cuda(gpu_extremes(view, as<void>(extremes), workspace, call.stream()),
               "finding the range");
  });
}

nb::tuple try_bincount(nb::handle gpu, const Dimension &ids, const Shape &shape,
                       const Numbers &counts) {
  const Arrays arrays{.columns = ids, .shape = shape};
  if (const char *flaw = find_array_flaw(arrays, {as<uint64_t>(counts)}))
    throw std::invalid_argument(flaw);
  IdSurvey survey{};
  if (const size_t bytes = gpu_bincount_workspace_bytes(arrays); bytes > 0) {
    const GpuCall call(gpu);
    void *workspace = call.workspace(bytes)[0];
    call.run([&] {
      check_cuda(gpu_try_bincount(arrays, as<uint64_t>(counts), survey, workspace, call.stream()),
                 "counting");
    });
  }
  return nb::make_tuple(survey.greatest_in_sample, survey.bins_in_use);
}

std::optional<Dimension> even(Numbers samples, uint32_t bins, double low, double high,
                              bool float_range, Numbers edges) {
  // Where the edges are floats, they must be told apart as floats.
  const Dimension alone{{edges.type}, Spacing::even, {bins, low, high}};
  uint64_t count = 0;
  if (find_array_flaw({0, alone}, {&count}) != nullptr) return std::nullopt;
  return Dimension{samples, Spacing::even, {bins, low, high, float_range}, edges};
}

}  // namespace

void bind_histogram(nb::module_ &module) {
  module.attr("max_bins") = max_bins;
  nb::class_<Dimension>(module, "Dimension")
      .def_static("ids",
                  [](Numbers ids, uint32_t bins) { return Dimension{ids, Spacing::ids, {bins}}; })
      .def_static("even", even)
      .def_static("between", [](Numbers samples, uint32_t bins, Numbers edges) {
        return Dimension{samples, Spacing::edges, {bins}, edges};
      });
  module.def("try_bincount", try_bincount);
  module.def("add_up", add_up, or_none, given, given, or_none, or_none, given, or_none);
  module.def("find_extremes", find_extremes, or_none, given, given, given);
}

}  // namespace cudalabs::python
