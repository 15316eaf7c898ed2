#include "mode/problem.h"

#include "common/cpu/seeded_blocks.h"
#include "common/harness/compare.h"

namespace cudalabs::mode {

Values draw_values(size_t size, Random &random, const std::function<int32_t(Random &)> &draw) {
  Values values(size);
  for_each_seeded_block(size, random, [&](size_t begin, size_t end, Random &block_random) {
    for (size_t i = begin; i < end; ++i) values[i] = draw(block_random);
  });
  return values;
}

Fault ModeProblem::find_fault(Bytes output) const {
  if (!gold_) gold_ = ref_mode(values_.data(), values_.size());
  const Mode mode = view_as<Mode>(output)[0];
  if (mode == *gold_) return std::nullopt;
  return concat("the mode is ", mode.value, " with count ", mode.count, ", but should be ",
                gold_->value, " with count ", gold_->count);
}

// Close counts of a random number of keys, which are side by side or far apart.
std::unique_ptr<Problem> ModeProblem::with_other_data(Random &random) const {
  const uint32_t keys = 1 + random.size(22);
  const uint32_t stride = random.below(2) == 0 ? 1 : 1 + random.size(32);
  const uint32_t first = random.next();
  const auto draw = [=](Random &draws) {
    return static_cast<int32_t>(first + draws.below(keys) * stride);
  };
  return std::make_unique<ModeProblem>(draw_values(values_.size(), random, draw), misalignment_);
}

}  // namespace cudalabs::mode
