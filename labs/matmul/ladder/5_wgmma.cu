// Rung 5: the Tensor Memory Accelerator (TMA), a copying unit in each SM, fetches the tiles, and
// the tensor cores read them straight from shared memory.
//
// Both work in the background, so no byte passes through a register, and the next tiles arrive
// while the last are multiplied. In a `wgmma`, a group of four warps multiplies 64 rows at once.
// CUDA C++ has no name for it, so it is written in PTX, the GPU's assembly language. It needs a
// Hopper GPU, such as the H100; on any other, this rung returns cudaErrorNotSupported.
//
// Bottlenecks: tiles of 128 fetch each byte many times, small values need fewer than ten products,
// and a small product has too few tiles to fill the GPU. opt_matmul.cu deals with all three.
#include <cuda/barrier>

#include "opt_matmul.h"

namespace {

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

// Shared memory has space for this many pairs of tiles, which are used in turn.
constexpr unsigned stages = 3;
struct Stage {
  Tile a, b;
};

// The ten products in the order of Horner's rule, as the digit of A and the digit of B.
[[maybe_unused]] __constant__ int pairs[10][2] = {{0, 3}, {1, 2}, {2, 1}, {3, 0}, {0, 2},
                                                  {1, 1}, {2, 0}, {0, 1}, {1, 0}, {0, 0}};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL  // Only when compiling for Hopper.
// Tells wgmma where 32 bytes of each row begin, how far it is to the next strip, and how far to the
// next 8 rows. All three are in units of 16 bytes.
__device__ uint64_t describe(const uint4 *start) {
  return __cvta_generic_to_shared(start) / 16 % (1 << 14) | uint64_t{side} << 16 |
         uint64_t{8} << 32;
}

#define SUMS_4(i) "+r"(sums[i]), "+r"(sums[i + 1]), "+r"(sums[i + 2]), "+r"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64 SUMS_16(0), SUMS_16(16), SUMS_16(32), SUMS_16(48)

// Four warps add 64 rows of A's tile times all of B's to their sums. In asm, %N is the Nth operand:
// "+r" is a 32-bit register that is read and written, and "l" a 64-bit input.
__device__ void multiply_tiles(const Stage &stage, unsigned row, uint32_t (&sums)[64]) {
  asm volatile("wgmma.fence.sync.aligned;" : SUMS_64::"memory");
#pragma unroll
  for (unsigned strip = 0; strip < strips; strip += 2) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k32.s32.u8.u8 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
        "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
        "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, 1;"
        : SUMS_64
        : "l"(describe(&stage.a.bytes[strip][row])), "l"(describe(&stage.b.bytes[strip][0])));
  }
  // Wait until those products have ended.
  asm volatile("wgmma.commit_group.sync.aligned;");
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_64::"memory");
}

__global__ void __launch_bounds__(threads, 2)
    multiply(Product p, const Tile *a_tiles, const Tile *b_tiles) {
  extern __shared__ Stage ring[];
  // Each of these waits for a stage's bytes. Its parity flips each time that they have come.
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived[stages];
  const size_t a_band = blockIdx.x / tiles_along(p.n), b_band = blockIdx.x % tiles_along(p.n);
  const unsigned steps = tiles_along(p.k);

  // One thread starts the copies. Each turn is one step of one product.
  const auto start_copies = [&](unsigned turn) {
    if (threadIdx.x != 0 || turn >= 10 * steps) return;
    const auto [a_digit, b_digit] = pairs[turn / steps];
    Stage &stage = ring[turn % stages];
    auto &barrier = arrived[turn % stages];
    const cuda::aligned_size_t<16> bytes(sizeof(Tile));
    cuda::memcpy_async(&stage.a, &a_tiles[tile_index(p, a_band, turn % steps, a_digit)], bytes,
                       barrier);
    cuda::memcpy_async(&stage.b, &b_tiles[tile_index(p, b_band, turn % steps, b_digit)], bytes,
                       barrier);
    (void)barrier.arrive();
  };
  if (threadIdx.x < stages) init(&arrived[threadIdx.x], 1);
  asm volatile("fence.proxy.async;" ::: "memory");  // The TMA must see the barriers too.
  __syncthreads();
  for (unsigned turn = 0; turn < stages; ++turn) start_copies(turn);

  uint32_t sums[64] = {};
  for (unsigned pair = 0, turn = 0; pair < 10; ++pair) {
    for (uint32_t &sum : sums) sum <<= pairs[pair][0] == 0 ? 8 : 0;  // A new level begins.
    for (unsigned step = 0; step < steps; ++step, ++turn) {
      arrived[turn % stages].wait_parity(turn / stages % 2);
      multiply_tiles(ring[turn % stages], threadIdx.x / 128 * 64, sums);
      __syncthreads();  // Nobody still reads this stage.
      start_copies(turn + stages);
    }
  }

  // A warp has 16 rows. Of every 8 columns, a thread has two in one row and two 8 rows below.
  const size_t row = a_band * side + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
  const size_t column = b_band * side + threadIdx.x % 4 * 2;
#pragma unroll
  for (unsigned i = 0; i < 64; ++i)
    p.set_c(row + i / 2 % 2 * 8, column + i / 4 * 8 + i % 2, sums[i]);
}
#else
__global__ void multiply(Product /*p*/, const Tile * /*a_tiles*/, const Tile * /*b_tiles*/) {}
#endif

}  // namespace

size_t opt_matmul_workspace_bytes(size_t m, size_t n, size_t k) {
  return (tiles_along(m) + tiles_along(n)) * tiles_along(k) * 4 * sizeof(Tile);
}

cudaError_t opt_matmul(const Product &product, void *workspace, size_t /*workspace_bytes*/,
                       cudaStream_t stream) {
  cudaFuncAttributes loaded{};  // Only the kernel for Hopper has barriers in shared memory.
  cudaFuncGetAttributes(&loaded, multiply);
  if (loaded.sharedSizeBytes == 0) return cudaErrorNotSupported;
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       stages * sizeof(Stage));

  const size_t down = tiles_along(product.m), across = tiles_along(product.n),
               steps = tiles_along(product.k);
  if (down == 0 || across == 0) return cudaSuccess;
  Tile *a = static_cast<Tile *>(workspace);
  Tile *b = a + down * steps * 4;
  if (steps > 0) {
    split_into_digits<<<down * steps, threads, 0, stream>>>(product, false, a);
    split_into_digits<<<across * steps, threads, 0, stream>>>(product, true, b);
  }
  multiply<<<down * across, threads, stages * sizeof(Stage), stream>>>(product, a, b);
  return cudaGetLastError();
}
