// Rung 4: split the values into bytes, and multiply those on the tensor cores.
//
// A value's four bytes are its digits in base 256, so A = A0 + 256 A1 + 256^2 A2 + 256^3 A3, and B
// likewise. Then A B is the sum of all Ai Bj 256^(i + j). Modulo 2^32, the terms with i + j > 3
// vanish, which leaves ten products of bytes. In each of a tensor core's matrix multiply-adds
// (mma), a whole warp multiplies 16 by 16 bytes of A with 16 by 16 of B.
//
// Bottleneck: every byte passes through registers twice, and the tensor cores wait meanwhile.
#include <mma.h>

#include "opt_matmul.h"

namespace {

using namespace nvcuda::wmma;

constexpr unsigned side = 128;  // A block computes this square of C, and takes K in steps as long.
constexpr unsigned threads = 256;

// A tile of A, or of B's transpose: one digit of 128 rows by 128 places along K. It is cut into
// strips that are 16 bytes wide, which is how the tensor cores read it.
constexpr unsigned strips = side / 16;
struct Tile {
  uint4 bytes[strips][side];
};

__host__ __device__ size_t tiles_along(size_t length) { return (length + side - 1) / side; }

// Where a tile lies among those of its matrix. `band` counts the rows in 128s.
__device__ size_t tile_index(const Product &p, size_t band, size_t step, int digit) {
  return (band * tiles_along(p.k) + step) * 4 + digit;
}

// A block splits 128 by 128 values into four tiles. Outside the matrix, they get zeros.
__global__ void split_into_digits(Product p, bool is_b, Tile *tiles) {
  const size_t band = blockIdx.x / tiles_along(p.k), step = blockIdx.x % tiles_along(p.k);
  for (unsigned i = threadIdx.x; i < strips * side; i += threads) {
    const unsigned strip = i / side, row = i % side;
    uint8_t digits[4][16];
    for (unsigned j = 0; j < 16; ++j) {
      const size_t across = band * side + row, along_k = step * side + strip * 16 + j;
      const uint32_t value = is_b ? p.b_at(along_k, across) : p.a_at(across, along_k);
      for (int digit = 0; digit < 4; ++digit) digits[digit][j] = value >> 8 * digit;
    }
    for (int digit = 0; digit < 4; ++digit) {
      uint4 packed;
      memcpy(&packed, digits[digit], sizeof packed);
      tiles[tile_index(p, band, step, digit)].bytes[strip][row] = packed;
    }
  }
}

// A fragment is 16 by 16 values, spread over the registers of a warp. Each of the 8 warps has the
// sums of 64 rows by 32 columns.
using Sums = fragment<accumulator, 16, 16, 16, int>[4][2];

__device__ void multiply_tiles(const Tile &a, const Tile &b, unsigned row, unsigned column,
                               Sums &sums) {
  for (unsigned strip = 0; strip < strips; ++strip) {
    const auto *from_a = reinterpret_cast<const uint8_t *>(&a.bytes[strip][row]);
    const auto *from_b = reinterpret_cast<const uint8_t *>(&b.bytes[strip][column]);
    fragment<matrix_a, 16, 16, 16, uint8_t, row_major> of_a[4];
    fragment<matrix_b, 16, 16, 16, uint8_t, col_major> of_b[2];
    for (int i = 0; i < 4; ++i) load_matrix_sync(of_a[i], from_a + 16 * 16 * i, 16);
    for (int j = 0; j < 2; ++j) load_matrix_sync(of_b[j], from_b + 16 * 16 * j, 16);
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < 2; ++j) mma_sync(sums[i][j], of_a[i], of_b[j], sums[i][j]);
    }
  }
}

__device__ void copy_tile(Tile &to, const Tile &from) {
  for (unsigned strip = threadIdx.x / side; strip < strips; strip += threads / side) {
    to.bytes[strip][threadIdx.x % side] = from.bytes[strip][threadIdx.x % side];
  }
}

__global__ void __launch_bounds__(threads, 2)
    multiply(Product p, const Tile *a_tiles, const Tile *b_tiles) {
  __shared__ alignas(32) Tile a, b;
  __shared__ alignas(32) int results[threads / 32][16 * 16];
  const size_t a_band = blockIdx.x / tiles_along(p.n), b_band = blockIdx.x % tiles_along(p.n);
  const unsigned warp = threadIdx.x / 32, row = warp / 4 * 64, column = warp % 4 * 32;

  // Horner's rule: add the products with i + j = 3, move the sums up a digit, add those with
  // i + j = 2, and so on.
  Sums sums;
  for (int i = 0; i < 8; ++i) fill_fragment(sums[i / 2][i % 2], 0);
  for (int level = 3; level >= 0; --level) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      for (int &sum : sums[i / 2][i % 2].x) sum <<= 8;
    }
    for (int digit = 0; digit <= level; ++digit) {
      for (size_t step = 0; step < tiles_along(p.k); ++step) {
        copy_tile(a, a_tiles[tile_index(p, a_band, step, digit)]);
        copy_tile(b, b_tiles[tile_index(p, b_band, step, level - digit)]);
        __syncthreads();  // Both tiles are whole.
        multiply_tiles(a, b, row, column, sums);
        __syncthreads();  // Nobody still reads them.
      }
    }
  }

  // Which thread has which sum is not documented, so a fragment leaves through shared memory.
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    store_matrix_sync(results[warp], sums[i / 2][i % 2], 16, mem_row_major);
    __syncwarp();
    for (unsigned at = threadIdx.x % 32; at < 16 * 16; at += 32) {
      p.set_c(a_band * side + row + i / 2 * 16 + at / 16,
              b_band * side + column + i % 2 * 16 + at % 16, results[warp][at]);
    }
    __syncwarp();
  }
}

}  // namespace

size_t opt_matmul_workspace_bytes(size_t m, size_t n, size_t k) {
  return (tiles_along(m) + tiles_along(n)) * tiles_along(k) * 4 * sizeof(Tile);
}

cudaError_t opt_matmul(const Product &product, void *workspace, size_t /*workspace_bytes*/,
                       cudaStream_t stream) {
  const size_t down = tiles_along(product.m), across = tiles_along(product.n),
               steps = tiles_along(product.k);
  if (down == 0 || across == 0) return cudaSuccess;
  Tile *a = static_cast<Tile *>(workspace);
  Tile *b = a + down * steps * 4;
  if (steps > 0) {
    split_into_digits<<<down * steps, threads, 0, stream>>>(product, false, a);
    split_into_digits<<<across * steps, threads, 0, stream>>>(product, true, b);
  }
  multiply<<<down * across, threads, 0, stream>>>(product, a, b);
  return cudaGetLastError();
}
