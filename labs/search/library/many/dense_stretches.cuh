// How the automaton reads a dense stretch. Each lane of a warp takes one of 32 equal pieces.
#pragma once

#include "search/library/many/stretches.cuh"

namespace cudalabs::search {

// What a lane has found in its piece. The pieces share the memory of the stretch's list.
class Piece {
 public:
  __device__ Piece(const Stretches &stretches, size_t stretch, unsigned lane)
      : start(stretches.start(stretch) + int64_t{lane} * stretches.piece_size()),
        room_(stretches.list_capacity() / warp_size * sizeof(Candidate) / sizeof(Note)),
        header_(reinterpret_cast<Header *>(reinterpret_cast<Note *>(stretches.list(stretch)) +
                                           lane * room_)) {
    room_ = stretches.piece_size() > 1 << relative_bits ? 0 : room_ - sizeof(Header) / sizeof(Note);
  }

  struct Header {
    uint64_t end;    // The stretch's number of matches, up to this piece's end.
    uint32_t notes;  // How many positions have a match.
  };
  __device__ Header &header() const { return *header_; }

  // Notes spare the automaton a second reading, unless there is no room for them all.
  __device__ bool has_all_notes() const { return header_->notes <= room_; }
  __device__ void note(uint32_t index, Candidate match) const {
    if (index < room_) notes()[index] = match.value << relative_bits | match.relative;
  }
  __device__ Candidate noted(uint32_t index) const {
    return {notes()[index] % (1 << relative_bits), notes()[index] >> relative_bits};
  }

  int64_t start;

 private:
  using Note = uint32_t;
  static constexpr unsigned relative_bits = 15;
  static_assert(KeywordSet::max_keywords <= 1 << (32 - relative_bits));

  __device__ Note *notes() const { return reinterpret_cast<Note *>(header_ + 1); }

  uint32_t room_;
  Header *header_;
};

// Runs the automaton backwards over the piece at `start`. Wherever a keyword starts, it calls
// `visit` with the position in the piece and the longest such keyword. The last match comes first.
template <class AnyAutomaton, class Visit>
__device__ void walk_piece(const AlignedText &text, const AnyAutomaton &automaton, int64_t start,
                           uint32_t size, Visit visit) {
  const int64_t begin = max(start, static_cast<int64_t>(text.begin));
  const int64_t end = min(start + size, static_cast<int64_t>(text.end));
  if (begin >= end) return;
  // A match that starts in the piece may end after it. So the automaton starts beyond the piece.
  const uint32_t piece_bytes = end - begin;
  const uint32_t length = min(size_t{piece_bytes} + automaton.longest - 1, text.end - begin);

  // The loads are aligned, so the first and the last hold bytes that must be skipped. For a byte
  // before the piece, `relative` wraps around to a huge number.
  const size_t last_vector = (begin + length - 1) / vector_bytes * vector_bytes;
  Automaton::State state = 0;
  uint4 next = vector_at(text, last_vector);
  for (int first = static_cast<int>(last_vector - begin); first > -int{vector_bytes};
       first -= vector_bytes) {
    uint4 words = next;
    if (first > 0) next = vector_at(text, begin + first - vector_bytes);
#pragma unroll 1
    for (int half = 8; half >= 0; half -= 8, words = {0, 0, words.x, words.y}) {
      // At most steps some lane has a match. So the steps come first, and then each lane's matches.
      Automaton::State states[8];
      uint32_t found = 0;
#pragma unroll
      for (int byte = 7; byte >= 0; --byte) {
        const Automaton::State next_state =
            automaton.after(state, (byte < 4 ? words.z : words.w) >> 8 * (byte % 4));
        state = byte < static_cast<int>(length) - first - half ? next_state : 0;
        states[byte] = state;
        found = 2 * found + (Automaton::has_match(state) ? 1 : 0);
      }
      while (found != 0) {
        const int byte = 31 - __clz(static_cast<int>(found));
        found ^= 1U << byte;
        if (const uint32_t relative = first + half + byte; relative < piece_bytes)
          visit(static_cast<uint32_t>(begin - start) + relative,
                automaton.keyword_of(pick(states, byte)));
      }
    }
  }
}

// Fills in the total and the pieces of each dense stretch. Unless `longest_counts` is null, it also
// adds to that array, as LongestCounter does.
cudaError_t count_dense_stretches(const AlignedText &text, const Automaton &automaton,
                                  const Stretches &stretches, uint64_t *longest_counts,
                                  cudaStream_t stream);

}  // namespace cudalabs::search
