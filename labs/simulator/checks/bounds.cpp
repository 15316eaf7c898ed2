// Explains a bad address: a null or host pointer, freed memory, an index out of bounds, a
// misaligned access, or a write to read-only memory. The machine halts before any of these is made.
#include <sys/mman.h>
#include <unistd.h>

#include "simulator/checks/checks.h"

namespace cudalabs::sim {
namespace {

bool is_mapped_on_host(uint64_t address) {
  const uint64_t page = address - address % sysconf(_SC_PAGESIZE);
  return msync(reinterpret_cast<void *>(page), 1, MS_ASYNC) == 0;  // NOLINT(*-int-to-ptr)
}

void explain_address(const Warp &warp, unsigned lane, uint64_t address, const Access &access) {
  const auto fail = [&](const char *title, const std::string &what, const std::string &advice) {
    Report(warp.launch, title)
        .add(warp.here(lane), verb_of(access.kind) + (" " + what))
        .fail(advice);
  };
  const Region *region = access.region;
  if (region == nullptr && !is_mapped_on_host(address))
    region = warp.gpu.memory.find_freed_on_host(address);
  if (region == nullptr) {
    if (is_mapped_on_host(address)) {
      fail("a host pointer", "the host's memory",
           "A kernel can use only device memory: cudaMalloc some, and cudaMemcpy the data to it.");
    }
    if (address >> 32 == 0) {
      fail("a null pointer", concat("address ", address),
           "The pointer was never set, or its cudaMalloc failed.");
    }
    return fail("an access out of bounds", "an address that is far from any memory",
                "The pointer or the index is garbage. Has an unsigned index wrapped below zero?");
  }
  if (region->is_freed) {
    fail("a use of freed memory", region->title(),
         "It was freed before this. Free memory only after the last kernel that uses it.");
  }
  const int64_t offset = address - region->address, bytes = access.bytes;
  const int64_t size = warp.usable_bytes(*region);
  const std::string where = concat("byte ", offset, " of ", region->title());
  const std::string what = concat(bytes, bytes == 1 ? " byte at " : " bytes at ", where);
  if (offset < 0 || offset > size - bytes) {
    const bool is_dynamic_shared = region == warp.block.shared.data();
    fail("an access out of bounds", concat(what, ", which has ", size),
         is_dynamic_shared
             ? "Its size in bytes is the third argument in <<<...>>>."
             : "Check the index against the size. A grid often has more threads than elements.");
  }
  if (address % bytes != 0) {
    fail("a misaligned address", what,
         concat("The address must be a multiple of ", bytes, ", and it is ", address % bytes,
                " past one. Handle the first few elements one at a time, up to a multiple."));
  }
  fail("a write to read-only memory", where,
       "A kernel may not change it. Copy the data to the workspace, and change the copy.");
}

struct BoundsCheck : Observer {
  void on_halt(Warp &warp, const Halt &halt) override {
    if (halt.cause == Halt::bad_address)
      explain_address(warp, halt.lane, halt.operand, *halt.access);
    if (halt.cause != Halt::misaligned_fragment) return;
    Report(warp.launch, "a misaligned address")
        .add(warp.here(0), "moves a fragment")
        .fail("Its address must be a multiple of 32 bytes, and its leading dimension of 16 bytes.");
  }
};

}  // namespace

std::unique_ptr<Observer> make_bounds_check() { return std::make_unique<BoundsCheck>(); }

}  // namespace cudalabs::sim
