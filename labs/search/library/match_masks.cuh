// Matches as one bit for each byte of the text, and the step from those bits to sorted offsets.
//
// Threads find matches in no particular order. Bits need no order, and once each group of them has
// been counted, a prefix sum says where in the output each group's offsets belong.
#pragma once

#include "common/gpu/launch.cuh"
#include "common/include/cudalabs/keyword.h"

namespace cudalabs::search {

constexpr unsigned mask_bits = 64;
constexpr unsigned group_bits = warp_size * mask_bits;  // A warp's masks make a group.
constexpr unsigned groups_a_bundle = 8;                 // Their counts make 16 bytes.

// CUB's prefix sum keeps a few bytes for each thousand items or so.
inline size_t scan_scratch_bytes(size_t items) { return round_up(4096 + items / 4, 16); }

// A whole warp calls this. `total` becomes the sum of all its values.
template <class T>
__device__ T sum_in_lower_lanes(T value, T &total) {
  T through = value;
#pragma unroll
  for (unsigned step = 1; step < warp_size; step *= 2) {
    const T lower = __shfl_up_sync(all_lanes, through, step);
    if (threadIdx.x % warp_size >= step) through += lower;
  }
  total = __shfl_sync(all_lanes, through, warp_size - 1);
  return through - value;
}

__device__ inline unsigned bits_in_lower_lanes(uint64_t mask, unsigned &total) {
  return sum_in_lower_lanes<unsigned>(__popcll(mask), total);
}

// Writes the number within its group of each bit of this lane's mask.
__device__ inline void list_bits(uint64_t mask, uint16_t *list) {
  for (; mask != 0; mask &= mask - 1)
    *list++ = threadIdx.x % warp_size * mask_bits + __ffsll(static_cast<long long>(mask)) - 1;
}

// Lies in a workspace.
struct MatchMasks {
  static size_t bytes(size_t bits);
  MatchMasks(void *memory, size_t bits);

  __host__ __device__ size_t bundles() const { return groups / groups_a_bundle; }

  size_t groups;     // Whole bundles of them.
  uint64_t *masks;   // Those of a group without matches are never read.
  uint16_t *counts;  // One for each group.
  uint64_t *sums;    // The matches up to the end of each bundle.
  int64_t *origin;   // The offset that bit 0 stands for.
  void *scratch;

  // A group of few matches has a list of its bits' numbers in place of its masks, which is far less
  // to write and to read. Its count says so.
  static constexpr uint16_t is_list = 1 << 15;
  __device__ uint16_t *list(size_t group) const {
    return reinterpret_cast<uint16_t *>(masks + group * warp_size);
  }

  // Each lane of a warp gives one mask, and together they are group number `group`.
  __device__ void store_group(size_t group, uint64_t mask) const {
    const unsigned lane = threadIdx.x % warp_size;
    unsigned count = 0;
    if (__any_sync(all_lanes, mask != 0)) {
      const unsigned before = bits_in_lower_lanes(mask, count);
      if (count <= warp_size) {
        list_bits(mask, list(group) + before);
        count |= is_list;
      } else {
        masks[group * warp_size + lane] = mask;
      }
    }
    if (lane == 0) counts[group] = count;
  }
};

// Takes the masks, their counts and their origin, and fills `matches`.
cudaError_t write_matches(const MatchMasks &marked, Matches matches, cudaStream_t stream);

}  // namespace cudalabs::search
