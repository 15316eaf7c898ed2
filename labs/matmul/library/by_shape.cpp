// Chooses a method, and so the size of the workspace, from the shape, types and strides of a
// product alone. The thresholds are measured. The entry points other than opt_matmul are here too.
#include <utility>

#include "common/arithmetic.h"
#include "common/gpu/return_if_failed.h"
#include "matmul/library/methods.h"

#ifndef CUDA_IS_ABSENT
namespace cudalabs::matmul {
namespace {

// From this many multiplications on, splitting into digits pays, even if an int32 needs all four.
constexpr double worth_digits = 390.0 * 390 * 390;

// From this many on, wgmma is faster than mma.
double worth_wgmma(const AnyProduct &p) {
  return p.c_bytes < 8 ? 1000.0 * 1000 * 1000 : 700.0 * 700 * 700;
}

// The digits may take at most twice the three matrices, as words of 32 or 64 bits, plus 32 MiB.
bool digits_fit(const AnyProduct &p, unsigned tile, unsigned planes = 0) {
  const size_t elements = p.m * p.k + p.k * p.n + p.m * p.n;
  return digit_bytes(p, tile, planes) <=
         2 * elements * std::max(p.c_bytes, 4U) + (size_t{32} << 20);
}

// A product is thin if writing its digits to memory and reading them back would take longer than
// splitting the values again for each tile. With digits in memory, an element of A or B costs as
// much as 100 multiplications, and an element of C as much as 54. Narrower values cost less.
bool is_thin(const AnyProduct &p) {
  const double narrowness = std::min(std::max(p.a.bytes(), p.b.bytes()), 4U) / 4.0;
  return p.multiplications() < (100.0 * (p.m + p.n) * p.k + 54.0 * p.m * p.n) * narrowness;
}

// Returns wgmma_tile or mma_tile for the method to use, or 0 for a thin one.
unsigned choose_tile(const AnyProduct &p) {
  if (is_thin(p) || p.multiplications() < worth_digits) return 0;
  if (p.multiplications() >= worth_wgmma(p) && digits_fit(p, wgmma_tile)) return wgmma_tile;
  return digits_fit(p, mma_tile) ? mma_tile : 0;
}

enum class InPlace { dots, columns, tiles };

// Which of the methods that take any layout needs the fewest instructions. Tiles of 32 by 32 may be
// nearly empty.
InPlace choose_in_place(const AnyProduct &p) {
  const bool is_wide = p.c_bytes == 8, is_narrow = std::min(p.m, p.n) <= 2 || p.m * p.n <= 64;
  const double of_dots = p.m * p.n * (4 + 3.0 * ceil_div(p.k, 8));
  const double of_columns = ceil_div(p.m, thread_rows) * p.n * (4 + 1.5 * p.k);
  const double of_tiles = ceil_div(p.m, 32) * ceil_div(p.n, 32) *
                          (400 + (is_wide ? 1200.0 : 500.0) * ceil_div(p.k, 32));
  if (p.k <= 8 && of_columns < of_dots && (is_narrow || of_columns < of_tiles))
    return InPlace::columns;
  return is_narrow || of_dots < of_tiles ? InPlace::dots : InPlace::tiles;
}

// Whether it is row-major, with words as wide as C's. `columns` is the length of its rows in
// memory.
bool is_plain(const AnyProduct &p, const Factor &factor, ptrdiff_t along, ptrdiff_t across,
              size_t columns) {
  return p.c_bytes >= 4 && factor.bytes() == p.c_bytes && along == p.c_bytes &&
         across >= static_cast<ptrdiff_t>(columns * p.c_bytes);
}
bool has_plain_a(const AnyProduct &p) { return is_plain(p, p.a, p.a.k_step, p.a.row_step, p.k); }
bool has_plain_b(const AnyProduct &p) { return is_plain(p, p.b, p.b.row_step, p.b.k_step, p.n); }
bool is_plain(const AnyProduct &p) { return has_plain_a(p) && has_plain_b(p); }

template <class P>
P plain_form(const AnyProduct &p) {
  using Int = Element<P>;
  return {p.m,
          p.n,
          p.k,
          reinterpret_cast<const Int *>(p.a.data),
          p.a.row_step / sizeof(Int),
          reinterpret_cast<const Int *>(p.b.data),
          p.b.k_step / sizeof(Int),
          reinterpret_cast<Int *>(p.c),
          p.ldc};
}

// If C is a vector, its transpose lies just as it does. So A^T v can be computed as v^T A.
AnyProduct with_plain_matrix(const AnyProduct &p) {
  if (std::min(p.m, p.n) != 1 || p.ldc != p.n || (p.n == 1 ? has_plain_a(p) : has_plain_b(p)))
    return p;
  AnyProduct turned = p;
  std::swap(turned.m, turned.n);
  std::swap(turned.a, turned.b);
  turned.ldc = turned.n;
  if (turned.m == 1) turned.a.row_step = turned.k * turned.a.bytes();
  if (turned.n == 1) turned.b.row_step = turned.b.bytes();
  return (turned.n == 1 ? has_plain_a(turned) : has_plain_b(turned)) ? turned : p;
}

// One description of each method serves both to size the workspace and to run. Without a workspace,
// a Planner only adds up the bytes.
class Planner {
 public:
  Planner() = default;
  Planner(void *workspace, cudaStream_t stream)
      : runs_(true), workspace_(static_cast<std::byte *>(workspace)), stream_(stream) {}

  size_t bytes() const { return bytes_; }

  cudaError_t multiply(const StackedProduct &product) {
    if (product.is_empty()) return cudaSuccess;
    const auto &[first, stack] = product;
    // A small C with a long K needs K split, and that needs a C which atomics can add to.
    if (first.c_bytes < 4 && first.k >= 2048 && first.m * first.n * stack.size() <= 1 << 20)
      return through_wide_c(product);
    return with_word(first, [&]<class Word>(Word) {
      if (product.stack.size() == 1) return multiply_one<Word>(with_plain_matrix(product.first));
      if (product.first.multiplications() < worth_wgmma(product.first) ||
          choose_tile(product.first) == 0)
        return multiply_where_they_lie<Word>(product);
      for (size_t number = 0; number < (runs_ ? product.stack.size() : 1); ++number) {
        const size_t before = taken_;
        RETURN_IF_FAILED(multiply_one<Word>(product.stack.product(product.first, number)));
        taken_ = before;
      }
      return cudaSuccess;
    });
  }

 private:
  std::byte *take(size_t bytes) {
    const size_t start = taken_;
    taken_ += round_up(bytes, 256);
    bytes_ = std::max(bytes_, taken_);
    return runs_ ? workspace_ + start : nullptr;
  }

  cudaError_t run(const auto &method) const { return runs_ ? method() : cudaSuccess; }

  cudaError_t through_wide_c(StackedProduct product) {
    const AnyProduct narrow = product.first;
    const size_t size = narrow.m * narrow.n * product.stack.size();
    product.first.c = take(size * sizeof(uint32_t));
    product.first.c_bytes = sizeof(uint32_t);
    RETURN_IF_FAILED(multiply(product));
    const Factor wide{product.first.c, NumberType::u32, 0, sizeof(uint32_t)};
    return run([&] { return copy_factor(wide, 1, size, narrow.c, narrow.c_bytes, stream_); });
  }

  template <class Word>
  cudaError_t multiply_where_they_lie(const StackedProduct &product) const {
    return run([&] {
      const InPlace method = choose_in_place(product.first);
      return method == InPlace::dots      ? multiply_any_by_dots<Word>(product, stream_)
             : method == InPlace::columns ? multiply_any_by_columns<Word>(product, stream_)
                                          : multiply_in_registers<Word>(product, stream_);
    });
  }

  // The thin kernels for plain matrices are the fastest. They are worth a copy of a small factor.
  cudaError_t make_plain_if_cheap(AnyProduct &p) {
    const size_t of_a = has_plain_a(p) ? 0 : p.m * p.k, of_b = has_plain_b(p) ? 0 : p.n * p.k;
    const size_t all = (p.m + p.n) * p.k + p.m * p.n;
    if (p.c_bytes < 4 || all < 1 << 20 || of_a + of_b > all / 32) return cudaSuccess;
    const NumberType type = p.c_bytes == 4 ? NumberType::u32 : NumberType::u64;
    const auto copy = [&](Factor &factor, size_t rows, size_t columns) {
      std::byte *to = take(rows * columns * p.c_bytes);
      const Factor from =
          std::exchange(factor, {to, type, ptrdiff_t(columns * p.c_bytes), p.c_bytes});
      return run([&] { return copy_factor(from, rows, columns, to, p.c_bytes, stream_); });
    };
    if (of_a != 0) RETURN_IF_FAILED(copy(p.a, p.m, p.k));
    if (of_b == 0) return cudaSuccess;
    std::swap(p.b.row_step, p.b.k_step);
    const cudaError_t status = copy(p.b, p.k, p.n);
    std::swap(p.b.row_step, p.b.k_step);
    return status;
  }

  template <class Word>
  cudaError_t multiply_one(AnyProduct p) {
    using P = std::conditional_t<sizeof(Word) == 4, Product, ProductI64>;
    const unsigned tile = choose_tile(p);
    // If a speculation fails, it wastes about 8 microseconds. With a C below these limits, the
    // product is at the speed of memory anyway.
    const bool has_long_k = std::min(p.m, p.n) > 32 && p.m * p.n > size_t{64} * 64;
    if constexpr (sizeof(Word) == 4) {
      if (has_long_k && (p.m + p.n) * p.k >= size_t{1} << 26 && tile != mma_tile && is_plain(p) &&
          can_speculate(p.m, p.n, p.k) && has_wgmma()) {
        void *space = take(speculation_bytes + (tile == 0 ? 0 : digit_bytes(p, tile)));
        return run(
            [&] { return multiply_speculatively(plain_form<P>(p), tile != 0, space, stream_); });
      }
    } else {
      if (has_long_k && tile == 0 && p.k >= 1 << 15 && p.ldc * sizeof(Word) <= max_copy_pitch) {
        void *space = take(speculation_bytes + digit_bytes(p, mma_tile, few_digits));
        return run([&] { return multiply_if_few_digits(p, space, stream_); });
      }
      if (std::min({p.m, p.n, p.k}) >= 1536 && p.a.bytes() + p.b.bytes() > 9 &&
          digits_fit(p, wgmma_tile, most_moduli) && has_wgmma()) {
        void *space = take(speculation_bytes + digit_bytes(p, wgmma_tile, most_moduli));
        return run([&] { return multiply_by_residues(p, space, stream_); });
      }
    }
    if (tile != 0) {
      void *space = take(digit_bytes(p, tile));
      return run([&] {
        return tile == wgmma_tile && has_wgmma() ? multiply_with_wgmma<Word>(p, space, stream_)
                                                 : multiply_with_mma<Word>(p, space, stream_);
      });
    }
    RETURN_IF_FAILED(make_plain_if_cheap(p));
    if (!is_plain(p)) return multiply_where_they_lie<Word>(p);
    return run([&] { return multiply_thin(plain_form<P>(p), stream_); });
  }

  bool runs_ = false;
  std::byte *workspace_ = nullptr;
  cudaStream_t stream_ = nullptr;
  size_t taken_ = 0, bytes_ = 0;
};

}  // namespace

size_t workspace_bytes_for(const StackedProduct &product) {
  Planner planner;
  return planner.multiply(product) == cudaSuccess ? planner.bytes() : 0;
}

cudaError_t multiply(const StackedProduct &product, void *workspace, size_t workspace_bytes,
                     cudaStream_t stream) {
  const size_t needed = workspace_bytes_for(product);
  if (needed != 0 && !workspace_is_valid(workspace, workspace_bytes, needed))
    return cudaErrorInvalidValue;
  return Planner(workspace, stream).multiply(product);
}

}  // namespace cudalabs::matmul

size_t cudalabs::gpu_array_matmul_workspace_bytes(const ArrayProduct &product) {
  return product.stack.axes > max_axes - 2
             ? 0
             : matmul::workspace_bytes_for(matmul::StackedProduct(product));
}

cudaError_t cudalabs::gpu_array_matmul(const ArrayProduct &product, void *workspace,
                                       size_t workspace_bytes, cudaStream_t stream) {
  if (matmul::find_flaw(product) != nullptr) return cudaErrorInvalidValue;
  return matmul::multiply(matmul::StackedProduct(product), workspace, workspace_bytes, stream);
}

size_t opt_matmul_i64_workspace_bytes(size_t m, size_t n, size_t k) {
  return cudalabs::matmul::workspace_bytes_for(
      {cudalabs::ProductI64{m, n, k, nullptr, k, nullptr, n, nullptr, n}});
}

cudaError_t opt_matmul_i64(const cudalabs::ProductI64 &product, void *workspace,
                           size_t workspace_bytes, cudaStream_t stream) {
  using namespace cudalabs::matmul;
  if (find_flaw(product) != nullptr) return cudaErrorInvalidValue;
  return multiply({product}, workspace, workspace_bytes, stream);
}
#endif
