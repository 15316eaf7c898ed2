// The charcount lab as the harness sees it.
#pragma once

#include "charcount/opt_charcount.h"
#include "charcount/ref_charcount.h"
#include "common/cli/entry_point.h"
#include "common/harness/exercise.h"
#include "common/harness/sample_text.h"

namespace cudalabs::charcount {

Arguments arguments_of(auto text) {
  const size_t size = text.size();
  return {std::move(text), size, OutputArray<uint64_t>{"counts", {byte_values}}};
}
Rules rules();
Lab handout_lab();  // With only `opt` and the floor.
Lab lab();          // With every variant, and with `run`.

using cudalabs::on_gpu;
inline Variant on_gpu() {
  return on_gpu("opt", opt_charcount, opt_charcount_workspace_bytes, opt_charcount_prepare);
}

}  // namespace cudalabs::charcount
