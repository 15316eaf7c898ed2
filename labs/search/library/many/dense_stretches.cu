// Counts the matches in the dense stretches.
//
// At each step of the automaton, the 32 lanes of a warp read 32 scattered entries of its rows. The
// L1 cache serves those almost one at a time, and shared memory serves them nearly all at once. So
// each SM runs one block, which first copies the rows that are nearest the root to shared memory.
#include "search/library/many/dense_stretches.cuh"

#include "search/library/many/longest_counter.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned warps = 32;
constexpr unsigned threads = warps * warp_size;

struct SharedTables {
  uint32_t counter_memory[ClaimedCounters::shared_bytes / sizeof(uint32_t)];
  uint8_t symbols[256];
};

class SharedAutomaton : public Automaton {
 public:
  // The whole block must construct this, and then pass a barrier.
  __device__ SharedAutomaton(const Automaton &automaton, uint32_t rows_with_room,
                             SharedTables &tables, uint16_t *near_rows)
      : Automaton(automaton),
        symbols_(tables.symbols),
        near_rows_(near_rows),
        near_count_(rows_with_room) {
    // A row leads to no node beyond its own node's children, and those must fit 16 bits.
    while (2 * nodes[near_count_].first_child > UINT16_MAX) near_count_ = near_count_ * 3 / 4;
    for (unsigned i = threadIdx.x; i < near_count_ * symbol_count; i += threads)
      near_rows[i] = rows[i];
    if (threadIdx.x < 256) tables.symbols[threadIdx.x] = symbols[threadIdx.x];
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  __device__ State after(State state, uint8_t byte) const {
    const uint32_t node = state / 2, symbol = symbols_[byte];
    const State near = near_rows_[min(node, near_count_ - 1) * symbol_count + symbol];
    return node < near_count_ ? near : after_symbol(node, symbol);
  }

 private:
  const uint8_t *symbols_;
  const uint16_t *near_rows_;
  uint32_t near_count_;
};

__global__ void __launch_bounds__(threads, 1)
    walk_stretches(AlignedText text, Automaton whole, uint32_t rows_with_room, Stretches stretches,
                   uint64_t *longest_counts) {
  __shared__ SharedTables tables;
  extern __shared__ uint16_t near_rows[];
  const unsigned lane = threadIdx.x % warp_size;
  const size_t first = threadIdx.x / warp_size * gridDim.x + blockIdx.x, step = warps * gridDim.x;
  bool has_work = false;
  for (size_t stretch = first + lane * step; stretch < stretches.count; stretch += warp_size * step)
    has_work |= stretches.list_sizes[stretch] == Stretches::dense;
  if (__syncthreads_or(has_work) == 0) return;

  const SharedAutomaton automaton(whole, rows_with_room, tables, near_rows);
  const LongestCounter counter(longest_counts, tables.counter_memory);
  __syncthreads();
  for (size_t stretch = first; stretch < stretches.count; stretch += step) {
    if (stretches.list_sizes[stretch] != Stretches::dense) continue;
    const Piece piece(stretches, stretch, lane);
    uint64_t mine = 0, total = 0;
    uint32_t notes = 0;
    walk_piece(text, automaton, piece.start, stretches.piece_size(),
               [&](uint32_t relative, uint32_t keyword) {
                 piece.note(notes++, {relative, keyword});
                 mine += automaton.largest_family == 1 ? 1 : automaton.family(keyword).size();
                 counter.add(keyword);
               });
    __syncwarp();
    piece.header() = {sum_in_lower_lanes(mine, total) + mine, notes};
    if (lane == 0) stretches.totals[stretch] = total;
  }
  counter.flush();
}

}  // namespace

cudaError_t count_dense_stretches(const AlignedText &text, const Automaton &automaton,
                                  const Stretches &stretches, uint64_t *longest_counts,
                                  cudaStream_t stream) {
  // The rest is left to the L1 cache, for the other rows.
  const size_t room = std::min(shared_bytes_a_block(), 162U << 10) - sizeof(SharedTables);
  const size_t row_bytes = automaton.symbol_count * sizeof(uint16_t);
  const uint32_t rows = std::min<size_t>(automaton.row_count, room / row_bytes);
  RETURN_IF_FAILED(allow_shared_bytes(walk_stretches, room));
  const unsigned blocks = std::min<size_t>(stretches.count, multiprocessor_count());
  walk_stretches<<<blocks, threads, rows * row_bytes, stream>>>(text, automaton, rows, stretches,
                                                                longest_counts);
  return cudaGetLastError();
}

}  // namespace cudalabs::search
