// The GPU's methods of finding the mode. choose.cpp chooses among them.
//
// A method that takes a MethodResult may fail to prove its answer. It waits for the stream, and
// copies its result to the host. The result holds the best value that it counted, and a bound on
// how often any other value can occur. The answer is proven if its count exceeds that bound.
#pragma once

#include <algorithm>

#include "common/arguments.h"
#include "mode/library/mode_call.h"

namespace cudalabs::mode {

// choose.cpp. These two write the call's mode.

template <class Value>
cudaError_t find_mode(ModeCall<Value> &call);

// For a long input: by whichever method a sample of it suggests.
template <class Value>
cudaError_t by_sample(ModeCall<Value> &call);

// The range to count: that of the sample, with margins. Its size is 0 if there is none.
template <class Value>
struct CountedRange {
  Value low = 0;
  uint32_t size = 0;
};
template <class Value>
CountedRange<Value> range_to_count(const ModeCall<Value> &call, const SampleSummary &sample);

// sample.cu

// Fills the header's summary and its hot values, and clears its result.
template <class Value>
cudaError_t take_sample(const ModeCall<Value> &call);

// Copies that summary to the host, and waits for the stream.
template <class Value>
cudaError_t fetch_sample(const ModeCall<Value> &call, SampleSummary &sample);

// count/by_hashing.cu, for a plain source.

constexpr size_t most_hashed_whole = 1 << 21;

template <class Value>
size_t hashing_bytes(size_t size);

// Writes the mode of up to most_hashed_whole values. Its table has room for all of them, so it
// cannot fail, and does not wait for the stream.
template <class Value>
cudaError_t hash_whole(ModeCall<Value> &call);

// For any number of values. The result is unproven if too many of them are distinct.
template <class Value>
cudaError_t try_hashing(ModeCall<Value> &call, MethodResult &result);

// count/by_counting.cu

// Whether the source is integers of its ordinals' width, in long rows. The next two need that.
template <class Value>
bool can_count(const Source<Value> &source);

// Leaves a counter for each value of the range at the start of the scratch space. One more counter
// follows, for the strays, which are the values outside the range.
template <class Value>
cudaError_t count_range(ModeCall<Value> &call, CountedRange<Value> range);

// Counts `favourite` by itself, and all other values in buckets by their hash. No value occurs more
// often than its bucket's count, so the bound is the count of the fullest bucket.
template <class Value>
cudaError_t count_favourite(ModeCall<Value> &call, Value favourite, MethodResult &result);

// As count_range, for numbers of 8 or 16 bits in any layout. It sets the range to all they can be.
cudaError_t count_narrow(ModeCall<int32_t> &call, CountedRange<int32_t> &range);

// Finds the best of those counters. The bound is the number of strays.
template <class Value>
cudaError_t score_range(const ModeCall<Value> &call, CountedRange<Value> range);

// For a wider range, clearing and searching the counters would cost more than it saves.
constexpr int64_t max_counted_range(size_t size) {
  return std::clamp<size_t>(size / 2, 1 << 21, 1 << 24);
}

// Whether the counters for this many values fit in shared memory.
bool counts_in_one_pass(int64_t range);

size_t counting_bytes(size_t size);
constexpr size_t narrow_counting_bytes = 1 << 20;

// sort/, for a plain source.

// The longest run of equal values. That is unproven if the values turn out not to be sorted.
template <class Value>
cudaError_t try_runs(ModeCall<Value> &call, bool descending, MethodResult &result);

template <class Value>
size_t half_sort_bytes(size_t size);

// Leaves the mode in the call's result. `is_done` stays false on a GPU with little shared memory,
// and for int64 that lie more than 2^32 apart.
cudaError_t try_half_sort(ModeCall<int32_t> &call, bool &is_done);
cudaError_t try_half_sort(ModeCall<int64_t> &call, bool &is_done);

// partition/by_partition.cu, for any source. The call must have taken its sample. Its result must
// be clear, and `distinct` is a guess at the number of distinct values, which only affects speed.

template <class Value>
size_t partition_bytes(size_t size);

// Writes the mode. It cannot fail, and does not wait for the stream.
template <class Value>
cudaError_t by_partition(ModeCall<Value> &call, size_t distinct);

// The most that list_by_partition can list.
size_t most_listed_by_partition();

// Lists each value and its count, in no order. If they are too many, the result's bound is not 0.
template <class Value>
cudaError_t list_by_partition(ModeCall<Value> &call, size_t distinct, Value *values,
                              uint32_t *counts, MethodResult &result);

// series/: the mode of each of many series.

constexpr size_t longest_in_registers = 32;

template <class Value>
cudaError_t series_in_registers(const Source<Value> &source, ValueCounts modes,
                                cudaStream_t stream);

template <class Value>
size_t series_in_tables_bytes(const Source<Value> &source, const Thresholds &thresholds);

template <class Value>
cudaError_t series_in_tables(const Source<Value> &source, ValueCounts modes, void *workspace,
                             const Thresholds &thresholds, cudaStream_t stream);

// unique/: every distinct value and its count.

template <class Value>
size_t listing_bytes(const Source<Value> &source);

template <class Value>
cudaError_t list_values(ModeCall<Value> &call, const MakeRoom &make_room);

// CUB's radix sort, so that it is compiled only once. It needs sort_spare_bytes at `spare`. It
// looks only at the low `bits`.
template <class Value>
cudaError_t sort_values(const Value *values, size_t size, Value *sorted, void *spare, unsigned bits,
                        cudaStream_t stream);

// A second array, and less than an eighth of one more.
template <class Value>
size_t sort_spare_bytes(size_t size) {
  return array_bytes<Value>(size) * 9 / 8 + (1 << 20);
}

// The entry points for arrays: their checks (host_mode.cpp), and their work (mode_call.cu).

const char *find_mode_flaw(const Numbers &values, const Shape &shape, ValueCounts modes);
const char *find_listing_flaw(const Numbers &values, const Shape &shape, const MakeRoom &make_room);

size_t modes_workspace_bytes(const View &view, const Thresholds &thresholds);
cudaError_t find_modes(const View &view, ValueCounts modes, Nans nans, void *workspace,
                       const Thresholds &thresholds, cudaStream_t stream);
cudaError_t find_unique_counts(const View &view, const MakeRoom &make_room, void *workspace,
                               const Thresholds &thresholds, cudaStream_t stream);

// What a call of find_mode must be given, whichever method it then uses.

template <class Value>
size_t workspace_bytes_for(size_t size) {
  return ModeCall<Value>::bytes(
      std::max({hashing_bytes<Value>(size), counting_bytes(size), half_sort_bytes<Value>(size),
                partition_bytes<Value>(size)}));
}

template <class Value>
bool is_valid_call(const Value *values, size_t size, const ModeOf<Value> *mode, void *workspace,
                   size_t workspace_bytes) {
  return size > 0 && size <= UINT32_MAX && is_valid_array(values, size) && mode != nullptr &&
         workspace_is_valid(workspace, workspace_bytes, workspace_bytes_for<Value>(size));
}

}  // namespace cudalabs::mode
