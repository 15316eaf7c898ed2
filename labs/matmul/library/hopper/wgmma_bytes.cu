// Multiplies A and B as bytes, on the speculation that all their values fit in bytes.
//
// A product with a small C and a long K waits for memory. Writing digits and reading them again
// would add half as much traffic. If the values are bytes, one kernel can multiply them as it reads
// them. A sample guesses whether they are, and whether they are signed. The kernel then checks
// every value.
//
// A cluster of up to eight blocks owns all of C, for one share of K. Each slice of K is cut into
// strips (strip.cuh). One warp of the cluster loads a strip, packs it as bytes, and sends those to
// each block that needs them. So every value is loaded once. In each block, four warps pack and
// eight multiply.
#include "matmul/library/hopper/strip.cuh"
#include "matmul/library/hopper/wgmma_ring.cuh"

namespace cudalabs::matmul {

struct Speculation {
  bool sample_fits, signed_a, signed_b;
  uint32_t all_fit;  // Becomes zero as soon as a value does not fit.
};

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
constexpr unsigned sample_size = 1024;  // Values of each operand, one per thread.
using ByteRing = Ring<3>;  // Loads in flight need the space that a fourth stage would take.

__device__ void clear_c(const Product &product) {
  for (size_t i = grid_thread(); i < product.m * product.n; i += grid_size())
    product.set_c(i / product.n, i % product.n, 0);
}

// All blocks clear C, since the clusters add to it. The first block also takes the sample.
__global__ void __launch_bounds__(sample_size)
    start_speculation(Product product, Speculation *speculation) {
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
  if (threadIdx.x == 0) *speculation = {fits, signed_a, signed_b, fits};
}

// Clears C again if the product of bytes has run and failed.
__global__ void __launch_bounds__(sample_size)
    undo_speculation(Product product, const Speculation *speculation) {
  if (speculation->sample_fits && speculation->all_fit == 0) clear_c(product);
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// The strips of one operand that a block needs. Its peers need the same ones. For A, the peers are
// the blocks of its row in the cluster. For B, they are those of its column. The peers take turns,
// so each loads only some strips: its own.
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
  unsigned lane_rank_;      // The cluster rank of the peer that this lane sends to.
};

// The packing warps take the block's own strips in turn, slice after slice. While a warp waits for
// one strip, it prefetches its next into the L2 cache. Data that was prefetched any earlier would
// not stay there.
__device__ void pack_share(const SharedStrips<false> &a, const SharedStrips<true> &b,
                           const WorkTile &work, Speculation &speculation, ByteRing &ring) {
  const unsigned of_a = a.own_count(), of_both = of_a + b.own_count();
  const unsigned turns = max(of_both, packing_warps);  // A warp must not skip a lap of the ring.
  const bool signed_a = speculation.signed_a, signed_b = speculation.signed_b;
  volatile uint32_t &all_fit = speculation.all_fit;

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
      if (!has_failed) {  // After a failure, the ring only has to keep turning.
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

__device__ void multiply_share(const Product &product, const WorkTile &work,
                               const Speculation &speculation, ByteRing &ring) {
  hopper::Sums sums = {};
  unsigned slice = work.first_slice;
  const auto has_more = [&] { return ++slice < work.end_slice; };
  if (speculation.signed_a) {
    speculation.signed_b ? ring.multiply<true, true>(sums, has_more)
                         : ring.multiply<true, false>(sums, has_more);
  } else {
    speculation.signed_b ? ring.multiply<false, true>(sums, has_more)
                         : ring.multiply<false, false>(sums, has_more);
  }
  put_block(product, work, [&](unsigned i) { return sums[i]; });
}

__global__ void __launch_bounds__(threads, 1)
    multiply_bytes(Product product, ClusterLayout layout, Speculation *speculation) {
  wait_for_last_kernel();
  if (!speculation->sample_fits) return;
  const SharedStrips<false> a(product, layout);
  const SharedStrips<true> b(product, layout);
  ByteRing ring(layout.blocks(), /*fillings=*/a.count() + b.count());
  hopper::sync_cluster();
  if (threadIdx.x < multiplying_warps * warp_size) {
    multiply_share(product, layout.work_of_block(), *speculation, ring);
  } else {
    pack_share(a, b, layout.work_of_block(), *speculation, ring);
  }
  // No block may end while another can still arrive at its barriers.
  hopper::sync_cluster();
}
#else
__global__ void multiply_bytes(Product /*product*/, ClusterLayout /*layout*/,
                               Speculation * /*speculation*/) {
  __trap();
}
#endif

}  // namespace

bool can_speculate(size_t m, size_t n, size_t k) {
  const size_t blocks = ceil_div(m, block_rows) * ceil_div(n, block_columns);
  return k != 0 && blocks != 0 && blocks <= largest_cluster;
}

cudaError_t multiply_speculatively(const Product &product, bool with_digits, void *workspace,
                                   cudaStream_t stream) {
  auto *speculation = static_cast<Speculation *>(workspace);
  void *digits = static_cast<std::byte *>(workspace) + speculation_bytes;
  const ClusterLayout layout(product);
  ClusterLaunch launch(layout.blocks(), threads, ByteRing::shared_bytes, stream);
  unsigned resident = 0;
  RETURN_IF_FAILED(launch.prepare(multiply_bytes, resident));
  start_speculation<<<multiprocessor_count(), sample_size, 0, stream>>>(product, speculation);
  RETURN_IF_FAILED(launch.start(std::min(resident, layout.slices), multiply_bytes, product, layout,
                                speculation));

  if (with_digits)
    return multiply_with_wgmma<uint32_t>(product, digits, stream, &speculation->all_fit);
  undo_speculation<<<multiprocessor_count(), sample_size, 0, stream>>>(product, speculation);
  RETURN_IF_FAILED(cudaGetLastError());
  return multiply_in_registers<uint32_t>({product}, stream, &speculation->all_fit);
}

}  // namespace cudalabs::matmul
