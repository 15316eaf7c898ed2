// Cuts a 2D array of any size, pitch and alignment into tiles for wide loads.
//
// A row is a body of aligned 16-byte vectors, with a few edge elements before and after it. The
// bodies are cut into lines of 16 vectors, numbered straight through all rows. A tile is a run of
// lines. Counting in lines keeps the arithmetic in 32 bits, which matters: there is time for only
// about a hundred instructions between one load and the next.
#pragma once

#include "common/gpu/launch.cuh"
#include "common/gpu/wide_load.cuh"

namespace cudalabs {

// One large block to a multiprocessor, because every block has a table to merge at the end.
constexpr unsigned tile_threads = 1024;
// Two loads a thread fill the memory pipeline. Larger tiles make the blocks end further apart.
constexpr unsigned tile_loads = 2;

// Loaded where there is no vector. Around a branch, the compiler may make one load wait for
// another.
static __device__ const uint4 idle_vector = {};

// Made on the host, from an array that passes is_valid_array, and handed to the kernel.
template <class T>
class Tiling {
 public:
  Tiling(const T *data, size_t size) : Tiling(data, 1, size, size) {}

  // Without `wide`, every element is an edge.
  Tiling(const T *data, size_t height, size_t width, size_t pitch, bool wide = true)
      : data_(data), height_(height), pitch_(pitch) {
    if (height > 1 && pitch == width) {  // Rows without padding are one long row.
      width *= height;
      height_ = 1;
    }
    const bool rows_start_alike = height_ == 1 || pitch % per_vector == 0;
    const size_t longest_head = rows_start_alike ? elements_to_boundary(data) : per_vector - 1;
    const bool has_body = wide && width >= longest_head + line_threads * per_vector;
    row_vectors_ = has_body ? (width - longest_head) / per_vector : 0;
    row_edges_ = width - row_vectors_ * per_vector;
    row_lines_ = std::max<size_t>(1, ceil_div(row_vectors_, line_vectors));
    reciprocal_ = UINT32_MAX / row_lines_;
    lines_ = has_body ? height_ * row_lines_ : 0;
    // Spare tiles are empty. They make sure that a narrow array, all edges, gets enough blocks.
    const size_t for_edges = std::min<size_t>(height_ * row_edges_ / tile_threads, 4096);
    tiles_ = std::max<size_t>({1, ceil_div(lines_, tile_lines), for_edges});
  }

  unsigned blocks() const { return std::min(tiles_, multiprocessor_count()); }

  __host__ __device__ uint32_t tiles() const { return tiles_; }

  // Starts to load this thread's vectors of a tile, and marks those that exist.
  __device__ void load(uint32_t tile, uint4 (&vectors)[tile_loads],
                       bool (&present)[tile_loads]) const {
    const uint32_t line = tile * tile_lines + threadIdx.x / line_threads;
    // Dividing is slow. Multiplying by the reciprocal gives the row, or one too few.
    uint32_t row = __umulhi(line, reciprocal_);
    if (line - row * row_lines_ >= row_lines_) ++row;
    const size_t first =
        size_t{line - row * row_lines_} * line_vectors + threadIdx.x % line_threads;
    const uint4 *body = first_vector(data_ + row * pitch_);
#pragma unroll
    for (unsigned i = 0; i < tile_loads; ++i) {
      present[i] = line < lines_ && first + i * line_threads < row_vectors_;
      vectors[i] = load_once(present[i] ? body + first + i * line_threads : &idle_vector);
    }
  }

  // Calls `visit` on this thread's share of the elements that no tile holds.
  template <class Visit>
  __device__ void read_edges(Visit visit) const {
    for (size_t i = grid_thread(); i < height_ * row_edges_; i += grid_size()) {
      const T *start = data_ + i / row_edges_ * pitch_;
      const size_t edge = i % row_edges_;
      visit(start[edge < elements_to_boundary(start) ? edge : edge + row_vectors_ * per_vector]);
    }
  }

 private:
  static constexpr unsigned per_vector = vector_bytes / sizeof(T);
  static constexpr unsigned line_threads = 8;  // Side by side, they load one 128-byte cache line.
  static constexpr unsigned line_vectors = line_threads * tile_loads;
  static constexpr unsigned tile_lines = tile_threads / line_threads;

  const T *data_;
  size_t height_, pitch_;
  size_t row_vectors_, row_edges_;
  uint32_t row_lines_, reciprocal_;
  uint32_t lines_, tiles_;
};

}  // namespace cudalabs
