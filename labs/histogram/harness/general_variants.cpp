#include "histogram/harness/general_variants.h"

#include "histogram/library/cpu_histogram.h"
#include "histogram/library/ref_histogram.h"

namespace cudalabs::histogram {

Variant general_on_gpu(const char *name, const GeneralForm &form, decltype(gpu_histogram) *kernel,
                       size_t (*workspace_bytes)(size_t bins, size_t samples)) {
  const auto run = [=](const Call &call) {
    return kernel(form.samples_of(call), form.binning, form.counts_at(call.output), call.workspace,
                  call.workspace_bytes, call.stream);
  };
  const auto bytes = [=](const Sizes &sizes) {
    return workspace_bytes(form.binning.bins(), sizes[0] * sizes[1]);
  };
  return {name, Backend::cuda, run, bytes};
}

Variants general_variants(const GeneralForm &form) {
  const auto on_cpu = [&](const char *name, auto *count) {
    const auto run = [=](const Call &call) {
      count(form.samples_of(call), form.binning, form.counts_at(call.output));
      return cudaSuccess;
    };
    return Variant{name, Backend::cpu, run};
  };
  Variant opt = general_on_gpu("opt", form, gpu_histogram, gpu_histogram_workspace_bytes);
  opt.prepare = gpu_histogram_prepare;
  return {on_cpu("ref", ref_histogram), on_cpu("cpu", cpu_histogram), opt};
}

}  // namespace cudalabs::histogram
