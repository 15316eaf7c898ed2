// Gives each distinct string of bytes an ID.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cudalabs::mode {

class Dictionary {
 public:
  // Appends the ID of each key to `ids`. A new key gets the next ID, from 0.
  void add(std::span<const std::string_view> keys, std::vector<int32_t> &ids);

  size_t size() const { return ends_.size() - 1; }
  std::string_view key(size_t id) const { return {&bytes_[ends_[id]], ends_[id + 1] - ends_[id]}; }

  // The IDs, in the byte order of their keys. No key can be added afterwards.
  std::vector<int32_t> finish();

 private:
  struct Slot {
    uint32_t hash = 0;
    int32_t id = -1;
  };

  int32_t id_of(std::string_view wanted, uint32_t hash);
  void grow();

  std::string bytes_;
  std::vector<size_t> ends_ = {0};
  std::vector<Slot> slots_ = std::vector<Slot>(1024);
};

}  // namespace cudalabs::mode
