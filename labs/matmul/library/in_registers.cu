// The ten digit products of digits.cuh, with no pass to make the digits. A warp owns 32 by 32 of C,
// loads its values straight from A and B, and splits them into bytes in its registers.
#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/mma.cuh"
#include "matmul/library/pieces.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned threads = 128;
constexpr unsigned warps = threads / warp_size;
constexpr unsigned resident = 4;  // Blocks to a multiprocessor.
constexpr unsigned side = 32;     // Of a warp's tile, and its step along K.
constexpr unsigned groups = side / 8;
constexpr unsigned digits = 4;

using Quad = uint32_t[4];
using Sums = uint32_t[groups][groups][2];

// A matrix is wide if each four values of a row, from its start, can be moved at once.
struct Widths {
  bool a, b, c;
};

bool is_wide(const int32_t *values, size_t columns, size_t leading) {
  return reinterpret_cast<uintptr_t>(values) % sizeof(uint4) == 0 && (columns | leading) % 4 == 0;
}

// Loads eight quads. `at(i)` is where number i starts, and `count(i)` how many of its values exist.
template <class At, class Count>
__device__ void load_quads(Quad (&quads)[8], bool wide, At at, Count count) {
  if (wide) {
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      const uint4 four = load_four_or_zeros(count(i) > 0, at(i));
      memcpy(quads[i], &four, sizeof four);
    }
  } else {
#pragma unroll
    for (int i = 0; i < 32; ++i)
      quads[i / 4][i % 4] = load_or_zero(count(i / 4) > i % 4, at(i / 4) + i % 4);
  }
}

// Turns four values into four words: their lowest bytes, their second bytes, and so on.
__device__ void split(uint32_t &w, uint32_t &x, uint32_t &y, uint32_t &z) {
  const uint32_t low_wx = __byte_perm(w, x, 0x5140), high_wx = __byte_perm(w, x, 0x7362);
  const uint32_t low_yz = __byte_perm(y, z, 0x5140), high_yz = __byte_perm(y, z, 0x7362);
  w = __byte_perm(low_wx, low_yz, 0x5410);
  x = __byte_perm(low_wx, low_yz, 0x7632);
  y = __byte_perm(high_wx, high_yz, 0x5410);
  z = __byte_perm(high_wx, high_yz, 0x7632);
}

// Quads 2i and 2i + 1 of `a` lie along K in row group i. Those of `b` lie across the four column
// groups, one for each of the same eight places along K.
__device__ void multiply_step(Quad (&a)[8], Quad (&b)[8], Sums &sums) {
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
    split(a[i][0], a[i][1], a[i][2], a[i][3]);
    const unsigned half = i / 4 * 4, j = i % 4;
    split(b[half][j], b[half + 1][j], b[half + 2][j], b[half + 3][j]);
  }
#pragma unroll
  for (unsigned pair = 0; pair < groups * groups / 2; ++pair) {
    const unsigned i = pair / groups * 2, j = pair % groups;
    uint32_t upper[2] = {}, lower[2] = {};
#pragma unroll
    for (int weight = digits - 1; weight >= 0; --weight) {  // Horner's rule.
#pragma unroll
      for (unsigned e = 0; e < 2; ++e) {
        upper[e] = (upper[e] << 8) + (weight == 0 ? sums[i][j][e] : 0);
        lower[e] = (lower[e] << 8) + (weight == 0 ? sums[i + 1][j][e] : 0);
      }
#pragma unroll
      for (int d = 0; d <= weight; ++d) {
        mma<false>(upper, lower, {a[2 * i][d], a[2 * i + 1][d]}, {a[2 * i + 2][d], a[2 * i + 3][d]},
                   {b[weight - d][j], b[4 + weight - d][j]});
      }
    }
    memcpy(sums[i][j], upper, sizeof upper);
    memcpy(sums[i + 1][j], lower, sizeof lower);
  }
}

// Four adjacent elements of C: of row group `i`, in the tile's left or right `half`.
__device__ uint4 quad_of(const Sums &sums, unsigned i, unsigned half) {
  return {sums[i][0][half], sums[i][1][half], sums[i][2][half], sums[i][3][half]};
}

// Where quads cannot be stored, the tile goes through shared memory, so that a warp's stores still
// lie side by side.
__device__ void put_by_rows(const Product &product, const Pieces &pieces, const Piece &piece,
                            const Sums &sums) {
  __shared__ alignas(uint4) uint32_t tiles[warps][side][side + 4];
  auto &tile = tiles[threadIdx.x / warp_size];
  const unsigned lane = threadIdx.x % warp_size;
#pragma unroll
  for (unsigned quad = 0; quad < 2 * groups; ++quad) {
    uint32_t &first = tile[quad / 2 * 8 + lane / 4][quad % 2 * 16 + lane % 4 * 4];
    reinterpret_cast<uint4 &>(first) = quad_of(sums, quad / 2, quad % 2);
  }
  __syncwarp();
  if (piece.column + lane >= product.n) return;
  int32_t *c = product.c + piece.row * product.ldc + piece.column + lane;
  const unsigned rows = min(side, static_cast<uint32_t>(product.m) - piece.row);
#pragma unroll 8
  for (unsigned row = 0; row < rows; ++row, c += product.ldc) pieces.put(c, tile[row][lane]);
}

__global__ void __launch_bounds__(threads, resident)
    multiply_tiles(Product product, Pieces pieces, Widths wide) {
  if (grid_thread() / warp_size >= pieces.count()) return;
  const Piece piece = pieces[grid_thread() / warp_size];
  const unsigned member = threadIdx.x % warp_size / 4, part = threadIdx.x % 4;
  const uint32_t row = piece.row + member;
  // The order of the columns is free. With this one, a row's four lanes store 64 adjacent bytes.
  const uint32_t b_column = piece.column + member / 2 * 4 + member % 2 * 16;
  const auto left = [](uint32_t size, uint32_t place) { return static_cast<int>(size - place); };

  Sums sums = {};
  for (uint32_t start = piece.begin; start < piece.end; start += side) {
    const uint32_t k = start + 4 * part;
    const int32_t *from_a = product.a + row * product.lda + k;
    const int32_t *from_b = product.b + k * product.ldb + b_column;
    const auto along_k = [](unsigned i) { return i % 4 + i / 4 * 16; };
    Quad a[8], b[8];
    load_quads(
        a, wide.a, [&](unsigned i) { return from_a + i / 2 * 8 * product.lda + i % 2 * 16; },
        [&](unsigned i) {
          return left(product.m, row + i / 2 * 8) > 0 ? left(piece.end, k + i % 2 * 16) : 0;
        });
    load_quads(
        b, wide.b, [&](unsigned i) { return from_b + along_k(i) * product.ldb; },
        [&](unsigned i) { return k + along_k(i) < piece.end ? left(product.n, b_column) : 0; });
    multiply_step(a, b, sums);
  }

  if (!wide.c) return put_by_rows(product, pieces, piece, sums);
#pragma unroll
  for (unsigned quad = 0; quad < 2 * groups; ++quad) {
    const unsigned i = quad / 2, e = quad % 2;
    const uint32_t y = row + 8 * i, x = piece.column + 4 * part + 16 * e;
    if (y < product.m && x < product.n)
      *reinterpret_cast<uint4 *>(product.c + y * product.ldc + x) = quad_of(sums, i, e);
  }
}

}  // namespace

cudaError_t multiply_in_registers(const Product &product, cudaStream_t stream) {
  const Pieces pieces(product, {side, side, side, 4 * side},
                      size_t{multiprocessor_count()} * resident * warps);
  const Widths wide{is_wide(product.a, product.k, product.lda),
                    is_wide(product.b, product.n, product.ldb),
                    is_wide(product.c, product.n, product.ldc) && !pieces.share_tiles()};
  RETURN_IF_FAILED(pieces.prepare(product, stream));
  multiply_tiles<<<ceil_div(pieces.count(), warps), threads, 0, stream>>>(product, pieces, wide);
  return cudaGetLastError();
}

}  // namespace cudalabs::matmul
