// Brings the values into their groups: one pass to count, and two to move them, 8 bits at a time.
//
// A radix sort must keep equal keys in order, and spends most of its instructions on that. Here
// the order within a group does not matter, so an atomic can hand out the places.
#include "mode/library/groups.cuh"

#include <cub/block/block_scan.cuh>

#include "common/gpu/counting/shared_table.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned digit_bits = 8;
constexpr unsigned digits = 1 << digit_bits;
constexpr unsigned move_threads = 1024;
constexpr unsigned thread_values = 32;
constexpr unsigned tile_values = move_threads * thread_values;  // Long runs are quick to write.
constexpr unsigned thread_counters = 8;
// Of a digit's counter, so that few lanes meet at one.
constexpr unsigned copies = move_threads * thread_counters / digits;
constexpr unsigned scan_threads = 1024;

constexpr size_t table_words = group_count + digits;
size_t array_words(size_t size) { return round_up(size, scratch_alignment / sizeof(uint32_t)); }

struct GroupBinner : BinnerOf<uint32_t, false> {
  __device__ uint32_t operator()(uint32_t value) const { return value % group_count; }
};

// The groups' sizes are in the spare array.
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

// Moves each value to the cursor of its group's number >> Shift. A block first sorts its tile in
// shared memory, so that it draws one place for each digit, and writes whole runs. Once a value is
// in its group, its high half says all: so `To` may have only 16 bits.
template <unsigned Shift, class To>
__global__ void __launch_bounds__(move_threads, 1)
    move_values(const uint32_t *from, uint32_t size, To *to, uint32_t *cursors) {
  using Scan = cub::BlockScan<uint32_t, move_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ alignas(uint4) uint32_t counters[digits][copies];
  __shared__ uint32_t distances[digits];  // From a run's place in the tile to its place in `to`.
  extern __shared__ uint32_t staged[];
  const auto key = [](uint32_t value) { return value % group_count >> Shift; };
  const auto kept = [](uint32_t value) -> To { return value >> (32 - 8 * sizeof(To)); };
  const auto counter = [&](uint32_t value) {
    return &counters[key(value) % digits][threadIdx.x % copies];
  };

  from += blockIdx.x * tile_values;
  const unsigned count = min(size - blockIdx.x * tile_values, tile_values);
  const auto move_one_by_one = [&] {
    for (unsigned i = threadIdx.x; i < count; i += move_threads)
      to[atomicAdd(&cursors[key(from[i])], 1)] = kept(from[i]);
  };
  if (count < tile_values) return move_one_by_one();
  uint32_t values[thread_values];
#pragma unroll
  for (unsigned i = 0; i < thread_values; ++i)
    values[i] = __ldg(from + i * move_threads + threadIdx.x);
  // In the second pass, up to 255 tiles straddle two digits of the first.
  const uint32_t first_key = key(from[0]) / digits * digits;
  if (key(from[tile_values - 1]) >= first_key + digits) return move_one_by_one();

  auto &mine = reinterpret_cast<uint32_t (*)[thread_counters]>(counters)[threadIdx.x];
  for (uint32_t &copy : mine) copy = 0;
  __syncthreads();
#pragma unroll
  for (const uint32_t value : values) atomicAdd(counter(value), 1);
  __syncthreads();

  // The threads that hold a digit's counters are neighbours, and the first of them draws its place.
  constexpr unsigned digit_threads = copies / thread_counters;
  const bool draws = threadIdx.x % digit_threads == 0;
  uint32_t run = 0;
  for (const uint32_t copy : mine) run += copy;
  for (int step = 1; step < int{digit_threads}; step *= 2)
    run += __shfl_xor_sync(all_lanes, run, step);
  const unsigned digit = threadIdx.x / digit_threads;
  const uint32_t place = draws && run != 0 ? atomicAdd(&cursors[first_key + digit], run) : 0;
  Scan(scan_storage).ExclusiveSum(mine, mine);
  const uint32_t place_in_tile = mine[0];
  __syncthreads();
#pragma unroll
  for (const uint32_t value : values) staged[atomicAdd(counter(value), 1)] = value;
  if (draws) distances[digit] = place - place_in_tile;
  __syncthreads();
#pragma unroll 8
  for (unsigned i = threadIdx.x; i < tile_values; i += move_threads)
    to[i + distances[key(staged[i]) % digits]] = kept(staged[i]);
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
  RETURN_IF_FAILED(cudaMemsetAsync(sizes.counts, 0, sizes.slots() * sizeof(uint32_t), call.stream));
  RETURN_IF_FAILED(count_with_table<NarrowTable>({call.values, nullptr, call.size, 1, call.size},
                                                 GroupBinner{}, sizes, &call.result->tile_queue,
                                                 call.stream));
  find_starts<<<group_count / scan_threads, scan_threads, 0, call.stream>>>(groups);

  const auto move = [&](auto *kernel, const uint32_t *from, auto *to, uint32_t *cursors) {
    constexpr size_t bytes = tile_values * sizeof(uint32_t);
    RETURN_IF_FAILED(allow_shared_bytes(kernel, bytes));
    kernel<<<ceil_div(call.size, tile_values), move_threads, bytes, call.stream>>>(
        from, groups.size, to, cursors);
    return cudaSuccess;
  };
  RETURN_IF_FAILED(move(move_values<digit_bits, uint32_t>, call.values, groups.spare,
                        groups.cursors + group_count));
  RETURN_IF_FAILED(move(move_values<0, uint16_t>, groups.spare, groups.sorted, groups.cursors));
  if (const size_t padding = -call.size % 4; padding != 0)
    RETURN_IF_FAILED(cudaMemsetAsync(groups.sorted + call.size, 0, 2 * padding, call.stream));
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
