// The product on the CPU: chooses a way for each matrix of a stack. The threads share a stack of
// small matrices, and work together on each large one.
#include "matmul/library/cpu/cpu_matmul.h"

#include "matmul/library/cpu/factors.h"

namespace cudalabs::matmul {
namespace {

constexpr size_t most_tiny_elements = 256;

// Anything cleverer would take longer to set up.
template <class Word>
void multiply_tiny(const AnyProduct &product) {
  const size_t m = product.m, n = product.n, k = product.k;
  Word a[most_tiny_elements], b[most_tiny_elements], c[most_tiny_elements];
  pack(product.a, {0, m}, {0, k}, a, k, 1);
  pack(product.b, {0, n}, {0, k}, b, 1, n);
  for (size_t row = 0; row < m; ++row) {
    for (size_t column = 0; column < n; ++column) {
      Word sum = 0;
      for (size_t i = 0; i < k; ++i) {
        sum += a[row * k + i] * b[i * n + column];
        asm("" : "+r"(sum));  // Keeps the loop scalar: here vectors cost more than they save.
      }
      c[row * n + column] = sum;
    }
  }
  const size_t run = product.ldc == n ? m * n : n;
  for (size_t first = 0, row = 0; first < m * n; first += run)
    put(product, product.c_at(row++, 0), 1, c + first, run);
}

template <class Word>
void multiply_one(const AnyProduct &p) {
  if (std::max({p.m * p.k, p.k * p.n, p.m * p.n}) <= most_tiny_elements &&
      p.multiplications() <= 2048)
    return multiply_tiny<Word>(p);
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
      with_word(product.first, [&]<class Word>(Word) {
        for (size_t i = some.begin; i < some.end; ++i)
          multiply_one<Word>(product.stack.product(product.first, i));
      });
    });
  });
}

}  // namespace cudalabs::matmul
