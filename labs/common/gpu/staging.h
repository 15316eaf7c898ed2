// Device buffers for a function whose data is in host memory, and the copies in both directions.
#pragma once

#include <vector>

#include "common/gpu/resources.h"
#include "common/numbers/view.h"

namespace cudalabs {

// All the parts are in one allocation, so an out-of-memory error can state the total that is
// needed.
class Staging {
 public:
  explicit Staging(const std::vector<size_t> &part_bytes);

  template <class T = void>
  T *part(size_t index) const {
    return reinterpret_cast<T *>(memory_.get() + starts_[index]);
  }
  cudaStream_t stream() const { return stream_.get(); }

  // Rows have no padding on the GPU, and start `pitch_bytes` apart on the host. `download` waits
  // for the stream to finish.
  void upload(void *to, const void *from, size_t row_bytes, size_t rows = 1,
              size_t pitch_bytes = 0) const;
  // On the GPU, one series follows another, without gaps.
  void upload(void *to, const View &from) const;
  void download(void *to, const void *from, size_t row_bytes, size_t rows = 1,
                size_t pitch_bytes = 0) const;
  void wait() const;

 private:
  void copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                 size_t rows) const;

  std::vector<size_t> starts_;  // The offset of each part, and then the total size.
  Memory memory_;
  Stream stream_ = new_stream();
};

}  // namespace cudalabs
