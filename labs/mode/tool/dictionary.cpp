#include "mode/tool/dictionary.h"

#include <algorithm>
#include <utility>

#include "common/errors.h"

namespace cudalabs::mode {

void Dictionary::add(std::span<const std::string_view> keys, std::vector<int32_t> &ids) {
  // A large table is not in the cache, so the slots of a few keys are fetched at once.
  constexpr size_t group = 32;
  for (size_t first = 0; first < keys.size(); first += group) {
    const size_t count = std::min(group, keys.size() - first);
    uint32_t hashes[group];
    for (size_t i = 0; i < count; ++i) {
      hashes[i] = std::hash<std::string_view>()(keys[first + i]);
      __builtin_prefetch(&slots_[hashes[i] & (slots_.size() - 1)]);
    }
    for (size_t i = 0; i < count; ++i) ids.push_back(id_of(keys[first + i], hashes[i]));
  }
}

int32_t Dictionary::id_of(std::string_view wanted, uint32_t hash) {
  const size_t mask = slots_.size() - 1;
  size_t at = hash & mask;
  for (; slots_[at].id >= 0; at = (at + 1) & mask) {
    if (slots_[at].hash == hash && key(slots_[at].id) == wanted) return slots_[at].id;
  }
  if (size() == INT32_MAX) throw BadInput("there are 2^31 distinct values, or more");
  const auto id = static_cast<int32_t>(size());
  slots_[at] = {hash, id};
  bytes_ += wanted;
  ends_.push_back(bytes_.size());
  if (2 * size() > slots_.size()) grow();
  return id;
}

void Dictionary::grow() {
  const size_t mask = 2 * slots_.size() - 1;
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(mask + 1))) {
    if (slot.id < 0) continue;
    size_t at = slot.hash & mask;
    while (slots_[at].id >= 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

namespace {

// Eight bytes of a key as a number, so that a sort seldom has to look at the keys themselves.
struct Entry {
  uint64_t bytes;
  int32_t id;
};

void sort_from(const Dictionary &dictionary, std::span<Entry> entries, size_t depth) {
  constexpr size_t few = 16, deepest = 256;
  if (entries.size() < few || depth == deepest) {
    std::ranges::sort(entries, {}, [&](Entry of) { return dictionary.key(of.id); });
    return;
  }
  for (Entry &entry : entries) {
    const std::string_view key = dictionary.key(entry.id);
    entry.bytes = 0;
    for (size_t i = depth; i < depth + 8; ++i)
      entry.bytes = entry.bytes << 8 | (i < key.size() ? key[i] & 0xff : 0);
  }
  const auto middle = entries.begin() + std::ssize(entries) / 2;
  std::ranges::nth_element(entries, middle, {}, &Entry::bytes);
#pragma omp parallel for if (entries.size() > 100'000)
  for (int half = 0; half < 2; ++half)
    std::ranges::sort(half == 0 ? entries.begin() : middle, half == 0 ? middle : entries.end(), {},
                      &Entry::bytes);
  for (auto run = entries.begin(); run != entries.end();) {
    const auto end =
        std::find_if(run, entries.end(), [&](Entry of) { return of.bytes != run->bytes; });
    if (end - run > 1) sort_from(dictionary, {run, end}, depth + 8);
    run = end;
  }
}

}  // namespace

std::vector<int32_t> Dictionary::finish() {
  slots_ = std::vector<Slot>();
  std::vector<Entry> entries(size());
  for (size_t id = 0; id < size(); ++id) entries[id].id = static_cast<int32_t>(id);
  sort_from(*this, entries, 0);
  std::vector<int32_t> ids(size());
  std::ranges::transform(entries, ids.begin(), &Entry::id);
  return ids;
}

}  // namespace cudalabs::mode
