// The start and the end of a program's run: its options, its reports and its exit code.
#include <unistd.h>

#include <charconv>
#include <cstdio>

#include "simulator/command/command.h"
#include "simulator/views.h"

namespace cudalabs::sim {
namespace {

enum ExitCode { fault_code = 1, bad_usage_code = 2, unsupported_code = 3 };

// After what the program has printed so far.
void say(const std::string &text) {
  clear_progress_line();
  std::fflush(nullptr);
  std::fprintf(stderr, "cudalabs-sim: %s\n", text.c_str());
}

// cudalabs-sim sets CUDALABS_SIM_SEED for --seed, and so on.
const char *option(const char *name) { return std::getenv(concat("CUDALABS_SIM_", name).c_str()); }

bool is_on(const char *name) {
  const std::string_view value = option(name) != nullptr ? option(name) : "";
  return !value.empty() && value != "0";
}

[[noreturn]] void refuse_option(const std::string &why) {
  say(why);
  _exit(bad_usage_code);
}

int64_t number_option(const char *name, int64_t usual, bool (*is_valid)(int64_t),
                      const char *rule) {
  if (option(name) == nullptr) return usual;
  const std::string_view text = option(name);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !is_valid(number))
    refuse_option(concat(rule, ", not \"", text, "\""));
  return number;
}

// They are never destroyed, since the page is written as the program exits.
std::vector<std::string> &faults_so_far() {
  static auto &reports = *new std::vector<std::string>;
  return reports;
}

void report_fault(const ProgramFault &fault) {
  say(fault.what());
  faults_so_far().emplace_back(fault.what());
}

// Counting comes last, since its observer must be the last.
void start_views() try {
  if (option("TRACE") != nullptr) start_trace(option("TRACE"));
  if (option("REPORT") != nullptr) open_page(option("REPORT"));
  if (option("REPORT") != nullptr || is_on("COUNTS")) start_counting();
} catch (const std::invalid_argument &error) {
  refuse_option(error.what());
}

void finish_views() try {
  clear_progress_line();
  std::fflush(nullptr);
  end_trace();
  if (is_on("COUNTS")) std::fputs(counts_table().c_str(), stderr);
  if (option("REPORT") == nullptr) return;
  add_to_page("", faults_so_far());
  close_page(program_invocation_short_name);
} catch (const std::runtime_error &error) {
  say(error.what());
  _exit(faults_so_far().empty() ? bad_usage_code : fault_code);
}

// Prints whatever was asked for at the end, whether that is the program's own or a fault.
void finish_run() {
  finish_views();
  const size_t faults = runtime().gpu.reported.size();
  if (faults != 0) say(concat(faults, faults == 1 ? " fault" : " faults", " in all"));
  std::fflush(nullptr);
}

pid_t process = 0;

void at_exit() {
  if (getpid() != process) return;  // A forked child leaves the work to its parent.
  const std::lock_guard lock(runtime().mutex);
  runtime().streams.finish_all();
  finish_run();
  if (!runtime().gpu.reported.empty()) _exit(fault_code);
}

}  // namespace

void end_program(const std::exception_ptr &cause) {
  int code = unsupported_code;
  try {
    std::rethrow_exception(cause);
  } catch (const ProgramFault &fault) {
    report_fault(fault);
    code = fault_code;
  } catch (const std::bad_alloc &) {
    say("this machine has too little memory to simulate the program; try a smaller size");
  } catch (const std::exception &error) {
    say(error.what() + runtime().current_call().described("the program asks for it"));
  }
  finish_run();
  _exit(runtime().gpu.reported.empty() ? code : fault_code);
}

void start_for_program() {
  process = getpid();
  Settings settings{.on_stop = end_program};
  settings.architecture = number_option(
      "ARCH", settings.architecture, [](int64_t it) { return it == 75 || it == 80; },
      "--sim-arch must be 75 or 80");
  settings.sms = number_option(
      "SMS", settings.sms, [](int64_t it) { return it >= 1 && it <= 256; },
      "--sim-sms must be from 1 to 256");
  if (isatty(STDERR_FILENO) != 0) {
    runtime().gpu.attach(make_progress_line());
    settings.on_progress = update_progress_line;
  }
  start(settings);
  set_seed(number_option("SEED", 0, [](int64_t) { return true; }, "--seed must be an integer"));

  HostCall::is_recorded = true;
  runtime().stands_alone = true;
  runtime().host_watcher = make_host_watcher();
  runtime().gpu.attach(make_patience_with_host());
  if (is_on("KEEP_GOING")) runtime().gpu.on_fault = report_fault;
  start_views();
  std::atexit(at_exit);
}

}  // namespace cudalabs::sim
