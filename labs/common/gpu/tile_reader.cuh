// Reads a 2D array of any size, pitch and alignment at the speed of memory.
//
// The rows' 16-byte vectors are numbered straight through, and a tile is a run of those numbers.
#pragma once

#include "common/gpu/launch.cuh"
#include "common/gpu/tile_queue.cuh"
#include "common/gpu/wide_load.cuh"

namespace cudalabs {

// One large block to a multiprocessor, because every block has a table to merge at the end.
constexpr unsigned tile_threads = 1024;
// Two loads a thread fill the memory pipeline. Larger tiles make the blocks end further apart.
constexpr unsigned tile_loads = 2;
constexpr unsigned tile_vectors = tile_threads * tile_loads;

// The array, and how it is cut. Made on the host and passed to the kernel.
template <class T>
class Tiling {
 public:
  Tiling(const T *data, size_t size) : Tiling(data, 1, size, size) {}

  Tiling(const T *data, size_t height, size_t width, size_t pitch)
      : data_(data), height_(width == 0 ? 0 : height), width_(width), pitch_(pitch) {
    if (height_ > 1 && pitch == width) {  // Rows without padding are one long row.
      width_ *= height_;
      height_ = 1;
    }
    constexpr unsigned capacity = Vector<T>::capacity;
    const bool rows_start_alike = height_ == 1 || pitch % capacity == 0;
    const size_t skipped = rows_start_alike ? misalignment(data) : capacity - 1;
    row_vectors_ = std::max<size_t>(1, ceil_div(skipped + width_, capacity));
    reciprocal_ = UINT64_MAX / row_vectors_;
    tiles_ = std::max<size_t>(1, ceil_div(height_ * row_vectors_, tile_vectors));
  }

  unsigned blocks() const { return std::min(tiles_, multiprocessor_count()); }

  __device__ uint32_t tiles() const { return tiles_; }

  // Starts to load vector `number`, which is empty past the end of the array.
  __device__ Vector<T> load(size_t number) const {
    // Dividing is slow. Multiplying by the reciprocal gives the row, or one too few.
    size_t row = __umul64hi(number, reciprocal_);
    size_t index = number - row * row_vectors_;
    if (index >= row_vectors_) {
      index -= row_vectors_;
      ++row;
    }
    return row < height_ ? Vector<T>(data_ + row * pitch_, width_, index) : Vector<T>();
  }

 private:
  const T *data_;
  size_t height_, width_, pitch_;
  size_t row_vectors_;
  uint64_t reciprocal_;
  uint32_t tiles_;
};

// Calls `visit` on this thread's elements of the block's current tile, and advances the queue.
template <class T, class Visit>
__device__ void read_tile(const Tiling<T> &input, TileQueue &queue, Visit visit) {
  const size_t first = size_t{queue.tile()} * tile_vectors + threadIdx.x;
  Vector<T> vectors[tile_loads];
#pragma unroll
  for (unsigned i = 0; i < tile_loads; ++i) vectors[i] = input.load(first + i * tile_threads);
  queue.advance();
#pragma unroll
  for (const Vector<T> &vector : vectors) vector.for_each(visit);
}

}  // namespace cudalabs
