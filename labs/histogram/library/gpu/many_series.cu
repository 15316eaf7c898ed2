// Counts each of many series, such as the rows of a matrix or the channels of some images.
//
// A stretch is a contiguous part of the array that holds one series, or a few interleaved ones: its
// channels. A block counts one stretch, or a part of one, with 16-byte loads into a table in shared
// memory. The blocks are small, so that one's loads go on while another clears or adds up its
// table.
//
// A thread's vectors lie a multiple of the channels apart. So a place in its vector always holds
// the same channel, and interleaving costs no instruction.
#include <bit>

#include "common/gpu/counting/shared_table.cuh"
#include "histogram/library/binning/binners.h"
#include "histogram/library/gpu/methods.h"

namespace cudalabs::histogram {
namespace {

constexpr unsigned most_threads = 512, loads = 3;

struct Stretches {
  const void *data;
  Axes batch;
  uint32_t channels;
  size_t count, length;  // The length is in samples, of all channels together.
  uint32_t parts = 1;    // The blocks that share a stretch.
  uint32_t slots = 0, copies = 1;

  __host__ __device__ uint32_t table_words() const {
    return round_up(channels * slots * copies, 4);
  }
};

// Counts this block's part of the stretch at `samples`. `add(row, sample)` takes the shared-memory
// address of the thread's first counter for that sample's channel.
template <class T, class Add>
__device__ void read_stretch(const T *samples, const Stretches &all, uint32_t part, uint32_t table,
                             Add add) {
  constexpr unsigned per_vector = vector_bytes / sizeof(T);
  const auto row_of = [&](uint32_t channel) {
    return table + 4 * (channel * all.slots * all.copies + (threadIdx.x & (all.copies - 1)));
  };
  const uint32_t head = -reinterpret_cast<uintptr_t>(samples) % vector_bytes / sizeof(T);
  const size_t vectors = (all.length - head) / per_vector;
  if (part == 0 && threadIdx.x < head)
    add(row_of(threadIdx.x % all.channels), samples[threadIdx.x]);
  if (const size_t i = head + vectors * per_vector + threadIdx.x; part == 0 && i < all.length)
    add(row_of(i % all.channels), samples[i]);

  const uint32_t readers = blockDim.x - blockDim.x % all.channels;
  if (threadIdx.x >= readers) return;
  uint32_t rows[per_vector], channel = (head + threadIdx.x * per_vector) % all.channels;
#pragma unroll
  for (uint32_t &row : rows) {
    row = row_of(channel);
    asm("" : "+r"(row));
    channel = channel + 1 == all.channels ? 0 : channel + 1;
  }
  const auto *body = reinterpret_cast<const uint4 *>(samples + head);
  uint4 next[loads];  // These are in flight while the last ones are counted.
  const auto start_loads = [&](size_t first) {
#pragma unroll
    for (unsigned i = 0; i < loads; ++i)
      next[i] =
          load_once(first + i * readers < vectors ? body + first + i * readers : &idle_vector);
  };
  const size_t stride = size_t{all.parts} * readers * loads;
  size_t first = size_t{part} * readers * loads + threadIdx.x;
  for (start_loads(first); first < vectors; first += stride) {
    uint4 loaded[loads];
    memcpy(loaded, next, sizeof loaded);
    start_loads(first + stride);
#pragma unroll
    for (unsigned i = 0; i < loads; ++i) {
      if (first + i * readers >= vectors) break;
      unsigned place = 0;
      for_each_element<T>(loaded[i], [&](T sample) { add(rows[place++], sample); });
    }
  }
}

template <class Binner>
__global__ void __launch_bounds__(most_threads, 2)
    count_stretch(const __grid_constant__ Stretches all, Binner binner, SeriesCounts out) {
  using T = typename Binner::Sample;
  extern __shared__ uint4 shared_memory[];
  auto *table = reinterpret_cast<uint32_t *>(shared_memory);
  for (unsigned i = threadIdx.x; i < all.table_words() / 4; i += blockDim.x) shared_memory[i] = {};
  binner.make_lookup(table + all.table_words(), threadIdx.x, blockDim.x);
  __syncthreads();

  // In bytes, and hidden from the compiler, a counter's address takes one instruction.
  uint32_t slot_bytes = 4 * all.copies;
  asm("" : "+r"(slot_bytes));
  const size_t first_series = size_t{blockIdx.x / all.parts} * all.channels;
  read_stretch(static_cast<const T *>(all.data) + all.batch.offset(first_series), all,
               blockIdx.x % all.parts, __cvta_generic_to_shared(table),
               [&](uint32_t row, T sample) {
                 atomicAdd(static_cast<uint32_t *>(
                               __cvta_shared_to_generic(row + binner.look_up(sample) * slot_bytes)),
                           1);
               });
  __syncthreads();

  for (uint32_t i = threadIdx.x; i < all.channels * all.slots; i += blockDim.x) {
    const uint32_t count = sum_of_copies(table, i, all.copies), own = i % all.slots;
    if (count == 0) continue;
    const uint32_t slot = out.slot_of_byte == nullptr ? own : out.slot_of_byte[own];
    if (slot < out.bins) {
      atomic_add(&out.counts[(first_series + i / all.slots) * out.bins + slot], count);
    } else if (out.rejected != nullptr) {
      atomic_add(slot == out.bins ? &out.rejected->out_of_range : &out.rejected->not_a_number,
                 count);
    }
  }
}

// For bytes that all have a bin.
struct ByteBinner : BinnerOf<uint8_t, false> {
  __device__ static uint32_t look_up(uint8_t id) { return id; }
};

// Calls `work` with the job's binner. Returns `otherwise` if this file has none for it.
template <class Result, class Work>
Result with_series_binner(const Job &job, Result otherwise, const Work &work) {
  const Dimension &of = job.columns;
  if (job.rows || job.weights || of.spacing == Spacing::edges) return otherwise;
  if (of.spacing == Spacing::ids) {
    if (!reads_as_unsigned(of)) return otherwise;
    if (of.samples.type == NumberType::u8 && of.axis.bins > UINT8_MAX) return work(ByteBinner());
    return with_bits(of.samples,
                     [&]<class T>(const T *) { return work(IdBinner<T>{{}, of.axis.bins}); });
  }
  return with_numbers(of.samples, [&]<class T>(const T *) {
    if constexpr (std::is_floating_point_v<T> || sizeof(T) == 2) {
      const RealBinner<T> binner{{}, {of.axis, has_float_edges(of, false)}};
      if (binner.lookup_words() != 0) return work(binner);
    }
    return otherwise;
  });
}

// Two blocks fit in an SM.
size_t most_words() { return std::max(table_limit_words() / 2, words_unasked); }

// Returns 0 if the series do not lie in stretches.
uint32_t channels_of(const View &view) {
  if (view.series.is_contiguous()) return 1;
  const size_t channels = view.batch.lengths[0];
  const bool are_interleaved = view.series.count == 1 && view.batch.strides[0] == 1 &&
                               view.series.strides[0] == static_cast<ptrdiff_t>(channels);
  return are_interleaved && channels <= most_threads / 4 ? channels : 0;
}

template <class Binner>
cudaError_t launch(const Job &job, const Binner &binner, const SeriesCounts &out,
                   cudaStream_t stream) {
  const View &view = job.views.of[0];
  const uint32_t channels = channels_of(view), slots = job.bins() + reject_slots;
  Stretches all{view.data, view.batch, channels, job.series() / channels,
                job.series_length() * channels};
  // The blocks should be many, so that they end together. But each must have much more to read than
  // to clear and to add up.
  const size_t bytes = all.length * sizeof(typename Binner::Sample);
  const size_t for_balance = ceil_div(16 * multiprocessor_count(), all.count);
  const size_t worthwhile = bytes / std::max<size_t>(128 << 10, 256 * channels * slots);
  all.parts = std::max(std::min(for_balance, worthwhile), all.length / Job::longest_round + 1);
  all.slots = slots;
  const size_t room =
      std::min(most_words() - binner.lookup_words() - 4, all.length / all.parts / 12);
  all.copies = std::clamp<size_t>(std::bit_floor(room / (channels * slots)), 1, warp_size);

  const size_t wanted = std::max<size_t>(bytes / all.parts / (8 * vector_bytes), 4 * channels);
  // Four smaller blocks overlap better than two large ones, if their tables fit in an SM.
  const bool four_fit = 2 * (all.table_words() + binner.lookup_words()) <= most_words();
  const unsigned most =
      four_fit && 4 * channels <= most_threads / 2 ? most_threads / 2 : most_threads;
  const unsigned threads = std::clamp<size_t>(std::bit_ceil(wanted), 2 * warp_size, most);
  RETURN_IF_FAILED(allow_shared_bytes(count_stretch<Binner>, most_words() * sizeof(uint32_t)));
  count_stretch<<<all.count * all.parts, threads,
                  (all.table_words() + binner.lookup_words()) * sizeof(uint32_t), stream>>>(
      all, binner, out);
  return cudaGetLastError();
}

}  // namespace

bool suits_many_series(const Job &job) {
  const size_t channels = channels_of(job.views.of[0]);
  if (job.series() < 2 || job.series() > INT32_MAX || channels == 0 || job.series_length() < 512)
    return false;
  return with_series_binner(job, false, [&](const auto &binner) {
    return channels * (job.bins() + reject_slots) + binner.lookup_words() + 4 <= most_words();
  });
}

cudaError_t count_many_series(const Job &job, const SeriesCounts &out, cudaStream_t stream) {
  return with_series_binner(job, cudaErrorInvalidValue,
                            [&](const auto &binner) { return launch(job, binner, out, stream); });
}

}  // namespace cudalabs::histogram
