#include "simulator/checks/bounds.h"

#include <sys/mman.h>
#include <unistd.h>

#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

bool is_mapped_on_host(uint64_t address) {
  const uint64_t page = address - address % sysconf(_SC_PAGESIZE);
  return msync(reinterpret_cast<void *>(page), 1, MS_ASYNC) == 0;  // NOLINT(*-int-to-ptr)
}

Report bad_access(const Warp &warp, unsigned lane, const char *title, Use use,
                  const std::string &what) {
  return Report(warp.launch, title)
      .add({warp.site(), warp.thread(lane)}, concat(verb_of(use), " ", what));
}

}  // namespace

void fail_on_stray_address(const Warp &warp, unsigned lane, uint64_t address, Use use,
                           const Region *freed) {
  if (freed != nullptr) {
    bad_access(warp, lane, "a use of freed memory", use, freed->name)
        .fail("It was freed before this. Free memory only after the last kernel that uses it.");
  }
  if (address < 1ULL << 32 && !is_mapped_on_host(address)) {
    bad_access(warp, lane, "a null pointer", use, concat("address ", address))
        .fail("The pointer was never set, or its cudaMalloc failed.");
  }
  if (is_mapped_on_host(address)) {
    bad_access(warp, lane, "a host pointer", use, "the host's memory")
        .fail(
            "A kernel can use only device memory: cudaMalloc some, and cudaMemcpy the data to it.");
  }
  bad_access(warp, lane, "an access out of bounds", use, "an address that is far from any memory")
      .fail("The pointer or the index is garbage. Has an unsigned index wrapped below zero?");
}

void fail_in_region(const Warp &warp, unsigned lane, uint64_t address, unsigned bytes, Use use,
                    const Region &region, size_t size) {
  const auto offset = static_cast<int64_t>(address - region.address);
  const std::string what =
      concat(bytes, bytes == 1 ? " byte" : " bytes", " at byte ", offset, " of ", region.name);
  if (offset >= 0 && offset + bytes <= static_cast<int64_t>(size)) {
    bad_access(warp, lane, "a misaligned address", use, what)
        .fail(concat("The address must be a multiple of ", bytes, ", and it is ", address % bytes,
                     " past one. Take the elements before the first multiple one at a time."));
  }
  const bool is_dynamic = &region == warp.block.shared.data();
  bad_access(warp, lane, "an access out of bounds", use, concat(what, ", which has ", size))
      .fail(is_dynamic
                ? "Its size in bytes is the third argument in <<<...>>>."
                : "Compare the index with the size first. A grid often has threads to spare.");
}

void fail_on_fragment_alignment(const Warp &warp) {
  Report(warp.launch, "a misaligned address")
      .add({warp.site(), warp.thread(0)}, "moves a fragment")
      .fail("Its address must be a multiple of 32 bytes, and its leading dimension of 16 bytes.");
}

void fail_on_read_only(const Warp &warp, unsigned lane, uint64_t address, Use use,
                       const Region &region) {
  bad_access(warp, lane, "a write to read-only memory", use,
             concat("byte ", address - region.address, " of ", region.name))
      .fail("It must stay as it is. To change data, copy it to the workspace first.");
}

}  // namespace cudalabs::sim
