// The ways in which the simulator stops a program's work on the GPU.
#pragma once

#include "common/errors.h"

namespace cudalabs::sim {

// The program is wrong. The message is a report of several lines.
struct ProgramFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The program may well be right, but the simulator cannot run it.
struct Unsupported : SystemError {
  explicit Unsupported(const std::string &what)
      : SystemError("the simulator does not support ", what,
                    ". That is no fault of the program; try it on a GPU") {}
};

// The work has used up what sim::allow gave it.
struct TooLong : SystemError {
  TooLong() : SystemError("it takes the simulator too long") {}
};

}  // namespace cudalabs::sim
