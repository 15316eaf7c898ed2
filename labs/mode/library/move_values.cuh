// A pass that moves each value by one digit of its group's number.
//
// A block first sorts a piece of the values in shared memory, so that it draws one place for each
// digit, and writes whole runs. A radix sort must keep equal keys in order, and spends most of its
// instructions on that. Here the order within a group does not matter, so an atomic can hand out
// the places.
#pragma once

#include <cub/block/block_scan.cuh>

#include "common/gpu/tile_queue.cuh"
#include "mode/library/groups.cuh"

namespace cudalabs::mode {

constexpr unsigned digits = 256;
constexpr unsigned move_threads = 1024;
constexpr unsigned thread_values = 32;
constexpr unsigned tile_values = move_threads * thread_values;  // Long runs are quick to write.

// A tile of the values, or a part of one.
struct Piece {
  uint32_t begin, size;
  uint32_t first_cursor;  // That of its digit 0.

  // Whether the calling thread has a value number i.
  __device__ bool has(unsigned i) const {
    return static_cast<int>(i * move_threads) < static_cast<int>(size - threadIdx.x);
  }
};

__device__ inline Piece whole_tile(uint32_t tile, uint32_t values) {
  if (tile > (values - 1) / tile_values) return {};
  return {tile * tile_values, min(values - tile * tile_values, tile_values), 0};
}

// By the high digit, into the spare array.
struct FirstPass {
  Groups groups;
  const uint32_t *from;

  __device__ static unsigned digit_of(uint32_t value) { return value / digits % digits; }
  __device__ void put(uint32_t place, uint32_t value) const { groups.spare[place] = value; }

  uint32_t pieces() const { return ceil_div(groups.size, tile_values); }
  __device__ Piece piece(uint32_t number) const { return whole_tile(number, groups.size); }
  __device__ Piece trimmed(Piece piece) const { return {piece.begin, piece.size, group_count}; }
};

// By the low digit. Once a value is in its group, its high half says all. A piece keeps to one high
// digit, so each of those starts a piece of its own, and the tiles come after them.
struct SecondPass {
  Groups groups;
  const uint32_t *from;

  __device__ static unsigned digit_of(uint32_t value) { return value % digits; }
  __device__ void put(uint32_t place, uint32_t value) const {
    groups.sorted[place] = value >> half_bits;
  }

  uint32_t pieces() const { return digits + ceil_div(groups.size, tile_values); }

  // It reaches to the end of its tile, so that its loads need not wait to learn where it ends.
  __device__ Piece piece(uint32_t number) const {
    if (number < digits) {
      const uint32_t begin = groups.starts[number * digits];
      return {begin, min(groups.size - begin, -begin % tile_values), number * digits};
    }
    const Piece tile = whole_tile(number - digits, groups.size);
    return {tile.begin, tile.size, FirstPass::digit_of(from[tile.begin]) * digits};
  }

  __device__ Piece trimmed(Piece piece) const {
    piece.size = min(piece.size, groups.starts[piece.first_cursor + digits] - piece.begin);
    return piece;
  }
};

// A block stays for piece after piece, and loads the next while it writes the last.
template <class Pass>
__global__ void __launch_bounds__(move_threads, 1)
    move_pieces(Pass pass, uint32_t pieces, uint32_t *tile_queue) {
  constexpr unsigned thread_counters = 8, batch = 8;
  // Of a digit's counter, so that few lanes meet at one.
  constexpr unsigned copies = move_threads * thread_counters / digits;
  using Scan = cub::BlockScan<uint32_t, move_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ alignas(uint4) uint32_t counters[digits][copies];
  __shared__ uint32_t distances[digits];  // From a run's place in the piece to its final place.
  extern __shared__ uint32_t staged[];
  auto &mine = reinterpret_cast<uint32_t (*)[thread_counters]>(counters)[threadIdx.x];
  const auto count = [&](uint32_t value) {
    return atomicAdd(&counters[Pass::digit_of(value)][threadIdx.x % copies], 1);
  };
  const auto write = [&](unsigned i) {
    const unsigned at = i * move_threads + threadIdx.x;
    pass.put(at + distances[Pass::digit_of(staged[at])], staged[at]);
  };

  Piece next = pass.piece(blockIdx.x);
  uint32_t values[thread_values] = {};
  const auto load_batch = [&](unsigned first) {
#pragma unroll
    for (unsigned i = first; i < first + batch; ++i)
      if (next.has(i)) values[i] = __ldg(pass.from + next.begin + threadIdx.x + i * move_threads);
  };
#pragma unroll
  for (unsigned first = 0; first < thread_values; first += batch) load_batch(first);

  for (TileQueue queue(tile_queue, pieces); !queue.empty();) {
    const Piece piece = queue.draw([&] { return pass.trimmed(next); });
    for (uint32_t &copy : mine) copy = 0;
    queue.advance();
    next = pass.piece(queue.tile());

    const bool is_whole = piece.size == tile_values;  // Most are, and need no checks.
    const auto for_each_value = [&](auto use) {
      if (is_whole) {
#pragma unroll
        for (const uint32_t value : values) use(value);
      } else {
#pragma unroll
        for (unsigned i = 0; i < thread_values; ++i)
          if (piece.has(i)) use(values[i]);
      }
    };
    for_each_value(count);
    __syncthreads();

    // The threads that hold a digit's counters are neighbours, and the first draws its place.
    constexpr unsigned digit_threads = copies / thread_counters;
    const unsigned digit = threadIdx.x / digit_threads;
    const bool draws = threadIdx.x % digit_threads == 0;
    uint32_t run = 0;
    for (const uint32_t copy : mine) run += copy;
    for (int step = 1; step < int{digit_threads}; step *= 2)
      run += __shfl_xor_sync(all_lanes, run, step);
    uint32_t *cursor = &pass.groups.cursors[piece.first_cursor + digit];
    const uint32_t place = draws && run != 0 ? atomicAdd(cursor, run) : 0;
    Scan(scan_storage).ExclusiveSum(mine, mine);
    const uint32_t place_in_piece = mine[0];
    __syncthreads();
    for_each_value([&](uint32_t value) { staged[count(value)] = value; });
    if (draws) distances[digit] = place - place_in_piece;
    __syncthreads();

#pragma unroll
    for (unsigned first = 0; first < thread_values; first += batch) {
      load_batch(first);
      if (is_whole) {
#pragma unroll
        for (unsigned i = first; i < first + batch; ++i) write(i);
      } else {
#pragma unroll 1
        for (unsigned i = first; i < first + batch && piece.has(i); ++i) write(i);
      }
    }
  }
}

template <class Pass>
cudaError_t move_values(const ModeCall<int32_t> &call, const Pass &pass) {
  constexpr size_t bytes = tile_values * sizeof(uint32_t);
  RETURN_IF_FAILED(allow_shared_bytes(move_pieces<Pass>, bytes));
  const unsigned blocks = std::min(pass.pieces(), multiprocessor_count());
  move_pieces<<<blocks, move_threads, bytes, call.stream>>>(pass, pass.pieces(),
                                                            &call.result->tile_queue);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
