// The histogram of data in host memory: runs on the CPU, or copies the arrays to the GPU.
#include <cmath>

#include "common/gpu/host_call.h"
#include "histogram/library/binning/edge_table.h"
#include "histogram/library/binning/even_bins.h"
#include "histogram/library/cpu/cpu_histogram.h"
#include "histogram/library/job.h"

namespace cudalabs {
namespace histogram {
namespace {

void add_on_gpu(const Job &job, const Totals &totals) {
  Arrays staged = job;
  staged.size = 0;
  staged.shape = {2, {job.series(), job.series_length()}, 1};
  std::vector<std::pair<Numbers *, View>> inputs;
  const auto stage = [&](Dimension &of, const View &samples) {
    if (&of == &staged.columns || !job.row_shift) inputs.emplace_back(&of.samples, samples);
    if (of.spacing == Spacing::edges)
      inputs.emplace_back(&of.edges, View(of.edges, {1, {of.axis.bins + 1}}));
  };
  stage(staged.columns, job.views.of[0]);
  if (job.rows) stage(*staged.rows, job.views.of[1]);
  if (job.weights) inputs.emplace_back(&*staged.weights, job.views.weights);
  for (const auto &[numbers, view] : inputs) numbers->strides.reset();

  enum Part { workspace, bins, rejected, density, first_input };
  const size_t bin_bytes = job.all_bins() * (totals.saturating != nullptr ? 1 : sizeof(uint64_t));
  std::vector<size_t> bytes = {gpu_array_histogram_workspace_bytes(staged, totals), bin_bytes,
                               totals.rejected != nullptr ? sizeof(Rejected) : 0,
                               totals.density != nullptr ? bin_bytes : 0};
  for (const auto &[numbers, view] : inputs) bytes.push_back(view.size() * number_bytes(view.type));
  const Staging gpu(bytes);
  for (size_t part = first_input; const auto &[numbers, view] : inputs) {
    gpu.upload(gpu.part(part), view);
    numbers->data = gpu.part(part++);
  }

  void *host_bins = with_totals(totals, [](void *given) { return given; });
  if (totals.accumulate) {
    gpu.upload(gpu.part(bins), host_bins, bin_bytes);
    gpu.upload(gpu.part(rejected), totals.rejected, bytes[rejected]);
  }
  const auto twin = [&]<class T>(T *given, Part part) {
    return given != nullptr ? gpu.part<T>(part) : nullptr;
  };
  const Totals on_gpu{twin(totals.counts, bins),
                      twin(totals.integer_sums, bins),
                      twin(totals.real_sums, bins),
                      twin(totals.rejected, rejected),
                      totals.accumulate,
                      twin(totals.density, density),
                      twin(totals.saturating, bins)};
  check_cuda(
      gpu_array_histogram(staged, on_gpu, gpu.part(workspace), bytes[workspace], gpu.stream()),
      "counting");
  gpu.download(host_bins, gpu.part(bins), bin_bytes);
  gpu.download(totals.rejected, gpu.part(rejected), bytes[rejected]);
  gpu.download(totals.density, gpu.part(density), bytes[density]);
}

Fault find_fault_in_edges(const Dimension &dimension, const char *name) {
  if (dimension.spacing != Spacing::edges) return std::nullopt;
  const auto index = with_numbers(dimension.edges, [&](const auto *edges) {
    return first_not_rising(std::span(edges, dimension.axis.bins + 1));
  });
  if (!index) return std::nullopt;
  return concat(name, " must rise, but the one at index ", *index, " does not");
}

}  // namespace

std::vector<double> logarithmic_edges(uint32_t bins, double low, double high) {
  const EvenBins exponents({bins, std::log10(low), std::log10(high)}, false);
  std::vector<double> edges(size_t{bins} + 1, low);
  for (uint32_t i = 1; i <= bins; ++i) edges[i] = i < bins ? std::pow(10, exponents.edge(i)) : high;
  return edges;
}

}  // namespace histogram

Status host_array_histogram(const histogram::Arrays &arrays, const histogram::Totals &totals,
                            Where where) {
  using namespace histogram;
  if (const char *flaw = find_array_flaw(arrays, totals)) return {Status::bad_argument, flaw};
  Fault fault =
      find_fault_in_edges(arrays.columns, arrays.rows ? "the columns' edges" : "the edges");
  if (!fault && arrays.rows) fault = find_fault_in_edges(*arrays.rows, "the rows' edges");
  if (fault) return {Status::bad_argument, *fault};
  return run_on(
      where, [&] { cpu_histogram(arrays, totals); }, [&] { add_on_gpu(Job(arrays), totals); });
}

Status host_histogram(const histogram::Samples &samples, const histogram::Binning &binning,
                      const histogram::Counts &counts, Where where) {
  using namespace histogram;
  if (const char *flaw = find_flaw(samples)) return {Status::bad_argument, flaw};
  return host_array_histogram(arrays_of(samples, binning), totals_of(counts), where);
}

}  // namespace cudalabs
