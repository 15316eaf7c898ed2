// The patterns are counted in shared memory, by the kernel of shared_table.cuh. It reads long rows
// with 16-byte loads, and gathers the numbers of any other layout one by one.
#include "common/gpu/counting/patterns.cuh"

#include "common/gpu/counting/shared_table.cuh"

namespace cudalabs {
namespace {

// Stands in for a Tiling. The numbers after the last whole tile are its edges.
template <class T>
class Gathering {
 public:
  explicit Gathering(const View &view)
      : data_(static_cast<const T *>(view.data)), axes_(view.series) {}

  unsigned blocks() const { return std::min(tiles(), multiprocessor_count()); }
  __host__ __device__ uint32_t tiles() const { return axes_.size / tile_size + 1; }

  __device__ TileShare<T> load(uint32_t tile) const {
    TileShare<T> share{};
    if (tile + 1 >= tiles()) return share;
    T numbers[each];
#pragma unroll
    for (unsigned i = 0; i < each; ++i)
      numbers[i] = __ldg(data_ + axes_.offset(tile * tile_size + i * tile_threads + threadIdx.x));
    memcpy(share.vectors, numbers, sizeof numbers);
    for (bool &is_present : share.present) is_present = true;
    return share;
  }

  template <class Visit>
  __device__ void read_edges(Visit visit) const {
    for (size_t i = (tiles() - 1) * tile_size + grid_thread(); i < axes_.size; i += grid_size())
      visit(data_[axes_.offset(i)]);
  }

 private:
  static constexpr unsigned each = tile_loads * vector_bytes / sizeof(T);
  static constexpr unsigned tile_size = tile_threads * each;

  const T *data_;
  Axes axes_;
};

// Where shared memory cannot hold all the counters, each pass counts a window of the patterns.
template <class Table, class T>
cudaError_t count_in_windows(const View &view, uint32_t window, uint32_t *counts,
                             cudaStream_t stream) {
  const uint32_t patterns = patterns_of(view.type);
  uint32_t *tile_queue = counts + patterns + reject_slots;
  const std::optional<SampleRows> rows = as_rows(view);
  for (uint32_t low = 0; low < patterns; low += window) {
    RETURN_IF_FAILED(cudaMemsetAsync(
        counts + low, 0, pattern_workspace_bytes(view.type) - low * sizeof *counts, stream));
    const RangeBinner<T> binner{{}, low, window};
    const auto count = [&](const auto &input) {
      return count_with_table<Table>(input, binner, {window, counts + low}, tile_queue, stream);
    };
    RETURN_IF_FAILED(rows && has_long_rows(*rows, view.type)
                         ? count(tiling_for<RangeBinner<T>>(*rows))
                         : count(Gathering<T>(view)));
  }
  return cudaSuccess;
}

}  // namespace

cudaError_t count_patterns(const View &view, uint32_t *workspace, cudaStream_t stream) {
  const uint32_t patterns = patterns_of(view.type);
  if (patterns == 256) return count_in_windows<WideTable, uint8_t>(view, 256, workspace, stream);
  const uint32_t window = fits_shared_table(patterns + reject_slots) ? patterns : patterns / 4;
  return count_in_windows<NarrowTable, uint16_t>(view, window, workspace, stream);
}

}  // namespace cudalabs
