// Lists every distinct value in ascending order, with its count. A sample chooses the way:
//
// - A narrow range is counted, and the counters that are not zero are listed.
// - If values repeat a lot, the hash partition counts them, and only the distinct ones are sorted.
// - Otherwise all the values are sorted, by the bits in which they differ, and their runs are
//   listed.
#include <bit>

#include "mode/library/hash.h"
#include "mode/library/methods.h"
#include "mode/library/unique/compaction.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 256;

template <class Value>
struct Counters {
  size_t size;
  const uint32_t *counts;
  KeyOf<Value> low;

  __device__ bool is_listed(size_t i) const { return counts[i] != 0; }
  __device__ Value value(size_t i) const { return low + i; }
  __device__ uint32_t count(size_t i, size_t /*first*/) const { return counts[i]; }
  // The counter after the last has the values that lie outside the range.
  __device__ bool is_flawed(size_t i) const { return i == 0 && counts[size] != 0; }
};

// A run is listed at its last value.
template <class Value>
struct Runs {
  size_t size;
  const Value *sorted;

  __device__ bool is_listed(size_t i) const {
    return (i + 1 == size) | (sorted[i] != sorted[min(i + 1, size - 1)]);
  }
  __device__ Value value(size_t i) const { return sorted[i]; }
  __device__ uint32_t count(size_t i, size_t first) const { return i + 1 - first; }
  __device__ bool is_flawed(size_t i) const { return sorted[i] > sorted[min(i + 1, size - 1)]; }
};

// The main sample is too small to tell millions of distinct values from hundreds of millions. This
// larger one only notes which hashes come once and which again, with two bits for each.
struct Census {
  static constexpr unsigned size = 1 << 16, hash_bits = 24;

  // Chao's estimate. Hashes that are equal only by chance are left out of it.
  static double distinct(double seen, double seen_again) {
    const double by_chance = seen * seen / (2 << hash_bits), once = seen - seen_again;
    return seen + once * once / (2 * std::max(seen_again - by_chance, 1.0));
  }

  uint32_t seen, seen_again;
  uint32_t bits[(2 << hash_bits) / 32];
};

template <class Value>
__global__ void take_census(const __grid_constant__ Source<Value> source,
                            const HotValues<KeyOf<Value>> *hot, Census *census) {
  const size_t jitter =
      __umulhi(scrambled(uint32_t(grid_thread()), hot->multiplier), source.size());
  const size_t place = (grid_thread() * source.size() + jitter) / Census::size;
  KeyOf<Value> value[1];
  source.load(value, 1, [&](unsigned) { return source.series.offset(place); });
  const uint32_t hash = scrambled(value[0], hot->multiplier) >> (32 - Census::hash_bits);
  uint32_t *word = &census->bits[hash / 16];
  const uint32_t once = 1U << hash % 16 * 2, again = 2 * once;
  const bool is_new = (atomicOr(word, once) & once) == 0;
  const bool is_second = !is_new && (atomicOr(word, again) & again) == 0;
  const unsigned firsts = __syncthreads_count(is_new), seconds = __syncthreads_count(is_second);
  if (threadIdx.x == 0) atomicAdd(&census->seen, firsts), atomicAdd(&census->seen_again, seconds);
}

template <class Value>
__global__ void write_ordinals(const __grid_constant__ Source<Value> source,
                               KeyOf<Value> *ordinals) {
  KeyOf<Value> mine[4];
  const size_t first = size_t{blockIdx.x} * std::size(mine) * threads + threadIdx.x;
  const unsigned count = source.load_every(mine, 0, first, threads);
#pragma unroll
  for (unsigned i = 0; i < std::size(mine); ++i) {
    if (i < count) ordinals[first + i * threads] = mine[i];
  }
}

// Each value finds its place in the list by a binary search of the sorted ones.
template <class Value>
__global__ void put_in_order(const Value *values, const uint32_t *counts, const Value *sorted,
                             size_t size, Ordinals<Value> ordinals, ValueCounts list) {
  if (grid_thread() >= size) return;
  const Value value = values[grid_thread()];
  size_t low = 0;
  for (size_t high = size - 1; low < high;) {
    const size_t middle = (low + high) / 2;
    sorted[middle] < value ? low = middle + 1 : high = middle;
  }
  ordinals.write(list, low, value, counts[grid_thread()]);
}

// Byte offsets in the scratch space. Its start serves each method in turn, and then the sort.
template <class Value>
struct Layout {
  explicit Layout(const Source<Value> &source) {
    const size_t size = source.size(), listed = std::min(size, most_listed_by_partition());
    const size_t to_sort = array_bytes<Value>(size) + sort_spare_bytes<Value>(size);
    of_warps =
        round_up(source.is_narrow() ? narrow_counting_bytes
                                    : std::max({counting_bytes(size), partition_bytes<Value>(size),
                                                to_sort, sizeof(Census)}),
                 scratch_alignment);
    values = counts = bytes = of_warps + most_listing_warps * sizeof(WarpListing);
    if (source.is_narrow()) return;
    counts = values + array_bytes<Value>(source.is_plain() ? listed : size);
    bytes = counts + array_bytes<uint32_t>(listed);
  }

  size_t of_warps, values, counts, bytes;
};

template <class Value>
class Lister {
 public:
  Lister(ModeCall<Value> &call, const MakeRoom &make_room)
      : call_(call), make_room_(make_room), layout_(call.source) {}

  cudaError_t run() {
    if constexpr (!is_int64<Value>) {
      if (CountedRange<Value> range; call_.source.is_narrow()) {
        RETURN_IF_FAILED(count_narrow(call_, range));
        return list_counters(range);
      }
    }
    const bool is_short = call_.size <= call_.thresholds.listing_by_sort;
    if (is_short && !can_count(call_.source)) return list_runs(all_bits);
    SampleSummary sample{};
    RETURN_IF_FAILED(take_sample(call_));
    RETURN_IF_FAILED(fetch_sample(call_, sample));
    if (const auto range = range_to_count(call_, sample); range.size != 0) {
      RETURN_IF_FAILED(count_range(call_, range));
      RETURN_IF_FAILED(list_counters(range));
    }
    // A low estimate of the number of distinct values. If even that is too many, the census is
    // skipped.
    const size_t least_distinct =
        sample.singletons * sample.singletons / (2 * sample.doubletons + 4);
    if (!is_done_ && !is_short && least_distinct <= most_for_partition())
      RETURN_IF_FAILED(try_partition());
    return is_done_ ? cudaSuccess : list_runs(bits_that_vary(sample));
  }

 private:
  static constexpr unsigned all_bits = 8 * sizeof(Value);

  // Guesses how many low bits tell the values apart. A thin tail may need one more than the sample
  // shows. The sort takes 8 bits in each pass.
  static unsigned bits_that_vary(const SampleSummary &sample) {
    const unsigned seen = std::bit_width(static_cast<uint64_t>(sample.least ^ sample.greatest));
    return std::min<unsigned>(round_up(seen + (sample.thin_above ? 1 : 0), 8), all_bits);
  }

  template <class T>
  T *at(size_t offset) const {
    return reinterpret_cast<T *>(call_.scratch + offset);
  }

  template <class Entries>
  cudaError_t list(const Entries &entries) {
    return list_entries(call_, entries, at<WarpListing>(layout_.of_warps), make_room_, is_done_);
  }

  cudaError_t list_counters(CountedRange<Value> range) {
    return list(Counters<Value>{range.size, at<uint32_t>(0), static_cast<KeyOf<Value>>(range.low)});
  }

  // The sorted values come at the start of the scratch space.
  cudaError_t sort(const Value *values, size_t size, unsigned bits = all_bits) const {
    return sort_values(values, size, at<Value>(0), at<void>(array_bytes<Value>(size)), bits,
                       call_.stream);
  }

  // The most distinct values for which the partition beats a sort. Values of 32 bits sort faster,
  // so they must repeat more.
  size_t most_for_partition() const {
    const size_t repeats = call_.thresholds.repeats_for_partition * (is_int64<Value> ? 1 : 4);
    return std::min(call_.size / repeats, most_listed_by_partition() / 2);
  }

  cudaError_t try_partition() {
    uint32_t seen[2];
    RETURN_IF_FAILED(cudaMemsetAsync(at<Census>(0), 0, sizeof(Census), call_.stream));
    take_census<<<Census::size / threads, threads, 0, call_.stream>>>(
        call_.source, &call_.header->hot, at<Census>(0));
    RETURN_IF_FAILED(fetch(seen, at<Census>(0), sizeof seen, call_.stream));
    const auto distinct = static_cast<size_t>(Census::distinct(seen[0], seen[1]));
    if (distinct > most_for_partition()) return cudaSuccess;

    auto *values = at<Value>(layout_.values);
    auto *counts = at<uint32_t>(layout_.counts);
    MethodResult result{};
    RETURN_IF_FAILED(call_.clear_result());
    // The estimate is too low if some values are much rarer than others.
    RETURN_IF_FAILED(list_by_partition(call_, 16 * distinct, values, counts, result));
    is_done_ = result.rival_bound == 0;
    if (!is_done_) return cudaSuccess;
    RETURN_IF_FAILED(sort(values, result.listed));
    const ValueCounts room = make_room_(result.listed);
    if (room.values == nullptr || room.counts == nullptr) return cudaErrorMemoryAllocation;
    put_in_order<<<ceil_div(result.listed, threads), threads, 0, call_.stream>>>(
        values, counts, at<Value>(0), result.listed, call_.source.ordinals, room);
    return cudaGetLastError();
  }

  // If sorting the low `bits` leaves any values out of order, it sorts them all.
  cudaError_t list_runs(unsigned bits) {
    const Value *values =
        call_.source.is_plain() ? call_.signed_values() : at<Value>(layout_.values);
    if (!call_.source.is_plain()) {
      write_ordinals<<<ceil_div(call_.size, 4 * threads), threads, 0, call_.stream>>>(
          call_.source, at<KeyOf<Value>>(layout_.values));
    }
    for (bits = std::max(bits, 8U); !is_done_; bits = all_bits) {
      RETURN_IF_FAILED(sort(values, call_.size, bits));
      RETURN_IF_FAILED(list(Runs<Value>{call_.size, at<Value>(0)}));
      if (bits == all_bits) break;
    }
    return cudaSuccess;
  }

  ModeCall<Value> &call_;
  const MakeRoom &make_room_;
  Layout<Value> layout_;
  bool is_done_ = false;
};

}  // namespace

template <class Value>
size_t listing_bytes(const Source<Value> &source) {
  return ModeCall<Value>::bytes(Layout(source).bytes);
}

template <class Value>
cudaError_t list_values(ModeCall<Value> &call, const MakeRoom &make_room) {
  return Lister(call, make_room).run();
}

template size_t listing_bytes(const Source<int32_t> &);
template size_t listing_bytes(const Source<int64_t> &);
template cudaError_t list_values(ModeCall<int32_t> &, const MakeRoom &);
template cudaError_t list_values(ModeCall<int64_t> &, const MakeRoom &);

}  // namespace cudalabs::mode
