// The simulator as a shared library, for a program that knows nothing of it.
//
// The stubs in each of the program's objects load the library and call cudalabs_sim_bind. That
// starts the simulator, and gives the stubs their functions. There is no NVIDIA runtime behind it.
#pragma once

#include "simulator/runtime/runtime.h"

// A function that the stubs find by its name.
#define EXPORTED extern "C" [[gnu::visibility("default")]]

namespace cudalabs::sim {

// Reads the options from the environment, starts the simulator and arranges for the program's end.
void start_for_program();
// Prints why the work stopped, and ends the program with the exit code for that.
[[noreturn]] void end_program(const std::exception_ptr &cause);

HostWatcher *make_host_watcher();
// Runs queued work on a thread of its own once the host has queued no more for a while.
void expect_host_to_poll();
std::unique_ptr<Observer> make_patience_with_host();
// The system cannot use memory that is being watched, so calls such as fread have a stand-in here.
void *watched_version_of(std::string_view function);

// Shows on a terminal how far a long run has come.
std::unique_ptr<Observer> make_progress_line();
void update_progress_line();
void clear_progress_line();

}  // namespace cudalabs::sim
