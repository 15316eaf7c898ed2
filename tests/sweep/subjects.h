// What is swept: each tuned kernel and its peer, on inputs of any size.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/cli/variant.h"
#include "common/gpu/resources.h"

namespace cudalabs::sweep {

struct Kernel {
  std::function<cudaError_t(const void *input, size_t size, void *output,
                            std::span<std::byte> workspace, cudaStream_t)>
      run;
  std::function<size_t(size_t size)> workspace_bytes;
  Prepare *prepare = nullptr;
  size_t largest = SIZE_MAX;
};

// A size is a number of elements: for a product, those of one square matrix.
struct Subject {
  std::string name;
  size_t largest;
  size_t element_bytes;
  std::function<Memory(size_t size)> make_input;
  std::function<size_t(size_t size)> output_bytes;
  Kernel opt, peer;
  double work_exponent = 1;
};

std::vector<Subject> subjects();

}  // namespace cudalabs::sweep
