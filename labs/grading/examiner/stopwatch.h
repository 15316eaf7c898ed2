// The examiner's own clock, which times a student and the ladder in the same way.
#pragma once

#include "common/harness/trial.h"

namespace cudalabs::grading {

// The median time of a call. `call_and_wait` makes that many calls, and returns when the whole GPU
// is idle, so no work escapes on another stream.
double microseconds_a_call(const std::function<void(size_t calls)> &call_and_wait);

enum class Cache { cold, warm };

// The slowest median over `problems`, which take turns in the same buffers. Throws WrongResult.
double time_variant(const Variant &variant, std::span<const Problem> problems, Cache cache,
                    std::unique_ptr<Machine> elsewhere = nullptr);

// Reports the time of the floor, and of each of the named rungs.
void time_ladder(const Lab &lab, std::span<const std::string> rungs, const Problem &problem,
                 Cache cache);

}  // namespace cudalabs::grading
