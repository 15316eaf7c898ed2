// Divides the samples into rounds. After each round, the 32-bit counters are emptied, so that none
// overflows. A saturating count can also stop there, if every bin is full.
#pragma once

#include "common/gpu/counting/binner.h"
#include "histogram/library/job.h"

namespace cudalabs::histogram {

class Rounds {
 public:
  // Job::first_round says how long the rounds are.
  Rounds(const SampleRows &samples, NumberType type, size_t first_length)
      : samples_(samples), type_(type), length_(first_length) {}

  bool done() const { return row_ == samples_.height || samples_.width == 0; }

  // Returns the next round. It is whole rows if at least one fits, and otherwise part of a row.
  SampleRows next() {
    SampleRows round = samples_;
    for (const void **array : {&round.values, &round.paired}) {
      if (*array != nullptr)
        *array = TypedPointer(type_, *array).at(row_ * samples_.pitch + column_);
    }
    round.width = std::min(samples_.width - column_, length_);
    round.height =
        round.width < samples_.width ? 1 : std::min(samples_.height - row_, length_ / round.width);

    column_ = (column_ + round.width) % samples_.width;
    if (column_ == 0) row_ += round.height;
    length_ = std::min(16 * length_, Job::longest_round);
    return round;
  }

 private:
  SampleRows samples_;
  NumberType type_;
  size_t length_;
  size_t row_ = 0;
  size_t column_ = 0;
};

}  // namespace cudalabs::histogram
