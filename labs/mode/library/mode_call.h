// The state of one call on the GPU, which its methods share: the input, the workspace, and the best
// value so far.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <bitset>
#include <cstddef>

#include "common/arithmetic.h"
#include "mode/library/ordinals.h"

namespace cudalabs::mode {

// A score is a count and a value in one number, so that one atomicMax can compare both. The greater
// score has the greater count or, if the counts are equal, the smaller value.
//
// An int64 does not fit in a score. A 32-bit code stands in for it: its offset from
// MethodResult::origin.
using Score = unsigned long long;

constexpr Score score_of(uint32_t value, uint32_t count) {
  return Score{count} << 32 | (value ^ INT32_MAX);
}
constexpr uint32_t count_in(Score score) { return score >> 32; }
constexpr int32_t value_in(Score score) { return static_cast<int32_t>(score) ^ INT32_MAX; }

// What the kernels of a method report. Each method clears it first.
struct MethodResult {
  Score best;
  uint32_t rival_bound;      // No value that the method did not count occurs more often than this.
  uint32_t has_large_group;  // For the half sort.
  uint32_t tile_queue, finished;  // For TileQueue and is_last_block.
  uint32_t seed;                  // For the hash tables.
  uint32_t listed;                // For a list of every value: its length.
  uint64_t origin;                // What to add to the code in `best`. For int32, it is 0.

  constexpr int64_t value() const { return static_cast<int64_t>(origin + value_in(best)); }

  // Whether `best` is certainly the mode.
  bool is_proven() const { return count_in(best) > rival_bound; }
};

// What the host learns from a sample of the values (sample.cu).
struct SampleSummary {
  int64_t least, greatest;
  int64_t favourite;  // The sample's own mode.
  uint32_t favourite_hits;
  uint32_t singletons, doubletons;  // How many values it has just once, and just twice.
  bool rises, falls;                // Whether some value was less, or greater, than a later one.
  bool thin_below, thin_above;      // Whether few values lie near that end of the range.

  constexpr bool looks_distinct() const { return favourite_hits == 1; }
};

// The sample's popular values, which the partition counts apart. A value's hash picks a pair of
// entries, and the value is hot if either holds it. A free entry holds zero.
template <class Key>
struct alignas(16) HotValues {
  static constexpr unsigned pair_bits = 9, entries = 2 << pair_bits;

  Key values[entries];
  uint32_t counts[entries];
  uint32_t multiplier;  // Of the hash function. It cannot be predicted.
  uint32_t are_any;
};

// The ways in which a mode is found. Tests ask which of them a call has used.
enum class Method { hashing, runs, favourite, range, wide_range, half_sort, partition };
constexpr std::array method_names = {"hashing",    "runs",      "favourite", "range",
                                     "wide-range", "half-sort", "partition"};
using Methods = std::bitset<method_names.size()>;

// Tests lower these, to reach every path with short inputs.
struct Thresholds {
  // Up to this size, partitioning takes less time than waiting for a sample.
  size_t unsampled_bytes = 24 << 20;
  // The half sort spends time on each of its groups, however small. It pays from this size on.
  size_t half_sort = 40'000'000;
  // Up to this many values, sorting them is the quickest way to list them.
  size_t listing_by_sort = 1 << 22;
  // A longer list of int64 is made by the partition, if a value seems to come this often on
  // average. The number is high because, under Zipf's law, a sample overstates the repeats several
  // times.
  size_t repeats_for_partition = 16;
  uint32_t buckets = UINT32_MAX;        // Of the partition, which has a limit of its own too.
  uint32_t table_entries = UINT32_MAX;  // Of a block's table. Shared memory limits it too.
  uint32_t most_parts = 1024;           // Into which a block splits values that overflow its table.
};

constexpr size_t scratch_alignment = 256;

template <class Value>
size_t array_bytes(size_t size) {
  return round_up(size * sizeof(Value), scratch_alignment);
}

// The workspace holds a Header, and then scratch space for whichever method is running.
template <class Value>
struct ModeCall {
  using Key = KeyOf<Value>;

  struct Header {
    MethodResult result;
    SampleSummary sample;
    HotValues<Key> hot;
  };

  static size_t bytes(size_t scratch_bytes) {
    return sizeof(Header) + scratch_alignment + scratch_bytes;
  }

  // `input` is one series.
  ModeCall(const Source<Value> &input, ValueCounts output, void *workspace, cudaStream_t on)
      : source(input),
        size(input.size()),
        mode(output),
        header(static_cast<Header *>(workspace)),
        result(&header->result),
        scratch(reinterpret_cast<std::byte *>(header + 1) +
                -reinterpret_cast<uintptr_t>(header + 1) % scratch_alignment),
        stream(on) {}

  // These two are for a plain source.
  const Key *values() const { return static_cast<const Key *>(source.data); }
  const Value *signed_values() const { return static_cast<const Value *>(source.data); }
  void note(Method method) { used.set(static_cast<size_t>(method)); }

  // The code with which a score stands for `first`. The values after it have the codes after that.
  static uint32_t code_of(Key first) { return is_int64<Value> ? 0 : first; }

  // Starts a method whose scores are for values from `first` on.
  cudaError_t clear_result(Key first = 0) const;
  // Copies the result to the host, and waits for the stream.
  cudaError_t fetch_result(MethodResult &on_host) const;
  // Writes the result to `mode`.
  cudaError_t write_mode() const;

  Source<Value> source;
  uint64_t origin = 0;  // If the values are offsets, this is what was subtracted.
  size_t size;
  ValueCounts mode;
  Header *header;
  MethodResult *result;
  std::byte *scratch;
  cudaStream_t stream;
  Thresholds thresholds;
  Methods used;
};

template <class Result>
ValueCounts fields_of(Result *mode) {
  return mode == nullptr ? ValueCounts() : ValueCounts{&mode->value, &mode->count};
}

}  // namespace cudalabs::mode
