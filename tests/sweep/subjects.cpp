#include "subjects.h"

#include <cmath>

#include "charcount/harness/cub_peer.h"
#include "charcount/ref_charcount.h"
#include "common/include/cudalabs/general_histogram.h"
#include "device_data.h"
#include "histogram/harness/cub_peer.h"
#include "matmul/opt_matmul.h"
#include "mode/harness/cub_peer.h"
#include "opt_2dhisto.h"
#include "search/harness/cub_peer.h"

decltype(opt_matmul) matmul_2_tiled;

namespace cudalabs::sweep {
namespace {

constexpr size_t ten_gibibytes = size_t{10} << 30;
constexpr uint64_t any_word = uint64_t{1} << 32;

auto words(uint64_t range, uint32_t stride = 1, bool skewed = false) {
  return [=](size_t size) { return random_words(size, range, stride, skewed); };
}

auto always(size_t bytes) {
  return [bytes](size_t) { return bytes; };
}

Kernel general(decltype(histogram::gpu_histogram) *kernel, size_t (*bytes)(size_t, size_t),
               uint32_t bins, bool saturating, Prepare *prepare = nullptr) {
  const auto run = [=](const void *ids, size_t size, void *output, std::span<std::byte> workspace,
                       cudaStream_t stream) {
    histogram::Counts counts{.exact = static_cast<uint64_t *>(output)};
    if (saturating) counts = {.saturating = static_cast<uint8_t *>(output)};
    return kernel({.values = ids, .width = size}, {{bins}}, counts, workspace.data(),
                  workspace.size(), stream);
  };
  return {run, [=](size_t size) { return bytes(bins, size); }, prepare};
}

// The last bin stays empty, so that reading cannot stop early.
Subject saturating_histogram() {
  using namespace histogram;
  const auto run = [](const void *ids, size_t size, void *bins, std::span<std::byte> workspace,
                      cudaStream_t stream) {
    return opt_2dhisto(static_cast<const uint32_t *>(ids), 1, size, size,
                       static_cast<uint8_t *>(bins), workspace.data(), workspace.size(), stream);
  };
  return {"histogram",
          10 * 3984 * 4096,
          4,
          words(1023),
          always(1024),
          {run, always(opt_2dhisto_workspace_bytes()), opt_2dhisto_prepare},
          general(cub_histogram, cub_workspace_bytes, 1024, true)};
}

Subject exact_histogram(uint32_t bins) {
  using namespace histogram;
  return {concat("histogram-bins-", bins),
          2'500'000'000,
          4,
          words(bins),
          always(8 * bins),
          general(gpu_histogram, gpu_histogram_workspace_bytes, bins, false, gpu_histogram_prepare),
          general(cub_histogram, cub_workspace_bytes, bins, false)};
}

Subject character_count() {
  const auto with = [](decltype(opt_charcount) *kernel, size_t bytes, Prepare *prepare = nullptr) {
    const auto run = [kernel](const void *text, size_t size, void *counts,
                              std::span<std::byte> workspace, cudaStream_t stream) {
      return kernel(static_cast<const uint8_t *>(text), size, static_cast<uint64_t *>(counts),
                    workspace.data(), workspace.size(), stream);
    };
    return Kernel{run, always(bytes), prepare};
  };
  return {"charcount",
          ten_gibibytes,
          1,
          random_letters,
          always(8 * byte_values),
          with(opt_charcount, opt_charcount_workspace_bytes(), opt_charcount_prepare),
          with(charcount::cub_charcount, charcount::cub_workspace_bytes())};
}

// The keyword is the start of the text.
Subject keyword_search(size_t keyword_size) {
  const auto capacity = [](size_t size) { return size / 4096 + 1; };
  const auto with = [=](decltype(opt_search) *kernel, size_t (*bytes)(size_t, size_t)) {
    const auto run = [=](const void *input, size_t size, void *output,
                         std::span<std::byte> workspace, cudaStream_t stream) {
      const auto *text = static_cast<const uint8_t *>(input);
      auto *total = static_cast<uint64_t *>(output);
      return kernel(text, size, {text, keyword_size}, {total + 1, capacity(size), total},
                    workspace.data(), workspace.size(), stream);
    };
    return Kernel{run, [=](size_t size) { return bytes(size, keyword_size); }};
  };
  return {concat("search-", keyword_size, "-bytes"),
          ten_gibibytes,
          1,
          random_letters,
          [=](size_t size) { return 8 * (1 + capacity(size)); },
          with(opt_search, opt_search_workspace_bytes),
          with(search::cub_search, search::cub_workspace_bytes)};
}

// The vendor has no product of int32, so the peer is the classic tiled kernel.
Subject squaring(const char *name, uint64_t range) {
  const auto side = [](size_t size) { return static_cast<size_t>(std::sqrt(size)); };
  const auto with = [=](decltype(opt_matmul) *kernel) {
    return [=](const void *input, size_t size, void *output, std::span<std::byte> workspace,
               cudaStream_t stream) {
      const size_t n = side(size);
      const auto *a = static_cast<const int32_t *>(input);
      return kernel({n, n, n, a, n, a, n, static_cast<int32_t *>(output), n}, workspace.data(),
                    workspace.size(), stream);
    };
  };
  const auto bytes = [=](size_t size) {
    return opt_matmul_workspace_bytes(side(size), side(size), side(size));
  };
  return {name,
          16384 * 16384,
          4,
          words(range),
          [](size_t size) { return 4 * size; },
          {with(opt_matmul), bytes},
          {with(matmul_2_tiled), always(0)},
          1.5};
}

Subject mode_of(const char *name, const std::function<Memory(size_t)> &make_input) {
  const auto with = [](decltype(opt_mode) *kernel) {
    return [kernel](const void *values, size_t size, void *mode, std::span<std::byte> workspace,
                    cudaStream_t stream) {
      return kernel(static_cast<const int32_t *>(values), size, static_cast<Mode *>(mode),
                    workspace.data(), workspace.size(), stream);
    };
  };
  return {name,
          size_t{10} << 28,
          4,
          make_input,
          always(sizeof(Mode)),
          {with(opt_mode), opt_mode_workspace_bytes},
          {with(mode::cub_mode<int32_t>), mode::cub_workspace_bytes<int32_t>, nullptr, INT32_MAX}};
}

}  // namespace

std::vector<Subject> subjects() {
  constexpr uint32_t scatter = 2654435761U;
  return {
      saturating_histogram(),
      exact_histogram(4096),
      exact_histogram(1 << 16),
      exact_histogram(1 << 20),
      character_count(),
      keyword_search(8),
      keyword_search(40),
      squaring("matmul-small", 10),
      squaring("matmul-full", any_word),
      mode_of("mode-range-10", words(10)),
      mode_of("mode-range-1m", words(1 << 20)),
      mode_of("mode-zipf", words(1 << 24, scatter, true)),
      mode_of("mode-50k-keys", words(50'000, scatter)),
      mode_of("mode-full", words(any_word)),
  };
}

}  // namespace cudalabs::sweep
