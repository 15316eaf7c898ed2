#include "search/library/match_masks.cuh"

#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_scan.cuh>

namespace cudalabs::search {
namespace {

constexpr unsigned warps = 8;
constexpr unsigned threads = warps * warp_size;
constexpr unsigned groups_a_warp = 8;
constexpr unsigned few_groups = 8 * threads;

size_t groups_for(size_t bits) { return std::max<size_t>(1, ceil_div(bits, group_bits)); }

// CUB's prefix sum keeps a few bytes for each thousand items or so.
size_t scratch_bytes(size_t groups) { return round_up(4096 + groups / 4, 16); }

// The warp lists the group's set bits in shared memory, so that it can write them side by side.
__device__ void write_group(uint64_t mask, int64_t group_origin, uint64_t *offsets,
                            size_t slots_left) {
  using WarpScan = cub::WarpScan<unsigned>;
  __shared__ WarpScan::TempStorage scan_storage[warps];
  __shared__ uint16_t lists[warps][group_bits];
  const unsigned warp = threadIdx.x / warp_size;
  const unsigned lane = threadIdx.x % warp_size;

  unsigned slot = 0;
  unsigned count = 0;
  WarpScan(scan_storage[warp]).ExclusiveSum(__popcll(mask), slot, count);
  for (; mask != 0; mask &= mask - 1) {
    lists[warp][slot++] = lane * mask_bits + __ffsll(static_cast<long long>(mask)) - 1;
  }
  __syncwarp();
  for (unsigned i = lane; i < count && i < slots_left; i += warp_size) {
    offsets[i] = group_origin + lists[warp][i];
  }
  __syncwarp();
}

// With few groups, each block sums the counts for itself, which saves two launches.
__device__ const uint32_t *sum_in_block(const MatchMasks &marked) {
  using Scan = cub::BlockScan<uint32_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr unsigned each = few_groups / threads;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ uint32_t sums[few_groups];
  const unsigned first = threadIdx.x * each;
  uint32_t mine[each];
#pragma unroll
  for (unsigned i = 0; i < each; ++i)
    mine[i] = first + i < marked.groups ? marked.counts[first + i] : 0;
  Scan(scan_storage).InclusiveSum(mine, mine);
#pragma unroll
  for (unsigned i = 0; i < each; ++i) sums[first + i] = mine[i];
  __syncthreads();
  return sums;
}

// In `sums`, a group's count includes all the groups before it.
template <bool FewGroups>
__global__ void __launch_bounds__(threads) write_offsets(MatchMasks marked, Matches matches) {
  const auto *sums = [&] {
    if constexpr (FewGroups) {
      return sum_in_block(marked);
    } else {
      return marked.counts;
    }
  }();
  const uint64_t total = sums[marked.groups - 1];
  if (grid_thread() == 0) *matches.total = total;
  if (total == 0 || matches.capacity == 0) return;

  const unsigned lane = threadIdx.x % warp_size;
  const size_t stride = grid_size() / warp_size * groups_a_warp;
  for (size_t first = grid_thread() / warp_size * groups_a_warp; first < marked.groups;
       first += stride) {
    // Lane i learns how many matches come before group first + i.
    const size_t groups_before = min(first + min(lane, groups_a_warp), marked.groups);
    const uint64_t before = groups_before == 0 ? 0 : sums[groups_before - 1];
    const uint64_t through = __shfl_down_sync(all_lanes, before, 1);
    const unsigned wanted = __ballot_sync(all_lanes, through > before && before < matches.capacity);

    uint64_t masks[groups_a_warp];  // All are asked for before the first is used.
#pragma unroll
    for (unsigned i = 0; i < groups_a_warp; ++i) {
      if (wanted >> i & 1) masks[i] = marked.masks[(first + i) * warp_size + lane];
    }
#pragma unroll
    for (unsigned i = 0; i < groups_a_warp; ++i) {
      if ((wanted >> i & 1) == 0) continue;
      const uint64_t slot = __shfl_sync(all_lanes, before, static_cast<int>(i));
      write_group(masks[i], *marked.origin + (first + i) * group_bits, matches.offsets + slot,
                  matches.capacity - slot);
    }
  }
}

}  // namespace

size_t MatchMasks::bytes(size_t bits) {
  const size_t groups = groups_for(bits);
  return round_up((groups * (warp_size + 1) + 1) * sizeof(uint64_t), 16) + scratch_bytes(groups);
}

MatchMasks::MatchMasks(void *memory, size_t bits)
    : groups(groups_for(bits)),
      masks(static_cast<uint64_t *>(memory)),
      counts(masks + groups * warp_size),
      origin(reinterpret_cast<int64_t *>(counts + groups)),
      scratch(origin + 1) {}

cudaError_t write_matches(const MatchMasks &marked, Matches matches, cudaStream_t stream) {
  RETURN_IF_FAILED(cudaGetLastError());  // CUB would swallow it, and report another.
  const bool are_few = marked.groups <= few_groups;
  if (!are_few) {
    size_t bytes = scratch_bytes(marked.groups);
    RETURN_IF_FAILED(cub::DeviceScan::InclusiveSum(marked.scratch, bytes, marked.counts,
                                                   marked.counts, static_cast<int>(marked.groups),
                                                   stream));
  }
  const auto kernel = are_few ? write_offsets<true> : write_offsets<false>;
  const size_t needed = matches.capacity == 0 ? 1 : ceil_div(marked.groups, warps * groups_a_warp);
  const unsigned blocks = std::min<size_t>(needed, 4 * resident_blocks(threads));
  kernel<<<blocks, threads, 0, stream>>>(marked, matches);
  return cudaGetLastError();
}

}  // namespace cudalabs::search
