// A warp's loads, stores and atomics, with every check on the way.
#pragma once

#include "simulator/memory/region.h"
#include "simulator/program/program.h"

namespace cudalabs::sim {

using Addresses = Vector<uint64_t>;

// Those lanes of a request that fall in one region. Each has an aligned run of up to 16 bytes.
struct Access {
  Region *region;
  Lanes lanes;
  unsigned bytes;
  Vector<uint32_t> offsets;  // Into the region's data.
};

// What the lanes load or store.
struct Packet {
  alignas(16) std::byte data[warp_size][16];
  Vector<uint16_t> undefined_bits;  // These matter only for the lanes in `incomplete`.
  Lanes incomplete = 0;
  const Region *incomplete_in = nullptr;
};

// A register plus an offset, as generic addresses.
Addresses addresses_of(Warp &warp, const Register &base, uint64_t offset, Space space);

// Each of these throws ProgramFault for a bad address or a race.
void load(Warp &warp, const Addresses &addresses, Lanes lanes, unsigned bytes, Packet &packet);
void store(Warp &warp, const Addresses &addresses, Lanes lanes, unsigned bytes,
           const Packet &packet);

// The first part of an atomic or any other request. It leaves out the lanes in other regions.
Access locate(Warp &warp, const Addresses &addresses, Lanes lanes, unsigned bytes, Use use);

// For printf and its like, which read one thread's memory.
uint64_t load_one(Warp &warp, unsigned lane, uint64_t address, unsigned bytes);

// A warp's stacks are interleaved, 16 bytes at a time, so that they can grow.
constexpr size_t place_in_stacks(size_t offset, unsigned lane) {
  return (offset / 16 * warp_size + lane) * 16 + offset % 16;
}

}  // namespace cudalabs::sim
