// A thread runs the automaton over a part of the text, last byte first.
#pragma once

#include "search/library/stretches.cuh"
#include "search/library/text_loads.cuh"

namespace cudalabs::search {

// The longest keyword that starts at `position`, or no_keyword. None has more than `reach` bytes,
// which is at least 1.
__device__ inline uint32_t keyword_at(const AlignedText &text, const Automaton &automaton,
                                      int64_t position, uint32_t reach) {
  for (Automaton::State state = 0;;) {
    const uint64_t eight = eight_bytes_at(text, position + reach - 8);
#pragma unroll
    for (int shift = 56; shift >= 0; shift -= 8) {
      state = automaton.after(state, eight >> shift);
      if (--reach == 0) return automaton.keyword_of(state);
    }
  }
}

// Calls `visit` with the offset and the longest keyword at each place of this lane's piece of a
// stretch that has one, last first.
template <class Visit>
__device__ void walk_piece(const AlignedText &text, const Automaton &automaton,
                           const Stretches &stretches, size_t stretch, Visit visit) {
  const int64_t start =
      stretches.start(stretch) + int64_t{threadIdx.x % warp_size} * stretches.piece_size();
  const int64_t begin = max(start, static_cast<int64_t>(text.begin));
  const int64_t end = min(start + stretches.piece_size(), static_cast<int64_t>(text.end));
  if (begin >= end) return;
  // A match that starts in the piece may end after it, so the automaton gets a run-up.
  const uint32_t places = end - begin;
  const uint32_t length = min(size_t{places} + automaton.longest - 1, text.end - begin);

  // Vectors are aligned, so some of their bytes are outside. Those before wrap to a high `place`.
  const size_t last_vector = (begin + length - 1) / vector_bytes * vector_bytes;
  Automaton::State state = 0;
  uint4 next = vector_at(text, last_vector);
  for (int first = static_cast<int>(last_vector - begin); first > -int{vector_bytes};
       first -= vector_bytes) {
    uint4 words = next;
    if (first > 0) next = vector_at(text, begin + first - vector_bytes);
#pragma unroll 1
    for (int word = 12; word >= 0; word -= 4, words = {0, words.x, words.y, words.z}) {
#pragma unroll
      for (int byte = 3; byte >= 0; --byte) {
        const uint32_t place = first + word + byte;
        if (place < length) state = automaton.after(state, words.w >> 8 * byte);
        if (Automaton::has_match(state) && place < places)
          visit(begin - text.begin + place, automaton.keyword_of(state));
      }
    }
  }
}

}  // namespace cudalabs::search
