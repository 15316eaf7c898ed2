#include "simulator/runtime/fat_binary.h"

#include "simulator/stop.h"

namespace cudalabs::sim {
namespace {

struct FatWrapper {
  uint32_t magic, version;
  const char *data;
};

struct FatHeader {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t entries_bytes;
};

struct FatEntry {
  static constexpr uint16_t ptx = 1;

  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t bytes;
  uint32_t compressed_bytes, unused[2], architecture;
};

}  // namespace

std::string_view ptx_in(const void *wrapper, unsigned architecture) {
  const char *data = static_cast<const FatWrapper *>(wrapper)->data;
  const auto &header = *reinterpret_cast<const FatHeader *>(data);
  std::string_view text;
  unsigned newest = 0;
  for (uint64_t at = header.header_bytes; at < header.header_bytes + header.entries_bytes;) {
    const auto &entry = *reinterpret_cast<const FatEntry *>(data + at);
    at += entry.header_bytes;
    if (entry.kind == FatEntry::ptx && entry.compressed_bytes == 0 && entry.architecture > newest &&
        entry.architecture <= architecture) {
      newest = entry.architecture;
      text = {data + at, entry.bytes};
    }
    at += entry.bytes;
  }
  if (newest != 0) return text.substr(0, text.find('\0'));
  throw Unsupported(
      concat("a kernel that has no PTX for sm_", architecture, ", as when it needs a newer GPU"));
}

}  // namespace cudalabs::sim
