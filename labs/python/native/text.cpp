// The bindings of the character count and the search.
#include <nanobind/stl/vector.h>

#include "common/include/cudalabs/charcount.h"
#include "common/include/cudalabs/search.h"
#include "python/native/call.h"

namespace cudalabs::python {
namespace {

void count_bytes(nb::handle gpu, Numbers text, size_t size, Numbers counts) {
  if (gpu.is_none())
    return on_cpu(
        [&] { return host_charcount(as<uint8_t>(text), size, as<uint64_t>(counts), Where::cpu); });
  const GpuCall call(gpu);
  const size_t bytes = opt_charcount_workspace_bytes();
  void *workspace = call.workspace(bytes)[0];
  call.run([&] {
    CHECK_CUDA(opt_charcount_prepare(workspace, bytes, call.stream()));
    check_cuda(opt_charcount(as<uint8_t>(text), size, as<uint64_t>(counts), workspace, bytes,
                             call.stream()),
               "counting");
  });
}

uint64_t find_one(nb::handle gpu, Numbers text, size_t size, const nb::bytes &word,
                  bool ignore_case, Numbers offsets, size_t capacity) {
  uint64_t total = 0;
  Keyword keyword{static_cast<const uint8_t *>(word.data()), word.size(), ignore_case};
  Matches matches{as<uint64_t>(offsets), capacity, &total};
  if (gpu.is_none()) {
    on_cpu([&] { return host_search(as<uint8_t>(text), size, keyword, matches, Where::cpu); });
    return total;
  }
  const GpuCall call(gpu);
  const size_t bytes = opt_search_workspace_bytes(size, keyword.size);
  const auto [workspace, copy, counter] = call.workspace(bytes, keyword.size, sizeof total);
  call.run([&] {
    call.upload(copy, keyword.bytes, keyword.size);
    keyword.bytes = copy;
    matches.total = reinterpret_cast<uint64_t *>(counter);
    check_cuda(
        opt_search(as<uint8_t>(text), size, keyword, matches, workspace, bytes, call.stream()),
        "searching");
    call.download(&total, counter, sizeof total);
  });
  return total;
}

uint64_t find_many(nb::handle gpu, Numbers text, size_t size, const KeywordSet &set,
                   Numbers offsets, Numbers indexes, size_t capacity) {
  uint64_t total = 0;
  KeywordMatches matches{as<uint64_t>(offsets), as<uint32_t>(indexes), capacity, &total};
  if (gpu.is_none()) {
    on_cpu([&] { return host_search_many(as<uint8_t>(text), size, set, matches, Where::cpu); });
    return total;
  }
  const GpuCall call(gpu);
  const size_t bytes = gpu_search_many_workspace_bytes(size, set);
  const auto [workspace, copy, counter] = call.workspace(bytes, set.bytes(), sizeof total);
  call.run([&] {
    call.upload(copy, set.data(), set.bytes());
    matches.total = reinterpret_cast<uint64_t *>(counter);
    check_cuda(gpu_search_many(as<uint8_t>(text), size, set, copy, matches, workspace, bytes,
                               call.stream()),
               "searching");
    call.download(&total, counter, sizeof total);
  });
  return total;
}

KeywordSet compile_keywords(const std::vector<nb::bytes> &words, bool ignore_case) {
  std::vector<std::string_view> views;
  views.reserve(words.size());
  for (const nb::bytes &word : words) views.emplace_back(word.c_str(), word.size());
  KeywordSet set;
  on_cpu([&] { return set.compile(views.data(), views.size(), ignore_case); });
  return set;
}

}  // namespace

void bind_text(nb::module_ &module) {
  module.attr("max_keyword_bytes") = Keyword::max_size;
  nb::class_<KeywordSet>(module, "KeywordSet").def_static("compile", compile_keywords);
  module.def("count_bytes", count_bytes, or_none, given, given, given);
  module.def("find_one", find_one, or_none, given, given, given, given, given, given);
  module.def("find_many", find_many, or_none, given, given, given, given, given, given);
}

}  // namespace cudalabs::python
