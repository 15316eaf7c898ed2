// The trusted process. It makes the inputs, knows the answers, holds the clock and judges.
//
// Usage: examiner STAGE SEED [RUNG...]
// It is compiled for each lab, with LAB as the lab's name and LAB_HEADER as its lab.h.
#include <chrono>
#include <map>

#include LAB_HEADER
#include "common/harness/case_check.h"
#include "grading/examiner/event_log.h"
#include "grading/examiner/remote.h"
#include "grading/examiner/stopwatch.h"

namespace cudalabs::grading {
namespace {

constexpr size_t most_faults_reported = 3;
constexpr size_t sanitized_input_bytes = 1 << 20;
constexpr std::chrono::seconds sanitizer_budget{6};

class Examiner {
 public:
  explicit Examiner(int64_t seed) : seed_(seed) {}

  // Calls none of the student's functions, so it fails only if the machine does.
  void try_machine() {
    const std::unique_ptr<Machine> machine = remote_machine(channel_);
    constexpr size_t enough_for_any_case = size_t{1} << 30;
    machine->fill(machine->allocate(enough_for_any_case), 1, poison);
    machine->slow_half_the_sms();
    machine->wait();
  }

  void try_edge_cases() {
    std::vector<Case> cases = exercise_.cases;
    std::erase_if(cases, [](const Case &c) { return c.size == Size::huge; });
    try_cases(cases);
  }

  void try_fresh_inputs() {
    const Lab only_random{.random_problem = exercise_.random_problem};
    try_cases(only_random.select_cases({}, Size::full));
  }

  // Under racecheck, a slow kernel could take minutes. So the least work comes first, and no case
  // starts once the time is up.
  void try_small_cases() {
    std::multimap<size_t, CaseCheck> by_work;
    for (const Case &small : exercise_.cases) {
      if (small.size != Size::quick) continue;
      const CaseCheck checker{small, seed_, program(), /*guarded=*/false};
      if (checker.first.operands.inputs[0].size() <= sanitized_input_bytes)
        by_work.emplace(checker.first.work, checker);
    }
    remote_machine(channel_)->wait();  // Starting up does not count.
    const auto deadline = std::chrono::steady_clock::now() + sanitizer_budget;
    for (const auto &[work, checker] : by_work) {
      if (std::chrono::steady_clock::now() > deadline || !passes(checker)) return;
    }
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

  bool passes(const CaseCheck &checker) {
    record("trying", checker.test_case.name);
    const Fault fault = checker.find_fault(student_, remote_machine(channel_));
    if (fault) record("fault", *fault);
    return !fault;
  }

  void try_cases(const std::vector<Case> &cases) {
    size_t faults = 0;
    for (const Case &test_case : cases) {
      if (!passes({test_case, seed_, program()})) ++faults;
      if (faults == most_faults_reported) return;
    }
  }

  int64_t seed_;
  Lab lab_ = LAB::lab();
  Lab exercise_ = LAB::exercise();
  Channel channel_;
  Variant student_ = remote_variant(channel_);
};

void examine(const std::vector<std::string> &words) {
  if (words.size() < 2) throw BadInput("this program is for labs/grading/grade to call");
  const std::string &stage = words[0];
  const int64_t seed = integer_argument("the seed", words[1], 0, INT64_MAX - 1);

  // These two use the GPU themselves, so no student's process is running.
  if (stage == "device") {
    require_gpu();
    record("architecture", gpu_architecture());
    return record("device", gpu_name());
  }
  if (stage == "ladder") {
    const Lab lab = LAB::lab();
    const Problem problem = find_named(lab.cases, graded_case, "case").make_from(seed);
    return time_ladder(lab, std::span(words).subspan(2), problem, Cache::cold);
  }

  Examiner examiner(seed);
  if (stage == "machine") return examiner.try_machine();
  if (stage == "edge-cases") return examiner.try_edge_cases();
  if (stage == "fresh-inputs") return examiner.try_fresh_inputs();
  if (stage == "sanitized") return examiner.try_small_cases();
  if (stage == "timed") return examiner.time_student();
  throw BadInput("unknown stage ", in_quotes(stage));
}

}  // namespace
}  // namespace cudalabs::grading

int main(int argc, char **argv) {
  using namespace cudalabs::grading;
  return run_logged([&] { examine({argv + 1, argv + argc}); });
}
