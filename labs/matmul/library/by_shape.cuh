// Which kernel measures fastest on which shapes.
#pragma once

#include "matmul/library/arguments.h"
#include "matmul/library/multiply.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {

// In multiplications.
constexpr size_t worth_mma = size_t{290} * 290 * 290;
constexpr double worth_digits = 390.0 * 390 * 390;  // Even where an int32 needs all its digits.
template <class P>
constexpr double worth_wgmma =
    std::is_same_v<P, Product> ? 1000.0 * 1000 * 1000 : 700.0 * 700 * 700;

// Whether moving the digits would take longer than splitting the values again for each tile. An
// element of A or B costs as much as 100 multiplications that way, and one of C as 54.
inline bool is_thin(size_t m, size_t n, size_t k) {
  return 1.0 * m * n * k < 100.0 * (m + n) * k + 54.0 * m * n;
}

// The side of the tiles of digits, or 0 for a product that is not split.
template <class P>
unsigned choose_tile(size_t m, size_t n, size_t k) {
  const double multiplications = 1.0 * m * n * k;
  const size_t limit = 2 * (m * k + k * n + m * n) * sizeof(Word<P>) + (size_t{32} << 20);
  const auto fits = [&](unsigned tile) { return Digits::bytes<P>(m, n, k, tile) <= limit; };
  if (is_thin(m, n, k)) return 0;
  if (multiplications >= worth_wgmma<P> && fits(wgmma_tile)) return wgmma_tile;
  return multiplications >= worth_digits && fits(mma_tile) ? mma_tile : 0;
}

template <class P>
cudaError_t multiply_thin(const P &product, cudaStream_t stream) {
  const size_t m = product.m, n = product.n, k = product.k;
  if (m == 0 || n == 0) return cudaSuccess;
  if (n <= most_columns && k <= most_terms) return multiply_by_columns(product, stream);
  if (n == 1 || m * n <= 16) return multiply_by_dots(product, stream);
  if ((m == 1 || k <= 8) && n > 64) return multiply_by_rows(product, stream);
  if (m * n <= size_t{400} * 400 && m * n * k < worth_mma)
    return multiply_by_tiles(product, stream);
  return multiply_in_registers(product, stream);
}

// Where the values are not bytes, a trial wastes about 8 microseconds. A smaller C is at the speed
// of memory without one.
template <class P>
bool is_worth_trial(size_t m, size_t n, size_t k) {
  return std::is_same_v<P, Product> && can_try_as_bytes(m, n, k) && std::min(m, n) > 32 &&
         m * n > size_t{64} * 64 && (m + n) * k >= size_t{1} << 26 &&
         choose_tile<P>(m, n, k) != mma_tile;
}

// The workspace starts with the trial. Any digits come after it.
inline cudaError_t multiply_after_trial(const Product &product, bool with_digits, void *workspace,
                                        cudaStream_t stream) {
  auto *trial = static_cast<ByteTrial *>(workspace);
  void *digits = static_cast<std::byte *>(workspace) + trial_bytes;
  RETURN_IF_FAILED(try_as_bytes(product, trial, stream));
  if (with_digits) return multiply_with_wgmma(product, digits, stream, trial);
  RETURN_IF_FAILED(clear_c_if_failed(product, trial, stream));
  return multiply_in_registers(product, stream, trial);
}

template <class P>
size_t workspace_bytes_for(size_t m, size_t n, size_t k) {
  const unsigned tile = choose_tile<P>(m, n, k);
  return (is_worth_trial<P>(m, n, k) ? trial_bytes : 0) +
         (tile == 0 ? 0 : Digits::bytes<P>(m, n, k, tile));
}

template <class P>
bool is_valid_call(const P &product, void *workspace, size_t workspace_bytes) {
  if (find_flaw(product) != nullptr) return false;
  const size_t needed = workspace_bytes_for<P>(product.m, product.n, product.k);
  return needed == 0 || workspace_is_valid(workspace, workspace_bytes, needed);
}

}  // namespace cudalabs::matmul
