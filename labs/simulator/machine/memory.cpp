#include "simulator/machine/memory.h"

#include <sys/mman.h>

namespace cudalabs::sim {

// Pages of its own. Large ones save most of the page faults, and make the CPU's addressing faster.
static std::shared_ptr<std::byte> map_pages(size_t bytes) {
  void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte *>(pages), [bytes](void *it) { munmap(it, bytes); }};
}

Region::Region(std::string its_name, Space its_space, uint64_t its_address, size_t its_bytes)
    : name(std::move(its_name)), space(its_space), address(its_address) {
  grow(its_bytes);
}

Region::Region(Kind its_kind, size_t its_bytes, void *lends)
    : name(its_kind == Kind::managed ? "managed memory" : "pinned memory"),
      kind(its_kind),
      space(Space::global),
      storage_(static_cast<std::byte *>(lends), [](std::byte *) {}),
      bytes_(its_bytes) {
  if (lends == nullptr) {
    // With a spare byte, the next region cannot start where this one ends.
    storage_ = map_pages(bytes_ + 1);
    fill_with_garbage(0, round_up(bytes_, 4));
  }
  address = reinterpret_cast<uintptr_t>(data());
}

std::string Region::title() const {
  const std::optional<SourceLine> line = allocated_at.line();
  if (!line) return name;
  return concat(is_on_host() ? "the " + name : "the allocation", " from ", line->file, ":",
                line->line);
}

void Region::grow(size_t bytes) {
  constexpr size_t alignment = 64, large = 4 << 20;
  if (bytes == 0) return;
  const std::shared_ptr<std::byte> old = storage_;
  if (bytes >= large) {
    storage_ = map_pages(bytes);
  } else {
    void *small = std::aligned_alloc(alignment, round_up(bytes, alignment));
    if (small == nullptr) throw std::bad_alloc();
    storage_.reset(static_cast<std::byte *>(small), std::free);
  }
  std::copy_n(old.get(), bytes_, data());
  fill_with_garbage(bytes_, bytes - bytes_);
  bytes_ = bytes;
  deaf_to = {};
}

void Region::fill_with_garbage(size_t offset, size_t bytes) {
  std::fill_n(data() + offset, bytes, garbage);
  if (kind != Kind::managed) return;
  auto *words = reinterpret_cast<uint32_t *>(data());
  for (size_t i = ceil_div(offset, 4); i < (offset + bytes) / 4; ++i) words[i] = managed_garbage(i);
}

void Region::release() {
  storage_ = nullptr;
  notes = {};
  is_freed = true;
}

Region *DeviceMemory::allocate(size_t bytes, Region::Kind kind) {
  if (kind == Region::Kind::managed || kind == Region::Kind::pinned)
    return bytes > total_bytes ? nullptr : keep_on_host(std::make_unique<Region>(kind, bytes));
  if (bytes > free_bytes() || on_device_.size() >> (window_shift - device_zone_shift) != 0)
    return nullptr;
  // cudaMalloc promises a multiple of 256. A kernel that assumes more should fail here.
  const uint64_t offset = middle_of_zone(on_device_.size(), device_zone_shift) + 256;
  Region &region = *on_device_.emplace_back(std::make_unique<Region>(
      "an allocation", Space::global, address_in(Window::device, offset), bytes));
  region.kind = kind;
  used_bytes_ += bytes;
  return &region;
}

Region *DeviceMemory::adopt(void *start, size_t bytes) {
  const auto address = reinterpret_cast<uintptr_t>(start);
  const auto after = on_host_.lower_bound(address + bytes);
  const Region *before = after == on_host_.begin() ? nullptr : std::prev(after)->second.get();
  if (before != nullptr && before->address + before->bytes() > address) return nullptr;
  return keep_on_host(std::make_unique<Region>(Region::Kind::registered, bytes, start));
}

Region *DeviceMemory::keep_on_host(std::unique_ptr<Region> region) {
  std::unique_ptr<Region> &kept = on_host_[region->address];
  return (kept = std::move(region)).get();
}

void DeviceMemory::free(Region &region) {
  region.release();
  if (region.is_on_host()) {
    freed_on_host_[region.address] = std::move(on_host_.extract(region.address).mapped());
  } else {
    used_bytes_ -= region.bytes();
  }
}

std::vector<Region *> DeviceMemory::regions() {
  std::vector<Region *> all;
  for (const auto &region : on_device_) {
    if (!region->is_freed) all.push_back(region.get());
  }
  for (const auto &[address, region] : on_host_) all.push_back(region.get());
  return all;
}

static Region *find_in(const std::map<uint64_t, std::unique_ptr<Region>> &regions,
                       uint64_t address) {
  const auto after = regions.upper_bound(address);
  if (after == regions.begin()) return nullptr;
  Region &region = *std::prev(after)->second;
  return address - region.address <= region.bytes() ? &region : nullptr;
}

Region *DeviceMemory::find_on_host(uint64_t address) { return find_in(on_host_, address); }

const Region *DeviceMemory::find_freed_on_host(uint64_t address) const {
  return find_in(freed_on_host_, address);
}

}  // namespace cudalabs::sim
