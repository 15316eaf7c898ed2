// A thin product on the CPU has a side too short to fill vector registers. Its large factor is read
// where it lies, line by line, in the order of memory.
//
// If its lines run along K, each element of C is a dot product. Otherwise a line of C is a sum of
// the large factor's lines, each times one value of the small factor.
#include "common/arithmetic.h"
#include "matmul/library/cpu/factors.h"

namespace cudalabs::matmul {
namespace {

constexpr size_t share_depth = 4096, dots_at_once = 64, long_line = 256, longest_line = 1024;

// Calls `work(first, count)` for groups of four lines, and then for single ones. Several lines at
// once keep more loads in flight, unless their `length` is short.
void in_groups(IndexRange lines, size_t length, const auto &work) {
  size_t first = lines.begin;
  for (; length >= long_line && first + 4 <= lines.end; first += 4)
    work(first, std::integral_constant<size_t, 4>());
  for (; first < lines.end; ++first) work(first, std::integral_constant<size_t, 1>());
}

template <class Word>
class ThinProduct {
 public:
  explicit ThinProduct(const AnyProduct &product)
      : product_(product),
        a_is_large_(product.m >= product.n),
        large_(a_is_large_ ? product.a : product.b),
        small_(a_is_large_ ? product.b : product.a),
        uses_dots_(product.k >= 16 &&
                   (large_.runs_along_k() || std::max(product.m, product.n) < 8)) {}

  // C's long side is cut into pieces, and K into shares. Several shares add to C atomically.
  void multiply() const {
    const size_t side = std::max(product_.m, product_.n),
                 length = uses_dots_ ? dots_at_once : longest_line;
    const size_t shares = ceil_div(std::max<size_t>(product_.k, 1), share_depth);
    const size_t tasks = ceil_div(side, length) * shares;
    for (size_t row = 0; shares > 1 && row < product_.m; ++row)
      std::fill_n(product_.c_at(row, 0), product_.n * product_.c_bytes, std::byte{0});
    const size_t threads = std::min(tasks, threads_worth(product_.multiplications(), 1e5));
    on_threads(threads, [&](size_t thread) {
      IndexRange{0, tasks}.part(thread, threads).in_pieces(1, [&](IndexRange task) {
        const size_t first = task.begin / shares * length,
                     start = task.begin % shares * share_depth;
        vectorized([&] {
          add_piece({first, std::min(first + length, side)},
                    {start, std::min(start + share_depth, product_.k)}, shares > 1);
        });
      });
    });
  }

 private:
  template <size_t Count>
  void take_dots(size_t first_row, IndexRange depth, const Word *of_small, Word *sums) const {
    Word buffers[Count][share_depth], dots[Count] = {};
    const Word *lines[Count];
    for (size_t j = 0; j < Count; ++j)
      lines[j] = line_of(large_, {first_row + j, first_row + j + 1}, depth, buffers[j]);
    // Between short lines the loads pause, so a later line is prefetched.
    for (size_t i = 0; depth.size() < long_line && i < depth.size(); i += 64 / large_.bytes())
      __builtin_prefetch(large_.at(first_row + 16, depth.begin + i));
    for (size_t i = 0; i < depth.size(); ++i) {
      for (size_t j = 0; j < Count; ++j) dots[j] += lines[j][i] * of_small[i];
    }
    std::copy_n(dots, Count, sums);
  }

  template <size_t Count>
  void add_lines(IndexRange rows, size_t first_term, const Word *factors,
                 Word *__restrict sums) const {
    Word buffers[Count][longest_line];
    const Word *lines[Count];
    for (size_t j = 0; j < Count; ++j)
      lines[j] = line_of(large_, rows, {first_term + j, first_term + j + 1}, buffers[j]);
    for (size_t i = 0; i < rows.size(); ++i) {
      Word sum = sums[i];
      for (size_t j = 0; j < Count; ++j) sum += factors[j] * lines[j][i];
      sums[i] = sum;
    }
  }

  void add_piece(IndexRange rows, IndexRange depth, bool is_share) const {
    Word sums[longest_line], small_buffer[share_depth];
    for (size_t own = 0; own < std::min(product_.m, product_.n); ++own) {
      const Word *of_small = line_of(small_, {own, own + 1}, depth, small_buffer);
      std::fill_n(sums, rows.size(), 0);
      if (uses_dots_) {
        in_groups(rows, depth.size(), [&](size_t row, auto count) {
          take_dots<count>(row, depth, of_small, sums + (row - rows.begin));
        });
      } else {
        in_groups(depth, rows.size(), [&](size_t term, auto count) {
          add_lines<count>(rows, term, of_small + (term - depth.begin), sums);
        });
      }
      std::byte *first =
          a_is_large_ ? product_.c_at(rows.begin, own) : product_.c_at(own, rows.begin);
      const size_t step = a_is_large_ ? product_.ldc : 1;
      is_share ? put<true>(product_, first, step, sums, rows.size())
               : put(product_, first, step, sums, rows.size());
    }
  }

  const AnyProduct &product_;
  bool a_is_large_;
  const Factor &large_, &small_;
  bool uses_dots_;
};

}  // namespace

template <class Word>
void multiply_by_lines(const AnyProduct &product) {
  ThinProduct<Word>(product).multiply();
}

template void multiply_by_lines<uint32_t>(const AnyProduct &);
template void multiply_by_lines<uint64_t>(const AnyProduct &);

}  // namespace cudalabs::matmul
