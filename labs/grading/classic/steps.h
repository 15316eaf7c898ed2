// The messages between the classic examiner and the hooks in a classic submission.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cudalabs::grading {

// The submission replies with one of these when it gets there.
enum Step : uint64_t {
  wants_input = 1,  // Then it sends its height and width, and gets the rows.
  awaits_order,     // Before the first call, and when the GPU has finished each order.
  hands_in_bins,    // Then it sends them, as int64_t; again whenever they change.
};

struct Order {
  size_t calls;  // With 0, the harness goes on to its teardown.
  bool is_crowded = false;
};

}  // namespace cudalabs::grading
