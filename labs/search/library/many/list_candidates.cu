// Step 1 of a search for many keywords: lists the positions in each stretch that pass both stages
// of the hash filter (hash_filter.h).
//
// Each SM runs one block of 32 warps, which copies the first stage's Bloom filter into shared
// memory. A warp takes one stretch at a time, and each lane looks up the samples in 64 bytes at a
// time. Few samples pass. They wait in a queue until every lane of the warp can be given a
// position, so that the second stage, which reads global memory, runs without idle lanes.
#include "search/library/many/stretches.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned warps = 32;
constexpr unsigned threads = warps * warp_size;
constexpr unsigned queue_size = 256;

// How the Bloom filter lies in shared memory. Random lookups cause bank conflicts, so a small
// filter has one copy for each lane, interleaved. A filter that is too large is folded: each fold
// halves it by ORing neighbouring words.
struct SharedLayout {
  unsigned words, copies = 1, folds = 0;

  size_t bytes() const { return (warps * queue_size + words * copies) * sizeof(uint32_t); }
};

SharedLayout layout_of(const HashFilter &filter, unsigned available_bytes) {
  SharedLayout layout{.words = 1U << (32 - filter.word_shift)};
  if (layout.words <= 256) layout.copies = warp_size;
  for (; layout.folds < 2 && layout.bytes() > available_bytes; ++layout.folds) layout.words /= 2;
  return layout;
}

// One lane's copy of the Bloom filter. The pitch is in bytes, so an address takes one instruction.
struct SharedWords {
  const char *first;
  unsigned pitch;

  __device__ uint32_t operator[](uint32_t index) const {
    return *reinterpret_cast<const uint32_t *>(first + index * pitch);
  }
};

// Copies the Bloom filter into shared memory. The whole block must call this.
__device__ SharedWords share_words(const HashFilter &filter, SharedLayout layout,
                                   uint32_t *shared) {
  for (unsigned i = threadIdx.x; i < layout.words * layout.copies; i += threads) {
    const uint32_t *parts = filter.words + (i / layout.copies << layout.folds);
    uint32_t word = 0;
    for (unsigned part = 0; part < 1U << layout.folds; ++part) word |= parts[part];
    shared[i] = word;
  }
  __syncthreads();
  return {reinterpret_cast<const char *>(shared + threadIdx.x % layout.copies), 4 * layout.copies};
}

// Returns a bit for each sample of the window that passes the first stage.
template <unsigned Stride>
__device__ uint64_t passing_samples(Window window, const HashFilter &filter, SharedWords words) {
  constexpr unsigned samples = mask_bits / Stride;
  window.set_in_each_word(filter.case_bits);
  uint32_t halves[2] = {};
#pragma unroll
  for (unsigned i = 0; i < samples; ++i) {
    const HashFilter::Bits bits = filter.bits_of(window.eight_bytes(i * Stride));
    halves[i / 32] = __funnelshift_r(halves[i / 32], bits.are_set_in(words[bits.word]), 1);
  }
  return samples < 32 ? halves[0] >> (32 - samples) % 32 : uint64_t{halves[1]} << 32 | halves[0];
}

// Queues one stretch's samples for the second stage, and appends the positions that pass it to the
// stretch's list, in order. The whole warp must make each call.
template <unsigned Stride>
class SampleQueue {
 public:
  __device__ SampleQueue(uint32_t *ring, const AlignedText &text, const HashFilter &filter,
                         const Stretches &stretches, size_t stretch)
      : ring_(ring),
        text_(text),
        filter_(filter),
        start_(stretches.start(stretch)),
        list_(stretches.list(stretch)),
        capacity_(stretches.list_capacity()) {}

  __device__ bool is_dense() const { return listed_ > capacity_; }

  // Queues the passing samples of the window at `relative`, and tests every full batch. If the
  // queue overflows, the stretch is dense.
  __device__ void push(uint32_t relative, uint64_t samples) {
    if (!__any_sync(all_lanes, samples != 0)) return;
    unsigned count = 0;
    unsigned at = tail_ + bits_in_lower_lanes(samples, count);
    tail_ += count;
    if (tail_ - head_ > queue_size) {
      listed_ = capacity_ + 1;
      return;
    }
#pragma unroll
    for (unsigned first = 0; first < mask_bits / Stride; first += 32) {
      for (uint32_t left = samples >> first; left != 0; left &= left - 1)
        ring_[at++ % queue_size] = relative + (first + __ffs(static_cast<int>(left)) - 1) * Stride;
    }
    __syncwarp();
#pragma unroll 1
    while (tail_ - head_ >= batch) pop_batch();
    __syncwarp();
  }

  // Verifies the listed candidates, 32 at a time, as long as at least `least` are waiting.
  __device__ void verify_listed(const Automaton &automaton, unsigned least) {
    for (; verified_ + least <= listed_ && !is_dense(); verified_ += warp_size) {
      const unsigned own = verified_ + threadIdx.x % warp_size;
      const uint32_t keyword =
          own < listed_ ? verify(text_, automaton, start_, list_[own]) : Automaton::no_keyword;
      if (keyword != Automaton::no_keyword) matches_ += automaton.family(keyword).size();
    }
  }
  __device__ uint32_t matches() const { return warp_sum(matches_); }

  // Tests what is left in the queue. Returns the length of the list, or Stretches::dense.
  __device__ uint32_t finish() {
    if (!is_dense() && head_ < tail_) pop_batch();
    __syncwarp();
    return is_dense() ? Stretches::dense : listed_;
  }

 private:
  static constexpr unsigned batch = warp_size / Stride;

  // Runs the second stage on 32 positions, one to a lane. Each sample stands for `Stride` of them.
  __device__ void pop_batch() {
    const unsigned lane = threadIdx.x % warp_size, at = head_ + lane / Stride;
    Candidate candidate = {};
    if (at < tail_) {
      candidate.relative = ring_[at % queue_size] + lane % Stride;
      candidate.value = reach_at(start_ + candidate.relative);
    }
    const unsigned passing = __ballot_sync(all_lanes, candidate.value != 0);
    const unsigned slot = listed_ + __popc(passing & ((1U << lane) - 1));
    if (candidate.value != 0 && slot < capacity_) list_[slot] = candidate;
    listed_ += __popc(passing);
    head_ += batch;
  }

  __device__ uint32_t reach_at(int64_t position) const {
    const int64_t room = static_cast<int64_t>(text_.end) - position;
    if (position < static_cast<int64_t>(text_.begin) || room < filter_.shortest) return 0;
    return min(int64_t{filter_.reach(eight_bytes_at(text_, position + filter_.anchor))}, room);
  }

  uint32_t *ring_;
  const AlignedText &text_;
  const HashFilter &filter_;
  int64_t start_;
  Candidate *list_;
  uint32_t capacity_, listed_ = 0, verified_ = 0, matches_ = 0;
  unsigned head_ = 0, tail_ = 0;
};

template <unsigned Stride, bool Verifies>
__global__ void __launch_bounds__(threads, 1)
    filter_stretches(AlignedText text, HashFilter filter, Automaton automaton, SharedLayout layout,
                     Stretches stretches) {
  extern __shared__ uint32_t rings_and_words[];
  const SharedWords words = share_words(filter, layout, rings_and_words + warps * queue_size);
  filter.word_shift += layout.folds;

  const unsigned warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  for (size_t stretch = warp * gridDim.x + blockIdx.x; stretch < stretches.count;
       stretch += warps * gridDim.x) {
    SampleQueue<Stride> queue(rings_and_words + warp * queue_size, text, filter, stretches,
                              stretch);
    const size_t first = stretch * stretches.size;
    const uint32_t size = min(size_t{stretches.size}, text.end - first);
    for (uint32_t group = 0; group < size && !queue.is_dense(); group += group_bits) {
      const uint32_t relative = group + lane * mask_bits;
      const Window window(text, first + relative);
      if (relative + group_bits < size) prefetch_to_l2(text.base + first + relative + group_bits);
      queue.push(relative, passing_samples<Stride>(window, filter, words));
      if (Verifies) queue.verify_listed(automaton, warp_size);
    }
    const uint32_t listed = queue.finish();
    if constexpr (Verifies) {
      queue.verify_listed(automaton, 1);
      if (const uint32_t total = queue.matches(); lane == 0) stretches.totals[stretch] = total;
    }
    if (lane == 0) stretches.list_sizes[stretch] = listed;
  }
}

template <bool Verifies>
auto *kernel_for(unsigned stride) {
  return stride == 4   ? filter_stretches<4, Verifies>
         : stride == 2 ? filter_stretches<2, Verifies>
                       : filter_stretches<1, Verifies>;
}

}  // namespace

cudaError_t list_candidates(const AlignedText &text, const KeywordTables &tables,
                            const Stretches &stretches, cudaStream_t stream) {
  const HashFilter &filter = tables.hashes;
  const unsigned available = shared_bytes_a_block();
  const SharedLayout layout = layout_of(filter, available);
  const auto kernel = is_quick_to_verify(tables.automaton) ? kernel_for<true>(filter.stride)
                                                           : kernel_for<false>(filter.stride);
  // This limit belongs to the kernel, not to one launch, and other host threads may be launching it
  // too. So every call sets the same value.
  RETURN_IF_FAILED(allow_shared_bytes(kernel, available));
  const unsigned blocks = std::min<size_t>(stretches.count, multiprocessor_count());
  kernel<<<blocks, threads, layout.bytes(), stream>>>(text, filter, tables.automaton, layout,
                                                      stretches);
  return cudaGetLastError();
}

}  // namespace cudalabs::search
