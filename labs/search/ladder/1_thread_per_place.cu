// Rung 1, the classic kernel: one thread tests each place (byte offset), and writes a flag for it.
//
// Threads find matches in no particular order, but the offsets must ascend. So each block also
// counts its flags. A prefix sum of those counts tells a block how many matches come before its
// own, which is where in the output its offsets belong.
//
// Bottleneck: a flag is written and read again for every byte of the text.
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

#include "opt_search.h"

namespace {

constexpr unsigned threads = 256;

// A block's places make a group.
size_t groups_for(size_t size) { return size / threads + 1; }

__global__ void mark_matches(const uint8_t *text, size_t places, Keyword keyword, bool *flags,
                             uint64_t *counts) {
  const size_t place = size_t{blockIdx.x} * threads + threadIdx.x;
  const bool is_match = place < places && keyword.starts_at(text + place);
  flags[place] = is_match;
  const int count = __syncthreads_count(is_match);  // A barrier that also counts the trues.
  if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

// In `sums`, a group's count includes all the groups before it.
__global__ void write_offsets(const bool *flags, const uint64_t *sums, Matches matches) {
  using BlockScan = cub::BlockScan<int, threads>;
  __shared__ BlockScan::TempStorage storage;
  const size_t place = size_t{blockIdx.x} * threads + threadIdx.x;
  int earlier_in_group = 0;  // How many flags the threads before this one have set.
  BlockScan(storage).ExclusiveSum(flags[place], earlier_in_group);

  const uint64_t slot = (blockIdx.x == 0 ? 0 : sums[blockIdx.x - 1]) + earlier_in_group;
  if (flags[place] && slot < matches.capacity) matches.offsets[slot] = place;
  if (place == 0) *matches.total = sums[gridDim.x - 1];
}

// Given no memory, CUB only says how much its prefix sum needs.
size_t scan_bytes(size_t groups) {
  size_t bytes = 0;
  uint64_t *none = nullptr;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, none, none, static_cast<int>(groups));
  return bytes;
}

}  // namespace

size_t opt_search_workspace_bytes(size_t size, size_t /*keyword_size*/) {
  const size_t groups = groups_for(size);
  return groups * (sizeof(uint64_t) + threads) + scan_bytes(groups);
}

cudaError_t opt_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                       void *workspace, size_t /*workspace_bytes*/, cudaStream_t stream) {
  const size_t groups = groups_for(size);
  auto *counts = static_cast<uint64_t *>(workspace);
  auto *flags = reinterpret_cast<bool *>(counts + groups);
  size_t bytes = scan_bytes(groups);

  mark_matches<<<groups, threads, 0, stream>>>(text, keyword.places_in(size), keyword, flags,
                                               counts);
  const cudaError_t status = cub::DeviceScan::InclusiveSum(
      flags + groups * threads, bytes, counts, counts, static_cast<int>(groups), stream);
  write_offsets<<<groups, threads, 0, stream>>>(flags, counts, matches);
  return status != cudaSuccess ? status : cudaGetLastError();
}
