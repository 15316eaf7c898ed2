// A thin product on the tensor cores, in one kernel. It also takes a stack of small products.
//
// It multiplies the values byte by byte, as tensor/digits.cuh explains, but with unsigned bytes
// that are never written to memory. A warp owns a tile of 32 by 32 of C, and takes 32 terms of K at
// a time. It loads its values straight from A and B, and splits them into bytes in its registers.
//
// Each tile splits its values again. For a thin product, that costs less than a separate pass that
// writes the digits to memory.
#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/methods.h"
#include "matmul/library/tensor/mma.cuh"
#include "matmul/library/thin/pieces.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned threads = 128;
constexpr unsigned warps = threads / warp_size;
constexpr unsigned side = 32;          // Of a warp's tile. It is also the step along K.
constexpr unsigned groups = side / 8;  // mma works on groups of 8 rows or columns.

// An int64 is loaded and split as two words of 32 bits.
template <class Word>
constexpr unsigned words = sizeof(Word) / 4;
template <class Word>
constexpr unsigned resident = 4 / words<Word>;  // Blocks per SM.

// A quad is four adjacent values of a row. This holds one word of each value of eight quads.
using Quads = uint32_t[8][4];
template <class Sum>
using Sums = Sum[groups][groups][2];

// A matrix is wide if all its quads are aligned to 16 bytes, so that it can take vector accesses.
struct Widths {
  bool a, b, c;
};

// A quad's values lie `along` bytes apart, and there are `length` that way. The quads of one row
// lie `across` bytes from those of the next.
template <class Word>
bool is_wide(const void *first, unsigned bytes, ptrdiff_t along, size_t length, ptrdiff_t across,
             const Axes &stack) {
  size_t all_bits = reinterpret_cast<uintptr_t>(first) | across | 4 * length;
  for (unsigned axis = 0; axis < stack.count && stack.size > 1; ++axis)
    all_bits |= stack.strides[axis];
  return bytes == sizeof(Word) && along == sizeof(Word) && all_bits % sizeof(uint4) == 0;
}

// Loads eight quads. Quad i starts at `at(i, along)`, and `count(i)` of its values exist.
template <class Word, unsigned Words, class At, class Count>
__device__ void load_quads(const Factor &factor, ptrdiff_t along, Quads (&quads)[Words], bool wide,
                           At at, Count count) {
  if (wide) {
#pragma unroll
    for (unsigned i = 0; i < 8 * Words; ++i) {
      const auto *quad = reinterpret_cast<const Word *>(at(i / Words, ptrdiff_t{sizeof(Word)}));
      const uint4 vector = load_vector_or_zeros(count(i / Words) > 0, quad + i % Words * 4 / Words);
      const uint32_t loaded[] = {vector.x, vector.y, vector.z, vector.w};
#pragma unroll
      for (unsigned j = 0; j < 4; ++j)
        quads[j % Words][i / Words][(i % Words * 4 + j) / Words] = loaded[j];
    }
    return;
  }
  Word values[8 * 4];
  load_values(
      factor, values, [&](unsigned i) { return at(i / 4, along) + i % 4 * along; },
      [&](unsigned i) { return count(i / 4) > int(i % 4); });
#pragma unroll
  for (unsigned i = 0; i < 8 * 4 * Words; ++i)
    quads[i / 32][i / 4 % 8][i % 4] = values[i % 32] >> i / 32 * 32;
}

// Transposes the bytes of four values. Afterwards, w holds their lowest bytes, x their second
// bytes, and so on.
__device__ void split(uint32_t &w, uint32_t &x, uint32_t &y, uint32_t &z) {
  const uint32_t low_wx = __byte_perm(w, x, 0x5140), high_wx = __byte_perm(w, x, 0x7362);
  const uint32_t low_yz = __byte_perm(y, z, 0x5140), high_yz = __byte_perm(y, z, 0x7362);
  w = __byte_perm(low_wx, low_yz, 0x5410);
  x = __byte_perm(low_wx, low_yz, 0x7632);
  y = __byte_perm(high_wx, high_yz, 0x5410);
  z = __byte_perm(high_wx, high_yz, 0x7632);
}

// Splits all of a step's values, so that each word holds the same byte of four terms of K. Quads 2i
// and 2i + 1 of `a` lie along K in row group i. Each quad of `b` lies across the four column
// groups, at one of the same eight terms.
template <unsigned Words>
__device__ void split_all(Quads (&a)[Words], Quads (&b)[Words]) {
#pragma unroll
  for (unsigned quad = 0; quad < 8 * Words; ++quad) {
    const unsigned i = quad % 8, half = i / 4 * 4, j = i % 4;
    Quads &of_a = a[quad / 8], &of_b = b[quad / 8];
    split(of_a[i][0], of_a[i][1], of_a[i][2], of_a[i][3]);
    split(of_b[half][j], of_b[half + 1][j], of_b[half + 2][j], of_b[half + 3][j]);
  }
}

// Adds the levels (tensor/levels.cuh) from High down to Low to the sums of row groups i and i + 1
// and column group j. The levels are joined by Horner's rule, in 32 bits.
template <int High, int Low, unsigned Words, class Sum>
__device__ void add_levels(const Quads (&a)[Words], const Quads (&b)[Words], unsigned i, unsigned j,
                           Sums<Sum> &sums) {
  constexpr bool is_whole_sum = Words == 1;  // Then the tensor cores can add to it themselves.
  uint32_t part[2][2] = {};
#pragma unroll
  for (int level = High; level >= Low; --level) {
#pragma unroll
    for (unsigned e = 0; e < 4; ++e) {
      uint32_t &sum = part[e / 2][e % 2];
      sum = (sum << 8) + (is_whole_sum && level == Low ? sums[i + e / 2][j][e % 2] : 0);
    }
#pragma unroll
    for (int d = 0; d <= level; ++d) {
      const auto of_a = [&](unsigned quad) { return a[d / 4][2 * i + quad][d % 4]; };
      const auto of_b = [&](unsigned half) {
        return b[(level - d) / 4][half + (level - d) % 4][j];
      };
      mma<false>(part[0], part[1], {of_a(0), of_a(1)}, {of_a(2), of_a(3)}, {of_b(0), of_b(4)});
    }
  }
#pragma unroll
  for (unsigned e = 0; e < 4; ++e) {
    Sum &sum = sums[i + e / 2][j][e % 2];
    sum = (is_whole_sum ? 0 : sum) + (Sum{part[e / 2][e % 2]} << 8 * Low);
  }
}

template <unsigned Words, class Sum>
__device__ void multiply_step(Quads (&a)[Words], Quads (&b)[Words], Sums<Sum> &sums) {
  split_all(a, b);
#pragma unroll
  for (unsigned pair = 0; pair < groups * groups / 2; ++pair) {
    const unsigned i = pair / groups * 2, j = pair % groups;
    if constexpr (Words == 1) {
      add_levels<3, 0>(a, b, i, j, sums);
    } else {
      // Only the top four levels may wrap in 32 bits. The others go in pairs, whose sum over one
      // step cannot wrap.
      add_levels<7, 4>(a, b, i, j, sums);
      add_levels<3, 2>(a, b, i, j, sums);
      add_levels<1, 0>(a, b, i, j, sums);
    }
  }
}

// Stores one quad of C. It lies in row group `i`, in the tile's left or right `half`.
template <class Sum>
__device__ void store_quad(void *to, const Sums<Sum> &sums, unsigned i, unsigned half) {
  struct alignas(uint4) Quad {
    Sum w, x, y, z;
  };
  *static_cast<Quad *>(to) = {sums[i][0][half], sums[i][1][half], sums[i][2][half],
                              sums[i][3][half]};
}

// The epilogue for when a quad cannot be one store. The tile goes through shared memory, so that a
// warp's stores are still coalesced.
template <class Word>
__device__ void put_by_rows(const AnyProduct &product, const Pieces &pieces, const Piece &piece,
                            const Sums<Word> &sums) {
  __shared__ alignas(uint4) Word tiles[warps][side][side + 4 / words<Word>];
  auto &tile = tiles[threadIdx.x / warp_size];
  const unsigned lane = threadIdx.x % warp_size;
#pragma unroll
  for (unsigned quad = 0; quad < 2 * groups; ++quad) {
    const unsigned i = quad / 2, half = quad % 2;
    store_quad(&tile[8 * i + lane / 4][16 * half + lane % 4 * 4], sums, i, half);
  }
  __syncwarp();
  if (piece.column + lane >= product.n) return;
  std::byte *c = product.c_at(piece.row, piece.column + lane);
  const unsigned rows = min(side, static_cast<uint32_t>(product.m) - piece.row);
  if (words<Word> == 2 && rows == side && !pieces.share_tiles()) {  // The usual way for an int64.
#pragma unroll
    for (unsigned row = 0; row < side; ++row, c += product.ldc * sizeof(Word))
      *reinterpret_cast<Word *>(c) = tile[row][lane];
    return;
  }
  const auto for_each_row = [&](const auto &put) {
#pragma unroll 8
    for (unsigned row = 0; row < rows; ++row, c += product.ldc * product.c_bytes)
      put(tile[row][lane]);
  };
  if (sizeof(Word) == 8 || product.c_bytes == 4)
    return for_each_row([&](Word sum) { pieces.put(reinterpret_cast<Word *>(c), sum); });
  for_each_row([&](Word sum) { store_low(c, product.c_bytes, sum); });
}

// A warp of a tall product has only a step or two, and so spends much of its life waiting for its
// first loads. This starts those of a warp that will run soon.
__device__ void prefetch_later_rows(const AnyProduct &product, const Piece &piece) {
  const uint32_t row = piece.row + 256 * side + threadIdx.x % warp_size;
  if (row >= product.m || piece.column != 0) return;
#pragma unroll
  for (unsigned step = 0; step < 2; ++step) {
    if (const uint32_t k = piece.begin + step * side; k < piece.end)
      prefetch_to_l2(product.a.at(row, k));
  }
}

template <class Word>
__global__ void __launch_bounds__(threads, resident<Word>)
    multiply_tiles(const __grid_constant__ StackedProduct all, Pieces pieces, Divisor each,
                   size_t all_pieces, Widths wide, const uint32_t *is_done) {
  size_t number = grid_thread() / warp_size;
  if (number >= all_pieces || is_set(is_done)) return;
  AnyProduct product = all.first;
  if (number >= each) {
    const size_t matrix = each.into(number);
    product.a.data += all.stack.of_a.offset(matrix);
    product.b.data += all.stack.of_b.offset(matrix);
    number -= matrix * each;
  }
  const Piece piece = pieces[number];
  prefetch_later_rows(product, piece);
  const unsigned member = threadIdx.x % warp_size / 4, part = threadIdx.x % 4;
  const uint32_t row = piece.row + member;
  // The tile's columns may go to the lanes in any order. With this one, the four lanes of a row
  // store 64 adjacent bytes.
  const uint32_t b_column = piece.column + member / 2 * 4 + member % 2 * 16;
  const auto left = [](uint32_t size, uint32_t place) { return static_cast<int>(size - place); };

  Sums<Word> sums = {};
  for (uint32_t start = piece.begin; start < piece.end; start += side) {
    const uint32_t k = start + 4 * part;
    const Factor &of_a = product.a, &of_b = product.b;
    const std::byte *from_a = of_a.at(row, k), *from_b = of_b.at(b_column, k);
    const auto along_k = [](unsigned i) { return i % 4 + i / 4 * 16; };
    Quads a[words<Word>], b[words<Word>];
    load_quads<Word>(
        of_a, of_a.k_step, a, wide.a,
        [&](unsigned i, ptrdiff_t along) {
          return from_a + i / 2 * 8 * of_a.row_step + i % 2 * 16 * along;
        },
        [&](unsigned i) {
          return left(product.m, row + i / 2 * 8) > 0 ? left(piece.end, k + i % 2 * 16) : 0;
        });
    load_quads<Word>(
        of_b, of_b.row_step, b, wide.b,
        [&](unsigned i, ptrdiff_t) { return from_b + along_k(i) * of_b.k_step; },
        [&](unsigned i) { return k + along_k(i) < piece.end ? left(product.n, b_column) : 0; });
    multiply_step(a, b, sums);
  }

  // Finding C only now leaves the loop more registers.
  const size_t matrix = all_pieces == each ? 0 : each.into(grid_thread() / warp_size);
  product.c = product.c_at(matrix * product.m, 0);
  if (!wide.c) return put_by_rows(product, pieces, piece, sums);
#pragma unroll
  for (unsigned quad = 0; quad < 2 * groups; ++quad) {
    const unsigned i = quad / 2, e = quad % 2;
    const uint32_t y = row + 8 * i, x = piece.column + 4 * part + 16 * e;
    if (y < product.m && x < product.n)
      store_quad(reinterpret_cast<Word *>(product.c) + y * product.ldc + x, sums, i, e);
  }
}

}  // namespace

template <class Word>
cudaError_t multiply_in_registers(const StackedProduct &product, cudaStream_t stream,
                                  const uint32_t *is_done) {
  const auto &[p, stack] = product;
  const Pieces pieces(p, {side, side, side, 4 * side},
                      size_t{multiprocessor_count()} * resident<Word> * warps / stack.size());
  const Widths wide{is_wide<Word>(p.a.data, p.a.bytes(), p.a.k_step, p.k, p.a.row_step, stack.of_a),
                    is_wide<Word>(p.b.data, p.b.bytes(), p.b.row_step, p.n, p.b.k_step, stack.of_b),
                    words<Word> == 1 && !pieces.share_tiles() &&
                        is_wide<Word>(p.c, p.c_bytes, p.c_bytes, p.n, p.ldc * p.c_bytes, {})};
  if (is_done == nullptr) RETURN_IF_FAILED(pieces.prepare(p, stream, stack.size()));
  const size_t all_pieces = stack.size() * pieces.count();
  multiply_tiles<Word><<<ceil_div(all_pieces, warps), threads, 0, stream>>>(
      product, pieces, pieces.count(), all_pieces, wide, is_done);
  return cudaGetLastError();
}

template cudaError_t multiply_in_registers<uint32_t>(const StackedProduct &, cudaStream_t,
                                                     const uint32_t *);
template cudaError_t multiply_in_registers<uint64_t>(const StackedProduct &, cudaStream_t,
                                                     const uint32_t *);

}  // namespace cudalabs::matmul
