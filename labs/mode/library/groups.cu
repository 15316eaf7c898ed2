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
constexpr unsigned digits = 1 << digit_bits;  // A block that moves values has a thread for each.
constexpr unsigned thread_values = 32;
constexpr unsigned tile_values = digits * thread_values;
constexpr unsigned copies = 8;  // Of a digit's counter, so that at most four lanes meet at one.
constexpr unsigned scan_threads = 1024;

constexpr size_t table_words = group_count + digits;
size_t array_words(size_t size) { return round_up(size, ModeCall::alignment / sizeof(uint32_t)); }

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
// shared memory, so that it draws one place for each digit, and writes whole runs.
template <unsigned Shift>
__global__ void __launch_bounds__(digits, 4)
    move_values(const uint32_t *from, uint32_t size, uint32_t *to, uint32_t *cursors) {
  using Scan = cub::BlockScan<uint32_t, digits, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ alignas(uint4) uint32_t counters[digits][copies];
  __shared__ uint32_t distances[digits];  // From a run's place in the tile to its place in `to`.
  __shared__ uint32_t staged[tile_values];
  const auto key = [](uint32_t value) { return value % group_count >> Shift; };
  const auto counter = [&](uint32_t value) {
    return &counters[key(value) % digits][threadIdx.x % copies];
  };

  from += blockIdx.x * tile_values;
  const unsigned count = min(size - blockIdx.x * tile_values, tile_values);
  const auto move_one_by_one = [&] {
    for (unsigned i = threadIdx.x; i < count; i += digits)
      to[atomicAdd(&cursors[key(from[i])], 1)] = from[i];
  };
  if (count < tile_values) return move_one_by_one();
  uint32_t values[thread_values];
#pragma unroll
  for (unsigned i = 0; i < thread_values; ++i) values[i] = __ldg(from + i * digits + threadIdx.x);
  // In the second pass, up to 255 tiles straddle two digits of the first.
  const uint32_t first_key = key(from[0]) / digits * digits;
  if (key(from[tile_values - 1]) >= first_key + digits) return move_one_by_one();

  uint32_t (&mine)[copies] = counters[threadIdx.x];
  for (uint32_t &copy : mine) copy = 0;
  __syncthreads();
#pragma unroll
  for (const uint32_t value : values) atomicAdd(counter(value), 1);
  __syncthreads();

  uint32_t run = 0;
  for (const uint32_t copy : mine) run += copy;
  const uint32_t place = run == 0 ? 0 : atomicAdd(&cursors[first_key + threadIdx.x], run);
  Scan(scan_storage).ExclusiveSum(mine, mine);
  const uint32_t place_in_tile = mine[0];
  __syncthreads();
#pragma unroll
  for (const uint32_t value : values) staged[atomicAdd(counter(value), 1)] = value;
  distances[threadIdx.x] = place - place_in_tile;
  __syncthreads();
#pragma unroll 8
  for (unsigned i = threadIdx.x; i < tile_values; i += digits)
    to[i + distances[key(staged[i]) % digits]] = staged[i];
}

// Fills the last 16 bytes with values of a group that has no other value there.
__global__ void pad(Groups groups) {
  unsigned taken = 0;
  for (uint32_t i = groups.size / 4 * 4; i < groups.size; ++i) taken |= 1 << groups.sorted[i] % 4;
  for (size_t i = groups.size; i % 4 != 0; ++i)
    groups.sorted[i] = __ffs(static_cast<int>(~taken)) - 1;
}

}  // namespace

size_t Groups::bytes(size_t size) {
  return (3 * table_words + 2 * array_words(size)) * sizeof(uint32_t);
}

Groups::Groups(const ModeCall &call)
    : size(call.size),
      starts(reinterpret_cast<uint32_t *>(call.scratch)),
      cursors(starts + table_words),
      sorted(cursors + table_words),
      spare(sorted + array_words(size)) {}

bool can_count_groups() { return fits_shared_table(group_count + reject_slots); }

cudaError_t form_groups(const ModeCall &call, const Groups &groups) {
  const Tally sizes{group_count, groups.spare, nullptr};
  RETURN_IF_FAILED(cudaMemsetAsync(sizes.counts, 0, sizes.slots() * sizeof(uint32_t), call.stream));
  RETURN_IF_FAILED(count_with_layout({call.values, nullptr, call.size, 1, call.size}, GroupBinner{},
                                     NarrowTable(sizes.slots()), sizes, &call.result->tile_queue,
                                     call.stream));
  find_starts<<<group_count / scan_threads, scan_threads, 0, call.stream>>>(groups);

  const unsigned tiles = ceil_div(call.size, tile_values);
  move_values<digit_bits><<<tiles, digits, 0, call.stream>>>(call.values, groups.size, groups.spare,
                                                             groups.cursors + group_count);
  move_values<0>
      <<<tiles, digits, 0, call.stream>>>(groups.spare, groups.size, groups.sorted, groups.cursors);
  if (call.size % 4 != 0) pad<<<1, 1, 0, call.stream>>>(groups);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
