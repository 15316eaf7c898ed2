// The start and the end of a call on the GPU, and the entry points other than opt_mode.
#include "common/gpu/launch.cuh"
#include "mode/library/methods.h"

namespace cudalabs::mode {
namespace {

__global__ void start_result(MethodResult *result, uint64_t origin) {
  *result = {.origin = origin};
}

template <class Value>
__global__ void unpack(const MethodResult *result, Ordinals<Value> ordinals, ValueCounts mode) {
  ordinals.write(mode, 0, result->value(), count_in(result->best));
}

enum class SeriesMethod { in_registers, in_tables, one_by_one };

// A whole call for one series takes as long as one block needs for about 20,000 values.
SeriesMethod method_for(const View &view) {
  const size_t series = view.batch.size, length = view.series.size;
  if (length <= longest_in_registers) return SeriesMethod::in_registers;
  const bool suits_blocks = 2 * series >= multiprocessor_count() || length <= 20'000 * (series - 1);
  return series > 1 && suits_blocks ? SeriesMethod::in_tables : SeriesMethod::one_by_one;
}

}  // namespace

template <class Value>
cudaError_t ModeCall<Value>::clear_result(Key first) const {
  const uint64_t of_scores = origin + first - code_of(first);
  if (of_scores == 0) return cudaMemsetAsync(result, 0, sizeof(MethodResult), stream);
  start_result<<<1, 1, 0, stream>>>(result, of_scores);
  return cudaGetLastError();
}

template <class Value>
cudaError_t ModeCall<Value>::fetch_result(MethodResult &on_host) const {
  return fetch(&on_host, result, sizeof on_host, stream);
}

template <class Value>
cudaError_t ModeCall<Value>::write_mode() const {
  unpack<<<1, 1, 0, stream>>>(result, source.ordinals, mode);
  return cudaGetLastError();
}

template struct ModeCall<int32_t>;
template struct ModeCall<int64_t>;

size_t modes_workspace_bytes(const View &view, const Thresholds &thresholds) {
  return with_ordinal_type(view.type, [&]<class Value>(Value) -> size_t {
    const Source<Value> source(view);
    if (view.size() == 0 || method_for(view) == SeriesMethod::in_registers) return 0;
    if (method_for(view) == SeriesMethod::in_tables)
      return series_in_tables_bytes(source, thresholds);
    return source.is_narrow() ? ModeCall<Value>::bytes(narrow_counting_bytes)
                              : workspace_bytes_for<Value>(view.series.size);
  });
}

cudaError_t find_modes(const View &view, ValueCounts modes, Nans nans, void *workspace,
                       const Thresholds &thresholds, cudaStream_t stream) {
  return with_ordinal_type(view.type, [&]<class Value>(Value) {
    if (view.size() == 0) return cudaSuccess;
    if (method_for(view) == SeriesMethod::in_registers)
      return series_in_registers(Source<Value>(view, nans), modes, stream);
    if (method_for(view) == SeriesMethod::in_tables)
      return series_in_tables(Source<Value>(view, nans), modes, workspace, thresholds, stream);
    for (size_t series = 0; series < view.batch.size; ++series) {
      const ValueCounts own{static_cast<char *>(modes.values) + series * number_bytes(view.type),
                            modes.counts + series};
      ModeCall call(Source<Value>(view.only(series), nans), own, workspace, stream);
      call.thresholds = thresholds;
      RETURN_IF_FAILED(find_mode(call));
    }
    return cudaSuccess;
  });
}

cudaError_t find_unique_counts(const View &view, const MakeRoom &make_room, void *workspace,
                               const Thresholds &thresholds, cudaStream_t stream) {
  if (view.size() == 0) return make_room(0), cudaSuccess;
  return with_ordinal_type(view.type, [&]<class Value>(Value) {
    ModeCall call(Source<Value>(view), {}, workspace, stream);
    call.thresholds = thresholds;
    return list_values(call, make_room);
  });
}

}  // namespace cudalabs::mode

namespace cudalabs {

using namespace mode;

size_t gpu_array_mode_workspace_bytes(const Numbers &values, const Shape &shape) {
  return find_flaw(shape) == nullptr ? modes_workspace_bytes(View(values, shape), {}) : 0;
}

cudaError_t gpu_array_mode(const Numbers &values, const Shape &shape, ValueCounts modes, Nans nans,
                           void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (find_mode_flaw(values, shape, modes) != nullptr) return cudaErrorInvalidValue;
  const View view(values, shape);
  const size_t needed = modes_workspace_bytes(view, {});
  if (needed > 0 && !workspace_is_valid(workspace, workspace_bytes, needed))
    return cudaErrorInvalidValue;
  return find_modes(view, modes, nans, workspace, {}, stream);
}

size_t gpu_unique_counts_workspace_bytes(const Numbers &values, const Shape &shape) {
  if (find_flaw(shape) != nullptr) return 0;
  return with_ordinal_type(values.type, [&]<class Value>(Value) {
    return listing_bytes(Source<Value>(View(values, shape)));
  });
}

cudaError_t gpu_unique_counts(const Numbers &values, const Shape &shape, const MakeRoom &make_room,
                              void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (find_listing_flaw(values, shape, make_room) != nullptr ||
      !workspace_is_valid(workspace, workspace_bytes,
                          gpu_unique_counts_workspace_bytes(values, shape)))
    return cudaErrorInvalidValue;
  return find_unique_counts(View(values, shape), make_room, workspace, {}, stream);
}

}  // namespace cudalabs

using namespace cudalabs::mode;

size_t opt_mode_i64_workspace_bytes(size_t size) { return workspace_bytes_for<int64_t>(size); }

cudaError_t opt_mode_i64(const int64_t *values, size_t size, cudalabs::ModeI64 *mode,
                         void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (!is_valid_call(values, size, mode, workspace, workspace_bytes)) return cudaErrorInvalidValue;
  ModeCall call(Source(values, size), fields_of(mode), workspace, stream);
  return find_mode(call);
}
