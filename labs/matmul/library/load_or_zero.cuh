// Predicated loads, for tiles that may hang over a matrix's edge, and loads and stores of integers
// whose width is known only at run time. A load returns zero for a value that does not exist.
//
// The loads are in PTX because, with `?:` around each, the compiler works out every address afresh.
// That takes more instructions and registers than the product itself.
#pragma once

#include "matmul/library/arguments.h"

namespace cudalabs::matmul {

#define LOAD_IF(type, constraint)                                                                 \
  asm("{ .reg .pred exists; setp.ne.u32 exists, %2, 0; @exists ld.global.nc." type " %0, [%1]; }" \
      : constraint(loaded)                                                                        \
      : "l"(value), "r"(uint32_t{exists}))

// The result has 32 or 64 bits. A narrower value is extended with zeros.
template <class Int>
__device__ auto load_or_zero(bool exists, const Int *value) {
  std::conditional_t<sizeof(Int) == 8, uint64_t, uint32_t> loaded = 0;
  if constexpr (sizeof(Int) == 1) LOAD_IF("u8", "+r");
  if constexpr (sizeof(Int) == 2) LOAD_IF("u16", "+r");
  if constexpr (sizeof(Int) == 4) LOAD_IF("u32", "+r");
  if constexpr (sizeof(Int) == 8) LOAD_IF("u64", "+l");
  return loaded;
}

#undef LOAD_IF

// Loads 16 bytes, which must be aligned to 16. The pointer keeps its type because nvcc 13.0, given
// a `void *`, leaves some of the addresses unset.
template <class Int>
__device__ uint4 load_vector_or_zeros(bool exist, const Int *values) {
  uint4 loaded{};
  asm("{ .reg .pred exist; setp.ne.u32 exist, %5, 0;"
      "  @exist ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4]; }"
      : "+r"(loaded.x), "+r"(loaded.y), "+r"(loaded.z), "+r"(loaded.w)
      : "l"(values), "r"(uint32_t{exist}));
  return loaded;
}

// Calls `work` with a zero of the unsigned type that has this many bytes, and no more than a Word.
template <class Word, class Work>
__device__ void with_width(unsigned bytes, const Work &work) {
  if (bytes >= sizeof(Word)) return work(Word{});
  if constexpr (sizeof(Word) == 8) {
    if (bytes == 4) return work(uint32_t{});
  }
  bytes == 2 ? work(uint16_t{}) : work(uint8_t{});
}

// Loads `Count` of the factor's values, and extends each to a Word. Value i lies at `at(i)`, if
// `exists(i)`. The kernel branches on the type once for all of them.
template <class Word, unsigned Count, class At, class Exists>
__device__ void load_values(const Factor &factor, Word (&values)[Count], At at,
                            const Exists &exists) {
  with_width<Word>(factor.bytes(), [&]<class Bits>(Bits) {
#pragma unroll
    for (unsigned i = 0; i < Count; ++i)
      values[i] = load_or_zero(exists(i), reinterpret_cast<const Bits *>(at(i)));
    if constexpr (sizeof(Bits) < sizeof(Word)) {
      if (is_unsigned(factor.type)) return;
#pragma unroll
      for (Word &value : values)
        value = static_cast<std::make_signed_t<Bits>>(value);  // NOLINT(*-char-misuse)
    }
  });
}

// Stores the low `bytes` of a word.
template <class Word>
__device__ void store_low(std::byte *to, unsigned bytes, Word word) {
  with_width<Word>(bytes, [&]<class Bits>(Bits) { *reinterpret_cast<Bits *>(to) = word; });
}

}  // namespace cudalabs::matmul
