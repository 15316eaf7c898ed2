// The extremes on the GPU. Each thread scans its part of the array in a grid-stride loop, with
// 16-byte loads where the array has long rows. Warp shuffles and shared memory then combine a
// block's results, so that each block makes only two global atomics.
#include "common/gpu/counting/binner.h"
#include "common/gpu/launch.cuh"
#include "common/gpu/tiling.cuh"
#include "histogram/library/extremes/extremes.h"
#include "histogram/library/gpu/methods.h"

namespace cudalabs::histogram {
namespace {

constexpr unsigned threads = tile_threads;
using Word = unsigned long long;

// Raises `*greatest` to the greatest `key` in the block. The whole block must call this.
__device__ void raise_to(Word *greatest, Word key, Word &of_block) {
  for (int step = 1; step < int{warp_size}; step *= 2)
    key = max(key, __shfl_xor_sync(all_lanes, key, step));
  if (threadIdx.x == 0) of_block = 0;
  __syncthreads();
  if (threadIdx.x % warp_size == 0) atomicMax(&of_block, key);
  __syncthreads();
  if (threadIdx.x == 0) atomicMax(greatest, of_block);
}

// `keys` must start as two zeros. keys[1] becomes the greatest key. keys[0] becomes the complement
// of the least key, so that atomicMax serves for both.
template <class Key>
__global__ void __launch_bounds__(threads)
    find_extreme_keys(const Key *bits, const __grid_constant__ Axes axes, Tiling<Key> rows,
                      bool has_rows, KeyOrder<Key> order, Word *keys) {
  Key least = order.key_of(bits[0]), greatest = least;
  const auto take = [&](Key value) {
    least = std::min(least, order.key_of(value));
    greatest = std::max(greatest, order.key_of(value));
  };

  if (has_rows) {
    for (uint32_t tile = blockIdx.x; tile < rows.tiles(); tile += gridDim.x) {
      rows.load(tile).for_each(take);
      // Bytes, such as an image's, soon reach both ends of their type. Nothing can lie beyond.
      if (sizeof(Key) == 1 && __any_sync(all_lanes, least == 0) &&
          __any_sync(all_lanes, greatest == UINT8_MAX))
        break;
    }
    rows.read_edges(take);
  } else {
#pragma unroll 4
    for (size_t i = grid_thread(); i < axes.size; i += grid_size()) take(bits[axes.offset(i)]);
  }
  __shared__ Word of_block[2];
  raise_to(&keys[0], ~Word{least}, of_block[0]);
  raise_to(&keys[1], greatest, of_block[1]);
}

// The start of gpu_try_bincount's workspace. The rest is count_one_series'.
struct SurveyState {
  Word greatest_in_sample, bins_in_use;
  Rejected rejected;
  uint32_t sample_fits;
};
constexpr size_t survey_bytes = 256;

// One block takes 4096 IDs, evenly spread from the first to the last.
__global__ void __launch_bounds__(threads)
    sample_ids(const __grid_constant__ View ids, uint32_t bins, SurveyState *state) {
  constexpr unsigned each = 4;
  Word greatest = 0;
  with_bits(ids, [&](const auto *bits) {
#pragma unroll
    for (unsigned i = 0; i < each; ++i) {
      const size_t place = (ids.size() - 1) * (i * threads + threadIdx.x) / (each * threads - 1);
      greatest = max(greatest, Word{bits[ids.series.offset(place)]});
    }
  });
  __shared__ Word of_block;
  raise_to(&state->greatest_in_sample, greatest, of_block);
  if (threadIdx.x == 0) state->sample_fits = of_block < bins;
}

__global__ void __launch_bounds__(threads)
    find_bins_in_use(const uint64_t *counts, uint32_t bins, SurveyState *state) {
  if (state->sample_fits == 0 || state->rejected.out_of_range != 0) return;
  const bool is_used = grid_thread() < bins && counts[grid_thread()] != 0;
  __shared__ Word of_block;
  raise_to(&state->bins_in_use, is_used ? grid_thread() + 1 : 0, of_block);
}

}  // namespace

cudaError_t gpu_extremes(const View &view, void *extremes, void *workspace, cudaStream_t stream) {
  RETURN_IF_FAILED(cudaMemsetAsync(workspace, 0, gpu_extremes_workspace_bytes, stream));
  const SampleRows rows = as_rows(view).value_or(SampleRows{});
  return with_bits(view, [&]<class Key>(const Key *bits) {
    const KeyOrder<Key> order(view.type);
    const unsigned blocks = std::min<size_t>(
        ceil_div(view.size() * sizeof(Key), size_t{threads} * 32), resident_blocks(threads));
    find_extreme_keys<<<blocks, threads, 0, stream>>>(
        bits, view.series, Tiling(bits, rows.height, rows.width, rows.pitch),
        has_long_rows(rows, view.type), order, static_cast<Word *>(workspace));
    Word keys[2];
    RETURN_IF_FAILED(fetch(keys, workspace, sizeof keys, stream));
    order.store(~keys[0], keys[1], extremes);
    return cudaSuccess;
  });
}

size_t gpu_bincount_workspace_bytes(const Arrays &ids) {
  const Job job(ids);
  if (job.series_length() == 0 || !suits_one_series(job)) return 0;
  return survey_bytes + gpu_histogram_workspace_bytes(job.bins(), job.series_length());
}

cudaError_t gpu_try_bincount(const Arrays &ids, uint64_t *counts, IdSurvey &survey, void *workspace,
                             cudaStream_t stream) {
  const Job job(ids);
  auto *state = static_cast<SurveyState *>(workspace);
  void *rest = static_cast<std::byte *>(workspace) + survey_bytes;
  RETURN_IF_FAILED(cudaMemsetAsync(state, 0, survey_bytes, stream));
  RETURN_IF_FAILED(
      gpu_histogram_prepare(rest, gpu_bincount_workspace_bytes(ids) - survey_bytes, stream));
  sample_ids<<<1, threads, 0, stream>>>(job.views.of[0], job.bins(), state);
  RETURN_IF_FAILED(count_one_series(job, {.counts = counts, .rejected = &state->rejected}, rest,
                                    stream, &state->sample_fits));
  find_bins_in_use<<<ceil_div(job.bins(), threads), threads, 0, stream>>>(counts, job.bins(),
                                                                          state);
  return fetch(&survey, state, sizeof survey, stream);
}

}  // namespace cudalabs::histogram
