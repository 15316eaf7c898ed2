// Takes the student's function through a list of cases, and records how each went.
#pragma once

#include <chrono>

#include "common/harness/case_check.h"
#include "grading/examiner/event_log.h"
#include "grading/examiner/remote.h"
#include "simulator/stop.h"

namespace cudalabs::grading {

struct StagePlan {
  size_t first_case = 0;          // The earlier ones had their turn in a process that then died.
  size_t most_faults = SIZE_MAX;  // Then the stage ends.
  double simulated_seconds = 0;   // With none, the runner has a GPU.
};

class CaseRuns {
 public:
  using Steps = std::function<Fault(const CaseCheck &)>;

  CaseRuns(const StagePlan &plan, int64_t seed, std::string program, const Variant &student)
      : plan_(plan), seed_(seed), program_(std::move(program)), student_(student) {}

  // The simulator gets so many instructions for all of them.
  void try_cases(const std::vector<Case> &cases, uint64_t instructions, const Steps &steps) {
    for (const Case &each : cases) record("case", each.name);
    const uint64_t last_instruction =
        sim::is_running() ? sim::instructions_run() + instructions : 0;
    for (size_t i = plan_.first_case; i < cases.size() && faults_ < plan_.most_faults; ++i) {
      record("trying", cases[i].name);
      if (sim::is_running() && !allow_simulator(cases[i], last_instruction)) {
        record("skipped", "too large to simulate");
      } else {
        try_case({cases[i], seed_, program_}, steps);
      }
    }
  }

  void try_case(const CaseCheck &checker, const Steps &steps) try {
    record_verdict(steps(checker));
  } catch (const sim::TooLong &) {
    record("skipped", "too large to simulate");
  } catch (const RemoteError &error) {
    if (!sim::is_running()) throw;  // On a GPU, an error may last as long as the process.
    const std::string_view what = error.what();
    if (what.ends_with(cudaGetErrorString(cudaErrorNotSupported)))
      throw CannotJudge("it does not support the simulated card, an sm_80");
    if (what.ends_with(cudaGetErrorString(cudaErrorMemoryAllocation))) {
      if (checker.test_case.size != Size::quick) return record("skipped", "too large to simulate");
      throw CannotJudge(concat("even on the small case ", checker.test_case.name,
                               ", it needs more memory than the simulated card has: ", what));
    }
    record_verdict(checker.described(student_, error.what() + sim::suspicion()));
  }

  bool has_faults() const { return faults_ > 0; }

 private:
  using Clock = std::chrono::steady_clock;

  // A quick case gets more than it takes to find a hang. Any other gets enough to show a launch
  // that is refused, and for most kernels to finish.
  bool allow_simulator(const Case &next, uint64_t last_instruction) const {
    const double seconds =
        plan_.simulated_seconds - std::chrono::duration<double>(Clock::now() - started_).count();
    if (next.size == Size::large || seconds <= 0) return false;
    const bool is_spent = sim::instructions_run() >= last_instruction;
    sim::allow(next.size == Size::quick ? 150'000'000 : is_spent ? 1'000'000 : 40'000'000, seconds);
    return true;
  }

  void record_verdict(const Fault &fault) {
    if (!fault) return record("passed", true);
    record("fault", *fault);
    ++faults_;
  }

  StagePlan plan_;
  int64_t seed_;
  std::string program_;
  const Variant &student_;
  Clock::time_point started_ = Clock::now();
  size_t faults_ = 0;
};

}  // namespace cudalabs::grading
