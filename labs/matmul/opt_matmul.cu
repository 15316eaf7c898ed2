// The top rung: choose, from the shape alone, the kernel that measures fastest.
//
// - A thin product waits for memory, and a tiny one for its launch. Both are one kernel, which
//   reads A and B where they lie (library/thin_product.cuh).
// - All others are split into digits (library/digits.cuh) and multiplied on the tensor cores: with
//   small tiles (mma) while that is what fills the GPU, and with large ones (wgmma) beyond.
//
// What remains, on large products, is the tensor cores' own rate.
#include "matmul/opt_matmul.h"

#include "matmul/library/arguments.h"
#include "matmul/library/multiply.cuh"
#include "matmul/library/thin_product.cuh"

using namespace cudalabs;
using namespace cudalabs::matmul;

namespace {

// In multiplications.
constexpr size_t worth_mma = size_t{290} * 290 * 290;
constexpr double worth_digits = 390.0 * 390 * 390;  // Even where all ten products are needed.
constexpr double worth_wgmma = 1000.0 * 1000 * 1000;

// Whether moving the digits would take longer than splitting the values again for each tile. An
// element of A or B costs as much as 100 multiplications that way, and one of C as 54.
bool is_thin(size_t m, size_t n, size_t k) {
  return 1.0 * m * n * k < 100.0 * (m + n) * k + 54.0 * m * n;
}

// The side of the tiles of digits, or 0 for a product that is not split.
unsigned choose_tile(size_t m, size_t n, size_t k) {
  const double multiplications = 1.0 * m * n * k;
  const size_t workspace_limit = 2 * (m * k + k * n + m * n) * sizeof(int32_t) + (size_t{32} << 20);
  const auto fits = [&](unsigned tile) { return Digits::bytes(m, n, k, tile) <= workspace_limit; };
  if (is_thin(m, n, k)) return 0;
  if (multiplications >= worth_wgmma && fits(wgmma_tile)) return wgmma_tile;
  return multiplications >= worth_digits && fits(mma_tile) ? mma_tile : 0;
}

cudaError_t multiply_thin(const Product &product, cudaStream_t stream) {
  const size_t m = product.m, n = product.n, k = product.k;
  if (m == 0 || n == 0) return cudaSuccess;
  if (n == 1 || m * n <= 16 || (n <= 4 && k <= 4)) return multiply_by_dots(product, stream);
  if ((m == 1 || k <= 8) && n > 64) return multiply_by_rows(product, stream);
  if (m * n <= size_t{400} * 400 && m * n * k < worth_mma)
    return multiply_by_tiles(product, stream);
  return multiply_in_registers(product, stream);
}

}  // namespace

size_t opt_matmul_workspace_bytes(size_t m, size_t n, size_t k) {
  const unsigned tile = choose_tile(m, n, k);
  return tile == 0 ? 0 : Digits::bytes(m, n, k, tile);
}

cudaError_t opt_matmul(const Product &product, void *workspace, size_t workspace_bytes,
                       cudaStream_t stream) {
  const size_t m = product.m, n = product.n, k = product.k;
  if (find_flaw(product) != nullptr) return cudaErrorInvalidValue;
  const unsigned tile = choose_tile(m, n, k);
  if (tile == 0) return multiply_thin(product, stream);
  if (!workspace_is_valid(workspace, workspace_bytes, Digits::bytes(m, n, k, tile)))
    return cudaErrorInvalidValue;
  return tile == wgmma_tile && has_wgmma() ? multiply_with_wgmma(product, workspace, stream)
                                           : multiply_with_mma(product, workspace, stream);
}
