// Every way to count bytes. To try a kernel of your own, add a line to the table.
#include "charcount/harness/cub_peer.h"
#include "charcount/harness/lab.h"
#include "charcount/library/cpu_charcount.h"
#include "charcount/tool/run.h"
#include "common/harness/variant_table.h"

DECLARE_RUNG(opt_charcount, charcount_1_global_atomics);
DECLARE_RUNG(opt_charcount, charcount_2_shared_atomics);
DECLARE_RUNG(opt_charcount, charcount_3_wide_loads);

namespace cudalabs::charcount {

Lab lab() {
  Lab whole = handout_lab();
  whole.variants = {
      rules().reference,
      on_cpu("cpu", cpu_charcount),
      on_gpu("global-atomics", PREPARED_RUNG(charcount_1_global_atomics)),
      on_gpu("shared-atomics", PREPARED_RUNG(charcount_2_shared_atomics)),
      on_gpu("wide-loads", PREPARED_RUNG(charcount_3_wide_loads)),
      on_gpu(),
      on_gpu("cub", CUDA_ONLY(cub_charcount), CUDA_ONLY(cub_workspace_bytes)),
      whole.variants.back(),
  };
  add_to_bench(whole, {"text"}, {"ref", "global-atomics"});
  add_to_bench(whole, {"text", "uniform", "constant"},
               {"cpu", "shared-atomics", "wide-loads", "opt", "cub", "read"});
  whole.tool = tool();
  return whole;
}

}  // namespace cudalabs::charcount
