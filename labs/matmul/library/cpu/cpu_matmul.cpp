// The product on the CPU: chooses a way for each matrix of a stack. The threads share a stack of
// small matrices, and work together on each large one.
#include "matmul/library/cpu/cpu_matmul.h"

#include <bit>

#include "matmul/library/cpu/factors.h"

namespace cudalabs::matmul {
namespace {

constexpr size_t most_tiny_elements = 256;

// The textbook's loops, for factors that are as wide as C. Anything cleverer would take longer to
// set up.
template <class Bits>
void multiply_plainly(const AnyProduct &product) {
  const AnyProduct p = product;  // No store to C can change a copy, so it stays in registers.
  const auto value = [](const std::byte *at) -> uint64_t {
    return *reinterpret_cast<const Bits *>(at);
  };
  for (size_t row = 0; row < p.m; ++row) {
    for (size_t column = 0; column < p.n; ++column) {
      uint64_t sum = 0;
      for (size_t i = 0; i < p.k; ++i) {
        sum += value(p.a.at(row, i)) * value(p.b.at(column, i));
        asm("" : "+r"(sum));  // Keeps the loop scalar: here vectors cost more than they save.
      }
      reinterpret_cast<Bits *>(p.c)[row * p.ldc + column] = sum;
    }
  }
}

template <class Bits>
void multiply_tiny(const AnyProduct &product) {
  if (product.a.bytes() == sizeof(Bits) && product.b.bytes() == sizeof(Bits))
    return multiply_plainly<Bits>(product);
  Bits a[most_tiny_elements], b[most_tiny_elements];
  const auto widened = [&](const Factor &factor, size_t rows, Bits *to) {
    pack(factor, {0, rows}, {0, product.k}, to, product.k, 1);
    return Factor{reinterpret_cast<std::byte *>(to), numbers_at(to).type,
                  static_cast<ptrdiff_t>(product.k * sizeof(Bits)), sizeof(Bits)};
  };
  AnyProduct wide = product;
  wide.a = widened(product.a, product.m, a);
  wide.b = widened(product.b, product.n, b);
  multiply_plainly<Bits>(wide);
}

bool is_tiny(const AnyProduct &p) {
  return std::max({p.m * p.k, p.k * p.n, p.m * p.n}) <= most_tiny_elements &&
         p.multiplications() <= 2048;
}

template <class Word>
void multiply_one(const AnyProduct &p) {
  const size_t shorter = std::min(p.m, p.n);
  shorter <= 2 || (shorter < 8 && p.k <= 4) ? multiply_by_lines<Word>(p)
                                            : multiply_by_blocks<Word>(p);
}

}  // namespace

void cpu_multiply(const StackedProduct &product) {
  if (product.is_empty()) return;
  const size_t matrices = product.stack.size();
  const double each = product.first.multiplications() + 100;
  const size_t wanted = threads_worth(each * matrices, 1e5);
  const size_t threads = each > 1e7 && matrices < 8 * wanted ? 1 : std::min(wanted, matrices);
  on_threads(threads, [&](size_t thread) {
    IndexRange{0, matrices}.part(thread, threads).in_pieces(1e5 / each + 1, [&](IndexRange some) {
      const auto for_each_matrix = [&](const auto &multiply) {
        for (size_t i = some.begin; i < some.end; ++i)
          multiply(product.stack.product(product.first, i));
      };
      if (!is_tiny(product.first))
        return with_word(product.first,
                         [&]<class Word>(Word) { for_each_matrix(multiply_one<Word>); });
      const NumberType of_c{std::countr_zero(product.first.c_bytes)};
      with_bits(of_c, [&]<class Bits>(const Bits *) { for_each_matrix(multiply_tiny<Bits>); });
    });
  });
}

}  // namespace cudalabs::matmul
