// The mode of each of many short series, such as the votes of a few classifiers.
//
// A thread takes one series. It sorts that in its registers with a sorting network, which has no
// branch, and then finds the longest run. If the series lie one after another, a warp loads its 32
// together, and hands them out through shared memory. So the loads are coalesced either way.
#include <bit>
#include <limits>

#include "mode/library/methods.h"
#include "mode/library/scores.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 128;

// Where a thread's loads lie, from its first. The host works these out once for all threads.
struct Loads {
  bool are_shared;  // Among the warp's lanes.
  ptrdiff_t offsets[longest_in_registers];
};

// Batcher's odd-even merge sort. All its loops unroll, so the values stay in registers.
template <class Value, unsigned Size>
__device__ void sort(Value (&values)[Size]) {
  constexpr int levels = std::bit_width(Size - 1);
#pragma unroll
  for (int level = 0; level < levels; ++level) {
#pragma unroll
    for (int pass = 0; pass < levels; ++pass) {
      const unsigned merged = 2 << level, gap = 1 << level >> pass, skipped = pass == 0 ? 0 : gap;
#pragma unroll
      for (unsigned i = 0; i < Size; ++i) {
        if (gap == 0 || i + gap >= Size) continue;
        if ((i & gap) != skipped || i / merged != (i + gap) / merged) continue;
        const Value low = min(values[i], values[i + gap]);
        values[i + gap] = max(values[i], values[i + gap]);
        values[i] = low;
      }
    }
  }
}

template <class Value, unsigned Size>
__global__ void __launch_bounds__(threads)
    sort_series(const __grid_constant__ Source<Value> source, Loads loads, ValueCounts modes) {
  using Key = KeyOf<Value>;
  // One unused place in every 33 keeps the lanes in different banks.
  __shared__ Key staged[threads / warp_size][Size * (warp_size + 1)];
  const unsigned length = source.series.size, lane = threadIdx.x % warp_size;
  const size_t series = grid_thread();
  const bool exists = series < source.batch.size;

  ptrdiff_t first = exists ? source.batch.offset(series) : 0;
  unsigned count = exists ? length : 0;
  if (loads.are_shared) {
    first = (series - lane) * length + lane;
    const ptrdiff_t left = source.size() - first;
    count = left <= 0 ? 0 : min(ceil_div(left, warp_size), size_t{length});
  }
  Key loaded[Size];
  source.load(loaded, count, [&](unsigned i) { return first + loads.offsets[i]; });
  if (loads.are_shared) {
    Key *own = staged[threadIdx.x / warp_size];
#pragma unroll
    for (unsigned i = 0; i < Size; ++i) own[i * (warp_size + 1) + lane] = loaded[i];
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < Size; ++i) {
      const unsigned place = lane * length + i;
      loaded[i] = own[place + place / warp_size];
    }
  }
  if (!exists) return;

  Value values[Size];
#pragma unroll
  for (unsigned i = 0; i < Size; ++i)
    values[i] = i < length ? loaded[i] : std::numeric_limits<Value>::max();
  sort(values);
  Value mode = 0;
  uint32_t longest = 0, run = 0;
#pragma unroll
  for (unsigned i = 0; i < Size; ++i) {
    run = i > 0 && values[i] == values[i - 1] ? run + 1 : 1;
    if (run > longest && i < length && !source.ordinals.is_omitted(values[i]))
      mode = values[i], longest = run;
  }
  source.ordinals.write(modes, series, mode, longest);
}

}  // namespace

template <class Value>
cudaError_t series_in_registers(const Source<Value> &source, ValueCounts modes,
                                cudaStream_t stream) {
  const size_t length = source.series.size;
  Loads loads{source.has_no_gaps(), {}};
  for (size_t i = 0; i < length; ++i)
    loads.offsets[i] = loads.are_shared ? i * warp_size : source.series.offset(i);
  const auto kernel = length <= 8    ? sort_series<Value, 8>
                      : length <= 12 ? sort_series<Value, 12>
                      : length <= 16 ? sort_series<Value, 16>
                                     : sort_series<Value, longest_in_registers>;
  kernel<<<ceil_div(source.batch.size, threads), threads, 0, stream>>>(source, loads, modes);
  return cudaGetLastError();
}

template cudaError_t series_in_registers(const Source<int32_t> &, ValueCounts, cudaStream_t);
template cudaError_t series_in_registers(const Source<int64_t> &, ValueCounts, cudaStream_t);

}  // namespace cudalabs::mode
