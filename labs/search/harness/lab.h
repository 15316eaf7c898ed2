// The search lab as the harness sees it.
#pragma once

#include "common/harness/exercise.h"
#include "common/harness/sample_text.h"
#include "search/opt_search.h"
#include "search/tool/query.h"

namespace cudalabs::search {

// The output has room for `capacity` offsets.
Arguments arguments_of(auto text, const Query &query, size_t capacity) {
  const size_t size = text.size();
  return Arguments(std::move(text), size, query.keyword, query.keyword.size(), query.ignore_case,
                   OutputArray<uint64_t>{"matches", {1 + capacity}}, capacity);
}
// Here it has room for every match. `search` counts them.
Inputs all_matches(decltype(english_text) *make_text, size_t size, const Query &query,
                   decltype(ref_search) *search = ref_search);
// Copies `keyword` into `text` at `count` random places, where it fits.
void plant(std::string &text, std::string_view keyword, size_t count, Random &random);

Rules rules();
Lab handout_lab();  // With only `opt` and the floor.
Lab lab();          // With every variant, and with `run`.

// Calls `search` with the arguments that every search has, and then with `more`.
inline auto call_search(auto search, const Call &call, auto... more) {
  auto *total = static_cast<uint64_t *>(call.output);
  const Keyword keyword{static_cast<const uint8_t *>(call.inputs[1]), call.sizes[1],
                        call.sizes[2] != 0};
  return search(static_cast<const uint8_t *>(call.inputs[0]), call.sizes[0], keyword,
                Matches{total + 1, call.sizes[3], total}, more...);
}

inline Variant on_cpu(const char *name, decltype(ref_search) *search) {
  const auto run = [search](const Call &call) { return call_search(search, call), cudaSuccess; };
  return {name, Backend::cpu, run};
}

// How the harness calls the lab's entry point, or another of its type.
inline Variant on_gpu(const char *name = "opt", decltype(opt_search) *kernel = opt_search,
                      size_t (*workspace_bytes)(size_t, size_t) = opt_search_workspace_bytes) {
  const auto run = [=](const Call &call) {
    return call_search(kernel, call, call.workspace, call.workspace_bytes, call.stream);
  };
  return {name, Backend::cuda, run, [=](const Sizes &of) { return workspace_bytes(of[0], of[1]); }};
}

}  // namespace cudalabs::search
