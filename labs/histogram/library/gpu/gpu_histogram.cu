// The histogram on the GPU. It chooses a method from the types and the layout (methods.h):
//
// - One series of IDs or floats, and many long series, have kernels that read at the speed of
//   memory.
// - Other numbers of 8 or 16 bits are counted by their bit patterns. Only the patterns are binned.
// - Everything else, such as weights, given edges or awkward strides, goes to one general kernel.
//
// The small kernels here do the steps before and after: they fill the tables of edges, clamp
// saturating counts, and divide for a density.
#include "common/gpu/counting/patterns.cuh"
#include "common/gpu/launch.cuh"
#include "histogram/library/binning/even_edges.h"
#include "histogram/library/gpu/methods.h"

namespace cudalabs::histogram {
namespace {

constexpr unsigned threads = 256;

unsigned blocks_for(size_t items) {
  return std::min<size_t>(ceil_div(items, threads), resident_blocks(threads));
}

__global__ void fill_edge_table(Scale scale) { scale.fill_table(grid_thread(), grid_size()); }

__global__ void write_even_edges(EvenEdges edges) { edges.write(grid_thread(), grid_size()); }

__global__ void clamp_counts(const uint64_t *counts, size_t bins, uint8_t *clamped,
                             bool accumulate) {
  for (size_t bin = grid_thread(); bin < bins; bin += grid_size())
    clamped[bin] = min(counts[bin] + (accumulate ? clamped[bin] : 0), uint64_t{UINT8_MAX});
}

// A warp adds up one piece of one histogram at a time.
constexpr uint32_t piece_bins = 1024;

template <class Total>
__global__ void sum_totals(const Total *totals, uint32_t bins, size_t series, double *sums) {
  const uint32_t pieces = ceil_div(bins, piece_bins), lane = threadIdx.x % warp_size;
  for (size_t job = grid_thread() / warp_size; job < series * pieces;
       job += grid_size() / warp_size) {
    const uint32_t first = job % pieces * piece_bins;
    const Total *of_series = totals + job / pieces * bins;
    double sum = 0;
    for (uint32_t bin = first + lane; bin < min(first + piece_bins, bins); bin += warp_size)
      sum += of_series[bin];
    sum = warp_sum(sum);
    if (lane == 0) atomicAdd(&sums[job / pieces], sum);
  }
}

template <class Total>
__global__ void divide_totals(Scales scales, const Total *totals, size_t all_bins,
                              const double *sums, double *density) {
  for (size_t i = grid_thread(); i < all_bins; i += grid_size())
    density[i] = scales.density(i % scales.bins, totals[i], sums[i / scales.bins]);
}

cudaError_t find_density(const Job &job, const Totals &totals, double *sums, cudaStream_t stream) {
  RETURN_IF_FAILED(cudaMemsetAsync(sums, 0, job.series() * sizeof *sums, stream));
  const unsigned blocks = blocks_for(job.all_bins());
  with_totals(totals, [&]<class Total>(const Total *bins) {
    if constexpr (sizeof(Total) > 1) {
      sum_totals<<<blocks, threads, 0, stream>>>(bins, job.bins(), job.series(), sums);
      divide_totals<<<blocks, threads, 0, stream>>>(Scales(job), bins, job.all_bins(), sums,
                                                    totals.density);
    }
  });
  return cudaGetLastError();
}

// The job of counting the bit patterns of another's bytes.
Job job_of_patterns(const Job &job) {
  Arrays patterns = job;
  patterns.columns = {job.columns.samples, Spacing::ids, {256}};
  patterns.columns.samples.type = NumberType::u8;
  return Job(patterns);
}

// Every method but count_one_series, with the parts of the workspace that it needs.
class Plan {
 public:
  Plan(const Job &job, const Totals &totals)
      : job_(job),
        method_(choose_method(job)),
        scales_(scales_for(job, method_)),
        patterns_at_(round_up(scales_.table_bytes(), 256)),
        counts_at_(patterns_at_ + pattern_bytes()),
        bytes_(counts_at_ +
               (totals.saturating != nullptr ? job.all_bins() * sizeof(uint64_t) : 0)) {}

  size_t bytes() const { return bytes_; }

  cudaError_t run(const Totals &given, std::byte *workspace, cudaStream_t stream) {
    const auto clear = [&](auto *array, size_t size) {
      return array == nullptr ? cudaSuccess
                              : cudaMemsetAsync(array, 0, size * sizeof *array, stream);
    };
    Totals totals = given;
    if (std::exchange(totals.saturating, nullptr) != nullptr)
      totals.counts = reinterpret_cast<uint64_t *>(workspace + counts_at_);
    if (!given.accumulate || given.saturating != nullptr)
      RETURN_IF_FAILED(
          with_totals(totals, [&](auto *bins) { return clear(bins, job_.all_bins()); }));
    if (!given.accumulate) RETURN_IF_FAILED(clear(totals.rejected, 1));

    if (job_.views.of[0].size() > 0) RETURN_IF_FAILED(add_samples(totals, workspace, stream));
    if (given.saturating != nullptr && job_.series() > 0) {
      clamp_counts<<<blocks_for(job_.all_bins()), threads, 0, stream>>>(
          totals.counts, job_.all_bins(), given.saturating, given.accumulate);
    }
    return cudaGetLastError();
  }

 private:
  enum Method { many_series, patterns_of_one_series, patterns_of_many_series, any_arrays };

  // Patterns pay if there are many more samples than patterns.
  static Method choose_method(const Job &job) {
    if (suits_many_series(job)) return many_series;
    const size_t bytes = number_bytes(job.columns.samples.type), length = job.series_length();
    if (job.rows || job.weights || bytes > 2) return any_arrays;
    if (job.series() == 1 && length >= (bytes == 1 ? 1 << 16 : 1 << 21) && length <= UINT32_MAX)
      return patterns_of_one_series;
    const bool has_long_bytes = bytes == 1 && length >= 1024;
    return has_long_bytes && suits_many_series(job_of_patterns(job)) ? patterns_of_many_series
                                                                     : any_arrays;
  }

  static Scales scales_for(const Job &job, Method method) {
    Scales scales(job);
    if (method != any_arrays) scales.of[0].forgo_table();
    return scales;
  }

  size_t pattern_bytes() const {
    if (method_ == patterns_of_many_series) return 256 * sizeof(uint32_t);
    return method_ == patterns_of_one_series ? pattern_workspace_bytes(job_.columns.samples.type)
                                             : 0;
  }

  cudaError_t add_samples(const Totals &totals, std::byte *workspace, cudaStream_t stream) {
    SeriesCounts out{totals.counts, scales_.bins, totals.rejected};
    if (method_ == many_series) return count_many_series(job_, out, stream);
    scales_.put_tables_at(workspace);
    for (const Scale &scale : scales_.of) {
      if (scale.table_bytes() == 0) continue;
      fill_edge_table<<<blocks_for(cells_for(scale.bins) + 1), threads, 0, stream>>>(scale);
    }
    if (method_ == any_arrays) return add_any_arrays(job_, scales_, totals, stream);

    auto *patterns = reinterpret_cast<uint32_t *>(workspace + patterns_at_);
    if (method_ == patterns_of_one_series) {
      RETURN_IF_FAILED(count_patterns(job_.views.of[0], patterns, stream));
      return bin_patterns(job_, scales_, patterns, totals, stream);
    }
    RETURN_IF_FAILED(find_slot_of_each_byte(job_, scales_, patterns, stream));
    out.slot_of_byte = patterns;
    return count_many_series(job_of_patterns(job_), out, stream);
  }

  const Job &job_;
  Method method_;
  Scales scales_;
  size_t patterns_at_, counts_at_, bytes_;  // The tables of edges come first.
};

// Afterwards, the start of the workspace takes the sum of each histogram, for its density.
size_t workspace_bytes_for(const Job &job, const Totals &totals) {
  return std::max(suits_one_series(job)
                      ? gpu_histogram_workspace_bytes(job.bins(), job.series_length())
                      : Plan(job, totals).bytes(),
                  (job.series() + 1) * sizeof(double));
}

}  // namespace

size_t gpu_array_histogram_workspace_bytes(const Arrays &arrays, const Totals &totals) {
  const bool has_job = find_flaw(shape_of(arrays)) == nullptr && (arrays.rows || !arrays.row_shift);
  return has_job ? workspace_bytes_for(Job(arrays), totals) : 0;
}

cudaError_t gpu_array_histogram(const Arrays &arrays, const Totals &totals, void *workspace,
                                size_t workspace_bytes, cudaStream_t stream) {
  if (find_array_flaw(arrays, totals) != nullptr) return cudaErrorInvalidValue;
  const Job job(arrays);
  if (!workspace_is_valid(workspace, workspace_bytes, workspace_bytes_for(job, totals)))
    return cudaErrorInvalidValue;
  if (suits_one_series(job)) {
    RETURN_IF_FAILED(gpu_histogram_prepare(workspace, workspace_bytes, stream));
    RETURN_IF_FAILED(count_one_series(job, totals, workspace, stream));
  } else {
    RETURN_IF_FAILED(Plan(job, totals).run(totals, static_cast<std::byte *>(workspace), stream));
  }
  if (totals.density == nullptr || job.series() == 0) return cudaSuccess;
  return find_density(job, totals, static_cast<double *>(workspace), stream);
}

cudaError_t gpu_histogram(const Samples &samples, const Binning &binning, const Counts &counts,
                          void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (find_flaw(samples, binning, counts) != nullptr ||
      !workspace_is_valid(workspace, workspace_bytes,
                          gpu_histogram_workspace_bytes(binning.bins(), samples.size()))) {
    return cudaErrorInvalidValue;
  }
  return count_one_series(Job(arrays_of(samples, binning)), totals_of(counts), workspace, stream);
}

cudaError_t EvenEdges::write_on_gpu(cudaStream_t stream) const {
  write_even_edges<<<ceil_div(count_, threads), threads, 0, stream>>>(*this);
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
