// The top rung: choose, from the shape alone, the kernel that measures fastest.
//
// - Tiny products are one launch on the ordinary cores, since a second launch would cost more than
//   the arithmetic. So are thin ones, where tiles for the tensor cores would be mostly padding.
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
constexpr double worth_digits = 390.0 * 390 * 390;  // Even where all ten products are needed.
constexpr double worth_wgmma = 1000.0 * 1000 * 1000;

// The side of the tensor cores' tiles, or 0 for the ordinary cores.
unsigned choose_tile(size_t m, size_t n, size_t k) {
  const double multiplications = 1.0 * m * n * k;
  const size_t workspace_limit = 2 * (m * k + k * n + m * n) * sizeof(int32_t) + (size_t{32} << 20);
  const auto fits = [&](unsigned tile) { return Digits::bytes(m, n, k, tile) <= workspace_limit; };
  if (multiplications >= worth_wgmma && std::min(m, n) > mma_tile && fits(wgmma_tile))
    return wgmma_tile;
  return multiplications >= worth_digits && fits(mma_tile) ? mma_tile : 0;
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
