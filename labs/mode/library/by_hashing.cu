// Each block counts in a table of its own, and at its end adds that to the global one.
#include "mode/library/by_hashing.cuh"

#include "common/gpu/tile_reader.cuh"
#include "mode/library/hash_tables.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned clear_threads = 256;
constexpr unsigned thread_values = 8;
constexpr uint32_t entries_for_a_try = 1 << 19;

// Half as many again as there are values. While they are quick to clear, more save probes.
size_t entries_for(size_t size) {
  return round_up(std::max(size + size / 2, std::min<size_t>(8 * size, entries_for_a_try)), 2);
}

// The seed cannot be foreseen, so no input can be made to collide.
__global__ void clear_table(GlobalTable table, MethodResult *result) {
  if (grid_thread() == 0) *result = {.seed = static_cast<uint32_t>(clock64())};
  for (size_t i = grid_thread(); i < table.size / 2; i += grid_size())
    reinterpret_cast<uint4 *>(table.entries)[i] = uint4{};
}

// A barrier comes before its use.
__device__ BlockTable empty_table(unsigned bits, unsigned most_probes, uint32_t seed) {
  extern __shared__ uint4 shared_memory[];
  for (unsigned i = threadIdx.x; i < BlockTable::bytes(bits) / sizeof(uint4); i += blockDim.x)
    shared_memory[i] = uint4{};
  return {reinterpret_cast<uint32_t *>(shared_memory), bits, most_probes, seed};
}

// A block takes half as many values as its table has entries.
__global__ void __launch_bounds__(tile_threads)
    count_short_input(const uint32_t *values, uint32_t size, unsigned bits, GlobalTable global,
                      MethodResult *result, Mode *mode) {
  const uint32_t first = blockIdx.x * blockDim.x * thread_values + threadIdx.x;
  const auto exists = [&](unsigned i) { return first + i * blockDim.x < size; };
  uint32_t mine[thread_values];
#pragma unroll
  for (unsigned i = 0; i < thread_values; ++i)
    mine[i] = __ldg(values + min(first + i * blockDim.x, size - 1));
  const BlockTable table = empty_table(bits, UINT32_MAX, result->seed);
  __syncthreads();

  // Lanes take turns to claim an entry, but not to find one. So the popular values go in first.
  if (exists(0)) table.add_if_room(mine[0]);
  __syncthreads();
  unsigned unknown = 0;
#pragma unroll
  for (unsigned i = 1; i < thread_values; ++i)
    unknown |= exists(i) && !table.add_if_known(mine[i]) ? 1 << i : 0;
  __syncthreads();
#pragma unroll
  for (unsigned i = 1; i < thread_values; ++i) {
    if (unknown >> i & 1) table.add_if_room(mine[i]);
  }
  __syncthreads();

  Totals totals(global, result->seed);
  if (gridDim.x > 1) totals.add_all(table);
  keep_block_best(&result->best, gridDim.x > 1 ? totals.best() : table.best());
  if (is_last_block(&result->finished) && threadIdx.x == 0)
    write_mode(load_relaxed(&result->best), mode);
}

// A value that finds no room in its block's table goes to the global one at once. If that happens
// to more than one in 32, sorting is quicker.
__global__ void __launch_bounds__(tile_threads, 1)
    count_long_input(Tiling<uint32_t> values, unsigned bits, GlobalTable global,
                     MethodResult *result) {
  TileReader reader(values, &result->tile_queue);
  const BlockTable table = empty_table(bits, /*most_probes=*/8, result->seed);
  Totals totals(global, result->seed);
  unsigned seen = 0, sent_on = 0;
  bool gives_up = false;
  const auto count_share = [&](const TileShare<uint32_t> &share) {
    unsigned unknown = 0, bit = 1;
    share.for_each([&](uint32_t value) {
      if (!table.add_if_known(value)) unknown |= bit;
      bit *= 2;
    });
    seen += thread_values;
    if (__syncthreads_or(unknown != 0) == 0) return;
    share.for_each([&](uint32_t value) {
      if (unknown % 2 != 0 && !table.add_if_room(value)) {
        totals.add(value);
        ++sent_on;
      }
      unknown /= 2;
    });
    const unsigned crowded = __syncthreads_count(totals.is_full() || sent_on > seen / 32 + 4);
    gives_up = crowded > tile_threads / 8;
  };
  while (reader.read_tile<true>(count_share) && !gives_up) {
  }
  values.read_edges([&](uint32_t value) { totals.add(value); });
  __syncthreads();
  if (!gives_up) totals.add_all(table);
  if (__syncthreads_or(gives_up || totals.is_full()) && threadIdx.x == 0) result->give_up();
  keep_block_best(&result->best, totals.best());
}

// Clears the global table, and lets `kernel` have the largest block's table, which has `bits`.
cudaError_t prepare(ModeCall &call, const GlobalTable &global, auto *kernel, unsigned &bits) {
  call.note(Method::hashing);
  bits = 14;
  while (bits > 12 && BlockTable::bytes(bits) + 1024 > shared_bytes_a_block()) --bits;
  const unsigned blocks = ceil_div(global.size / 2, 4 * clear_threads);
  clear_table<<<blocks, clear_threads, 0, call.stream>>>(global, call.result);
  return allow_shared_bytes(kernel, BlockTable::bytes(bits));
}

unsigned long long *entries_in(const ModeCall &call) {
  return reinterpret_cast<unsigned long long *>(call.scratch);
}

}  // namespace

size_t hashing_bytes(size_t size) {
  return std::max<size_t>(entries_for(std::min(size, most_hashed_whole)), entries_for_a_try) *
         sizeof(uint64_t);
}

cudaError_t hash_whole(ModeCall &call, Mode *mode) {
  const GlobalTable global{entries_in(call), static_cast<uint32_t>(entries_for(call.size)),
                           UINT32_MAX};
  unsigned bits = 0;
  RETURN_IF_FAILED(prepare(call, global, count_short_input, bits));
  // Smaller blocks end sooner, but one that takes all the values needs no global table.
  if (call.size <= 4096 || call.size > 8192) bits = std::min(bits, 13U);
  const unsigned block_values = 1 << (bits - 1);
  count_short_input<<<ceil_div(call.size, block_values), block_values / thread_values,
                      BlockTable::bytes(bits), call.stream>>>(call.values, call.size, bits, global,
                                                              call.result, mode);
  return cudaGetLastError();
}

cudaError_t try_hashing(ModeCall &call, MethodResult &result) {
  const GlobalTable global{entries_in(call), entries_for_a_try, /*most_probes=*/16};
  unsigned bits = 0;
  RETURN_IF_FAILED(prepare(call, global, count_long_input, bits));
  const Tiling<uint32_t> values(call.values, call.size);
  count_long_input<<<values.blocks(), tile_threads, BlockTable::bytes(bits), call.stream>>>(
      values, bits, global, call.result);
  return call.fetch(result, call.result);
}

}  // namespace cudalabs::mode
