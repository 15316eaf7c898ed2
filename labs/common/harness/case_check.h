// What a variant must get through on one case: in `check`, in a verdict and in the grader alike.
#pragma once

#include "common/harness/trial.h"

namespace cudalabs {

// A case made from a seed, ready to try any number of variants.
struct CaseCheck {
  Case test_case;
  int64_t seed;
  std::string program;  // For the command that reproduces a fault.
  bool guarded = true;  // As in TrialPlan.
  Problem first = test_case.make_from(seed);
  Random random{seed, test_case.name + ", second call"};
  Problem second = first.with_other_data(random);

  Fault find_fault(const Variant &variant, std::unique_ptr<Machine> elsewhere = nullptr) const {
    // More calls would take too long under compute-sanitizer, or on the CPU with a large case.
    const bool on_gpu = variant.backend == Backend::cuda;
    const bool is_thorough = guarded && (on_gpu || test_case.size == Size::quick);
    Trial trial(variant, first, {is_thorough ? 3U : 1U, guarded}, std::move(elsewhere));
    Fault fault = try_new_data(trial, is_thorough);
    if (!fault && is_thorough && on_gpu) fault = try_bad_timing(trial);
    if (!fault) return fault;
    return concat(variant.name, " on ", test_case.name, ": ", *fault, "; to reproduce: ", program,
                  " check ", seed, " --variant ", variant.name, " --case ", test_case.name);
  }

  Fault try_new_data(Trial &trial, bool calls_twice) const {
    trial.call();
    if (Fault fault = trial.find_fault()) return fault;
    const std::vector<std::byte> first_answer = trial.last_output();
    if (calls_twice) trial.call();
    if (const Fault fault = calls_twice ? trial.find_wrong_output() : std::nullopt)
      return "right only on the first call, so something is left over from it or threads race: " +
             *fault;

    trial.load(second);
    trial.call();
    const Fault fault = trial.find_fault();
    if (!fault) return std::nullopt;
    const bool is_replay = trial.find_wrong_output() && trial.last_output() == first_answer;
    return "on a second call with other data, " +
           (is_replay ? "the first call's answer was replayed" : *fault);
  }

  static Fault try_bad_timing(Trial &trial) {
    trial.poison_outputs();
    for (int call = 0; call < 3; ++call) {
      trial.machine->wait();
      trial.machine->slow_half_the_sms();
      trial.call();
    }
    if (const Fault fault = trial.find_wrong_output())
      return "wrong on a crowded GPU, where blocks run in another order, so they race: " + *fault;

    // Work that does not wait for the stream is overwritten by the poison. Work that the stream
    // does not wait for is missing from the copy.
    trial.machine->delay_stream();
    trial.poison_outputs();
    trial.call(2);
    trial.copy_last_output();
    if (!trial.find_wrong_output()) return std::nullopt;
    return "wrong when `stream` is running late, so work is probably left on another stream; give "
           "`stream` to every launch, memset and copy";
  }
};

}  // namespace cudalabs
