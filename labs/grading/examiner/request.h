// What the examiner asks of the runner, which is the student's code linked with runner.cpp.
#pragma once

#include "common/cli/variant.h"

namespace cudalabs::grading {

enum class Operation {
  // On the runner's Machine. `start` makes a new one. The bytes of `write` follow the request, and
  // those of `read` the reply.
  start,
  allocate,
  fill,
  copy,
  write,
  read,
  wait,
  delay_stream,
  slow_half_the_sms,
  // On the student's functions.
  size_workspace,
  prepare,
  call,
};

// Only these are answered, so a whole batch of calls costs one round trip.
constexpr bool gets_reply(Operation operation) {
  return operation == Operation::allocate || operation == Operation::read ||
         operation == Operation::wait || operation == Operation::size_workspace;
}

// The addresses are the runner's, and mean nothing in the examiner.
struct Request {
  Operation operation;
  std::byte *to = nullptr;
  const std::byte *from = nullptr;
  size_t bytes = 0;
  uint8_t value = 0;
  Call call = {};  // For the student's functions.
};

}  // namespace cudalabs::grading
