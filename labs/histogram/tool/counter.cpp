#include "histogram/tool/counter.h"

namespace cudalabs::histogram {

constexpr size_t rejected_words = sizeof(Rejected) / sizeof(uint64_t);

Counter::Counter(const Variant &variant, const Binning &binning)
    : variant_(variant), binning_(binning), totals_(rejected_words + binning.bins()) {}

void Counter::add(const Samples &chunk) {
  const GeneralForm form{.type = chunk.type, .binning = binning_, .accumulate = true};
  if (const char *flaw = find_flaw(chunk, binning_, form.counts_at(totals_.data())))
    throw BadInput(flaw);
  const bool is_general = takes_any_bins(variant_);
  Operands operands{
      {}, {1, chunk.size(), chunk.size()}, is_general ? form.output_bytes() : lab_bins};
  for (const void *array : {chunk.values, chunk.paired}) {
    const size_t bytes = chunk.size() * sample_bytes(chunk.type);
    if (array != nullptr)
      operands.inputs.emplace_back(static_cast<const std::byte *>(array), bytes);
  }

  if (!runner_ && is_general) {
    const Variants general = general_variants(form);
    runner_.emplace(find_named(general, variant_.name, "variant"), operands, totals_.data());
  }
  if (!runner_) runner_.emplace(variant_, operands);
  runner_->run(operands);  // On a GPU, the kernels run while the next chunk is being read.
  if (is_general) return;
  const auto bins = runner_->output<uint8_t>(0, binning_.bins());
  for (size_t bin = 0; bin < bins.size(); ++bin) totals_[rejected_words + bin] += bins[bin];
}

std::vector<uint64_t> Counter::finish(Rejected &rejected) {
  if (runner_ && takes_any_bins(variant_)) runner_->output<uint64_t>(0, totals_.size());
  rejected = {totals_[0], totals_[1]};
  totals_.erase(totals_.begin(), totals_.begin() + rejected_words);
  return std::move(totals_);
}

}  // namespace cudalabs::histogram
