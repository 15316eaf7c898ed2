#include "histogram/tool/accumulator.h"

#include <cmath>
#include <utility>

#include "common/io/stream/chunk_runner.h"
#include "common/io/tool.h"
#include "histogram/library/reference/ref_histogram.h"
#include "ref_2dhisto.h"

namespace cudalabs::histogram {
namespace {

constexpr size_t lab_bins = size_t{HISTO_HEIGHT} * HISTO_WIDTH;

// The rungs and CUB can only count IDs into the lab's bins. Each chunk's counts stop at 255.
AddUp in_lab_bins(const Variant &variant) {
  // The runner's buffers are sized for the first chunk, which is the longest.
  const auto runner = std::make_shared<std::optional<ChunkRunner>>();
  return [=](const Arrays &arrays, const Totals &totals) {
    const auto ids = with_numbers(arrays.columns.samples, [&](const auto *first) {
      return std::vector<uint32_t>(first, first + arrays.size);
    });
    const Operands operands{{std::as_bytes(std::span(ids))}, {1, ids.size(), ids.size()}, lab_bins};
    ChunkRunner &calls = *runner ? **runner : runner->emplace(variant, operands);
    calls.run(operands);
    const auto bins = calls.output<uint8_t>(0, arrays.bins());
    for (size_t bin = 0; bin < bins.size(); ++bin) totals.counts[bin] += bins[bin];
  };
}

// Throws BadInput if the variant cannot give such a result.
AddUp add_up_with(const Variant &variant, const Result &wanted) {
  if (variant.name == "ref") return ref_histogram;
  if (variant.backend == Backend::cpu || variant.name == "opt") {
    const Where where = variant.backend == Backend::cpu ? Where::cpu : Where::gpu;
    return [=](const Arrays &arrays, const Totals &totals) {
      require_done(host_array_histogram(arrays, totals, where));
    };
  }
  if (wanted.exact || wanted.columns.spacing != Spacing::ids || wanted.is_2d ||
      wanted.bins() > lab_bins) {
    throw BadInput("the variant ", variant.name, " only counts IDs into up to ", lab_bins,
                   " bins, with --saturate");
  }
  return in_lab_bins(variant);
}

double magnitude_of(Numbers weights, size_t size) {
  return with_numbers(weights, [&](const auto *weight) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; ++i) {
      const double magnitude = std::fabs(static_cast<double>(weight[i]));
      sum += magnitude < INFINITY ? magnitude : 0;
    }
    return sum;
  });
}

}  // namespace

Accumulator::Accumulator(const Variant &variant, const Result &wanted)
    : totals(wanted.is_weighted ? NumberArray(std::vector<int64_t>(wanted.bins()))
                                : std::vector<uint64_t>(wanted.bins())),
      add_up_(add_up_with(variant, wanted)),
      saturates_(!wanted.exact) {}

Totals Accumulator::into(NumberArray &array) {
  const auto data = [&]<class T>(T) {
    auto *all = std::get_if<std::vector<T>>(&array);
    return all != nullptr ? all->data() : nullptr;
  };
  return {data(uint64_t{}), data(int64_t{}), data(double{}),
          &array == &totals ? &rejected : nullptr,
          /*accumulate=*/true};
}

void Accumulator::add_weighted(const Arrays &chunk) {
  samples_ += static_cast<double>(chunk.size);
  magnitude_ += magnitude_of(*chunk.weights, chunk.size);
  const auto *integers = std::get_if<std::vector<int64_t>>(&totals);
  const bool is_real = !is_integer(chunk.weights->type);
  if (integers != nullptr && !shadow_ && (is_real || magnitude_ >= 0x1p62))
    shadow_ = std::vector<double>(integers->begin(), integers->end());
  if (shadow_ && is_real) totals = *std::exchange(shadow_, std::nullopt);
  if (shadow_) add_up_(chunk, into(*shadow_));
}

void Accumulator::add(const Arrays &chunk) {
  Arrays unweighted = chunk;
  unweighted.weights.reset();
  uint64_t count = 0;
  if (const char *flaw = find_array_flaw(unweighted, {&count})) throw BadInput(flaw);
  if (chunk.weights) add_weighted(chunk);
  add_up_(chunk, into(totals));
}

void Accumulator::finish() {
  if (saturates_) {
    for (uint64_t &count : std::get<std::vector<uint64_t>>(totals))
      count = std::min<uint64_t>(count, UINT8_MAX);
  }
  for (size_t bin = 0; shadow_ && bin < size_of(totals); ++bin) {
    const long double sum = value_at(*shadow_, bin);
    if (std::fabs(sum - value_at(totals, bin)) < 0x1p63) continue;
    throw BadInput("the weights in bin ", bin, " add up to about ", sum,
                   ", which does not fit int64; write them as real numbers");
  }
}

Fault Accumulator::find_difference(const Accumulator &gold) const {
  const bool is_real = std::holds_alternative<std::vector<double>>(totals);
  const double tolerance = is_real ? 2 * samples_ * 0x1p-53 * magnitude_ : 0;
  for (size_t bin = 0; bin < size_of(totals); ++bin) {
    const long double is = value_at(totals, bin), should_be = value_at(gold.totals, bin);
    if (is == should_be || std::fabs(is - should_be) <= tolerance) continue;
    if (std::isnan(is) && std::isnan(should_be)) continue;
    return concat("bin ", bin, " is ", text_at(totals, bin), ", but should be ",
                  text_at(gold.totals, bin));
  }
  if (rejected.out_of_range == gold.rejected.out_of_range &&
      rejected.not_a_number == gold.rejected.not_a_number)
    return std::nullopt;
  return "the number of samples in no bin differs from the reference's";
}

std::vector<double> Accumulator::density(const Arrays &no_samples) {
  Arrays arrays = no_samples;
  if (arrays.weights) arrays.weights = {NumberType::i64};
  std::vector<double> result(size_of(totals));
  Totals all = into(totals);
  all.density = result.data();
  add_up_(arrays, all);
  return result;
}

}  // namespace cudalabs::histogram
