// Simulated memory. It is not one flat array, but a set of regions that each have their own bounds.
// An address says which region it belongs to, as program/addresses.h describes.
#pragma once

#include <deque>

#include "simulator/machine/observer.h"
#include "simulator/ptx/host_call.h"

namespace cudalabs::sim {

// What memory holds until it is written. It is not zero, so that no kernel is right by luck.
constexpr std::byte garbage{0xa5};
// In managed memory, each word has garbage of its own, which no program will write by chance.
constexpr uint32_t managed_garbage(uint32_t word) {
  return 0xa5808080 | (word + 1) * 0x9e3779b1 >> 8;
}

// An allocation, a variable, a kernel's parameters, or the stacks of a warp. It starts as garbage.
class Region {
 public:
  // Who made it, which decides how it is freed. `own` is the rest, such as a variable.
  enum class Kind : uint8_t { own, device, managed, pinned, registered, heap };

  Region(std::string its_name, Space its_space, uint64_t its_address, size_t its_bytes);
  // Memory that the host can use too. It has pages of its own, unless the host `lends` it.
  Region(Kind its_kind, size_t its_bytes, void *lends = nullptr);

  // For reports: its name, and the line that allocated it.
  std::string title() const;
  size_t bytes() const { return bytes_; }
  std::byte *data() const { return storage_.get(); }
  bool is_on_device() const { return window_of(address) == Window::device; }
  bool is_on_host() const { return window_of(address) == Window::host; }
  bool is_managed() const {
    return is_on_host() && kind != Kind::pinned && kind != Kind::registered;
  }
  void grow(size_t bytes);
  void fill_with_garbage(size_t offset, size_t bytes);
  void release();

  std::string name;
  Kind kind = Kind::own;
  HostCall allocated_at;
  Space space;
  uint64_t address;
  bool is_read_only = false, is_freed = false;
  std::vector<bool> touched_words;  // By the running launch, which counts each as progress.
  Notes notes;
  // For each Access::Kind, a bit for each observer that need not hear of it in this region.
  std::array<uint32_t, 3> deaf_to{};

 private:
  std::shared_ptr<std::byte> storage_;
  size_t bytes_ = 0;
};

// The 32 stacks of a warp share a region. They are interleaved, 16 bytes at a time, so that they
// can grow. This is where a byte of one lane's stack lies in that region.
constexpr uint32_t stack_offset(uint32_t offset, unsigned lane) {
  return (offset / 16 * warp_size + lane) * 16 + offset % 16;
}

// Tells observers of bytes that were set by something other than a load, a store or an atomic.
struct Overwrite {
  Region *to;  // Null for ordinary host memory.
  size_t offset, bytes;
  Region *from = nullptr;  // The source, if this is a copy from a region.
  size_t from_offset = 0;
  bool is_garbage = false;  // The bytes now mean nothing.
  Lanes lanes = 0;          // In local memory, the offsets are into the stack of each of these.
  const HostCall *call = nullptr;  // The host's call, if this is a copy that it asked for.
};

// The card's memory, and the host memory that kernels can reach.
class DeviceMemory {
 public:
  static constexpr size_t capacity = (size_t{4} << 30) - 4096;  // An offset fits in 32 bits.

  // Returns null if there is no room. Pinned and managed memory are on the host.
  Region *allocate(size_t bytes, Region::Kind kind = Region::Kind::own);
  // Lets kernels use memory that the host has already. Returns null if it overlaps a region.
  Region *adopt(void *start, size_t bytes);
  void free(Region &region);
  size_t free_bytes() const { return total_bytes - used_bytes_; }
  size_t total_bytes = capacity;

  // The region that an address is in or near, which may have been freed. Null if there is none.
  Region *find(uint64_t address) {
    if (window_of(address) != Window::device) return find_on_host(address);
    const uint64_t zone = offset_in_window(address) >> device_zone_shift;
    return zone < on_device_.size() ? on_device_[zone].get() : nullptr;
  }
  // The pinned or managed memory that was last freed there. The host may be using the address
  // again.
  const Region *find_freed_on_host(uint64_t address) const;
  // Those that have not been freed.
  std::vector<Region *> regions();
  bool has_any_on_host() const { return !on_host_.empty(); }

 private:
  [[gnu::noinline]] Region *find_on_host(uint64_t address);
  Region *keep_on_host(std::unique_ptr<Region> region);

  std::vector<std::unique_ptr<Region>> on_device_;  // By zone.
  std::map<uint64_t, std::unique_ptr<Region>> on_host_, freed_on_host_;
  size_t used_bytes_ = 0;
};

}  // namespace cudalabs::sim
