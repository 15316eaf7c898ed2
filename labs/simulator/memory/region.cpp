#include "simulator/memory/region.h"

#include <cstring>

#include "common/arithmetic.h"

namespace cudalabs::sim {

Region::Region(std::string its_name, Space its_space, uint64_t its_address, size_t its_bytes)
    : name(std::move(its_name)), space(its_space), address(its_address) {
  grow(its_bytes);
}

void Region::grow(size_t bytes) {
  Storage larger(
      static_cast<std::byte *>(std::aligned_alloc(alignment, round_up(bytes + 1, alignment))));
  if (!larger) throw std::bad_alloc();
  std::fill(std::copy_n(data(), bytes_, larger.get()), larger.get() + bytes, garbage);
  undefined_.resize(ceil_div(bytes_, 16), 0);
  undefined_.resize(ceil_div(bytes, 16), UINT16_MAX);
  storage_ = std::move(larger);
  bytes_ = bytes;
}

void Region::release() {
  storage_ = nullptr;
  undefined_ = std::vector<uint16_t>();
  is_freed = true;
}

void Region::set_undefined(size_t offset, size_t bytes, bool is_undefined) {
  if (undefined_.empty()) undefined_.resize(ceil_div(bytes_, 16), 0);
  size_t end = offset + bytes;
  while (offset < end && offset % 16 != 0) set_undefined_bits(offset++, 1, is_undefined);
  while (offset < end && end % 16 != 0) set_undefined_bits(--end, 1, is_undefined);
  std::fill_n(undefined_.begin() + offset / 16, (end - offset) / 16, is_undefined ? UINT16_MAX : 0);
}

void Region::clear() {
  std::fill_n(data(), bytes_, std::byte{0});
  define(0, bytes_);
}

void Region::define(size_t offset, size_t bytes) {
  if (bytes == bytes_) undefined_ = std::vector<uint16_t>();
  if (!is_all_defined()) set_undefined(offset, bytes, false);
}

void Region::undefine(size_t offset, size_t bytes) {
  std::fill_n(data() + offset, bytes, garbage);
  set_undefined(offset, bytes, true);
}

void Region::copy(size_t offset, const Region &from, size_t from_offset, size_t bytes) {
  std::vector<size_t> undefined;
  for (size_t i = 0; i < bytes && !from.is_all_defined(); ++i) {
    if (from.undefined_bits(from_offset + i, 1) != 0) undefined.push_back(offset + i);
  }
  std::memmove(data() + offset, from.data() + from_offset, bytes);
  define(offset, bytes);
  for (const size_t at : undefined) set_undefined(at, 1, true);
}

}  // namespace cudalabs::sim
