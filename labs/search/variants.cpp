// Every way to search. To try a kernel of your own, add a line to the table.
#include "common/gpu/cuda_only.h"
#include "common/harness/read_floor.h"
#include "search/cpu_search.h"
#include "search/lab.h"
#include "search/ladder/rungs.h"
#include "search/ref_search.h"

namespace cudalabs::search {
namespace {

struct Arguments {
  explicit Arguments(const Call &call) : Arguments(call, call.problem_as<SearchProblem>()) {}

  Arguments(const Call &call, const SearchProblem &problem)
      : text(call.input<uint8_t>(0)),
        size(problem.size()),
        keyword{call.input<uint8_t>(1), problem.query().keyword.size(),
                problem.query().ignore_case},
        matches{call.output_as<uint64_t>() + 1, problem.capacity(), call.output_as<uint64_t>()} {}

  const uint8_t *text;
  size_t size;
  Keyword keyword;
  Matches matches;
};

Variant on_cpu(const char *name, decltype(ref_search) *search) {
  const auto run = [search](const Call &call) {
    const auto [text, size, keyword, matches] = Arguments(call);
    search(text, size, keyword, matches);
    return cudaSuccess;
  };
  return {name, Backend::cpu, run};
}

Variant on_gpu(const char *name, Kernel *kernel, size_t (*workspace_bytes)(size_t, size_t)) {
  const auto run = [kernel](const Call &call) {
    const auto [text, size, keyword, matches] = Arguments(call);
    return kernel(text, size, keyword, matches, call.workspace, call.workspace_bytes, call.stream);
  };
  const auto bytes = [workspace_bytes](const Problem &problem) {
    const auto &search = static_cast<const SearchProblem &>(problem);
    return workspace_bytes(search.size(), search.query().keyword.size());
  };
  return {name, Backend::cuda, run, bytes};
}

}  // namespace

std::vector<Variant> variants() {
  const auto masks = CUDA_ONLY(opt_search_workspace_bytes);
  return {
      on_cpu("ref", ref_search),
      on_cpu("cpu", cpu_search),
      on_gpu("thread-per-place", CUDA_ONLY(thread_per_place),
             CUDA_ONLY(thread_per_place_workspace_bytes)),
      on_gpu("ballot-masks", CUDA_ONLY(ballot_masks), masks),
      on_gpu("register-filter", CUDA_ONLY(register_filter), masks),
      on_gpu("opt", CUDA_ONLY(opt_search), masks),
      on_gpu("cub", CUDA_ONLY(cub_search), CUDA_ONLY(cub_workspace_bytes)),
      flat_read_floor(),
  };
}

}  // namespace cudalabs::search
