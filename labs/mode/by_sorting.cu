#include "mode/by_sorting.cuh"

#include <cub/device/device_radix_sort.cuh>

#include "common/gpu/tile_queue.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned half_bits = 16;
constexpr uint32_t groups = 1 << half_bits;
constexpr unsigned group_threads = 1024;
constexpr int table_bytes = groups * sizeof(uint16_t);
constexpr unsigned threads = 256;
constexpr size_t warp_values = 8192;

// Sorts in the job's scratch space: the groups' starts, the sorted values, and then CUB's own
// space, which is a second array and less than an eighth of one more.
class Sorter {
 public:
  static size_t bytes(size_t size) {
    return starts_bytes + 2 * array_bytes(size) + spare_bytes(size);
  }

  explicit Sorter(const Job &job) : job_(job), keys_(array(0), array(1)) {}

  uint32_t *group_starts() const { return reinterpret_cast<uint32_t *>(job_.scratch); }
  const uint32_t *sorted() { return keys_.Current(); }

  // Sorts the input by its lowest `bits`.
  cudaError_t sort_input(int bits) {
    size_t bytes = array_bytes(job_.size) + spare_bytes(job_.size);
    return cub::DeviceRadixSort::SortKeys(array(1), bytes, job_.values, array(0), size(), 0, bits,
                                          job_.stream);
  }

  // Goes on with the bits above those. A radix sort is stable, so that sorts by all 32.
  cudaError_t sort_on(int bits) {
    size_t bytes = spare_bytes(job_.size);
    return cub::DeviceRadixSort::SortKeys(array(2), bytes, keys_, size(), bits, 32, job_.stream);
  }

 private:
  static constexpr size_t starts_bytes = round_up((groups + 1) * sizeof(uint32_t), Job::alignment);
  static size_t array_bytes(size_t size) {
    return round_up(size * sizeof(uint32_t), Job::alignment);
  }
  static size_t spare_bytes(size_t size) { return array_bytes(size) / 8 + (1 << 20); }

  uint32_t size() const { return job_.size; }
  uint32_t *array(size_t index) const {
    return reinterpret_cast<uint32_t *>(job_.scratch + starts_bytes +
                                        index * array_bytes(job_.size));
  }

  const Job &job_;
  cub::DoubleBuffer<uint32_t> keys_;
};

// The first of `size` sorted values whose bits under `mask` are at least `key`.
__device__ uint32_t lower_bound(const uint32_t *sorted, uint32_t size, uint32_t mask,
                                uint32_t key) {
  uint32_t low = 0;
  for (uint32_t high = size; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if ((sorted[middle] & mask) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Each thread takes 8 values in a row. The run that it starts in began after the last end of a run
// that a lower lane saw, or else where the warp's previous batch left off.
__global__ void find_longest_run(const uint32_t *sorted, uint32_t size, Score *best) {
  constexpr unsigned each = 8;
  const size_t begin = grid_thread() / warp_size * warp_values;
  if (begin >= size) return;
  const unsigned lane = threadIdx.x % warp_size;

  uint32_t carried_start = lower_bound(sorted, begin, UINT32_MAX, sorted[begin]);
  Score score = 0;
  for (size_t batch = begin; batch < min(begin + warp_values, size_t{size});
       batch += each * warp_size) {
    const size_t first = batch + lane * each;
    uint32_t values[each + 1];
    unsigned ends = 0;  // A bit for each value that ends a run.
    if (first + each < size) {
      const auto *vectors = reinterpret_cast<const uint4 *>(sorted + first);
      const uint4 both[] = {__ldg(vectors), __ldg(vectors + 1)};
      memcpy(values, both, sizeof both);
      values[each] = __ldg(sorted + first + each);
    } else {
#pragma unroll
      for (unsigned i = 0; i <= each; ++i) values[i] = sorted[min(first + i, size_t{size} - 1)];
      if (first < size) ends = 1 << (size - 1 - first);
    }
#pragma unroll
    for (unsigned i = 0; i < each; ++i) ends |= values[i] != values[i + 1] ? 1 << i : 0;

    const uint32_t after_my_last = first + warp_size - __clz(static_cast<int>(ends));
    const auto start_after = [&](unsigned lanes) {
      const uint32_t start =
          __shfl_sync(all_lanes, after_my_last, 31 - __clz(static_cast<int>(lanes | 1)));
      return lanes == 0 ? carried_start : start;
    };
    const unsigned enders = __ballot_sync(all_lanes, ends != 0);
    uint32_t start = start_after(enders & ((1U << lane) - 1));
    carried_start = start_after(enders);
#pragma unroll
    for (unsigned i = 0; i < each; ++i) {
      if ((ends >> i & 1) == 0) continue;
      const uint32_t after = first + i + 1;
      score = max(score, score_of(values[i], after - start));
      start = after;
    }
  }
  offer(best, score);
}

// The doubt becomes the size of the largest group.
__global__ void find_groups(const uint32_t *sorted, uint32_t size, uint32_t *starts,
                            Findings *findings) {
  const uint32_t group = grid_thread();
  const uint32_t begin = lower_bound(sorted, size, groups - 1, group);
  const uint32_t end = lower_bound(sorted, size, groups - 1, group + 1);
  starts[group] = begin;
  if (group == groups - 1) starts[groups] = end;
  const uint32_t largest = warp_best(end - begin);
  if (threadIdx.x % warp_size == 0) atomicMax(&findings->doubt, largest);
}

// Two 16-bit counters to a word. The last addition to a counter sees the value's whole count, so
// the table is never read back; it is only zeroed again where it was touched.
__global__ void __launch_bounds__(group_threads, 1)
    count_groups(const uint32_t *sorted, const uint32_t *starts, Findings *findings) {
  constexpr unsigned loads = 5;  // Enough for a typical group of 2^28 values.
  extern __shared__ uint32_t pairs[];
  for (unsigned i = threadIdx.x; i < groups / 2; i += group_threads) pairs[i] = 0;

  Score score = 0;
  for (TileQueue queue(&findings->tile_queue, groups); !queue.empty();) {
    const uint32_t *group = sorted + starts[queue.tile()];
    const uint32_t size = starts[queue.tile() + 1] - starts[queue.tile()];
    const auto for_each_value = [&](auto visit) {
      for (uint32_t batch = threadIdx.x; batch < size; batch += loads * group_threads) {
        uint32_t values[loads];
#pragma unroll
        for (unsigned i = 0; i < loads; ++i)
          values[i] = __ldg(group + min(batch + i * group_threads, size - 1));
#pragma unroll
        for (unsigned i = 0; i < loads; ++i) {
          if (batch + i * group_threads < size)
            visit(values[i], pairs[values[i] >> half_bits >> 1]);
        }
      }
    };
    queue.advance();  // Its barrier parts the last group's zeroing from this one's counting.
    for_each_value([&](uint32_t value, uint32_t &pair) {
      const unsigned shift = (value >> half_bits) % 2 * 16;
      score = max(score, score_of(value, (atomicAdd(&pair, 1 << shift) >> shift & 0xffff) + 1));
    });
    __syncthreads();
    for_each_value([](uint32_t, uint32_t &pair) { atomicExch(&pair, 0); });
  }
  offer(&findings->best, score);
}

cudaError_t judge_runs(const Job &job, const uint32_t *sorted) {
  const unsigned blocks = ceil_div(job.size, warp_values * (threads / warp_size));
  find_longest_run<<<blocks, threads, 0, job.stream>>>(sorted, job.size, &job.findings->best);
  return cudaGetLastError();
}

}  // namespace

size_t sorting_bytes(size_t size) { return Sorter::bytes(size); }

cudaError_t by_full_sort(const Job &job) {
  Sorter sorter(job);
  RETURN_IF_FAILED(job.start_afresh());
  RETURN_IF_FAILED(sorter.sort_input(32));
  return judge_runs(job, sorter.sorted());
}

cudaError_t by_half_sort(const Job &job) {
  if (device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) <= table_bytes)
    return by_full_sort(job);
  Sorter sorter(job);
  Findings findings{};
  RETURN_IF_FAILED(job.start_afresh());
  RETURN_IF_FAILED(sorter.sort_input(half_bits));
  find_groups<<<groups / threads, threads, 0, job.stream>>>(sorter.sorted(), job.size,
                                                            sorter.group_starts(), job.findings);
  RETURN_IF_FAILED(job.fetch(findings, job.findings));
  if (findings.doubt > UINT16_MAX) {
    RETURN_IF_FAILED(sorter.sort_on(half_bits));
    return judge_runs(job, sorter.sorted());
  }
  RETURN_IF_FAILED(
      cudaFuncSetAttribute(count_groups, cudaFuncAttributeMaxDynamicSharedMemorySize, table_bytes));
  count_groups<<<multiprocessor_count(), group_threads, table_bytes, job.stream>>>(
      sorter.sorted(), sorter.group_starts(), job.findings);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
