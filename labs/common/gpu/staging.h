// The device buffers of a call on host data, and the copies to them and back.
#pragma once

#include <vector>

#include "common/gpu/resources.h"

namespace cudalabs {

// The parts are one allocation, so that an error can name the whole need.
class Staging {
 public:
  explicit Staging(const std::vector<size_t> &part_bytes);

  template <class T = void>
  T *part(size_t index) const {
    return reinterpret_cast<T *>(memory_.get() + starts_[index]);
  }
  cudaStream_t stream() const { return stream_.get(); }

  // Rows lie side by side on the GPU, and `pitch_bytes` apart on the host. Downloads wait.
  void upload(void *to, const void *from, size_t row_bytes, size_t rows = 1,
              size_t pitch_bytes = 0) const;
  void download(void *to, const void *from, size_t row_bytes, size_t rows = 1,
                size_t pitch_bytes = 0) const;
  void wait() const;

 private:
  void copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                 size_t rows) const;

  std::vector<size_t> starts_;  // Of each part, and then the end of the last.
  Memory memory_;
  Stream stream_ = new_stream();
};

}  // namespace cudalabs
