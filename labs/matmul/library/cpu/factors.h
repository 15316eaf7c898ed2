// How the CPU path reads a factor of any type and strides, and writes a C of any width.
#pragma once

#include <atomic>

#include "common/cpu/parts.h"
#include "common/cpu/simd.h"
#include "matmul/library/arguments.h"

namespace cudalabs::matmul {

// Calls `work` with a zero of the factor's type.
template <class Work>
void with_integer(const Factor &factor, const Work &work) {
  with_numbers(factor.type, [&]<class T>(const T *) {
    if constexpr (std::is_integral_v<T>) work(T{});
  });
}

// Copies part of a factor to `to`, where its rows lie `row_step` apart, and its terms `k_step`. It
// reads in the order of memory, so a transposed factor costs little more than a plain one.
template <class Word>
[[gnu::noinline]] void pack(const Factor &factor, IndexRange rows, IndexRange depth,
                            Word *__restrict to, size_t row_step, size_t k_step) {
  struct Side {
    size_t length;
    ptrdiff_t from;
    size_t to;
  } outer{rows.size(), factor.row_step, row_step}, inner{depth.size(), factor.k_step, k_step};
  if (inner.length == 1 || (outer.length > 1 && !factor.runs_along_k())) std::swap(outer, inner);
  const std::byte *first = factor.at(rows.begin, depth.begin);
  with_integer(factor, [&]<class T>(T) {
    const auto for_each_line = [&](const auto &copy) {
      for (size_t i = 0; i < outer.length; ++i)
        copy(first + outer.from * ptrdiff_t(i), to + i * outer.to);
    };
    if (inner.from == sizeof(T) && inner.to == 1 && inner.length >= 8) {
      return vectorized([&, length = inner.length] {
        for_each_line([length](const std::byte *from, Word *line) {
          for (size_t i = 0; i < length; ++i)
            line[i] = reinterpret_cast<const T *>(from)[i];  // NOLINT(*-char-misuse)
        });
      });
    }
    for_each_line([inner](const std::byte *from, Word *line) {
      for (size_t i = 0; i < inner.length; ++i, from += inner.from)
        line[i * inner.to] = *reinterpret_cast<const T *>(from);  // NOLINT(*-char-misuse)
    });
  });
}

// Returns part of one row, or of one term, side by side. It is copied to `buffer` only if it must
// be.
template <class Word>
const Word *line_of(const Factor &factor, IndexRange rows, IndexRange depth, Word *buffer) {
  const ptrdiff_t step = rows.size() == 1 ? factor.k_step : factor.row_step;
  if (factor.bytes() == sizeof(Word) && step == sizeof(Word))
    return reinterpret_cast<const Word *>(factor.at(rows.begin, depth.begin));
  pack(factor, rows, depth, buffer, 1, 1);
  return buffer;
}

// Writes `count` sums to C, `step` elements apart. With `Adds`, it adds them atomically instead.
template <bool Adds = false, class Word>
void put(const AnyProduct &product, std::byte *first, size_t step, const Word *sums, size_t count) {
  const auto put_as = [&]<class Bits>(Bits) {
    auto *to = reinterpret_cast<Bits *>(first);
    if (!Adds && step == 1) return std::copy_n(sums, count, to), void();
    for (size_t i = 0; i < count; ++i)
      Adds ? std::atomic_ref(to[i * step]) += sums[i] : to[i * step] = sums[i];
  };
  if (sizeof(Word) == 8 || product.c_bytes == 4) return put_as(Word{});
  product.c_bytes == 2 ? put_as(uint16_t{}) : put_as(uint8_t{});
}

// The two ways to multiply. C is not empty.
template <class Word>
void multiply_by_blocks(const AnyProduct &product);
template <class Word>
void multiply_by_lines(const AnyProduct &product);

}  // namespace cudalabs::matmul
