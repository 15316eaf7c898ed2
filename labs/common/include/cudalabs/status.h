// What the functions for host data have in common. They throw nothing, print nothing and keep no
// state, so any number of threads may call them.
#ifndef CUDALABS_STATUS_H
#define CUDALABS_STATUS_H

#include <string>

namespace cudalabs {

// Starting CUDA and copying take longer than one pass over the data. So `best` is the CPU, except
// for a large matrix product on a machine with a GPU.
enum class Where { best, cpu, gpu };

struct [[nodiscard]] Status {
  enum Code { done, bad_argument, no_gpu, out_of_memory, system_error };

  Code code = done;
  std::string message;  // Names the cause; with out_of_memory, the bytes that were needed.

  bool ok() const { return code == done; }
};

}  // namespace cudalabs

#endif  // CUDALABS_STATUS_H
