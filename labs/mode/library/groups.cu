// Brings the values into their groups: one pass to count, and two to move them, 8 bits at a time.
#include "mode/library/groups.cuh"

#include <cub/block/block_scan.cuh>

#include "common/gpu/counting/shared_table.cuh"
#include "mode/library/move_values.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned scan_threads = 1024;

constexpr size_t table_words = group_count + digits;
size_t array_words(size_t size) { return round_up(size, scratch_alignment / sizeof(uint32_t)); }

struct GroupBinner : BinnerOf<uint32_t, false> {
  __device__ uint32_t operator()(uint32_t value) const { return value % group_count; }
};

// The groups' sizes are in the spare array.
__global__ void __launch_bounds__(scan_threads) find_starts(Groups groups) {
  using Scan = cub::BlockScan<uint32_t, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage[2];
  const uint32_t group = grid_thread();
  uint32_t earlier = 0;
  for (unsigned i = threadIdx.x; i < blockIdx.x * scan_threads; i += scan_threads)
    earlier += groups.spare[i];
  uint32_t before_block = 0;
  uint32_t start = 0;
  Scan(storage[0]).ExclusiveSum(earlier, start, before_block);
  Scan(storage[1]).ExclusiveSum(groups.spare[group], start);
  start += before_block;

  groups.starts[group] = groups.cursors[group] = start;
  if (group % digits == 0) groups.cursors[group_count + group / digits] = start;
  if (group == 0) groups.starts[group_count] = groups.size;
}

}  // namespace

size_t Groups::bytes(size_t size) {
  return (3 * table_words + array_words(size) * 3 / 2) * sizeof(uint32_t);
}

Groups::Groups(const ModeCall<int32_t> &call)
    : size(call.size),
      starts(reinterpret_cast<uint32_t *>(call.scratch)),
      cursors(starts + table_words),
      sorted(reinterpret_cast<uint16_t *>(cursors + table_words)),
      spare(cursors + table_words + array_words(size) / 2) {}

bool can_count_groups() { return fits_shared_table(group_count + reject_slots); }

cudaError_t form_groups(const ModeCall<int32_t> &call, const Groups &groups) {
  const Tally sizes{group_count, groups.spare, nullptr};
  RETURN_IF_FAILED(cudaMemsetAsync(sizes.counts, 0, sizes.bytes(), call.stream));
  RETURN_IF_FAILED(count_with_table<NarrowTable>({call.values, nullptr, call.size, 1, call.size},
                                                 GroupBinner{}, sizes, &call.result->tile_queue,
                                                 call.stream));
  find_starts<<<group_count / scan_threads, scan_threads, 0, call.stream>>>(groups);

  RETURN_IF_FAILED(move_values(call, FirstPass{groups, call.values}));
  RETURN_IF_FAILED(move_values(call, SecondPass{groups, groups.spare}));
  if (const size_t padding = -call.size % 4; padding != 0)
    RETURN_IF_FAILED(cudaMemsetAsync(groups.sorted + call.size, 0, 2 * padding, call.stream));
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
