// The parts of the classic run that are the same in every lab.
#pragma once

#include "common/harness/lab.h"
#include "common/harness/trial.h"
#include "common/io/json.h"
#include "util.h"

namespace cudalabs {

class ClassicRun {
 public:
  // Chooses the variant: the kernel, or the CPU path where there is no GPU at all.
  ClassicRun(const Lab &lab, const Options &options, int default_iterations);

  int iterations() const { return iterations_; }
  const char *variant_title() const { return title_.c_str(); }

  // Allocates and copies, with an output for each timed call so that none escapes the comparison.
  Trial set_up(const Problem &problem) const;

  // Keeps a timing, or any other member, for --json.
  void record(const Timing &timing);
  JsonObject &json() { return json_; }

  // Compares the trial's outputs, tries the lab's quick cases, and prints the verdict.
  Exit verdict(const Trial &trial);

 private:
  Fault find_fault(const Trial &trial) const;

  const Options &options_;
  int iterations_;
  std::vector<Case> cases_;
  std::vector<const Case *> untimed_cases_;
  const Variant &variant_;
  std::string title_;
  JsonObject json_;
  std::vector<JsonObject> timings_;
};

}  // namespace cudalabs
