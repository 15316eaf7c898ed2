#include "histogram/tool/counter.h"

#include "common/gpu/cuda_only.h"
#include "common/gpu/device.h"
#include "common/harness/trial.h"
#include "histogram/engine/binners.h"
#include "histogram/engine/cpu_histogram.h"
#include "histogram/engine/gpu_histogram.h"
#include "histogram/engine/ref_histogram.h"
#include "histogram/problem.h"

namespace cudalabs::histogram {

bool Counter::is_engine(const Variant &variant) {
  return variant.backend == Backend::cpu || variant.name == "opt";
}

Counter::Counter(const Variant &variant, const Binning &binning)
    : variant_(variant), binning_(binning), totals_(binning.bins() + reject_slots) {}

Counts Counter::counts_at(uint64_t *totals) const {
  return {.exact = totals,
          .rejected = reinterpret_cast<Rejected *>(totals + binning_.bins()),
          .accumulate = true};
}

void Counter::add(const Samples &chunk) {
  const Counts counts = counts_at(totals_.data());
  if (const char *flaw = find_flaw(chunk, binning_, counts)) throw BadInput(flaw);
  if (!is_engine(variant_)) {
    add_by_lab_kernel(chunk);
  } else if (variant_.backend == Backend::cuda) {
    add_on_gpu(chunk);
  } else if (variant_.name == "ref") {
    ref_histogram(chunk, binning_, counts);
  } else {
    cpu_histogram(chunk, binning_, counts);
  }
}

// The kernels run while the next chunk is being read.
void Counter::add_on_gpu(const Samples &chunk) {
  const size_t bytes = chunk.size() * sample_bytes(chunk.type);
  if (!gpu_) {
    gpu_ = {
        Stream(), Memory::on_device(bytes), Memory::on_device(chunk.paired != nullptr ? bytes : 0),
        Memory::on_device(totals_.size() * sizeof(uint64_t)),
        Memory::on_device(CUDA_ONLY(gpu_histogram_workspace_bytes)(binning_.bins(), chunk.size()))};
    gpu_->stream.zero(gpu_->totals);
    check_cuda(CUDA_ONLY(gpu_histogram_prepare)(gpu_->workspace.data(), gpu_->workspace.size(),
                                                gpu_->stream.get()),
               "preparing the workspace");
  }
  const auto &[stream, values, paired, totals, workspace] = *gpu_;
  stream.copy(values.data(), chunk.values, bytes);
  if (chunk.paired != nullptr) stream.copy(paired.data(), chunk.paired, bytes);
  const Samples on_device{chunk.type, values.data(),
                          chunk.paired != nullptr ? paired.data() : nullptr, chunk.size()};
  check_cuda(CUDA_ONLY(gpu_histogram)(on_device, binning_, counts_at(totals.data<uint64_t>()),
                                      workspace.data(), workspace.size(), stream.get()),
             "counting");
}

void Counter::add_by_lab_kernel(const Samples &chunk) {
  const Grid grid(1, chunk.size());
  std::copy_n(static_cast<const uint32_t *>(chunk.values), chunk.size(), grid.row(0).begin());
  const std::vector<std::byte> bins = solve(variant_, HistogramProblem(grid, Bins{}));
  for (size_t bin = 0; bin < binning_.bins(); ++bin)
    totals_[bin] += std::to_integer<int>(bins[bin]);
}

std::vector<uint64_t> Counter::finish() {
  if (gpu_) {
    gpu_->stream.copy(totals_.data(), gpu_->totals.data(), gpu_->totals.size());
    gpu_->stream.wait();
  }
  return std::move(totals_);
}

}  // namespace cudalabs::histogram
