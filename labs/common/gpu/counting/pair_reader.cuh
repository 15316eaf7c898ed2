// Reads two arrays of one shape in step, as TileReader reads one.
#pragma once

#include "common/gpu/tile_queue.cuh"
#include "common/gpu/tiling.cuh"

namespace cudalabs {

template <class T>
struct PairTiling {
  PairTiling(const T *first_data, const T *second_data, size_t height, size_t width, size_t pitch)
      : distance(reinterpret_cast<intptr_t>(second_data) - reinterpret_cast<intptr_t>(first_data)),
        first(first_data, height, width, pitch, distance % vector_bytes == 0),
        second(second_data, height, width, pitch, distance % vector_bytes == 0) {}

  unsigned blocks() const { return first.blocks(); }

  template <class Visit>
  __device__ void read_edges(Visit visit) const {
    first.read_edges([&](const T &value) {
      visit(value, *reinterpret_cast<const T *>(reinterpret_cast<const char *>(&value) + distance));
    });
  }

  ptrdiff_t distance;  // In bytes. Unless it keeps the alignment, vectors would not pair up.
  Tiling<T> first, second;
};

template <class T>
class PairReader {
 public:
  __device__ PairReader(const PairTiling<T> &input, uint32_t *queue_counter)
      : input_(input), queue_(queue_counter, input.first.tiles()) {
    start_loads();
  }

  template <class Visit>
  __device__ bool read_tile(Visit visit) {
    queue_.advance();
#pragma unroll
    for (unsigned i = 0; i < tile_loads; ++i) {
      if (!second_.present[i]) continue;
      T partners[vector_bytes / sizeof(T)];
      memcpy(partners, &second_.vectors[i], vector_bytes);
      unsigned next = 0;
      for_each_element<T>(first_.vectors[i], [&](T value) { visit(value, partners[next++]); });
    }
    if (queue_.empty()) return false;
    start_loads();
    return true;
  }

 private:
  __device__ void start_loads() {
    first_ = input_.first.load(queue_.tile());
    second_ = input_.second.load(queue_.tile());
  }

  const PairTiling<T> &input_;
  TileQueue queue_;
  TileShare<T> first_, second_;
};

}  // namespace cudalabs
