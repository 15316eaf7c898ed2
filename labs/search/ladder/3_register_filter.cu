// Rung 3: load 64 bytes a thread, and test the keyword's start at all of them in registers.
//
// A 32-bit instruction compares four places at once. Only the few candidates that pass this filter
// go back to memory to compare the whole keyword.
//
// Bottleneck: little on ordinary text. But in "aaaa...", every place passes and compares the whole
// keyword, so the time is the text times the keyword.
#include <algorithm>
#include <cub/device/device_scan.cuh>

#include "opt_search.h"

namespace {

constexpr unsigned threads = 256;
constexpr unsigned all_lanes = 0xffffffff;  // A lane is one of the 32 threads of a warp.

// Each thread has a mask with a bit for each of 64 places. A warp's 2048 places make a group.
// A 16-byte load must start at a multiple of 16, so the bits begin `skipped` bytes before the text.
size_t groups_for(size_t size) { return ((size + 15) / (64 * threads) + 1) * (threads / 32); }

// Each lane gets the sum of `value` over itself and the lanes before it.
__device__ unsigned sum_up_to_lane(unsigned value) {
  for (unsigned step = 1; step < 32; step *= 2) {
    const unsigned earlier = __shfl_up_sync(all_lanes, value, step);  // From `step` lanes back.
    if (threadIdx.x % 32 >= step) value += earlier;
  }
  return value;
}

// A group without matches writes no masks, only its count.
__device__ void store_mask(size_t thread, uint64_t mask, uint64_t *masks, uint64_t *counts) {
  unsigned count = 0;
  if (__any_sync(all_lanes, mask != 0)) {  // In any lane.
    masks[thread] = mask;
    count = sum_up_to_lane(__popcll(mask));  // That counts the set bits.
  }
  if (thread % 32 == 31) counts[thread / 32] = count;
}

// A bit for each of 64 places where the keyword's first 8 bytes may stand. It reads 80 bytes.
__device__ uint64_t filter(const uint8_t *start, Keyword keyword) {
  uint32_t words[20];
  for (int i = 0; i < 5; ++i) {
    // __ldg is a load of data that nobody writes during the kernel.
    const uint4 vector = __ldg(reinterpret_cast<const uint4 *>(start) + i);
    memcpy(&words[4 * i], &vector, sizeof vector);
  }
  // The two cases of a letter differ in one bit, which the filter then leaves out.
  const uint32_t compared_bits = keyword.ignore_case ? 0xdfdfdfdf : 0xffffffff;

  uint32_t differences[16] = {};  // A byte for each place. It stays zero while all is equal.
#pragma unroll  // Arrays stay in registers only if the compiler knows every index.
  for (unsigned i = 0; i < 8; ++i) {
    if (i >= keyword.size) break;
    const uint32_t letter_four_times = keyword.bytes[i] * 0x01010101U;
    for (int w = 0; w < 16; ++w) {
      // The four bytes that stand i bytes after this word's four places. A funnel shift joins two
      // words, shifts them, and keeps the low 32 bits.
      const uint32_t four = __funnelshift_r(words[w + i / 4], words[w + i / 4 + 1], i % 4 * 8);
      differences[w] |= four ^ letter_four_times;
    }
  }
  uint64_t mask = 0;
  for (int w = 0; w < 16; ++w) {
    // 1 in each byte that is zero. Multiplying moves bits 0, 8, 16 and 24 to bits 28 to 31.
    const uint32_t zeros = __vseteq4(differences[w] & compared_bits, 0);
    mask |= uint64_t{zeros * 0x10204080 >> 28} << 4 * w;
  }
  return mask;
}

__global__ void mark_matches(const uint8_t *text, size_t size, size_t skipped, Keyword keyword,
                             uint64_t *masks, uint64_t *counts) {
  const size_t thread = size_t{blockIdx.x} * threads + threadIdx.x;
  const size_t first = 64 * thread - skipped;  // Before the text, this wraps to a huge number.
  const bool is_inside = first < size && first + 80 <= size;
  // At the two ends of the text, every place is a candidate.
  uint64_t mask = is_inside ? filter(text + first, keyword) : UINT64_MAX;

  for (uint64_t left = mask; left != 0; left &= left - 1) {
    const int bit = __ffsll(left) - 1;
    const size_t place = first + bit;
    if (place >= keyword.places_in(size) || !keyword.starts_at(text + place))
      mask ^= uint64_t{1} << bit;
  }
  store_mask(thread, mask, masks, counts);
}

// In `sums`, a group's count includes all the groups before it. Most have nothing to write, so
// each warp takes several, in a grid-stride loop.
__global__ void write_offsets(const uint64_t *masks, const uint64_t *sums, size_t groups,
                              size_t skipped, Matches matches) {
  const size_t first = blockIdx.x * threads + threadIdx.x;
  if (first == 0) *matches.total = sums[groups - 1];
  for (size_t thread = first; thread < 32 * groups; thread += gridDim.x * threads) {
    const size_t group = thread / 32;
    const uint64_t before = group == 0 ? 0 : sums[group - 1];
    if (sums[group] == before) continue;

    uint64_t mask = masks[thread];
    uint64_t slot = before + sum_up_to_lane(__popcll(mask)) - __popcll(mask);
    // __ffsll finds the lowest set bit, counting from 1, and mask &= mask - 1 clears it.
    for (; mask != 0 && slot < matches.capacity; mask &= mask - 1) {
      matches.offsets[slot++] = 64 * thread + __ffsll(mask) - 1 - skipped;
    }
  }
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
  return groups * (1 + 32) * sizeof(uint64_t) + scan_bytes(groups);
}

cudaError_t opt_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                       void *workspace, size_t /*workspace_bytes*/, cudaStream_t stream) {
  const size_t groups = groups_for(size);
  auto *counts = static_cast<uint64_t *>(workspace);
  uint64_t *masks = counts + groups;
  size_t bytes = scan_bytes(groups);
  const unsigned blocks = 32 * groups / threads;
  const size_t skipped = reinterpret_cast<uintptr_t>(text) % 16;

  mark_matches<<<blocks, threads, 0, stream>>>(text, size, skipped, keyword, masks, counts);
  const cudaError_t status = cub::DeviceScan::InclusiveSum(
      masks + 32 * groups, bytes, counts, counts, static_cast<int>(groups), stream);
  write_offsets<<<std::min(blocks, 4096U), threads, 0, stream>>>(masks, counts, groups, skipped,
                                                                 matches);
  return status != cudaSuccess ? status : cudaGetLastError();
}
