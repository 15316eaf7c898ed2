// What the harness does differently on the simulator.
#pragma once

#include <set>

#include "common/harness/lab.h"

namespace cudalabs {

// Starts the simulator with the card of --sim-arch and --sim-sms.
inline void start_simulator(const Options &options) {
  sim::Settings settings;
  const std::string architecture = options.text("sim-arch").value_or("80");
  if (architecture != "75" && architecture != "80")
    throw BadInput("--sim-arch must be 75 or 80, not '", architecture, "'");
  settings.architecture = std::stoi(architecture);
  settings.sms = options.integer("sim-sms", 1, 256).value_or(settings.sms);
  sim::start(settings);
  sim::set_seed(options.seed);
}

// What a command needs to run on the same simulated card again.
inline std::string simulator_options() {
  const sim::Settings usual;
  const int architecture = sim::settings().architecture, sms = sim::settings().sms;
  return " --backend sim" +
         (architecture != usual.architecture ? concat(" --sim-arch ", architecture) : "") +
         (sms != usual.sms ? concat(" --sim-sms ", sms) : "");
}

inline std::string simulated_card() {
  return "the simulator (sm_" + concat(gpu_architecture()) + ")";
}

// Says why, on standard error, the first time.
inline bool is_skipped_by_simulator(const Variant &variant) {
  if (variant.beyond_simulator == nullptr || !sim::is_running()) return false;
  static std::set<std::string> noted;
  if (noted.insert(variant.name).second) {
    std::cerr << "note: " << variant.name << " is skipped: " << variant.beyond_simulator
              << " is out of the simulator's scope\n";
  }
  return true;
}

// Runs `steps`, which return a Fault. The simulator's report comes before anything else that went
// wrong, since it names the cause.
Fault simulate(int64_t seed, const auto &steps) {
  sim::set_seed(seed);
  Fault fault;
  try {
    fault = steps();
  } catch (const WrongResult &wrong) {
    fault = wrong.what();
  } catch (const std::exception &) {
    if (Fault report = sim::take_fault()) return report;
    throw;
  }
  if (Fault report = sim::take_fault()) return report;
  return fault ? *fault + sim::suspicion() : fault;
}

// Keeps the simulator's work on one variant to some seconds, unless the cases were named.
class SimulationBudget {
 public:
  SimulationBudget(const Options &options, int64_t instructions)
      : left_(options.has("case") ? INT64_MAX : instructions) {}

  bool is_spent() const { return left_ <= 0; }
  Fault spend_on(const auto &steps) {
    const uint64_t before = sim::instructions_run();
    Fault fault = steps();
    left_ -= sim::instructions_run() - before;
    return fault;
  }

 private:
  int64_t left_;
};

inline void note_cases_too_large(size_t cases) {
  if (cases == 0) return;
  std::cerr << "note: " << cases
            << " skipped as too large to simulate; --case runs a case anyway\n";
}

// A fault, with the command that shows it again.
inline std::string with_command(const std::string &fault, const std::string &command) {
  return fault + (fault.find('\n') == std::string::npos ? "; " : "\n  ") +
         "to reproduce: " + command;
}

}  // namespace cudalabs
