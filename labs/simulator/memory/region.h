// A piece of memory with bounds of its own: an allocation, a variable or a warp's stacks.
#pragma once

#include <cstddef>
#include <memory>

#include "simulator/memory/shadow.h"
#include "simulator/ptx/syntax.h"

namespace cudalabs::sim {

// What memory holds until it is written. It is not zero, so that nothing is right by luck.
constexpr std::byte garbage{0xa5};

class Region {
 public:
  // It starts as garbage that is undefined.
  Region(std::string its_name, Space its_space, uint64_t its_address, size_t its_bytes);

  size_t bytes() const { return bytes_; }
  std::byte *data() const { return storage_.get(); }
  void grow(size_t bytes);
  void release();

  // A byte is undefined until something writes it. These two take an aligned run of up to 16, and
  // give each a bit.
  bool is_all_defined() const { return undefined_.empty(); }
  unsigned undefined_bits(size_t offset, unsigned bytes) const {
    return undefined_[offset / 16] >> offset % 16 & ((1U << bytes) - 1);
  }
  void set_undefined_bits(size_t offset, unsigned bytes, unsigned bits) {
    uint16_t &all = undefined_[offset / 16];
    all = (all & ~(((1U << bytes) - 1) << offset % 16)) | bits << offset % 16;
  }

  void clear();
  void define(size_t offset, size_t bytes);
  void undefine(size_t offset, size_t bytes);  // And fills them with garbage.
  void copy(size_t offset, const Region &from, size_t from_offset, size_t bytes);

  std::string name;  // As a report says it.
  Space space;
  uint64_t address;
  bool is_read_only = false, is_freed = false;

  // These last for one launch.
  Shadow shadow;
  std::vector<bool> touched_words;

 private:
  void set_undefined(size_t offset, size_t bytes, bool is_undefined);

  struct Free {
    void operator()(std::byte *block) const { std::free(block); }
  };
  using Storage = std::unique_ptr<std::byte, Free>;

  static constexpr size_t alignment = 256;  // That of cudaMallocHost.
  Storage storage_;
  size_t bytes_ = 0;
  std::vector<uint16_t> undefined_;
};

}  // namespace cudalabs::sim
