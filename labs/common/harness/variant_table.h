// What a lab's table of variants is written with.
#pragma once

#include "common/gpu/cuda_only.h"
#include "common/harness/exercise.h"

// A rung defines opt_X and its helpers. The Makefile renames them after its file, so that the whole
// ladder fits in one program.
#define DECLARE_RUNG(opt_x, name)                           \
  decltype(opt_x) name;                                     \
  decltype(opt_x##_workspace_bytes) name##_workspace_bytes; \
  cudalabs::Prepare name##_prepare

#define RUNG(name) CUDA_ONLY(name), CUDA_ONLY(name##_workspace_bytes)
#define PREPARED_RUNG(name) RUNG(name), CUDA_ONLY(name##_prepare)

namespace cudalabs {

// For Problem::variant_for: picks the variant of the same name from another table.
inline auto namesakes_in(const Variants &table) {
  return [table](const Variant &chosen) { return named_or_null(table, chosen.name); };
}

// The reference takes many seconds on a timed case, so the variant `cpu` gives those answers.
// `check` compares the two on the other cases.
inline void solve_timed_cases_by_cpu(Lab &lab, const Exercise &exercise, Rules rules) {
  rules.reference = find_named(lab.variants, "cpu", "variant");
  const std::vector<Case> quicker = lab_of(exercise, rules, {}).cases;
  for (Case &each : lab.cases) {
    if (each.size == Size::timed) each.make = find_named(quicker, each.name, "case").make;
  }
}

// Has plain `bench` time these variants on these cases. Those left out would take too long.
inline void add_to_bench(Lab &lab, const std::vector<std::string> &cases,
                         const std::vector<std::string> &variants) {
  for (Case &each : lab.cases) {
    if (std::ranges::count(cases, each.name) > 0)
      std::ranges::copy(variants, std::back_inserter(each.bench_variants));
  }
}

}  // namespace cudalabs
