// The samples of one or two files, in chunks that can be counted.
#pragma once

#include "common/cli/options.h"
#include "common/include/cudalabs/general_histogram.h"
#include "common/io/integers.h"
#include "common/io/open_values.h"

namespace cudalabs::histogram {

class SampleSource {
 public:
  // Two files, or two columns or channels of one, make pairs. With two files, one --column or
  // --channel serves both, and two serve one each.
  SampleSource(std::vector<InputFile> files, const Options &options);

  bool is_paired() const { return sides_.size() == 2; }
  const ValueReader &reader(size_t side) const { return *sides_[side].input->reader; }
  // For a plot's axis.
  const std::string &label(size_t side) const { return sides_[side].label; }

  // Before the first chunk of IDs, says what they must be. Any other throws BadInput.
  void require_ids_for(const Binning &binning);

  // Valid until the next call. Empty at the end.
  Samples next();

 private:
  struct Input {
    std::string name;
    std::unique_ptr<ValueReader> reader;
    size_t fields = 1;
    std::optional<Batch> batch = Batch();  // Nothing at the end.
    size_t used = 0;                       // Values of the batch.
    bool is_float32 = false, is_short_integer = false;

    size_t records_left();
    size_t records_before_gap() const;
  };

  struct Side {
    Input *input;
    size_t field;
    std::string label;
    IntegerRange range = {};
    std::vector<std::byte> chunk = {};
  };

  bool is_float32() const;
  void match_shapes();
  void refuse_two_columns() const;
  template <class Sample>
  size_t fill_chunks();
  template <class Sample, class Value>
  void convert(const Side &side, std::span<const Value> values, std::span<Sample> samples) const;

  bool reals_;
  std::vector<Input> inputs_;
  std::vector<Side> sides_;
  std::optional<Binning> packed_;
  uint64_t samples_so_far_ = 0;
};

}  // namespace cudalabs::histogram
