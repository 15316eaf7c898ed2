// What write_instruction_table.py writes, and instructions.cpp runs.
#pragma once

#include <cstdint>
#include <vector>

constexpr unsigned form_threads = 128, form_inputs = 16, form_outputs = 8;

// The whole ones are small whole numbers, whose sums are exact in any order.
enum class Values {
  integers,
  f16,
  bf16,
  f32,
  f64,
  moderate,
  whole_f16,
  whole_bf16,
  whole_f32,
  whole_f64
};

struct Form {
  const char *ptx;
  const void *kernel;
  Values inputs, outputs;
  int is_approximate;
};
std::vector<Form> all_forms();

#define INSTRUCTION_KERNEL(name, ptx)                                                      \
  __global__ void name(const uint64_t *inputs, uint64_t *outputs) {                        \
    __shared__ ulonglong2 shared[form_threads];                                            \
    const unsigned thread = blockIdx.x * form_threads + threadIdx.x, warp = thread & ~31U; \
    const uint64_t *mine = inputs + thread * form_inputs;                                  \
    shared[threadIdx.x] = {mine[0], mine[1]};                                              \
    __syncwarp();                                                                          \
    asm volatile(ptx ::"l"(mine), "l"(outputs + thread * form_outputs),                    \
                 "r"(unsigned(__cvta_generic_to_shared(&shared[threadIdx.x]))),            \
                 "l"(inputs + warp * form_inputs), "l"(outputs + warp * form_outputs)      \
                 : "memory");                                                              \
  }
