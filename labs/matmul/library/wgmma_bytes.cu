// The trial of byte_trial.cuh. A sample guesses whether the values are bytes, signed or not, and
// the product checks each as it goes.
//
// A cluster of up to eight blocks owns all of C, for one share of K. Each slice is cut into strips.
// One warp of the cluster loads a strip, packs it as bytes, and sends those to each block that
// needs them. So every value is loaded once.
#include "matmul/library/byte_trial.cuh"

#include "matmul/library/strip.cuh"
#include "matmul/library/wgmma_ring.cuh"

namespace cudalabs::matmul {

// A cluster has `down` by `across` blocks.
struct ClusterLayout {
  explicit ClusterLayout(const Product &product)
      : down(ceil_div(product.m, block_rows)),
        across(ceil_div(product.n, block_columns)),
        slices(ceil_div(product.k, slice_bytes)) {}

  __host__ __device__ unsigned blocks() const { return down * across; }
  __device__ unsigned y() const { return blockIdx.x % down; }
  __device__ unsigned x() const { return blockIdx.x / down % across; }

  __device__ WorkTile work_of_block() const {
    const size_t share = blockIdx.x / blocks(), shares = gridDim.x / blocks();
    return {size_t{y()} * block_rows, size_t{x()} * block_columns,
            static_cast<unsigned>(slices * share / shares),
            static_cast<unsigned>(slices * (share + 1) / shares), /*is_share=*/true};
  }

  unsigned down, across, slices;
};

namespace {

constexpr unsigned packing_warps = 4;
constexpr unsigned threads = (multiplying_warps + packing_warps) * warp_size;
constexpr unsigned largest_cluster = 8;
constexpr unsigned sample_size = 1024;  // Of each operand, with a thread to each value.
using ByteRing = Ring<3>;  // Loads in flight need the space that a fourth stage would take.

__device__ void clear_c(const Product &product) {
  for (size_t i = grid_thread(); i < product.m * product.n; i += grid_size())
    product.set_c(i / product.n, i % product.n, 0);
}

__global__ void __launch_bounds__(sample_size) start_trial(Product product, ByteTrial *trial) {
  clear_c(product);
  if (blockIdx.x != 0) return;

  const size_t k = threadIdx.x * product.k / sample_size;
  const uint32_t anywhere = threadIdx.x * 0x9e3779b1;
  const uint32_t of_a = product.a_at(__umulhi(anywhere, product.m), k);
  const uint32_t of_b = product.b_at(k, __umulhi(anywhere, product.n));
  const auto all_fit = [](uint32_t value, bool is_signed) {
    return __syncthreads_and(above_least(value, is_signed) <= UINT8_MAX) != 0;
  };
  const bool signed_a = all_fit(of_a, true), signed_b = all_fit(of_b, true);
  const bool fits = all_fit(of_a, signed_a) && all_fit(of_b, signed_b);
  if (threadIdx.x == 0) *trial = {fits, signed_a, signed_b, fits};
}

__global__ void __launch_bounds__(sample_size) undo_trial(Product product, const ByteTrial *trial) {
  if (trial->sample_fits && !has_succeeded(trial)) clear_c(product);
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// The strips of one operand that a block needs. So do its peers: the blocks of its row in the
// cluster for A, and those of its column for B. They take the strips in turn.
template <bool IsB>
class SharedStrips {
 public:
  __device__ SharedStrips(const Product &product, const ClusterLayout &layout)
      : product_(product),
        first_row_(IsB ? layout.x() * block_columns : layout.y() * block_rows),
        peers_(IsB ? layout.down : layout.across),
        place_(IsB ? layout.y() : layout.x()),
        lane_rank_(IsB ? layout.x() * layout.down + lane() : lane() * layout.down + layout.y()) {}

  __device__ unsigned count() const {
    const unsigned rows = (IsB ? product_.n : product_.m) - first_row_;
    return ceil_div(min(rows, IsB ? block_columns : block_rows), strip_rows);
  }
  __device__ unsigned own_count() const { return (count() + peers_ - 1 - place_) / peers_; }

  __device__ Strip<IsB> own_strip(unsigned own, unsigned slice) const {
    return {product_, first_row_ + number_of(own) * strip_rows, slice};
  }

  // Puts the strip into the ring's stage, here and at each peer.
  __device__ void deliver(unsigned own, const StripValues<IsB> &values,
                          const ByteRing &ring) const {
    int8_t *rows = (IsB ? ring.stage().b : ring.stage().a) + number_of(own) * strip_bytes;
    ring.wait_until_free();
    values.store_bytes(rows);
    hopper::publish_shared_stores();
    __syncwarp();
    if (lane() >= peers_) return;
    ring.filled().arrive_in_expecting(lane_rank_, lane() == place_ ? 0 : strip_bytes);
    if (lane() != place_) hopper::copy_to_twin(lane_rank_, rows, strip_bytes, ring.filled());
  }

 private:
  __device__ static unsigned lane() { return threadIdx.x % warp_size; }
  __device__ unsigned number_of(unsigned own) const { return place_ + own * peers_; }

  const Product &product_;
  unsigned first_row_;
  unsigned peers_, place_;  // This block is number `place_` among them.
  unsigned lane_rank_;      // In the cluster, of the peer that this lane sends to.
};

// The warps take the block's own strips in turn, slice after slice. While one waits for a strip,
// its next is on the way to the L2 cache. Any further ahead, that would not stay there.
__device__ void pack_share(const SharedStrips<false> &a, const SharedStrips<true> &b,
                           const WorkTile &work, ByteTrial &trial, ByteRing &ring) {
  const unsigned of_a = a.own_count(), of_both = of_a + b.own_count();
  const unsigned turns = max(of_both, packing_warps);  // A warp must not skip a lap of the ring.
  const bool signed_a = trial.signed_a, signed_b = trial.signed_b;
  volatile uint32_t &all_fit = trial.all_fit;

  bool has_failed = false;
  for (unsigned slice = work.first_slice, own = threadIdx.x / warp_size - multiplying_warps;
       slice < work.end_slice;) {
    const bool ends_slice = own + packing_warps >= turns;
    const unsigned next_own = own + packing_warps - (ends_slice ? turns : 0);
    const unsigned next_slice = slice + (ends_slice ? 1 : 0);
    const auto prefetch = [&] {
      if (next_slice == work.end_slice) return;
      next_own < of_a ? a.own_strip(next_own, next_slice).prefetch()
                      : b.own_strip(next_own - of_a, next_slice).prefetch();
    };
    const auto pack = [&]<bool IsB>(const SharedStrips<IsB> &strips, unsigned number) {
      StripValues<IsB> values;
      if (!has_failed) {  // Afterwards, the ring only has to keep turning.
        has_failed = all_fit == 0;
        values.load(strips.own_strip(number, slice));
        prefetch();
        if (!values.are_bytes(IsB ? signed_b : signed_a)) all_fit = 0;
      }
      strips.deliver(number, values, ring);
    };
    if (own < of_both) own < of_a ? pack(a, own) : pack(b, own - of_a);
    if (ends_slice) ring.advance();
    own = next_own;
    slice = next_slice;
  }
}

__device__ void multiply_share(const Product &product, const WorkTile &work, const ByteTrial &trial,
                               ByteRing &ring) {
  hopper::Sums sums = {};
  unsigned slice = work.first_slice;
  const auto has_more = [&] { return ++slice < work.end_slice; };
  if (trial.signed_a) {
    trial.signed_b ? ring.multiply<true, true>(sums, has_more)
                   : ring.multiply<true, false>(sums, has_more);
  } else {
    trial.signed_b ? ring.multiply<false, true>(sums, has_more)
                   : ring.multiply<false, false>(sums, has_more);
  }
  put_block(product, work, [&](unsigned i) { return sums[i]; });
}

__global__ void __launch_bounds__(threads, 1)
    multiply_bytes(Product product, ClusterLayout layout, ByteTrial *trial) {
  if (!trial->sample_fits) return;
  const SharedStrips<false> a(product, layout);
  const SharedStrips<true> b(product, layout);
  ByteRing ring(layout.blocks(), /*fillings=*/a.count() + b.count());
  hopper::sync_cluster();
  if (threadIdx.x < multiplying_warps * warp_size) {
    multiply_share(product, layout.work_of_block(), *trial, ring);
  } else {
    pack_share(a, b, layout.work_of_block(), *trial, ring);
  }
  // No block may end while another can still arrive at its barriers.
  hopper::sync_cluster();
}
#else
__global__ void multiply_bytes(Product /*product*/, ClusterLayout /*layout*/,
                               ByteTrial * /*trial*/) {
  __trap();
}
#endif

}  // namespace

bool can_try_as_bytes(size_t m, size_t n, size_t k) {
  const size_t blocks = ceil_div(m, block_rows) * ceil_div(n, block_columns);
  return k != 0 && blocks != 0 && blocks <= largest_cluster;
}

cudaError_t try_as_bytes(const Product &product, ByteTrial *trial, cudaStream_t stream) {
  const ClusterLayout layout(product);
  ClusterLaunch launch(layout.blocks(), threads, ByteRing::shared_bytes, stream);
  unsigned resident = 0;
  RETURN_IF_FAILED(launch.prepare(multiply_bytes, resident));
  start_trial<<<multiprocessor_count(), sample_size, 0, stream>>>(product, trial);
  return launch.start(std::min(resident, layout.slices), multiply_bytes, product, layout, trial);
}

cudaError_t clear_c_if_failed(const Product &product, const ByteTrial *trial, cudaStream_t stream) {
  undo_trial<<<multiprocessor_count(), sample_size, 0, stream>>>(product, trial);
  return cudaGetLastError();
}

}  // namespace cudalabs::matmul
