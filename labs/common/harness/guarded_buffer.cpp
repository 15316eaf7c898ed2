#include "common/harness/guarded_buffer.h"

#include <algorithm>
#include <cstring>

#include "common/gpu/device.h"

namespace cudalabs {

GuardedBuffer::GuardedBuffer(Backend backend, size_t size, Guard guard, size_t misalignment)
    : backend_(backend),
      size_(size),
      guard_(guard),
      start_(guard.bytes + misalignment),
      memory_(backend == Backend::cuda ? Memory::on_device(start_ + size + guard.bytes)
                                       : Memory::on_host(start_ + size + guard.bytes)) {
  if (guard.bytes == 0) return;
  fill(memory_.data(), start_, guard.value);
  fill(data() + size_, guard.bytes, guard.value);
}

Fault GuardedBuffer::find_overrun() const {
  if (guard_.bytes == 0) return std::nullopt;
  const auto first_damaged = [&](ptrdiff_t start, size_t bytes) -> Fault {
    const std::vector<std::byte> guard = read(data() + start, bytes);
    const auto damaged =
        std::ranges::find_if(guard, [&](std::byte b) { return b != guard_.value; });
    if (damaged == guard.end()) return std::nullopt;
    return concat("was written out of bounds, at byte ", start + (damaged - guard.begin()), " of ",
                  size_);
  };
  const Fault before = first_damaged(-static_cast<ptrdiff_t>(start_), start_);
  return before ? before : first_damaged(static_cast<ptrdiff_t>(size_), guard_.bytes);
}

Fault GuardedBuffer::find_change_from(Bytes original) const {
  std::vector<std::byte> piece(std::min<size_t>(size_, 4 << 20));
  for (size_t start = 0; start < size_; start += piece.size()) {
    const Bytes before = original.subspan(start, std::min(piece.size(), size_ - start));
    copy(piece.data(), data() + start, before.size());
    if (std::memcmp(piece.data(), before.data(), before.size()) == 0) continue;
    const auto [was, is] = std::ranges::mismatch(before, piece);
    return concat("was changed: byte ", was - original.begin(), " was ", std::to_integer<int>(*was),
                  " and is ", std::to_integer<int>(*is));
  }
  return find_overrun();
}

void GuardedBuffer::fill(std::byte *start, size_t bytes, std::byte value) {
  if (backend_ == Backend::cpu) {
    std::fill_n(start, bytes, value);
  } else {
    check_cuda(cudaMemset(start, std::to_integer<int>(value), bytes), "filling a buffer");
  }
}

void GuardedBuffer::copy(void *to, const void *from, size_t bytes) const {
  if (bytes == 0) return;
  if (backend_ == Backend::cpu) {
    std::memcpy(to, from, bytes);
  } else {
    check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying a buffer");
  }
}

std::vector<std::byte> GuardedBuffer::read(const std::byte *start, size_t bytes) const {
  std::vector<std::byte> contents(bytes);
  copy(contents.data(), start, bytes);
  return contents;
}

}  // namespace cudalabs
