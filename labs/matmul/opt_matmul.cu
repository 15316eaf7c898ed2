// The top rung: choose, from the shape alone, the kernel that measures fastest.
//
// - Tiny products are one launch on the ordinary cores, since a second launch would cost more than
//   the arithmetic. So are thin ones, where tiles for the tensor cores would be mostly padding.
// - All others are split into digits (tensor/digits.cuh) and multiplied on the tensor cores: with
//   small tiles (mma) while that is what fills the GPU, and with large ones (wgmma) beyond.
//
// What remains, on large products, is the tensor cores' own rate.
#include "matmul/opt_matmul.h"

#include "matmul/tensor/multiply.cuh"
#include "matmul/thin_product.cuh"

using namespace cudalabs;
using namespace cudalabs::matmul;

namespace {

// In multiplications.
constexpr double worth_digits = 220.0 * 220 * 220;
constexpr double worth_wgmma = 1200.0 * 1200 * 1200;

double multiplications(size_t m, size_t n, size_t k) { return 1.0 * m * n * k; }

bool suits_tensor_cores(size_t m, size_t n, size_t k) {
  const size_t matrix_bytes = (m * k + k * n + m * n) * sizeof(int32_t);
  return multiplications(m, n, k) >= worth_digits &&
         Digits::bytes(m, n, k) <= 2 * matrix_bytes + (size_t{32} << 20);
}

bool is_valid(const Product &p) {
  return std::max({p.m, p.n, p.k}) <= INT32_MAX && is_valid_array(p.a, p.m, p.k, p.lda) &&
         is_valid_array(p.b, p.k, p.n, p.ldb) && is_valid_array(p.c, p.m, p.n, p.ldc);
}

}  // namespace

size_t opt_matmul_workspace_bytes(size_t m, size_t n, size_t k) {
  return suits_tensor_cores(m, n, k) ? Digits::bytes(m, n, k) : 0;
}

cudaError_t opt_matmul(const Product &product, void *workspace, size_t workspace_bytes,
                       cudaStream_t stream) {
  const size_t m = product.m, n = product.n, k = product.k;
  if (!is_valid(product)) return cudaErrorInvalidValue;
  if (!suits_tensor_cores(m, n, k)) return multiply_thin(product, stream);
  if (!holds(workspace, workspace_bytes, Digits::bytes(m, n, k))) return cudaErrorInvalidValue;

  const bool fills_large_tiles = multiplications(m, n, k) >= worth_wgmma && std::min(m, n) > 64;
  return fills_large_tiles && has_wgmma() ? multiply_with_wgmma(product, workspace, stream)
                                          : multiply_with_mma(product, workspace, stream);
}
