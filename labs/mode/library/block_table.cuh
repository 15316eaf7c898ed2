// A hash table in shared memory, in which a block counts values. It uses open addressing.
#pragma once

#include "mode/library/hash.h"
#include "mode/library/scores.cuh"

namespace cudalabs::mode {

// Writes `value` to `key` if that entry is free, which zero stands for. Returns what was there.
__device__ inline uint32_t claim(uint32_t *key, uint32_t value) { return atomicCAS(key, 0, value); }
__device__ inline uint64_t claim(uint64_t *key, uint64_t value) {
  return atomicCAS(reinterpret_cast<unsigned long long *>(key), 0, value);
}

// For an entry in shared memory.
template <class Key>
__device__ bool holds_or_claims(Key *key, Key value) {
  Key held = load_relaxed_shared(key);
  if (held == 0) held = claim(key, value);
  return held == 0 || held == value;
}

// Some of a thread's values, which stay in registers. Bit i of `wanted` says whether value i
// counts.
template <class Key, unsigned Size>
struct Batch {
  __device__ bool has(unsigned i) const { return (wanted >> i & 1) != 0; }

  Key values[Size];
  uint32_t wanted;
};

// Zero marks a free entry, so the value 0 has an extra entry after the others.
template <class Key>
class BlockTable {
 public:
  // The number of entries must be a multiple of 4.
  static constexpr size_t bytes(uint32_t entries) { return (entries + 4) * entry_bytes; }

  // The most entries that leave room for `other_bytes`, and for the L1 cache that loads need.
  static uint32_t most_entries(size_t other_bytes) {
    const size_t room = std::min(shared_bytes_a_block(), 195U << 10) - 2048 - other_bytes;
    return (room / entry_bytes - 4) / 4 * 4;
  }

  // The whole block constructs it, at the start of its dynamic shared memory, and must then pass a
  // barrier. After the first probe, each block has its own hash function, which no input can be
  // made to defeat.
  __device__ BlockTable(uint32_t entries, uint32_t most_probes, uint32_t seed)
      : size_(entries),
        most_probes_(most_probes),
        multiplier_(scrambled(seed + blockIdx.x + 1) | 1) {
    clear();
  }

  __device__ void clear() const {
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < bytes(size_) / sizeof(uint4); i += blockDim.x)
      memory()[i] = uint4{};
  }

  // The table's shared memory, and what comes after it.
  __device__ static uint32_t *begin() { return reinterpret_cast<uint32_t *>(memory()); }
  __device__ uint32_t *end() const { return repeats() + size_ + 4; }

  // Counts the batch. Returns a bit for each value that found no room.
  //
  // A warp is as slow as its slowest lane, and for most values some lane needs another probe. So
  // all the first probes come first, without a loop. Then each lane works through what it has left.
  // If nearly all values are in the table already, the first part need not claim entries.
  template <unsigned Size>
  __device__ uint32_t add(const Batch<Key, Size> &batch, bool are_mostly_known = false) const {
    constexpr unsigned group = std::min(Size, 4U);
    bool saw_room = !are_mostly_known;
    uint32_t left = 0;
    const auto probe_all = [&](bool claims) {
#pragma unroll
      for (unsigned i = 0; i < Size && batch.wanted >> i != 0; i += group) {
        left |= (claims ? add_or_claim<group>(batch.values + i, batch.wanted >> i)
                        : add_known<group>(batch.values + i, batch.wanted >> i, saw_room))
                << i;
      }
    };
    are_mostly_known ? probe_all(false) : probe_all(true);
    left &= batch.wanted;

    // An entry that another value has taken need not be probed again.
    const uint32_t first_probe = saw_room ? 0 : 1;
    uint32_t homeless = 0;
    for (uint32_t probe = first_probe; left != 0;) {
      const unsigned i = 31 - __clz(static_cast<int>(left));
      const Key value = pick(batch.values, i);
      const uint32_t entry = entry_for(value, probe);
      const bool is_counted = add_at(entry, value) || add_at(entry ^ 1, value);
      if (!is_counted && ++probe < most_probes_) continue;
      homeless |= is_counted ? 0 : 1U << i;
      left ^= 1U << i;
      probe = first_probe;
    }
    return homeless;
  }

  // The block must pass a barrier between `add` and the functions below.

  __device__ bool has(uint32_t entry) const { return entry <= size_; }
  __device__ Key value(uint32_t entry) const { return keys()[entry]; }
  __device__ uint32_t count(uint32_t entry) const {
    return repeats()[entry] + (keys()[entry] != 0 ? 1 : 0);
  }

  // Returns the first of `entry`, `entry + blockDim.x` and so on that is in use. If none is, has()
  // is false for the result.
  __device__ uint32_t next_in_use(uint32_t entry) const {
    while (has(entry) && count(entry) == 0) entry += blockDim.x;
    return entry;
  }

  // Calls `visit` with each value of this thread's entries, and with its count.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
    for (uint32_t entry = threadIdx.x; has(entry); entry += blockDim.x) {
      if (count(entry) != 0) visit(value(entry), count(entry));
    }
  }

  // Shows `best` the values that may be the mode, of those that came more than once. The whole
  // block calls this. It looks at four entries at a time, and reads few keys.
  template <class Best>
  __device__ void show_repeated(Best &best) const {
    const auto most_of_four = [&](uint32_t i) {
      const uint4 four = reinterpret_cast<const uint4 *>(repeats())[i];
      return max(max(four.x, four.y), max(four.z, four.w));
    };
    uint32_t most = 0;
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < size_ / 4; i += blockDim.x)
      most = max(most, most_of_four(i));
    const uint32_t enough = best.may_omit() ? 1 : max(warp_best(most), 1U);
    for (uint32_t i = threadIdx.x; most >= enough && i < size_ / 4; i += blockDim.x) {
      if (most_of_four(i) < enough) continue;
      for (uint32_t entry = 4 * i; entry < 4 * i + 4; ++entry)
        best.consider(value(entry), count(entry));
    }
    if (threadIdx.x == 0) best.consider(0, count(size_));
  }

 private:
  static constexpr size_t entry_bytes = sizeof(Key) + sizeof(uint32_t);

  // Each probe tries this entry, and then the other of its pair. In time the probes visit every
  // hash, and so every entry.
  __device__ uint32_t entry_for(Key value, uint32_t probe) const {
    if (probe == 0) return __umulhi(multiplied(value), size_) + (value == 0 ? size_ : 0);
    return __umulhi(scrambled(static_cast<Key>(value + probe * 0x9e3779b1U), multiplier_), size_);
  }

  // Returns false if another value has the entry. A value that has it already needs no atomicCAS,
  // on which lanes would take turns. A value that occurs only once needs no addition.
  __device__ bool add_at(uint32_t entry, Key value, bool is_wanted = true) const {
    Key held = load_relaxed_shared(&keys()[entry]);
    if (is_wanted & (held == 0) & (value != 0)) held = claim(&keys()[entry], value);
    repeat_if(is_wanted & (held == value), entry);
    return (held == value) | (held == 0);
  }

  // The two forms of a first probe. Each returns a bit for each value that it has not counted.
  template <unsigned Count>
  __device__ uint32_t add_or_claim(const Key *values, uint32_t wanted) const {
    uint32_t missed = 0;
#pragma unroll
    for (unsigned i = 0; i < Count; ++i)
      missed |= add_at(entry_for(values[i], 0), values[i], (wanted >> i & 1) != 0) ? 0 : 1U << i;
    return missed;
  }

  // This one takes each step for all the values, so that their loads overlap.
  template <unsigned Count>
  __device__ uint32_t add_known(const Key *values, uint32_t wanted, bool &saw_room) const {
    uint32_t entries[Count], missed = 0;
    Key held[Count];
#pragma unroll
    for (unsigned i = 0; i < Count; ++i) {
      entries[i] = entry_for(values[i], 0);
      held[i] = load_relaxed_shared(&keys()[entries[i]]);
    }
#pragma unroll
    for (unsigned i = 0; i < Count; ++i) {
      saw_room |= held[i] == 0;
      if (held[i] != values[i]) held[i] = load_relaxed_shared(&keys()[entries[i] ^= 1]);
    }
#pragma unroll
    for (unsigned i = 0; i < Count; ++i) {
      saw_room |= held[i] == 0;
      repeat_if(((wanted >> i & 1) != 0) & (held[i] == values[i]), entries[i]);
      missed |= held[i] == values[i] ? 0 : 1U << i;
    }
    return missed;
  }

  // Adding to an idle counter takes less time than a branch.
  __device__ void repeat_if(bool is_so, uint32_t entry) const {
    atomicAdd(&repeats()[is_so ? entry : size_ + 1], 1);
  }

  __device__ static uint4 *memory() {
    extern __shared__ uint4 shared_memory[];
    return shared_memory;
  }
  __device__ static Key *keys() { return reinterpret_cast<Key *>(memory()); }
  // How often each entry's value has come again, after it claimed the entry.
  __device__ uint32_t *repeats() const { return reinterpret_cast<uint32_t *>(keys() + size_ + 4); }

  uint32_t size_, most_probes_, multiplier_;
};

}  // namespace cudalabs::mode
