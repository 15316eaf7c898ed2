#include "mode/library/by_offsets.cuh"

#include <bit>

#include "mode/library/by_sorting.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned each = 8;  // Loads in flight.
constexpr unsigned tile_values = threads * each;
constexpr uint64_t sign_bit = uint64_t{1} << 63;

// Both start at zero and only rise, so each is a value with some of its bits flipped.
struct Ends {
  unsigned long long flipped_least, flipped_greatest;

  int64_t least() const { return static_cast<int64_t>(flipped_least ^ ~sign_bit); }
  int64_t greatest() const { return static_cast<int64_t>(flipped_greatest ^ sign_bit); }
};

// Past the end, the last value is loaded again.
__device__ void load_tile(const uint64_t *values, size_t size, size_t start,
                          uint64_t (&mine)[each]) {
#pragma unroll
  for (unsigned i = 0; i < each; ++i)
    mine[i] = __ldg(values + min(start + i * threads + threadIdx.x, size - 1));
}

__global__ void __launch_bounds__(threads)
    find_ends(const uint64_t *values, size_t size, Ends *ends) {
  uint64_t least = 0, greatest = 0;
  for (size_t start = size_t{blockIdx.x} * tile_values; start < size; start += grid_size() * each) {
    uint64_t mine[each];
    load_tile(values, size, start, mine);
    for (const uint64_t value : mine) {
      least = max(least, value ^ ~sign_bit);
      greatest = max(greatest, value ^ sign_bit);
    }
  }
  keep_block_best(&ends->flipped_least, least);
  __syncthreads();
  keep_block_best(&ends->flipped_greatest, greatest);
}

template <class Offset>
__global__ void __launch_bounds__(threads)
    write_offsets(const uint64_t *values, size_t size, uint64_t origin, Offset *offsets) {
  const size_t start = size_t{blockIdx.x} * tile_values;
  uint64_t mine[each];
  load_tile(values, size, start, mine);
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    const size_t place = start + i * threads + threadIdx.x;
    if (place < size) offsets[place] = static_cast<Offset>(mine[i] - origin);
  }
}

// Writes the offsets from `origin` at the start of the scratch space, and gives a call on those.
template <class Offset>
ModeCall<Offset> call_on_offsets(const ModeCall<int64_t> &call, uint64_t origin) {
  auto *offsets = reinterpret_cast<Offset *>(call.scratch);
  write_offsets<<<ceil_div(call.size, tile_values), threads, 0, call.stream>>>(
      call.values, call.size, origin, offsets);
  ModeCall inner(offsets, call.size, call.result, call.stream);
  inner.scratch = call.scratch + array_bytes<Offset>(call.size);
  inner.origin = origin;
  return inner;
}

}  // namespace

cudaError_t by_offsets(ModeCall<int64_t> &call, size_t least_half_sorted) {
  Ends ends{};
  auto *on_device = reinterpret_cast<Ends *>(call.scratch);
  RETURN_IF_FAILED(cudaMemsetAsync(on_device, 0, sizeof ends, call.stream));
  const unsigned blocks =
      std::min<size_t>(ceil_div(call.size, tile_values), resident_blocks(threads));
  find_ends<<<blocks, threads, 0, call.stream>>>(call.values, call.size, on_device);
  RETURN_IF_FAILED(call.fetch(ends, on_device));
  if (!offsets_are_shorter(ends.least(), ends.greatest())) return by_full_sort(call);

  const uint64_t least = ends.least(), span = ends.greatest() - least;
  if (span > UINT32_MAX) {
    call.note(Method::full_sort);
    return sort_low_bits(call_on_offsets<int64_t>(call, least), std::bit_width(span));
  }
  ModeCall narrow = call_on_offsets<int32_t>(call, least - INT32_MIN);
  RETURN_IF_FAILED(by_sorting(narrow, least_half_sorted));
  call.used |= narrow.used;
  return cudaSuccess;
}

}  // namespace cudalabs::mode
