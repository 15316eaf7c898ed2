// One block's work in splitting a factor into planes of bytes: it loads a patch into its registers,
// and then writes one plane after another.
#pragma once

#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/tensor/digits.cuh"

namespace cudalabs::matmul {

constexpr unsigned patch_threads = 256;
constexpr unsigned patch_bytes = patch_rows * slice_bytes;

// Returns a word whose bytes are the value's digits, each from -128 to 127. Adding 128 to every
// byte makes the carries, and the XOR takes the 128 off again.
template <class Word>
constexpr Word signed_digits(Word value) {
  constexpr Word each_128 = ~Word{0} / 0xff * 0x80;
  return (value + each_128) ^ each_128;
}

// The most digits that any thread of the block needs. `all_bits` is the OR of a thread's digits.
template <class Word>
__device__ unsigned digits_in_block(Word all_bits) {
  unsigned digits = 1;
  while (digits < max_digits<Word> && __syncthreads_or(all_bits >> 8 * digits != 0)) ++digits;
  return digits;
}

struct Patch {
  __device__ Patch(const DigitPlanes &planes, unsigned number)
      : slice(number / (planes.rows / patch_rows)),
        first_row(number % (planes.rows / patch_rows) * patch_rows) {}
  unsigned slice, first_row;
};

// The terms of K may come in any order, as long as A and B agree. Word w of a row takes terms w, w
// + 32, w + 64 and w + 96. A warp's lanes lie along K if that runs along memory, and otherwise
// along the rows. So its loads are coalesced either way, at any alignment.
template <class Word>
class PatchValues {
 public:
  // The factor has `rows` rows and `terms` terms.
  __device__ PatchValues(const Factor &factor, size_t rows, size_t terms, const Patch &patch)
      : patch_(patch), along_k_(factor.runs_along_k()) {
    const size_t first_k = size_t{patch.slice} * slice_bytes;
    const auto rows_left = static_cast<int>(rows - patch.first_row),
               k_left = static_cast<int>(terms - first_k);
    const std::byte *mine = factor.at(patch.first_row + row_of(0), first_k + word_of(0));
    const ptrdiff_t word_step = along_k_ ? row_hop * factor.row_step : word_hop * factor.k_step;
    const ptrdiff_t term_step = row_words * factor.k_step;
    const auto at = [=](unsigned i) mutable {
      if (i % 4 == 0 && i != 0) mine += word_step;
      return mine + i % 4 * term_step;
    };
    if (rows_left >= int{patch_rows} && k_left >= int{slice_bytes}) {
      load_values(factor, values, at, [](unsigned) { return true; });
    } else {
      load_values(factor, values, at, [&](unsigned i) {
        return int(row_of(i / 4)) < rows_left && int(word_of(i / 4) + i % 4 * row_words) < k_left;
      });
    }
  }

  // Writes one plane. `word_for(quad)` gives its bytes for the four values at `quad`. They are
  // staged in shared memory, so that the stores to global memory are 16 bytes wide and coalesced.
  // The block must pass a barrier between one patch's planes and the next's.
  template <class WordFor>
  __device__ void write_plane(const DigitPlanes &planes, unsigned plane,
                              const WordFor &word_for) const {
    int8_t *stage = staged(plane % 2);
#pragma unroll
    for (unsigned i = 0; i < thread_words; ++i)
      *reinterpret_cast<uint32_t *>(stage + swizzled(row_of(i), 4 * word_of(i))) =
          word_for(values + 4 * i);
    __syncthreads();
    auto *to = reinterpret_cast<uint4 *>(planes.at(plane, patch_.slice, patch_.first_row));
#pragma unroll
    for (unsigned i = 0; i < patch_bytes / sizeof(uint4); i += patch_threads)
      to[i + threadIdx.x] = reinterpret_cast<const uint4 *>(stage)[i + threadIdx.x];
  }

 private:
  static constexpr unsigned row_words = slice_bytes / 4;
  static constexpr unsigned thread_words = patch_rows * row_words / patch_threads;
  static constexpr unsigned row_hop = patch_threads / row_words,
                            word_hop = patch_threads / patch_rows;

  __device__ static int8_t *staged(unsigned turn) {
    __shared__ alignas(uint4) int8_t both[2][patch_bytes];
    return both[turn];
  }
  __device__ unsigned row_of(unsigned i) const {
    return along_k_ ? threadIdx.x / row_words + i * row_hop : threadIdx.x % patch_rows;
  }
  __device__ unsigned word_of(unsigned i) const {
    return along_k_ ? threadIdx.x % row_words : threadIdx.x / patch_rows + i * word_hop;
  }

  Patch patch_;
  bool along_k_;

 public:
  Word values[4 * thread_words];
};

// A job of splitting is a patch of A, a patch of B, or a part of C to clear. The block calls
// `split(is_b, number of the patch)` or `clear(number of the part)` for each of its own.
template <class Split, class Clear>
__device__ void for_each_job(const Digits &digits, unsigned jobs, const Split &split,
                             const Clear &clear) {
  const unsigned a_patches = digits.a.patches(), patches = digits.patches_to_split();
  for (unsigned job = blockIdx.x; job < jobs; job += gridDim.x) {
    if (job < patches) {
      split(job >= a_patches, job >= a_patches ? job - a_patches : job);
    } else {
      clear(job - patches);
    }
    __syncthreads();
  }
}

}  // namespace cudalabs::matmul
