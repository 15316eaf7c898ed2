// Rung 2: sort into a workspace, and find the longest run without writing the runs down.
//
// Nothing is allocated, and the sorted values are read once (find_longest_run in by_sorting.cu).
//
// Bottleneck: the sort, which moves every value four times.
#include "mode/by_sorting.cuh"
#include "mode/ladder/rungs.h"

namespace cudalabs::mode {

cudaError_t longest_run(const int32_t *values, size_t size, Mode *mode, void *workspace,
                        size_t /*workspace_bytes*/, cudaStream_t stream) {
  const Job job(values, size, workspace, stream);
  RETURN_IF_FAILED(by_full_sort(job));
  return job.write_best(mode);
}

}  // namespace cudalabs::mode
