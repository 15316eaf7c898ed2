// The mode of int64, for `run` and for the harness.
#pragma once

#include "mode/library/cpu/cpu_mode.h"
#include "mode/library/cpu/ref_any_mode.h"
#include "mode/tool/calls.h"

namespace cudalabs::mode {

// Each has the name of the int32 variant that it stands in for.
inline Variants int64_variants() {
  return {on_cpu("ref", ref_mode_i64), on_cpu("cpu", cpu_mode<int64_t>),
          on_gpu("opt", opt_mode_i64, opt_mode_i64_workspace_bytes)};
}

}  // namespace cudalabs::mode
