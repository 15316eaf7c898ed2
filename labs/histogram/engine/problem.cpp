#include "histogram/engine/problem.h"

#include <cmath>

#include "common/cpu/seeded_blocks.h"
#include "common/harness/compare.h"
#include "histogram/engine/even_bins.h"
#include "histogram/engine/ref_histogram.h"
#include "histogram/engine/rounds.h"

namespace cudalabs::histogram {
namespace {

void store(void *array, SampleType type, size_t index, double value) {
  if (type == SampleType::u8) static_cast<uint8_t *>(array)[index] = static_cast<uint32_t>(value);
  if (type == SampleType::u16) static_cast<uint16_t *>(array)[index] = static_cast<uint32_t>(value);
  if (type == SampleType::u32) static_cast<uint32_t *>(array)[index] = static_cast<uint32_t>(value);
  if (type == SampleType::f32) static_cast<float *>(array)[index] = static_cast<float>(value);
  if (type == SampleType::f64) static_cast<double *>(array)[index] = value;
}

double awkward_real(const Axis &axis, SampleType type, Random &random) {
  const uint32_t kind = random.below(64);
  if (kind < 2) return kind == 0 ? NAN : -INFINITY;
  const double edge = EvenBins(axis, false).edge(random.below(axis.bins + 1));
  if (kind < 20) return edge;
  const float direction = kind % 2 == 0 ? INFINITY : -INFINITY;
  if (kind >= 40) return edge + (axis.high - axis.low) / axis.bins * random.below(1000) / 1000;
  return type == SampleType::f32 ? std::nextafter(static_cast<float>(edge), direction)
                                 : std::nextafter(edge, direction);
}

// A benchmark's long row goes through the reference in parts, side by side.
void run_reference(const Samples &samples, const Binning &binning, const Counts &counts) {
  constexpr size_t part_samples = 1 << 24;
  if (samples.height > 1 || samples.width <= part_samples || counts.exact == nullptr)
    return ref_histogram(samples, binning, counts);
  ref_histogram({}, binning, counts);  // Clears the counts, unless they accumulate.
  std::vector<Samples> parts;
  for (Rounds rounds(samples, binning, counts, part_samples); !rounds.done();)
    parts.push_back(rounds.next());
#pragma omp parallel for schedule(dynamic)
  for (const Samples &part : parts) {
    std::vector<uint64_t> exact(binning.bins());
    Rejected rejected{};
    ref_histogram(part, binning, {exact.data(), nullptr, &rejected});
#pragma omp critical
    {
      for (size_t bin = 0; bin < exact.size(); ++bin) counts.exact[bin] += exact[bin];
      counts.rejected->out_of_range += rejected.out_of_range;
      counts.rejected->not_a_number += rejected.not_a_number;
    }
  }
}

}  // namespace

EngineProblem::EngineProblem(const Spec &spec, const Draw &draw, Random &random) : spec_(spec) {
  const size_t extent = spec.height * (spec.width + spec.padding) - spec.padding;
  std::vector<const void *> pointers;
  for (int side = 0; side < (spec.paired ? 2 : 1); ++side) {
    std::byte *array = arrays_.emplace_back(extent * sample_bytes(spec.type)).data();
    pointers.push_back(array);
    for_each_seeded_block(extent, random, [&](size_t begin, size_t end, Random &block_random) {
      for (size_t i = begin; i < end; ++i) store(array, spec.type, i, draw(block_random, i, side));
    });
  }
  gold_.resize(EngineProblem::output_bytes(), poison);
  run_reference(samples(pointers), spec.binning, counts(gold_.data()));
}

EngineProblem::Draw EngineProblem::awkward(const Spec &spec, Random &random) {
  const uint32_t popular_in_8 = random.below(8);
  return [spec, popular_in_8](Random &draws, size_t, int side) -> double {
    const Binning &binning = spec.binning;
    const Axis &axis = spec.paired && side == 0 ? binning.rows : binning.columns;
    if (is_real(spec.type)) return awkward_real(axis, spec.type, draws);
    if (!binning.all_valid && draws.below(50) == 0) return draws.size(32);
    const bool is_popular = draws.below(8) < popular_in_8;
    const auto id = [&](const Axis &of) { return is_popular ? of.bins - 1 : draws.below(of.bins); };
    const uint32_t row = spec.paired ? 0 : id(binning.rows);
    return id(axis) | row << binning.row_shift;
  };
}

Samples EngineProblem::samples(const std::vector<const void *> &inputs) const {
  return {spec_.type,  inputs[0],    spec_.paired ? inputs[1] : nullptr,
          spec_.width, spec_.height, spec_.width + spec_.padding};
}

Counts EngineProblem::counts(void *output) const {
  auto *rejected = static_cast<Rejected *>(output);
  if (spec_.saturating)
    return {nullptr, reinterpret_cast<uint8_t *>(rejected + 1), rejected, spec_.accumulate};
  return {reinterpret_cast<uint64_t *>(rejected + 1), nullptr, rejected, spec_.accumulate};
}

std::vector<Input> EngineProblem::inputs() const {
  std::vector<Input> inputs(arrays_.size());
  for (size_t side = 0; side < inputs.size(); ++side) {
    inputs[side] = {arrays_[side], spec_.misalignment[side] * sample_bytes(spec_.type)};
  }
  return inputs;
}

size_t EngineProblem::output_bytes() const {
  return sizeof(Rejected) + spec_.binning.bins() * (spec_.saturating ? 1 : sizeof(uint64_t));
}

Fault EngineProblem::find_fault(Bytes output) const {
  const auto compare = [&]<class T>(T, const char *name, size_t start, size_t bytes) {
    return first_difference(name, view_as<T>(output.subspan(start, bytes)),
                            view_as<T>(Bytes(gold_).subspan(start, bytes)));
  };
  const size_t bytes = output.size() - sizeof(Rejected);
  const Fault fault = spec_.saturating ? compare(uint8_t{}, "bin", sizeof(Rejected), bytes)
                                       : compare(uint64_t{}, "bin", sizeof(Rejected), bytes);
  return fault ? fault : compare(uint64_t{}, "the count of rejects of kind", 0, sizeof(Rejected));
}

double EngineProblem::work() const {
  return static_cast<double>(arrays_.size() * spec_.height * spec_.width *
                             sample_bytes(spec_.type));
}

std::unique_ptr<Problem> EngineProblem::with_other_data(Random &random) const {
  return std::make_unique<EngineProblem>(spec_, awkward(spec_, random), random);
}

}  // namespace cudalabs::histogram
