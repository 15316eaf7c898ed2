// Programs with a race. After PROGRAM stand the words that the report must have, and each line that
// it must show ends with the program's name.
#include <cuda_pipeline.h>

#include "tests/simulator/programs/program.h"

namespace {

__global__ void increment(int *count) {
  ++*count;  // wrong_increment
}

__global__ void merge_too_soon(int *totals) {
  __shared__ int table[64];
  table[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&table[threadIdx.x ^ 32], 1);                                            // wrong_merge
  if (table[threadIdx.x] >= 0) atomicAdd(&totals[threadIdx.x], table[threadIdx.x]);  // wrong_merge
}

__global__ void clear_inside(int *total) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *total = 0;  // wrong_clearing
  __syncthreads();
  atomicAdd(total, 0);  // wrong_clearing
}

__global__ void count_on_lockstep(int *out) {
  __shared__ volatile int parts[32];
  parts[threadIdx.x] = threadIdx.x;           // wrong_lockstep
  out[threadIdx.x] = parts[threadIdx.x ^ 1];  // wrong_lockstep
}

__global__ void overwrite_too_soon(int *out) {
  __shared__ int tile[64];
  int sum = 0;
  for (int step = 0; step < 2; ++step) {
    tile[threadIdx.x] = step + 1;  // wrong_next_tile
    __syncthreads();
    sum += tile[63 - threadIdx.x];  // wrong_next_tile
  }
  out[threadIdx.x] = sum;
}

__global__ void finish_without_fence(int *parts, unsigned *finished) {
  parts[blockIdx.x] = 1;  // wrong_no_fence
  if (atomicInc(finished, gridDim.x) != gridDim.x - 1) return;
  parts[gridDim.x] = parts[(blockIdx.x + 1) % gridDim.x];  // wrong_no_fence
}

__global__ void finish_with_small_fence(int *parts, unsigned *finished) {
  parts[blockIdx.x] = 1;  // wrong_block_fence
  __threadfence_block();
  if (atomicInc(finished, gridDim.x) != gridDim.x - 1) return;
  parts[gridDim.x] = parts[(blockIdx.x + 1) % gridDim.x];  // wrong_block_fence
}

__global__ void read_as_volatile(volatile int *parts, unsigned *finished) {
  parts[blockIdx.x] = 1;  // wrong_volatile_data
  if (atomicInc(finished, gridDim.x) != gridDim.x - 1) return;
  parts[gridDim.x] = parts[(blockIdx.x + 1) % gridDim.x];  // wrong_volatile_data
}

__global__ void add_within_block(int *total) {
  atomicAdd_block(total, 1);  // wrong_scope
}

__global__ void mix_sizes(int *word) {
  if (threadIdx.x == 0) *word = 0x01010101;                      // wrong_byte_in_word
  if (threadIdx.x == 40) reinterpret_cast<char *>(word)[2] = 9;  // wrong_byte_in_word
}

__global__ void read_others_copy(const int *in, int *out) {
  __shared__ int staged[64];
  __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = staged[63 - threadIdx.x];  // wrong_async_copy
}

}  // namespace

PROGRAM(wrong_increment) {  // a race on byte 0
  increment<<<1, 2>>>(Array(1, 0));
}
PROGRAM(wrong_merge) {  // of `table` in shared memory
  merge_too_soon<<<1, 64>>>(Array(64, 0));
}
PROGRAM(wrong_clearing) {  // Clear counters before the kernel
  clear_inside<<<2, 32>>>(Array(1, 0));
}
PROGRAM(wrong_lockstep) {  // a warp's lanes do not keep step
  count_on_lockstep<<<1, 32>>>(Array(32));
}
PROGRAM(wrong_next_tile) {  // a race
  overwrite_too_soon<<<1, 64>>>(Array(64));
}
PROGRAM(wrong_no_fence) {  // Blocks run in any order
  finish_without_fence<<<4, 1>>>(Array(5, 0), Array<unsigned>(1, 0));
}
PROGRAM(wrong_block_fence) {  // Blocks run in any order
  finish_with_small_fence<<<4, 1>>>(Array(5, 0), Array<unsigned>(1, 0));
}
PROGRAM(wrong_volatile_data) {  // call __threadfence()
  read_as_volatile<<<4, 1>>>(Array(5, 0), Array<unsigned>(1, 0));
}
PROGRAM(wrong_scope) {  // without the suffix _block
  add_within_block<<<2, 32>>>(Array(1, 0));
}
PROGRAM(wrong_byte_in_word) {  // a race on byte 2
  mix_sizes<<<1, 64>>>(Array(1, 0));
}
PROGRAM(wrong_async_copy) {  // a race
  read_others_copy<<<1, 64>>>(Array(64, 1), Array(64));
}
