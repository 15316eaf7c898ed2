// One variant with its buffers, for solving a run of problems such as the chunks of a file.
#pragma once

#include "common/gpu/resources.h"
#include "common/harness/lab.h"

namespace cudalabs {

// Unlike a Trial, it checks nothing, and on the CPU it copies nothing.
class Station {
 public:
  // No later problem may need more room than `largest`, whose data is not looked at.
  Station(const Variant &variant, const Problem &largest);

  // On a GPU, this queues the copies and the kernels on the station's own stream.
  void solve(const Problem &problem);

  // Waits for `count` elements of the output, from number `first` on. Valid until the next call.
  template <class T>
  std::span<const T> output(size_t first, size_t count) {
    return {reinterpret_cast<const T *>(fetch(first * sizeof(T), count * sizeof(T))), count};
  }

 private:
  const std::byte *fetch(size_t start, size_t bytes);

  const Variant &variant_;
  std::optional<Stream> stream_;
  std::vector<Memory> inputs_;
  Memory output_;
  Memory workspace_;
  std::vector<std::byte> fetched_;
};

}  // namespace cudalabs
