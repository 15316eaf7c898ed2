#include "grading/examiner/stopwatch.h"

#include "common/harness/host_clock.h"
#include "grading/examiner/event_log.h"

namespace cudalabs::grading {
namespace {

// A batch is long enough to dwarf a round trip to the student's process.
constexpr double batch_us = 15e3;
constexpr size_t batches = 5;
constexpr size_t beyond_any_cache = 400 << 20;
constexpr size_t kept_output_bytes = 64 << 20;

TrialPlan plan_for(const Problem &problem, Cache cache) {
  const size_t outputs = kept_output_bytes / problem.operands.output_bytes;
  return {.output_copies = std::clamp<size_t>(outputs, 1, 64),
          .cold_bytes = cache == Cache::cold ? beyond_any_cache : 0};
}

}  // namespace

double microseconds_a_call(const std::function<void(size_t calls)> &call_and_wait) {
  call_and_wait(1);  // Loads the kernels.
  const auto time_batch = [&](size_t calls) {
    return microseconds_on_host([&] { call_and_wait(calls); });
  };
  return time_calls(time_batch, batch_us, batches).median_us;
}

double time_variant(const Variant &variant, std::span<const Problem> problems, Cache cache,
                    std::unique_ptr<Machine> elsewhere) {
  Trial trial(variant, problems[0], plan_for(problems[0], cache), std::move(elsewhere));
  double slowest = 0;
  for (const Problem &problem : problems) {
    if (&problem != problems.data()) trial.load(problem);
    slowest = std::max(slowest, microseconds_a_call([&](size_t calls) {
                         trial.call(calls);
                         trial.machine->wait();
                       }));
    if (const Fault fault = trial.find_fault()) throw WrongResult(*fault);
  }
  return slowest;
}

void time_ladder(const Lab &lab, std::span<const std::string> rungs, const Problem &problem,
                 Cache cache) {
  const Variant &floor = lab.variants.back();
  record("floor_us", floor.is_built ? time_variant(floor, {&problem, 1}, cache) : 0.0);
  for (const std::string &name : rungs) {
    const auto rung = std::ranges::find(lab.variants, name, &Variant::name);
    if (rung != lab.variants.end())  // With very many bins, the histogram has only some.
      record("rung_us", JsonObject().add(name, time_variant(*rung, {&problem, 1}, cache)));
  }
}

}  // namespace cudalabs::grading
