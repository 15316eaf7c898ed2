#include "common/gpu/cuda_only.h"
#include "common/harness/read_floor.h"
#include "histogram/cub_peer.h"
#include "histogram/engine/cpu_histogram.h"
#include "histogram/engine/gpu_histogram.h"
#include "histogram/engine/lab.h"
#include "histogram/engine/ref_histogram.h"

namespace cudalabs::histogram {
namespace {

const EngineProblem *as_engine(const Problem &problem) {
  return dynamic_cast<const EngineProblem *>(&problem);
}

struct Method {
  std::function<cudaError_t(const Samples &, const Binning &, const Counts &, const Call &)> run;
  size_t (*workspace_bytes)(size_t bins, size_t samples) = nullptr;
  bool (*accepts)(const EngineProblem::Spec &) = nullptr;
};

template <class Function>
Method on_cpu(Function *function) {
  return {[function](const Samples &samples, const Binning &binning, const Counts &counts,
                     const Call &) {
    function(samples, binning, counts);
    return cudaSuccess;
  }};
}

Method on_gpu(decltype(gpu_histogram) *kernel, size_t (*workspace_bytes)(size_t, size_t),
              bool (*accepts)(const EngineProblem::Spec &) = nullptr) {
  const auto run = [kernel](const Samples &samples, const Binning &binning, const Counts &counts,
                            const Call &call) {
    return kernel(samples, binning, counts, call.workspace, call.workspace_bytes, call.stream);
  };
  return {run, workspace_bytes, accepts};
}

cudaError_t read_samples(const Samples &samples, const Binning & /*binning*/,
                         const Counts & /*counts*/, const Call &call) {
  const size_t bytes = sample_bytes(samples.type);
  cudaError_t status = cudaSuccess;
  for (const void *array : call.inputs) {
    status = CUDA_ONLY(read_floor)(array, samples.height, samples.width * bytes,
                                   samples.pitch * bytes, call.output, call.stream);
  }
  return status;
}

// CUB's workspace grows by a table for each block, which is gigabytes beyond a million bins.
bool suits_cub(const EngineProblem::Spec &spec) {
  const Binning &binning = spec.binning;
  return spec.type == SampleType::u32 && !spec.paired && !spec.accumulate && binning.all_valid &&
         binning.bins() <= 1 << 20 &&
         (binning.rows.bins == 1 || binning.columns.bins == 1U << binning.row_shift);
}

std::optional<Method> method_named(const std::string &name) {
  if (name == "ref") return on_cpu(ref_histogram);
  if (name == "cpu") return on_cpu(cpu_histogram);
  if (name == "opt")
    return on_gpu(CUDA_ONLY(gpu_histogram), CUDA_ONLY(gpu_histogram_workspace_bytes));
  if (name == "cub")
    return on_gpu(CUDA_ONLY(cub_histogram), CUDA_ONLY(cub_workspace_bytes), suits_cub);
  if (name == "read") return Method{read_samples};
  return std::nullopt;
}

Variant extended(const Variant &classic, const std::optional<Method> &method) {
  Variant variant = classic;
  variant.accepts = [method](const Problem &problem) {
    const EngineProblem *engine = as_engine(problem);
    return engine == nullptr ||
           (method && (method->accepts == nullptr || method->accepts(engine->spec())));
  };
  variant.run = [classic, method](const Call &call) {
    const EngineProblem *engine = as_engine(*call.problem);
    if (engine == nullptr) return classic.run(call);
    return method->run(engine->samples(call.inputs), engine->spec().binning,
                       engine->counts(call.output), call);
  };
  variant.workspace_bytes = [classic, method](const Problem &problem) -> size_t {
    const EngineProblem *engine = as_engine(problem);
    if (engine == nullptr) return classic.workspace_bytes ? classic.workspace_bytes(problem) : 0;
    const EngineProblem::Spec &spec = engine->spec();
    return method->workspace_bytes
               ? method->workspace_bytes(spec.binning.bins(), spec.height * spec.width)
               : 0;
  };
  if (classic.name == "opt") {
    variant.prepare = [classic](const Call &call) {
      if (as_engine(*call.problem) == nullptr) return classic.prepare(call);
      return CUDA_ONLY(gpu_histogram_prepare)(call.workspace, call.workspace_bytes, call.stream);
    };
  }
  return variant;
}

}  // namespace

std::vector<Variant> with_engine(std::vector<Variant> classic) {
  for (Variant &variant : classic) variant = extended(variant, method_named(variant.name));
  return classic;
}

}  // namespace cudalabs::histogram
