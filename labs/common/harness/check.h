// The `check` command.
#pragma once

#include "common/harness/lab.h"

namespace cudalabs {

// A case made from a seed, ready to try any number of variants.
class Exam {
 public:
  Exam(const Case &test_case, const Options &options);

  bool is_for(const Variant &variant) const { return variant.accepts(*first_); }

  // Calls the variant on the case, and again on other data in the same buffers. A fault comes with
  // the command that reproduces it.
  Fault find_fault(const Variant &variant) const;

 private:
  const Case &case_;
  const Options &options_;
  std::unique_ptr<Problem> first_;
  std::unique_ptr<Problem> second_;
};

// The lab's named cases, then the random ones.
std::vector<Case> all_cases(const Lab &lab);

Exit check(const Lab &lab, const Options &options);

}  // namespace cudalabs
