// Every way to search. To try a kernel of your own, add a line to the table.
#include "common/harness/variant_table.h"
#include "search/harness/cub_peer.h"
#include "search/harness/lab.h"
#include "search/harness/log_text.h"
#include "search/harness/many_cases.h"
#include "search/library/cpu/cpu_search.h"
#include "search/tool/run.h"

DECLARE_RUNG(opt_search, search_1_thread_per_place);
DECLARE_RUNG(opt_search, search_2_ballot_masks);
DECLARE_RUNG(opt_search, search_3_register_filter);

namespace cudalabs::search {

// Lists every match in 1 GiB. The reference would take seconds, so the CPU path gives the answer.
// `check` compares the two.
static Case benchmark(const char *name, decltype(english_text) *make_text, const char *keyword) {
  Rules quicker = rules();
  quicker.reference = on_cpu("cpu", cpu_search);
  return {name, Size::timed,
          maker_of(quicker, all_matches(make_text, 1 << 30, {keyword}, cpu_search))};
}

Lab lab() {
  Lab whole = handout_lab();
  whole.variants = {
      rules().reference,
      on_cpu("cpu", cpu_search),
      on_gpu("thread-per-place", RUNG(search_1_thread_per_place)),
      on_gpu("ballot-masks", RUNG(search_2_ballot_masks)),
      on_gpu("register-filter", RUNG(search_3_register_filter)),
      on_gpu(),
      on_gpu("cub", CUDA_ONLY(cub_search), CUDA_ONLY(cub_workspace_bytes)),
      whole.variants.back(),
  };
  whole.cases.insert(
      std::ranges::find(whole.cases, Size::timed, &Case::size),
      {benchmark("absent", english_text, "thousand"), benchmark("word", english_text, "question"),
       benchmark("frequent", english_text, "the "), benchmark("letter", english_text, "i"),
       benchmark("logs-rare", log_text, "2026-12-07T03:14"),
       benchmark("logs-common", log_text, "status=500")});
  add_to_bench(
      whole, {"absent", "word", "frequent", "letter"},
      {"cpu", "thread-per-place", "ballot-masks", "register-filter", "opt", "cub", "read"});
  add_to_bench(whole, {"logs-rare", "logs-common"},
               {"cpu", "register-filter", "opt", "cub", "read"});
  add_to_bench(whole, {"periodic", "all-match"}, {"cpu", "opt", "read"});
  std::ranges::move(many_cases(), std::back_inserter(whole.cases));
  whole.tool = tool();
  return whole;
}

}  // namespace cudalabs::search
