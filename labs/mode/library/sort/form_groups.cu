// Moves the values into their groups (groups.cuh).
//
// One pass counts the size of each group. Two more passes move the values, each by one 8-bit digit
// of the group's number. In those, a block first sorts a segment of up to 32,768 values in shared
// memory. It then reserves space once for each digit, and writes whole runs, so its stores are
// coalesced.
//
// A radix sort must be stable, and spends most of its instructions on that. Here the order within a
// group does not matter, so atomics can hand out the places.
#include <cub/block/block_scan.cuh>

#include "common/gpu/counting/shared_table.cuh"
#include "common/gpu/tile_queue.cuh"
#include "mode/library/sort/groups.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned digits = 256;
constexpr unsigned move_threads = 1024;
constexpr unsigned thread_values = 32;
// A large tile gives long runs, which are quick to write.
constexpr unsigned tile_values = move_threads * thread_values;

// What a block moves at a time: a tile of the values, or a part of one.
struct Segment {
  uint32_t begin, size;
  uint32_t first_cursor;  // The index in Groups::cursors for its digit 0.

  // Whether the calling thread has a value number i.
  __device__ bool has(unsigned i) const {
    return static_cast<int>(i * move_threads) < static_cast<int>(size - threadIdx.x);
  }
};

__device__ Segment whole_tile(uint32_t tile, uint32_t values) {
  if (tile > (values - 1) / tile_values) return {};
  return {tile * tile_values, min(values - tile * tile_values, tile_values), 0};
}

// Moves the values into the spare array, by the high digit of their group's number.
struct FirstPass {
  Groups groups;
  const uint32_t *from;

  __device__ static unsigned digit_of(uint32_t value) { return value / digits % digits; }
  __device__ void put(uint32_t place, uint32_t value) const { groups.spare[place] = value; }

  uint32_t segments() const { return ceil_div(groups.size, tile_values); }
  __device__ Segment segment(uint32_t number) const { return whole_tile(number, groups.size); }
  __device__ Segment trimmed(Segment segment) const {
    return {segment.begin, segment.size, group_count};
  }
};

// Moves the values into their groups, by the low digit. Only their high halves are stored, since
// the group gives the rest.
//
// All values of a segment must have the same high digit. So segment number i, for i below 256,
// starts where high digit i starts. The later segments start at the tiles.
struct SecondPass {
  Groups groups;
  const uint32_t *from;

  __device__ static unsigned digit_of(uint32_t value) { return value % digits; }
  __device__ void put(uint32_t place, uint32_t value) const {
    groups.sorted[place] = value >> half_bits;
  }

  uint32_t segments() const { return digits + ceil_div(groups.size, tile_values); }

  // The segment reaches to the end of its tile at first, so that its loads need not wait to learn
  // where its high digit ends. `trimmed` then cuts it there.
  __device__ Segment segment(uint32_t number) const {
    if (number < digits) {
      const uint32_t begin = groups.starts[number * digits];
      return {begin, min(groups.size - begin, -begin % tile_values), number * digits};
    }
    const Segment tile = whole_tile(number - digits, groups.size);
    return {tile.begin, tile.size, FirstPass::digit_of(from[tile.begin]) * digits};
  }

  __device__ Segment trimmed(Segment segment) const {
    segment.size = min(segment.size, groups.starts[segment.first_cursor + digits] - segment.begin);
    return segment;
  }
};

// One pass. A block is persistent: it takes segment after segment, and loads the next while it
// writes the last.
template <class Pass>
__global__ void __launch_bounds__(move_threads, 1)
    move_segments(Pass pass, uint32_t segments, uint32_t *tile_queue) {
  constexpr unsigned thread_counters = 8, batch = 8;
  // Each digit's counter has this many copies, so that few lanes collide at one.
  constexpr unsigned copies = move_threads * thread_counters / digits;
  using Scan = cub::BlockScan<uint32_t, move_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ alignas(uint4) uint32_t counters[digits][copies];
  __shared__ uint32_t distances[digits];  // From a run's place in the segment to its final place.
  extern __shared__ uint32_t staged[];
  auto &mine = reinterpret_cast<uint32_t (*)[thread_counters]>(counters)[threadIdx.x];
  const auto count = [&](uint32_t value) {
    return atomicAdd(&counters[Pass::digit_of(value)][threadIdx.x % copies], 1);
  };
  const auto write = [&](unsigned i) {
    const unsigned at = i * move_threads + threadIdx.x;
    pass.put(at + distances[Pass::digit_of(staged[at])], staged[at]);
  };

  Segment next = pass.segment(blockIdx.x);
  uint32_t values[thread_values] = {};
  const auto load_batch = [&](unsigned first) {
#pragma unroll
    for (unsigned i = first; i < first + batch; ++i)
      if (next.has(i)) values[i] = __ldg(pass.from + next.begin + threadIdx.x + i * move_threads);
  };
#pragma unroll
  for (unsigned first = 0; first < thread_values; first += batch) load_batch(first);

  for (TileQueue queue(tile_queue, segments); !queue.empty();) {
    const Segment segment = queue.draw([&] { return pass.trimmed(next); });
    for (uint32_t &copy : mine) copy = 0;
    queue.advance();
    next = pass.segment(queue.tile());

    const bool is_whole = segment.size == tile_values;  // Most are, and need no checks.
    const auto for_each_value = [&](auto use) {
      if (is_whole) {
#pragma unroll
        for (const uint32_t value : values) use(value);
      } else {
#pragma unroll
        for (unsigned i = 0; i < thread_values; ++i)
          if (segment.has(i)) use(values[i]);
      }
    };
    for_each_value(count);
    __syncthreads();

    // The threads that hold a digit's counters are neighbours. The first of them reserves the run's
    // space in the output.
    constexpr unsigned digit_threads = copies / thread_counters;
    const unsigned digit = threadIdx.x / digit_threads;
    const bool draws = threadIdx.x % digit_threads == 0;
    uint32_t run = 0;
    for (const uint32_t copy : mine) run += copy;
    for (int step = 1; step < int{digit_threads}; step *= 2)
      run += __shfl_xor_sync(all_lanes, run, step);
    uint32_t *cursor = &pass.groups.cursors[segment.first_cursor + digit];
    const uint32_t place = draws && run != 0 ? atomicAdd(cursor, run) : 0;
    Scan(scan_storage).ExclusiveSum(mine, mine);
    const uint32_t place_in_segment = mine[0];
    __syncthreads();
    for_each_value([&](uint32_t value) { staged[count(value)] = value; });
    if (draws) distances[digit] = place - place_in_segment;
    __syncthreads();

#pragma unroll
    for (unsigned first = 0; first < thread_values; first += batch) {
      load_batch(first);
      if (is_whole) {
#pragma unroll
        for (unsigned i = first; i < first + batch; ++i) write(i);
      } else {
#pragma unroll 1
        for (unsigned i = first; i < first + batch && segment.has(i); ++i) write(i);
      }
    }
  }
}

template <class Pass>
cudaError_t move_values(const ModeCall<int32_t> &call, const Pass &pass) {
  constexpr size_t bytes = tile_values * sizeof(uint32_t);
  RETURN_IF_FAILED(allow_shared_bytes(move_segments<Pass>, bytes));
  const unsigned blocks = std::min(pass.segments(), multiprocessor_count());
  move_segments<<<blocks, move_threads, bytes, call.stream>>>(pass, pass.segments(),
                                                              &call.result->tile_queue);
  return cudaGetLastError();
}

constexpr unsigned scan_threads = 1024;

constexpr size_t table_words = group_count + digits;
size_t array_words(size_t size) { return round_up(size, scratch_alignment / sizeof(uint32_t)); }

struct GroupBinner : BinnerOf<uint32_t, false> {
  __device__ uint32_t operator()(uint32_t value) const { return value % group_count; }
};

// A prefix sum of the groups' sizes, which are in the spare array, gives their starts and cursors.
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
  RETURN_IF_FAILED(count_with_table<NarrowTable>(Tiling(call.values(), call.size), GroupBinner{},
                                                 sizes, &call.result->tile_queue, call.stream));
  find_starts<<<group_count / scan_threads, scan_threads, 0, call.stream>>>(groups);

  RETURN_IF_FAILED(move_values(call, FirstPass{groups, call.values()}));
  RETURN_IF_FAILED(move_values(call, SecondPass{groups, groups.spare}));
  if (const size_t padding = -call.size % 4; padding != 0)
    RETURN_IF_FAILED(cudaMemsetAsync(groups.sorted + call.size, 0, 2 * padding, call.stream));
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
