// What the instructions for the tensor cores share.
#pragma once

#include "simulator/instructions/families.h"

namespace cudalabs::sim {

// A modifier such as m16n8k32.
struct MatrixShape {
  unsigned m = 0, n = 0, k = 0;
};

inline MatrixShape take_shape(Decoder &decoder) {
  constexpr MatrixShape shapes[] = {{8, 8, 4},   {8, 8, 16},  {16, 8, 4},  {16, 8, 8},
                                    {16, 8, 16}, {16, 8, 32}, {16, 16, 8}, {16, 16, 16},
                                    {8, 32, 16}, {32, 8, 16}};
  const MatrixShape shape =
      shapes[decoder.need_one_of({"m8n8k4", "m8n8k16", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32",
                                  "m16n16k8", "m16n16k16", "m8n32k16", "m32n8k16"})];
  decoder.require(decoder.take("sync"));
  decoder.take("aligned");
  return shape;
}

// In matrix_memory.cpp: wmma.load and wmma.store, and ldmatrix.
void decode_fragment_move(Decoder &decoder, bool is_load);
void decode_matrix_load(Decoder &decoder);

}  // namespace cudalabs::sim
