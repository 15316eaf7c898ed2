// Finds the mode with hash tables. That suits a short input of any values, and a long one with a
// few thousand distinct values, however they are scattered.
//
// Each block counts its part of the input in a private table in shared memory. At its end, it adds
// that table to a global one. So the input is read once, and a popular value costs each block one
// addition in global memory.
#include "common/gpu/tiling.cuh"
#include "mode/library/count/global_table.cuh"
#include "mode/library/methods.h"

namespace cudalabs::mode {
namespace {

constexpr unsigned clear_threads = 256;
constexpr unsigned thread_values = 8;
constexpr uint32_t entries_for_a_try = 1 << 19;
constexpr unsigned least_bits = 12;  // A block's table has at least 2^12 entries.
constexpr size_t most_blocks = most_hashed_whole >> (least_bits - 1);

template <class Key>
constexpr unsigned vector_entries = sizeof(uint4) / (2 * sizeof(Key));

// The size of the global table: at least 1.5 entries for each value. A small table is quick to
// clear, so it gets up to 8, which saves probes.
size_t entries_for(size_t size) {
  return round_up(std::max(size + size / 2, std::min<size_t>(8 * size, entries_for_a_try)), 2);
}

// Also takes the seed from the clock. It cannot be predicted, so no input can be made to collide.
template <class Key>
__global__ void clear_table(GlobalTable table, MethodResult *result) {
  if (grid_thread() == 0) *result = {.seed = static_cast<uint32_t>(clock64())};
  for (size_t i = grid_thread(); i < table.size / vector_entries<Key>; i += grid_size())
    reinterpret_cast<uint4 *>(table.words)[i] = uint4{};
}

// A block takes half as many values as its table has entries, so each finds room. The last block to
// finish writes the mode.
template <class Key>
__global__ void __launch_bounds__(tile_threads)
    count_short_input(const Key *values, uint32_t size, unsigned bits, GlobalTable global,
                      MethodResult *result, ValueCounts mode) {
  const uint32_t first = blockIdx.x * blockDim.x * thread_values + threadIdx.x;
  Batch<Key, thread_values> mine{};
#pragma unroll
  for (unsigned i = 0; i < thread_values; ++i) {
    mine.values[i] = __ldg(values + min(first + i * blockDim.x, size - 1));
    mine.wanted |= first + i * blockDim.x < size ? 1U << i : 0;
  }
  const BlockTable<Key> table(1 << bits, UINT32_MAX, result->seed);
  __syncthreads();
  table.add(mine);
  __syncthreads();

  ScoreOf<Key> best = 0;
  if (gridDim.x > 1) {
    GlobalAdder<Key> totals(global, result->seed);
    totals.add_all(table);
    best = totals.best();
  } else {
    table.for_each(
        [&](Key value, uint32_t count) { best = std::max(best, score_of(value, count)); });
  }
  const auto write = [&](ScoreOf<Key> score) {
    *static_cast<Key *>(mode.values) = value_in(score);
    *mode.counts = count_in(score);
  };
  if constexpr (is_int64<Key>) {
    with_grid_best(best, global.wide_scores(), &result->finished, write);
  } else {
    keep_block_best(&result->best, best);
    if (is_last_block(&result->finished) && threadIdx.x == 0) write(load_relaxed(&result->best));
  }
}

// Blocks read one tile of the input after another, with no barrier between: a warp that needs more
// probes holds up no other. A value that finds no room in its block's table goes straight to the
// global one. If that happens to more than one value in 32, the partition is quicker, and the warp
// gives up.
template <class Key>
__global__ void __launch_bounds__(tile_threads, 1)
    count_long_input(Tiling<Key> values, uint32_t entries, GlobalTable global,
                     MethodResult *result) {
  TileShare<Key> next = values.load(blockIdx.x);
  const BlockTable<Key> table(entries, /*most_probes=*/4, result->seed);
  GlobalAdder<Key> totals(global, result->seed);
  unsigned seen = 0, sent_on = 0;
  bool gives_up = false;
  const auto count_share = [&](const TileShare<Key> &share) {
    constexpr unsigned width = vector_bytes / sizeof(Key);
    Batch<Key, tile_loads * width> batch{};
    memcpy(batch.values, share.vectors, sizeof batch.values);
    uint32_t homeless = 0;
    if (share.present[tile_loads - 1]) {
      batch.wanted = (1U << tile_loads * width) - 1;
      homeless = table.add(batch, /*are_mostly_known=*/true);
    } else {
      share.for_each(
          [&](Key value) { homeless |= table.add(Batch<Key, 1>{{value}, 1}) << batch.wanted++; });
    }
    seen += tile_loads * width;
    if (!__any_sync(all_lanes, homeless != 0)) return;
    sent_on += __popc(homeless);
    for (; homeless != 0; homeless &= homeless - 1)
      totals.add(pick(batch.values, __ffs(static_cast<int>(homeless)) - 1));
    gives_up = __any_sync(all_lanes, totals.is_full()) || warp_sum(sent_on) > seen + 128;
  };
  __syncthreads();
  for (uint32_t tile = blockIdx.x; tile < values.tiles() && !gives_up; tile += gridDim.x) {
    const TileShare<Key> share = next;
    next = values.load(tile + gridDim.x);
    count_share(share);
  }
  values.read_edges([&](Key value) { totals.add(value); });
  gives_up = __syncthreads_or(gives_up) != 0;
  if (!gives_up) totals.add_all(table);
  if (__syncthreads_or(gives_up || totals.is_full()) && threadIdx.x == 0) give_up(result);
  if constexpr (is_int64<Key>) {
    with_grid_best(totals.best(), global.wide_scores(), &result->finished, [&](WideScore best) {
      result->origin = value_in(best);
      result->best = score_of(0U, count_in(best));
    });
  } else {
    keep_block_best(&result->best, totals.best());
  }
}

template <class Value>
void clear(ModeCall<Value> &call, const GlobalTable &global) {
  using Key = KeyOf<Value>;
  call.note(Method::hashing);
  const unsigned blocks = ceil_div(global.size / vector_entries<Key>, 4 * clear_threads);
  clear_table<Key><<<blocks, clear_threads, 0, call.stream>>>(global, call.result);
}

}  // namespace

template <class Value>
size_t hashing_bytes(size_t size) {
  const size_t entries =
      std::max<size_t>(entries_for(std::min(size, most_hashed_whole)), entries_for_a_try);
  return entries * 2 * sizeof(Value) + (is_int64<Value> ? most_blocks * sizeof(WideScore) : 0);
}

template <class Value>
cudaError_t hash_whole(ModeCall<Value> &call) {
  using Key = KeyOf<Value>;
  const GlobalTable global{reinterpret_cast<uint64_t *>(call.scratch),
                           static_cast<uint32_t>(entries_for(call.size)), UINT32_MAX};
  clear(call, global);
  unsigned bits = 14;
  while (bits > least_bits && BlockTable<Key>::bytes(1 << bits) + 1024 > shared_bytes_a_block())
    --bits;
  RETURN_IF_FAILED(allow_shared_bytes(count_short_input<Key>, BlockTable<Key>::bytes(1 << bits)));
  // Smaller blocks finish sooner. But a single block that takes all the values needs no global
  // table.
  if (call.size <= 4096 || call.size > 8192) bits = std::min(bits, 13U);
  const unsigned block_values = 1 << (bits - 1);
  count_short_input<<<ceil_div(call.size, block_values), block_values / thread_values,
                      BlockTable<Key>::bytes(1 << bits), call.stream>>>(
      call.values(), call.size, bits, global, call.result, call.mode);
  return cudaGetLastError();
}

template <class Value>
cudaError_t try_hashing(ModeCall<Value> &call, MethodResult &result) {
  using Key = KeyOf<Value>;
  const GlobalTable global{reinterpret_cast<uint64_t *>(call.scratch), entries_for_a_try,
                           /*most_probes=*/16};
  clear(call, global);
  const uint32_t entries = BlockTable<Key>::most_entries(0);
  const size_t bytes = BlockTable<Key>::bytes(entries);
  RETURN_IF_FAILED(allow_shared_bytes(count_long_input<Key>, bytes));
  const Tiling<Key> values(call.values(), call.size);
  count_long_input<<<values.blocks(), tile_threads, bytes, call.stream>>>(values, entries, global,
                                                                          call.result);
  return call.fetch_result(result);
}

template size_t hashing_bytes<int32_t>(size_t);
template size_t hashing_bytes<int64_t>(size_t);
template cudaError_t hash_whole(ModeCall<int32_t> &);
template cudaError_t hash_whole(ModeCall<int64_t> &);
template cudaError_t try_hashing(ModeCall<int32_t> &, MethodResult &);
template cudaError_t try_hashing(ModeCall<int64_t> &, MethodResult &);

}  // namespace cudalabs::mode
