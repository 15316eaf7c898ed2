// Rung 3: load four IDs with each instruction (see wide_rows.cuh).
//
// Bandwidth is bytes in flight divided by latency. The same threads now have four times the bytes
// in flight, which is enough to reach the speed of memory.
//
// Bottleneck: the counting is now so short that the launches before and after it show.
#include "common/gpu/launch.cuh"
#include "histogram/ladder/wide_rows.cuh"

#if BINS_FIT_A_BLOCK
namespace cudalabs::histogram {
namespace {

constexpr unsigned threads = 1024;

__global__ void __launch_bounds__(threads)
    count_widely(const uint32_t *input, size_t height, size_t width, size_t pitch, Totals *totals) {
  __shared__ BlockTable<Totals::bins> table;
  table.clear();
  count_rows_widely(input, height, width, pitch, table);
  table.merge_into(totals->counts);
}

}  // namespace

cudaError_t wide_loads(const uint32_t *input, size_t height, size_t width, size_t pitch,
                       uint8_t *bins, void *workspace, size_t workspace_bytes,
                       cudaStream_t stream) {
  auto *totals = static_cast<Totals *>(workspace);
  RETURN_IF_FAILED(clear_totals(workspace, workspace_bytes, stream));
  count_widely<<<resident_blocks(threads), threads, 0, stream>>>(input, height, width, pitch,
                                                                 totals);
  return clamp_totals(totals, bins, stream);
}

}  // namespace cudalabs::histogram
#endif
