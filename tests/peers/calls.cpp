// The library's entry points in a form that Python's ctypes can call. Every argument takes 8 bytes.
//
// With no workspace, each returns the size of one. Otherwise it makes `times` calls on the default
// stream, and returns 0 or CUDA's error.
#include "common/include/cudalabs/array_histogram.h"
#include "common/include/cudalabs/charcount.h"
#include "common/include/cudalabs/matmul.h"
#include "common/include/cudalabs/mode.h"
#include "common/include/cudalabs/search.h"

namespace {

using namespace cudalabs;

size_t repeat(const void *workspace, size_t bytes, size_t times, const auto &call) {
  if (workspace == nullptr) return bytes;
  cudaError_t status = cudaSuccess;
  for (size_t i = 0; i < times && status == cudaSuccess; ++i) status = call();
  return status;
}

histogram::Binning even_bins(size_t rows, size_t columns, double low, double high) {
  return {{static_cast<uint32_t>(columns), low, high}, {static_cast<uint32_t>(rows), low, high}};
}

}  // namespace

// A workspace starts as zeros, which is what preparing makes of it.
extern "C" {

size_t call_histogram(void *workspace, size_t times, size_t type, const void *values,
                      const void *paired, size_t size, size_t rows, size_t columns, double low,
                      double high, uint64_t *counts) {
  using namespace histogram;
  const Samples samples{static_cast<SampleType>(type), values, paired, size};
  const Binning binning = even_bins(rows, columns, low, high);
  const size_t bytes = gpu_histogram_workspace_bytes(binning.bins(), size);
  return repeat(workspace, bytes, times, [&] {
    return gpu_histogram(samples, binning, {.exact = counts}, workspace, bytes, nullptr);
  });
}

// This one is a single call on the CPU, and returns whether it succeeded.
bool call_host_histogram(size_t type, const void *values, const void *paired, size_t size,
                         size_t rows, size_t columns, double low, double high, uint64_t *counts) {
  return host_histogram({static_cast<histogram::SampleType>(type), values, paired, size},
                        even_bins(rows, columns, low, high), {.exact = counts}, Where::cpu)
      .ok();
}

// The same, of doubles or floats with weights of their type.
bool call_host_weighted(size_t bytes_each, const void *values, const void *weights, size_t size,
                        size_t bins, double low, double high, double *sums) {
  using namespace histogram;
  const NumberType type = bytes_each == sizeof(float) ? NumberType::f32 : NumberType::f64;
  const Dimension even{{type, values}, Spacing::even, even_bins(1, bins, low, high).columns};
  return host_array_histogram({size, even, {}, Numbers{type, weights}}, {.real_sums = sums},
                              Where::cpu)
      .ok();
}

size_t call_charcount(void *workspace, size_t times, const uint8_t *text, size_t size,
                      uint64_t *counts) {
  const size_t bytes = opt_charcount_workspace_bytes();
  return repeat(workspace, bytes, times,
                [&] { return opt_charcount(text, size, counts, workspace, bytes, nullptr); });
}

// `found` is the total, and then `capacity` offsets.
size_t call_search(void *workspace, size_t times, const uint8_t *text, size_t size,
                   const uint8_t *keyword, size_t keyword_size, uint64_t *found, size_t capacity) {
  const size_t bytes = opt_search_workspace_bytes(size, keyword_size);
  return repeat(workspace, bytes, times, [&] {
    return opt_search(text, size, {keyword, keyword_size}, {found + 1, capacity, found}, workspace,
                      bytes, nullptr);
  });
}

size_t call_matmul(void *workspace, size_t times, size_t m, size_t n, size_t k, const int32_t *a,
                   const int32_t *b, int32_t *c) {
  const size_t bytes = opt_matmul_workspace_bytes(m, n, k);
  return repeat(workspace, bytes, times,
                [&] { return opt_matmul({m, n, k, a, k, b, n, c, n}, workspace, bytes, nullptr); });
}

bool call_host_matmul_i64(size_t m, size_t n, size_t k, const int64_t *a, const int64_t *b,
                          int64_t *c) {
  return host_matmul_i64({m, n, k, a, k, b, n, c, n}, Where::cpu).ok();
}

size_t call_mode(void *workspace, size_t times, const int32_t *values, size_t size, Mode *mode) {
  const size_t bytes = opt_mode_workspace_bytes(size);
  return repeat(workspace, bytes, times,
                [&] { return opt_mode(values, size, mode, workspace, bytes, nullptr); });
}
}
