// One input of the engine, for `check` and `bench`.
#pragma once

#include <array>

#include "common/harness/lab.h"
#include "histogram/engine/job.h"

namespace cudalabs::histogram {

// The output is a Rejected, then the counts.
class EngineProblem : public Problem {
 public:
  struct Spec {
    SampleType type = SampleType::u32;
    Binning binning;
    size_t width = 0;
    size_t height = 1;
    size_t padding = 0;
    bool paired = false;
    bool saturating = false;
    bool accumulate = false;                      // Onto the harness's poison.
    std::array<size_t, 2> misalignment = {0, 0};  // In samples.
  };

  // Gives the value of a sample in `values` (side 0) or in `paired` (side 1). Threads share it.
  using Draw = std::function<double(Random &, size_t index, int side)>;

  EngineProblem(const Spec &spec, const Draw &draw, Random &random);

  // Values in the bins, on and beside their edges, and unless all must be valid, outside them.
  static Draw awkward(const Spec &spec, Random &random);

  const Spec &spec() const { return spec_; }
  Samples samples(const std::vector<const void *> &inputs) const;
  Counts counts(void *output) const;

  std::vector<Input> inputs() const override;
  size_t output_bytes() const override;
  Fault find_fault(Bytes output) const override;
  double work() const override;
  std::unique_ptr<Problem> with_other_data(Random &random) const override;

 private:
  Spec spec_;
  std::vector<std::vector<std::byte>> arrays_;
  std::vector<std::byte> gold_;
};

}  // namespace cudalabs::histogram
