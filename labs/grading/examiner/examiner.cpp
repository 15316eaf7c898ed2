// The trusted process. It makes the inputs, knows the answers, holds the clock and judges.
//
// Usage: examiner STAGE SEED[,...] [FIRST_CASE MOST_FAULTS IS_SIMULATED], or examiner ladder
// SEED RUNG... It is compiled for each lab, with LAB as the lab's name and LAB_HEADER as its lab.h.
#include <chrono>
#include <map>

#include LAB_HEADER
#include "common/harness/case_check.h"
#include "common/harness/work_on_host.h"
#include "grading/examiner/event_log.h"
#include "grading/examiner/remote.h"
#include "grading/examiner/stopwatch.h"
#include "simulator/stop.h"

namespace cudalabs::grading {
namespace {

struct StagePlan {
  size_t first_case = 0;          // The earlier ones had their turn in a process that then died.
  size_t most_faults = SIZE_MAX;  // Then the stage ends.
  bool is_simulated = false;
};

// Takes the student's function through a list of cases, and records how each went.
class CaseRuns {
 public:
  using Steps = std::function<Fault(const CaseCheck &)>;

  CaseRuns(const StagePlan &plan, std::vector<int64_t> seeds, std::string program,
           const Variant &student)
      : plan_(plan), seeds_(std::move(seeds)), program_(std::move(program)), student_(student) {}

  int64_t seed_of(size_t case_number) const { return seeds_[case_number % seeds_.size()]; }

  // The simulator gets so many instructions for all of them.
  void try_cases(const std::vector<Case> &cases, uint64_t instructions, const Steps &steps) {
    for (const Case &each : cases) record("case", each.name);
    SimulationBudget budget(instructions);
    const Steps within_budget = [&](const CaseCheck &checker) {
      return budget.spend_on(checker.test_case.size, [&] { return steps(checker); });
    };
    for (size_t i = plan_.first_case; i < cases.size() && faults_ < plan_.most_faults; ++i) {
      record("trying", cases[i].name);
      if (sim::is_running() && cases[i].size == Size::large) {
        record("skipped", "too large to simulate");
      } else {
        try_case({cases[i], seed_of(i), program_}, within_budget);
      }
    }
  }

  void try_case(const CaseCheck &checker, const Steps &steps) try {
    record_verdict(checker, steps(checker));
  } catch (const sim::TooLong &) {
    record_too_large(checker);
  } catch (const RemoteError &error) {
    if (!sim::is_running()) throw;  // On a GPU, an error may last as long as the process.
    const std::string_view what = error.what();
    if (what.ends_with(cudaGetErrorString(cudaErrorNotSupported)))
      throw CannotJudge("it does not support the simulated card, an sm_80");
    if (what.ends_with(cudaGetErrorString(cudaErrorMemoryAllocation))) {
      if (checker.test_case.size != Size::quick) return record_too_large(checker);
      throw CannotJudge(concat("even on the small case ", checker.test_case.name,
                               ", it needs more memory than the simulated card has: ", what));
    }
    record_verdict(checker, checker.described(student_, error.what() + sim::suspicion()));
  }

  bool has_faults() const { return faults_ > 0; }

 private:
  Fault take_race(const CaseCheck &checker) const {
    return sim::is_running() ? checker.described(student_, sim::take_race()) : Fault();
  }

  void record_verdict(const CaseCheck &checker, const Fault &fault) {
    record_outcome(fault, take_race(checker));
    faults_ += fault ? 1 : 0;
  }

  void record_too_large(const CaseCheck &checker) const {
    if (const Fault race = take_race(checker)) record("race", *race);
    record("skipped", "too large to simulate");
  }

  StagePlan plan_;
  std::vector<int64_t> seeds_;
  std::string program_;
  const Variant &student_;
  size_t faults_ = 0;
};

constexpr size_t sanitized_input_bytes = 1 << 20;
constexpr std::chrono::seconds sanitizer_budget{6};

class Examiner {
 public:
  Examiner(const std::vector<int64_t> &seeds, const StagePlan &plan)
      : seed_(seeds[0]), runs_(plan, seeds, program(), student_) {
    if (plan.is_simulated) use_remote_simulator(channel_);
  }

  // Calls none of the student's functions, so it fails only if the machine does.
  void try_machine() {
    const std::unique_ptr<Machine> machine = remote_machine(channel_);
    const size_t enough_for_any_case = sim::is_running() ? 1 : size_t{1} << 30;
    machine->fill(machine->allocate(enough_for_any_case), 1, poison);
    if (!sim::is_running()) machine->slow_half_the_sms();
    machine->wait();
  }

  void try_named_cases(Size least, Size largest) {
    std::vector<Case> cases = exercise_.cases;
    std::erase_if(cases,
                  [&](const Case &each) { return each.size < least || each.size > largest; });
    runs_.try_cases(cases, SimulationBudget::for_named_cases, check_case_);
  }

  void try_fresh_inputs() {
    const Lab only_random{
        .cases = {find_named(exercise_.cases, exercise_.past_random_sizes, "case")},
        .random_problem = exercise_.random_problem};
    runs_.try_cases(only_random.select_cases({}, Size::full), SimulationBudget::for_random_cases,
                    check_case_);
  }

  // Under racecheck, a slow kernel could take minutes. So the least work comes first, and no case
  // starts once the time is up.
  void try_small_cases() {
    std::multimap<size_t, CaseCheck> by_work;
    for (const Case &small : exercise_.cases) {
      if (small.size != Size::quick) continue;
      const CaseCheck checker{small, runs_.seed_of(by_work.size()), program(), /*guarded=*/false};
      if (checker.first.operands.inputs[0].size() <= sanitized_input_bytes)
        by_work.emplace(checker.first.work, checker);
    }
    remote_machine(channel_)->wait();  // Starting up does not count.
    const auto deadline = std::chrono::steady_clock::now() + sanitizer_budget;
    for (const auto &[work, checker] : by_work) {
      if (std::chrono::steady_clock::now() > deadline || runs_.has_faults()) return;
      record("trying", checker.test_case.name);
      runs_.try_case(checker, check_case_);
    }
  }

  // On the simulator: where the work is done, and then what it costs.
  void watch_student() {
    Case counted = find_named(exercise_.cases, counted_case, "case");
    counted.size = Size::quick;
    const auto new_machine = [&] { return remote_machine(channel_); };
    runs_.try_cases({counted}, SimulationBudget::for_named_cases, [&](const CaseCheck &checker) {
      if (Fault fault = find_work_on_host(exercise_, checker, student_, new_machine)) return fault;
      const auto count = [&] {
        Trial trial(student_, checker.first, {}, new_machine());
        record_counts(trial.call_and_count(), checker.first.work);
        return Fault();
      };
      return checker.described(student_, simulate(seed_, count));
    });
  }

  void time_student() {
    const Case &graded = find_named(lab_.cases, graded_case, "case");
    const std::array problems = {graded.make_from(seed_), graded.make_from(seed_ + 1)};
    record("trying", graded.name);
    try {
      record("student_us", time_variant(student_, problems, Cache::cold, remote_machine(channel_)));
    } catch (const WrongResult &wrong) {
      record("fault", concat("opt on the timed input: ", wrong.what(),
                             "; to reproduce: ", program(), " bench ", seed_));
    }
  }

 private:
  std::string program() const { return "./" + lab_.name; }

  int64_t seed_;
  Lab lab_ = LAB::lab();
  Lab exercise_ = LAB::handout_lab();
  Channel channel_;
  Variant student_ = remote_variant(channel_);
  CaseRuns runs_;
  CaseRuns::Steps check_case_ = [this](const CaseCheck &checker) {
    return checker.find_fault(student_, remote_machine(channel_));
  };
};

StagePlan plan_in(std::span<const std::string> words) {
  if (words.size() != 3) return {};
  return {std::stoul(words[0]), std::stoul(words[1]), words[2] != "0"};
}

void examine(const std::vector<std::string> &words) {
  if (words.size() < 2) throw BadInput("this program is for labs/grading/grade to call");
  const std::string &stage = words[0];
  const std::vector<int64_t> seeds = seeds_in(words[1]);

  // These two use the GPU themselves, so no student's process is running.
  if (stage == "device") {
    require_gpu();
    record("architecture", gpu_architecture());
    return record("device", gpu_name());
  }
  if (stage == "ladder") {
    const Lab lab = LAB::lab();
    const Problem problem = find_named(lab.cases, graded_case, "case").make_from(seeds[0]);
    return time_ladder(lab, std::span(words).subspan(2), problem, Cache::cold);
  }

  Examiner examiner(seeds, plan_in(std::span(words).subspan(2)));
  if (stage == "machine") return examiner.try_machine();
  if (stage == "edge-cases") return examiner.try_named_cases(Size::quick, Size::large);
  if (stage == "huge") return examiner.try_named_cases(Size::huge, Size::huge);
  if (stage == "fresh-inputs") return examiner.try_fresh_inputs();
  if (stage == "sanitized") return examiner.try_small_cases();
  if (stage == "watched") return examiner.watch_student();
  if (stage == "timed") return examiner.time_student();
  throw BadInput("unknown stage ", in_quotes(stage));
}

}  // namespace
}  // namespace cudalabs::grading

int main(int argc, char **argv) {
  using namespace cudalabs::grading;
  return run_logged([&] { examine({argv + 1, argv + argc}); });
}
