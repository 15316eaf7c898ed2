#include "mode/tool/lists.h"

#include "common/gpu/cuda_only.h"
#include "common/gpu/staging.h"
#include "common/io/tool.h"
#include "mode/tool/sorted_runs.h"

namespace cudalabs::mode {
namespace {

// A list needs every count, and for that nothing beats sorting.
template <class Value>
void gpu_for_each_count(const std::vector<Value> &values, const VisitCount &visit) {
  if (values.size() > INT32_MAX) throw BadInput("a list on the GPU takes fewer than 2^31 values");
  const size_t bytes = values.size() * sizeof(Value);
  const Staging gpu({bytes, CUDA_ONLY(runs_workspace_bytes<Value>)(values.size())});
  gpu.upload(gpu.part(0), values.data(), bytes);
  DeviceRuns<Value> runs{};
  check_cuda(CUDA_ONLY(sorted_runs<Value>)(gpu.part<Value>(0), values.size(), runs, gpu.part(1),
                                           gpu.stream()),
             "counting");

  constexpr size_t piece = 1 << 20;
  for (size_t first = 0; std::cmp_less(first, runs.size); first += piece) {
    std::vector<Value> distinct(std::min(piece, runs.size - first));
    std::vector<uint32_t> counts(distinct.size());
    gpu.download(distinct.data(), runs.values + first, distinct.size() * sizeof(Value));
    gpu.download(counts.data(), runs.counts + first, counts.size() * sizeof(uint32_t));
    for (size_t i = 0; i < distinct.size(); ++i) visit({distinct[i], counts[i]});
  }
}

template <class Value>
void for_each_count(const std::vector<Value> &values, Backend backend, const VisitCount &visit) {
  if (backend == Backend::cuda) return gpu_for_each_count(values, visit);
  cpu_for_each_count(values.data(), values.size(), visit);
}

template <class Value>
void verify_counts(const std::vector<Value> &values, Backend backend) {
  std::vector<Value> sorted = values;
  std::ranges::sort(sorted);
  auto next = sorted.begin();
  bool agree = true;
  for_each_count(values, backend, [&](ModeI64 listed) {
    const auto end = std::upper_bound(next, sorted.end(), listed.value);
    agree &= next != end && listed == ModeI64{*next, static_cast<uint64_t>(end - next)};
    next = end;
  });
  if (!agree || next != sorted.end()) require_no_fault("the counts are not the same");
}

// In a heap, the first is the one to drop next.
template <class Value>
std::vector<ModeI64> most_frequent(const std::vector<Value> &values, Backend backend,
                                   size_t how_many) {
  const auto rank = [](ModeI64 entry) { return std::pair(~entry.count, entry.value); };
  std::vector<ModeI64> kept;
  for_each_count(values, backend, [&](ModeI64 entry) {
    if (kept.size() == how_many) {
      if (rank(entry) > rank(kept[0])) return;
      std::ranges::pop_heap(kept, {}, rank);
      kept.pop_back();
    }
    kept.push_back(entry);
    std::ranges::push_heap(kept, {}, rank);
  });
  std::ranges::sort(kept, {}, rank);
  return kept;
}

}  // namespace

template <class Value>
void for_each_listed(const std::vector<Value> &values, Backend backend, const Options &options,
                     const VisitCount &visit) {
  if (options.has("verify")) verify_counts(values, backend);
  if (const auto top = options.integer("top", 1, INT64_MAX)) {
    for (const ModeI64 entry : most_frequent(values, backend, *top)) visit(entry);
    return;
  }
  const uint64_t least = options.has("all") ? most_frequent(values, backend, 1)[0].count : 1;
  for_each_count(values, backend, [&](ModeI64 entry) {
    if (entry.count >= least) visit(entry);
  });
}

template void for_each_listed(const std::vector<int32_t> &, Backend, const Options &,
                              const VisitCount &);
template void for_each_listed(const std::vector<int64_t> &, Backend, const Options &,
                              const VisitCount &);

}  // namespace cudalabs::mode
