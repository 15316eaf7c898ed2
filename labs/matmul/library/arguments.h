// What the CPU path and the kernels share: the types of a product, and the check of its arguments.
#pragma once

#include <algorithm>
#include <type_traits>

#include "common/arguments.h"
#include "common/include/cudalabs/matmul.h"
#include "common/numbers/view.h"

namespace cudalabs::matmul {

// The thin kernels for plain matrices are templates over P, which is Product or ProductI64.
template <class P>
using Element = std::remove_pointer_t<decltype(P::c)>;

// An element as an unsigned number, so that arithmetic on it wraps.
template <class P>
using WordOf = std::make_unsigned_t<Element<P>>;

// Each returns what is wrong with the arguments, or null if they are valid.
const char *find_flaw(const ArrayProduct &product);

template <class P>
const char *find_flaw(const P &p) {
  if (std::max({p.m, p.n, p.k}) > INT32_MAX) return "a side must be below 2^31";
  if (is_valid_array(p.a, p.m, p.k, p.lda) && is_valid_array(p.b, p.k, p.n, p.ldb) &&
      is_valid_array(p.c, p.m, p.n, p.ldc)) {
    return nullptr;
  }
  return "a matrix is null or misaligned, has rows longer than its leading dimension, or takes "
         "more than 500 GiB";
}

// A, or the transpose of B. So both have K along their rows, and the same code reads either.
struct Factor {
  const std::byte *data;
  NumberType type;
  ptrdiff_t row_step, k_step;  // In bytes.

  constexpr unsigned bytes() const { return number_bytes(type); }
  constexpr const std::byte *at(size_t row, size_t k) const {
    return data + static_cast<ptrdiff_t>(row) * row_step + static_cast<ptrdiff_t>(k) * k_step;
  }
  // Whether the terms of K lie closer together than the rows do.
  constexpr bool runs_along_k() const {
    return k_step * (k_step < 0 ? -1 : 1) <= row_step * (row_step < 0 ? -1 : 1);
  }
  bool operator==(const Factor &) const = default;
};

// One product of any integers, in the form that every method but the plain thin ones takes.
//
// Only the low bytes of the result are wanted, and those depend only on the factors' low bytes. So
// no factor is wider than the result: of a wider type, just the low bytes are read.
struct AnyProduct {
  AnyProduct() = default;
  template <class P>
    requires requires(P p) { p.lda; }
  constexpr AnyProduct(const P &p)
      : m(p.m),
        n(p.n),
        k(p.k),
        a{reinterpret_cast<const std::byte *>(p.a),
          sizeof *p.a == 4 ? NumberType::i32 : NumberType::i64, ptrdiff_t(p.lda * sizeof *p.a),
          sizeof *p.a},
        b{reinterpret_cast<const std::byte *>(p.b), a.type, sizeof *p.b,
          ptrdiff_t(p.ldb * sizeof *p.b)},
        c(reinterpret_cast<std::byte *>(p.c)),
        ldc(p.ldc),
        c_bytes(sizeof *p.c),
        exact_bytes(c_bytes) {}

  constexpr std::byte *c_at(size_t row, size_t column) const {
    return c + (row * ldc + column) * c_bytes;
  }
  double multiplications() const { return 1.0 * m * n * k; }

  size_t m, n, k;
  Factor a, b;
  std::byte *c;
  size_t ldc;            // In elements.
  unsigned c_bytes;      // Of an element.
  unsigned exact_bytes;  // How many of those must be right.
};

// Calls `work` with a zero of the unsigned type in which the product is computed.
template <class Work>
auto with_word(const AnyProduct &product, const Work &work) {
  return product.c_bytes == 8 ? work(uint64_t{}) : work(uint32_t{});
}

// Where the matrices of a stack lie, from the first, in bytes. Those of C follow one another.
struct Stack {
  Axes of_a, of_b;

  constexpr size_t size() const { return of_a.size; }
  HOST_DEVICE AnyProduct product(AnyProduct first, size_t number) const {
    first.a.data += of_a.offset(number);
    first.b.data += of_b.offset(number);
    first.c = first.c_at(number * first.m, 0);
    return first;
  }
};

struct StackedProduct {
  StackedProduct(const AnyProduct &only) : first(only) {}
  // If B is the same throughout, and A's matrices continue one another, this makes one tall
  // product.
  explicit StackedProduct(const ArrayProduct &valid);

  bool is_empty() const { return first.m == 0 || first.n == 0 || stack.size() == 0; }

  AnyProduct first;
  Stack stack;
};

// Chooses the backend for matrices in host memory. The CPU does about 10^11 multiplications in the
// time that CUDA takes to start.
constexpr bool is_worth_starting_cuda(double multiplications) { return multiplications >= 1e11; }

// The shape of the stack of matrices with these sides.
Shape stacked(const Shape &stack, size_t rows, size_t columns);

}  // namespace cudalabs::matmul
