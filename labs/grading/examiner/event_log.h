// What an examiner tells the grader: one JSON object a line, each with one member.
#pragma once

#include <iostream>

#include "common/cli/json.h"
#include "common/errors.h"
#include "common/io/text.h"
#include "grading/examiner/channel.h"

namespace cudalabs::grading {

template <class Value>
void record(std::string_view name, const Value &value) {
  std::cout << JsonObject().add(name, value).text() << '\n' << std::flush;
}

// Runs `examine`, records how it ended, and returns the exit code. That is 0 whatever the student
// did, so that any other means a fault of the machine.
template <class Examine>
int run_logged(Examine examine) {
  try {
    examine();
    record("finished", true);
  } catch (const Disconnected &) {
    record("disconnected", true);
  } catch (const RemoteError &error) {
    record("error", printable(error.what()));
  } catch (const Error &error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.exit);
  } catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(Exit::system_error);
  }
  return 0;
}

}  // namespace cudalabs::grading
