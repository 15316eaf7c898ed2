// A small group cannot overflow a 16-bit counter, so one block counts it whole. A large one is
// counted in windows, by any number of blocks, which add up in 32-bit totals in global memory.
//
// The last addition to a counter sees the value's whole count, so no table is ever searched.
#include "common/gpu/tile_queue.cuh"
#include "mode/library/group_table.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned groups_a_tile = 8;
constexpr unsigned window_values = 7 * 8192;  // Whole batches of loads, and too few to overflow.
constexpr unsigned pairs = PairTable::pairs;

__device__ uint32_t group_at(const Groups &groups, uint32_t position) {
  uint32_t group = 0;
  for (uint32_t step = group_count / 2; step != 0; step /= 2) {
    if (groups.starts[group + step] <= position) group += step;
  }
  return group;
}

// A large group spans a multiple of 65,536, and the first such gives it its place for totals.
struct Group {
  __device__ Group(const Groups &groups, uint32_t position)
      : low_bits(group_at(groups, position)),
        begin(groups.starts[low_bits]),
        end(groups.starts[low_bits + 1]) {}

  __device__ bool is_large() const { return end - begin > UINT16_MAX; }
  __device__ size_t place() const { return ceil_div(begin, group_count); }
  __device__ uint64_t *totals(const Groups &groups) const {  // Two to a word, like the counters.
    return reinterpret_cast<uint64_t *>(groups.spare) + place() * pairs;
  }

  uint32_t low_bits, begin, end;
};

__global__ void clear_totals(Groups groups, MethodResult *result) {
  const Group group(groups, blockIdx.x * group_count);
  if (!group.is_large() || group.place() != blockIdx.x) return;
  for (unsigned pair = threadIdx.x; pair < pairs; pair += blockDim.x)
    group.totals(groups)[pair] = 0;
  if (threadIdx.x == 0) result->has_large_group = 1;
}

// Leaves the table zero again.
__device__ Score count_small_group(const Stretch &values, uint32_t group) {
  uint32_t best = 0;
  values.for_each(
      [&](uint32_t high, bool counts) { best = max(best, PairTable::add(high, counts)); });
  __syncthreads();
  if (values.is_in_registers()) {
    values.for_each_in_registers([](uint32_t high, bool) { PairTable::word_of(high) = 0; });
  } else {
    PairTable::clear();
  }
  __syncthreads();
  return Score{best} << half_bits | (group ^ 0xffff);
}

__global__ void __launch_bounds__(group_threads, 1)
    count_small_groups(Groups groups, MethodResult *result) {
  PairTable::clear();
  Score score = 0;
  for (TileQueue queue(&result->tile_queue, group_count / groups_a_tile); !queue.empty();) {
    // Lane i knows the tile's group number i. One that is large, or past the tile, counts as empty.
    const uint32_t first = queue.tile() * groups_a_tile;
    const unsigned lane = threadIdx.x % warp_size;
    const uint32_t begin = groups.starts[first + min(lane, groups_a_tile)];
    const uint32_t next_begin = __shfl_down_sync(all_lanes, begin, 1);
    const uint32_t end = next_begin - begin > UINT16_MAX ? begin : next_begin;
    const auto start_loading = [&](int i) {
      return Stretch(groups.sorted, __shfl_sync(all_lanes, begin, i),
                     __shfl_sync(all_lanes, end, i));
    };

    Stretch next = queue.draw([&] { return start_loading(0); });
    queue.advance();
#pragma unroll 2
    for (int i = 0; i < int{groups_a_tile}; ++i) {
      const Stretch values = next;
      next = start_loading(i + 1);
      if (!values.is_empty()) score = max(score, count_small_group(values, first + i));
    }
  }
  keep_best(&result->best, score);
}

// Moves the table's counts to the group's totals.
__device__ Score flush_table(uint32_t group, uint64_t *totals) {
  constexpr unsigned in_flight = 8;
  Score score = 0;
  for (unsigned first = threadIdx.x; first < pairs; first += in_flight * group_threads) {
    uint64_t added[in_flight];
    uint64_t before[in_flight];
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      const unsigned pair = first + i * group_threads;
      const uint32_t both = PairTable::word(pair);
      PairTable::word(pair) = 0;
      added[i] = uint64_t{both >> 16} << 32 | (both & 0xffff);
      before[i] = both == 0 ? 0 : atomic_add(&totals[pair], added[i]);
    }
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      const uint64_t total = before[i] + added[i];
      const uint32_t value = (first + i * group_threads) << half_bits | group;
      if (total != 0)
        score = max(score, max(score_of(value, total), score_of(value | 1U << 31, total >> 32)));
    }
  }
  return score;
}

// A large group is longer than a window, so it holds the window's first value or its last.
__global__ void __launch_bounds__(group_threads, 1)
    count_large_groups(Groups groups, MethodResult *result) {
  if (result->has_large_group == 0) return;
  PairTable::clear();
  Score score = 0;
  for (size_t window = blockIdx.x; window * window_values < groups.size; window += gridDim.x) {
    const uint32_t begin = window * window_values;
    const uint32_t end = begin + min(window_values, groups.size - begin);
    const auto count = [&](const Group &group) {
      if (!group.is_large()) return;
      const Stretch values(groups.sorted, max(begin, group.begin), min(end, group.end));
      __syncthreads();
      values.for_each([](uint32_t high, bool counts) { PairTable::add(high, counts); });
      __syncthreads();
      score = max(score, flush_table(group.low_bits, group.totals(groups)));
    };
    const Group front(groups, begin);
    const Group back(groups, end - 1);
    count(front);
    if (back.low_bits != front.low_bits) count(back);
  }
  keep_best(&result->best, score);
}

}  // namespace

cudaError_t count_groups(const ModeCall<int32_t> &call, const Groups &groups) {
  constexpr unsigned threads = 256;
  clear_totals<<<ceil_div(groups.size, group_count), threads, 0, call.stream>>>(groups,
                                                                                call.result);
  for (const auto kernel : {count_small_groups, count_large_groups}) {
    RETURN_IF_FAILED(allow_shared_bytes(kernel, PairTable::bytes));
    kernel<<<multiprocessor_count(), group_threads, PairTable::bytes, call.stream>>>(groups,
                                                                                     call.result);
  }
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
