// Multiplies large int64 by their residues (residues.h), with half as many products as digits take.
//
// One kernel writes a plane of residues for each modulus. A second multiplies the planes, one
// modulus at a time (wgmma_planes.cuh). It keeps just one byte of each sum, and combines those at
// the end.
//
// Small values take fewer products as digits. So the first kernel looks at a sample, and may leave
// the work to the kernels for digits. Either way is right for any values.
#include "matmul/library/hopper/residues.h"
#include "matmul/library/hopper/wgmma_planes.cuh"
#include "matmul/library/tensor/levels.cuh"
#include "matmul/library/tensor/patch.cuh"

namespace cudalabs::matmul {
namespace {

// Every block takes the same sample, and so decides alike.
__device__ bool needs_many_digits(const AnyProduct &product) {
  const auto digits_of = [&](const Factor &factor, size_t rows) {
    const std::byte *place = factor.at(__umulhi(threadIdx.x * 0x9e3779b1, rows),
                                       threadIdx.x * product.k / patch_threads);
    uint64_t value[1];
    load_values(factor, value, [&](unsigned) { return place; }, [](unsigned) { return true; });
    return signed_digits(value[0]);
  };
  const uint64_t of_a = digits_of(product.a, product.m), of_b = digits_of(product.b, product.n);
  const unsigned a = digits_in_block(of_a), b = digits_in_block(of_b);
  unsigned pairs = 0;
  for (unsigned digit = 0; digit < a; ++digit) pairs += min(b, 8 - digit);
  return pairs > most_moduli + 4;  // Residues take longer to make and to combine.
}

// The low byte of the result is the residue of the value with these signed digits. The sum of the
// digits' worths is small, so a float divides it exactly enough. Adding 1.5 * 2^23 to a float
// leaves its nearest integer in the low bits, and the constant's own low byte is zero.
__device__ uint32_t residue_of(uint64_t digits, uint64_t worths, const Modulus &modulus) {
  constexpr float shift = 0x1.8p23F;
  const int low = __dp4a(int(digits), int(worths), __float_as_int(shift));
  const int sum = __dp4a(int(digits >> 32), int(worths >> 32), low);
  const float quotient = __fmaf_rn(__int_as_float(sum) - shift, modulus.inverse, shift);
  return sum - __float_as_uint(quotient) * modulus.value;
}

__global__ void __launch_bounds__(patch_threads, 2)
    split_into_residues(AnyProduct product, Digits planes, Schedule schedule, unsigned jobs,
                        const __grid_constant__ Moduli moduli, uint32_t *is_chosen) {
  wait_for_last_kernel();
  const bool is_wanted = needs_many_digits(product);
  if (grid_thread() == 0) *is_chosen = is_wanted ? 1 : 0;
  if (!is_wanted) return;
  const auto split = [&](bool is_b, unsigned number) {
    const DigitPlanes own = is_b ? planes.b : planes.a;
    PatchValues<uint64_t> patch(is_b ? product.b : product.a, is_b ? product.n : product.m,
                                product.k, Patch(own, number));
#pragma unroll
    for (uint64_t &value : patch.values) value = signed_digits(value);
    for (unsigned i = 0; i < moduli.count; ++i) {
      const Modulus modulus = moduli.of[i];
      const uint64_t worths = is_b ? modulus.worth_in_b : modulus.worth_in_a;
      patch.write_plane(own, i, [&](const uint64_t *quad) {
        const auto of = [&](unsigned j) { return residue_of(quad[j], worths, modulus); };
        return gather_byte({of(0), of(1), of(2), of(3)}, 0);
      });
    }
  };
  for_each_job(planes, jobs, split,
               [&](unsigned part) { schedule.clear<uint64_t>(product, part); });
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// As Steps, but a level is one modulus.
class ResidueSteps {
 public:
  __device__ ResidueSteps(unsigned moduli, const WorkTile &work)
      : moduli_(moduli),
        first_slice_(work.first_slice),
        end_slice_(work.end_slice),
        slice_(first_slice_) {}

  __device__ bool done() const { return level_ == moduli_; }
  __device__ unsigned level() const { return level_; }
  __device__ const int8_t *a(const Digits &planes, size_t row) const {
    return planes.a.at(level_, slice_, row);
  }
  __device__ const int8_t *b(const Digits &planes, size_t column) const {
    return planes.b.at(level_, slice_, column);
  }

  __device__ bool advance() {
    if (++slice_ < end_slice_) return true;
    slice_ = first_slice_;
    ++level_;
    return false;
  }

 private:
  unsigned moduli_, first_slice_, end_slice_, slice_, level_ = 0;
};

__device__ void multiply_work(const AnyProduct &product, const Moduli &moduli, const WorkTile &work,
                              ResidueSteps steps, PlaneRing &ring) {
  // Four residues to a word. These lie in local memory, as the finished bytes of Levels do.
  constexpr unsigned quads = std::extent_v<hopper::Sums> / 4;
  uint32_t residues[quads][most_moduli];
  while (!steps.done()) {
    const unsigned level = steps.level();
    hopper::Sums sums = {};
    ring.multiply(sums, [&] { return steps.advance(); });
    const Modulus modulus = moduli.of[level];
#pragma unroll
    for (unsigned i = 0; i < quads; ++i) {
      const auto of = [&](unsigned j) -> uint32_t { return modulus.reduce(sums[4 * i + j]); };
      residues[i][level] = gather_byte({of(0), of(1), of(2), of(3)}, 0);
    }
  }

  // Each quad's residues are loaded while those of the one before are combined.
  const auto load = [&](unsigned quad, uint32_t (&to)[most_moduli]) {
#pragma unroll
    for (unsigned i = 0; i < most_moduli; ++i)
      to[i] = i < moduli.count ? residues[quad % quads][i] : 0;
  };
  uint32_t now[most_moduli], next[most_moduli];
  load(0, next);
#pragma unroll 1
  for (unsigned quad = 0; quad < quads; ++quad) {
    memcpy(now, next, sizeof now);
    load(quad + 1, next);
    uint64_t elements[4];
#pragma unroll
    for (unsigned j = 0; j < 4; ++j)
      elements[j] =
          moduli.combine([&](unsigned i) { return static_cast<int8_t>(now[i] >> 8 * j); });
    put_quads<1>(product, work, quad, [&](unsigned j) { return elements[j]; });
  }
}

__global__ void __launch_bounds__(plane_threads, 1)
    multiply_residues(AnyProduct product, Digits planes, Schedule schedule,
                      const __grid_constant__ Moduli moduli, const uint32_t *is_chosen) {
  wait_for_last_kernel();
  if (!is_set(is_chosen)) return;
  multiply_planes(
      planes, schedule, {8, 8, 8},
      [&](const WorkTile &work) { return ResidueSteps(moduli.count, work); },
      [&](const WorkTile &work, ResidueSteps steps, PlaneRing &ring) {
        multiply_work(product, moduli, work, steps, ring);
      });
}
#else
__global__ void multiply_residues(AnyProduct /*product*/, Digits /*planes*/, Schedule /*schedule*/,
                                  const __grid_constant__ Moduli /*moduli*/,
                                  const uint32_t * /*is_chosen*/) {
  __trap();
}
#endif

}  // namespace

cudaError_t multiply_by_residues(const AnyProduct &product, void *workspace, cudaStream_t stream) {
  ClusterLaunch launch = plane_launch(stream);
  unsigned clusters = 0;
  RETURN_IF_FAILED(launch.prepare(multiply_residues, clusters));
  auto *is_chosen = static_cast<uint32_t *>(workspace);
  void *rest = static_cast<std::byte *>(workspace) + speculation_bytes;

  const Moduli &moduli = moduli_for(product.k);
  const Digits planes(rest, product, wgmma_tile, moduli.count, /*may_share=*/false);
  const Schedule schedule(product, wgmma_tile, clusters, longest_share<uint64_t>);
  const unsigned jobs = planes.patches_to_split() + schedule.clearing_blocks();
  RETURN_IF_FAILED(launch_early(split_into_residues, std::min(jobs, 2 * multiprocessor_count()),
                                patch_threads, 0, stream, product, planes, schedule, jobs, moduli,
                                is_chosen));
  RETURN_IF_FAILED(launch.start(std::min(clusters, schedule.work_tiles()), multiply_residues,
                                product, planes, schedule, moduli, is_chosen));
  return multiply_with_wgmma<uint64_t>(product, rest, stream, is_chosen);
}

}  // namespace cudalabs::matmul
