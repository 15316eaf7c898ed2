#include "common/include/cudalabs/search.h"

#include "common/arguments.h"
#include "common/gpu/host_call.h"
#include "search/library/arguments.h"
#include "search/library/cpu_search.h"

namespace cudalabs {

Status host_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                   Where where) {
  if (const char *flaw = search::find_flaw(text, size, keyword, matches))
    return {Status::bad_argument, flaw};
  const auto on_gpu = [&] {
    const size_t capacity = std::min(matches.capacity, keyword.places_in(size));
    const size_t bytes = opt_search_workspace_bytes(size, keyword.size);
    const Staging gpu({size, keyword.size, capacity * sizeof(uint64_t), sizeof(uint64_t), bytes});
    gpu.upload(gpu.part(0), text, size);
    gpu.upload(gpu.part(1), keyword.bytes, keyword.size);
    check_cuda(opt_search(gpu.part<uint8_t>(0), size,
                          {gpu.part<uint8_t>(1), keyword.size, keyword.ignore_case},
                          {gpu.part<uint64_t>(2), capacity, gpu.part<uint64_t>(3)}, gpu.part(4),
                          bytes, gpu.stream()),
               "searching");
    gpu.download(matches.total, gpu.part(3), sizeof(uint64_t));
    gpu.download(matches.offsets, gpu.part(2),
                 std::min<size_t>(capacity, *matches.total) * sizeof(uint64_t));
  };
  return run_on(where, [&] { cpu_search(text, size, keyword, matches); }, on_gpu);
}

}  // namespace cudalabs
