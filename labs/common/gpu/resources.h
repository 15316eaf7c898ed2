// Move-only owners of memory, streams and events. Each throws when CUDA refuses.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

namespace cudalabs {

// A block of uninitialized bytes, aligned to 256.
class Memory {
 public:
  static Memory on_host(size_t bytes);
  static Memory pinned(size_t bytes);
  static Memory on_device(size_t bytes);

  template <class T = std::byte>
  T *data() const {
    return static_cast<T *>(block_.get());
  }
  size_t size() const { return size_; }

 private:
  using Release = void (*)(void *);
  Memory(void *block, size_t size, Release release) : block_(block, release), size_(size) {}

  std::unique_ptr<void, Release> block_;
  size_t size_;
};

class Stream {
 public:
  Stream();
  cudaStream_t get() const { return stream_.get(); }

  // Queues a copy in any direction.
  void copy(void *to, const void *from, size_t bytes) const;
  void zero(const Memory &device_memory) const;
  void wait() const;

 private:
  std::unique_ptr<CUstream_st, void (*)(cudaStream_t)> stream_;
};

class Event {
 public:
  Event();
  void record(cudaStream_t stream) const;
  void wait() const;
  double microseconds_since(const Event &start) const;

 private:
  std::unique_ptr<CUevent_st, void (*)(cudaEvent_t)> event_;
};

}  // namespace cudalabs
