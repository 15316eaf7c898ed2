#include "simulator/memory/access.h"

#include "simulator/checks/bounds.h"
#include "simulator/checks/races.h"
#include "simulator/machine/launch.h"
#include "simulator/program/addresses.h"

namespace cudalabs::sim {
namespace {

Region *region_near(Warp &warp, uint64_t address) {
  switch (window_of(address)) {
    case Window::shared: {
      const uint64_t zone = offset_in_window(address) >> shared_zone_shift;
      return zone < warp.block.shared.size() ? &warp.block.shared[zone] : nullptr;
    }
    case Window::local:
      return &warp.stacks;
    case Window::parameters:
      return &warp.launch.parameters;
    default:
      return warp.launch.memory.find(address);
  }
}

// A copy of a size that the compiler knows is a single move.
void with_size(unsigned bytes, auto act) {
  if (bytes == 4) return act(std::integral_constant<unsigned, 4>());
  if (bytes == 16) return act(std::integral_constant<unsigned, 16>());
  if (bytes == 8) return act(std::integral_constant<unsigned, 8>());
  if (bytes == 1) return act(std::integral_constant<unsigned, 1>());
  act(std::integral_constant<unsigned, 2>());
}

// In local memory, the same address is another place for each thread.
bool are_one_place(const Addresses &addresses) {
  return addresses.front() == addresses.back() && window_of(addresses[0]) != Window::local &&
         std::equal(addresses.begin() + 1, addresses.end(), addresses.begin());
}

void note_undefined(const Access &access, Packet &packet) {
  for (const unsigned lane : Each{access.lanes}) {
    const unsigned bits = access.region->undefined_bits(access.offsets[lane], access.bytes);
    if (bits == 0) continue;
    packet.undefined_bits[lane] = bits;
    packet.incomplete |= only(lane);
    packet.incomplete_in = access.region;
  }
}

// Returns the lanes that stored what was there already.
Lanes write_data(const Access &access, const Packet &packet) {
  Region &region = *access.region;
  if (region.is_all_defined() && (packet.incomplete & access.lanes) != 0 &&
      window_of(region.address) != Window::host) {
    region.undefine(0, 0);
  }
  Lanes unchanged = 0;
  with_size(access.bytes, [&](auto bytes) {
    for (const unsigned lane : Each{access.lanes}) {
      const uint32_t offset = access.offsets[lane];
      bool is_same = std::memcmp(region.data() + offset, packet.data[lane], bytes) == 0;
      std::memcpy(region.data() + offset, packet.data[lane], bytes);
      if (!region.is_all_defined()) {
        const unsigned bits = has(packet.incomplete, lane) ? packet.undefined_bits[lane] : 0;
        is_same &= region.undefined_bits(offset, bytes) == bits;
        region.set_undefined_bits(offset, bytes, bits);
      }
      unchanged |= Lanes{is_same} << lane;
    }
  });
  return unchanged;
}

}  // namespace

Addresses addresses_of(Warp &warp, const Register &base, uint64_t offset, Space space) {
  const uint64_t kept = space == Space::shared ? UINT32_MAX : UINT64_MAX;
  const uint64_t window = space == Space::shared ? address_in(Window::shared, 0) : 0;
  Addresses addresses;
  const auto add_to = [&](const auto &bases) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      addresses[lane] = ((bases[lane] + offset) & kept) | window;
  };
  base.file == longs ? add_to(warp.registers.read<uint64_t>(base))
                     : add_to(warp.registers.read<uint32_t>(base));
  return addresses;
}

Access locate(Warp &warp, const Addresses &addresses, Lanes lanes, unsigned bytes, Use use) {
  const unsigned first = first_of(lanes);
  Region *region = region_near(warp, addresses[first]);
  if (region == nullptr || region->is_freed)
    fail_on_stray_address(warp, first, addresses[first], use, region);

  Access access{region, lanes, bytes};
  const bool is_local = region->space == Space::local;
  const uint64_t start = region->address;
  const uint32_t size = is_local ? warp.path.frame->local_end : region->bytes();
  Vector<uint32_t> high_halves;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    access.offsets[lane] = addresses[lane] - start;
    high_halves[lane] = (addresses[lane] - start) >> 32;
  }
  const uint32_t starts = size < bytes ? 0 : size - bytes + 1, low_bits = start;
  access.lanes &= lanes_where([&](unsigned lane) {
    const uint32_t offset = access.offsets[lane];
    return (offset < starts) & ((high_halves[lane] | ((offset + low_bits) & (bytes - 1))) == 0);
  });
  if (!has(access.lanes, first))
    fail_in_region(warp, first, addresses[first], bytes, use, *region, size);
  if (region->is_read_only && (use == plain_write || use == atomic_write))
    fail_on_read_only(warp, first, addresses[first], use, *region);

  if (is_local) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      access.offsets[lane] = place_in_stacks(access.offsets[lane], lane);
    return access;
  }
  warp.path.last_access = warp.place_in_kernel();
  if (region->space == Space::global) warp.launch.touch(*region, access.offsets[first]);
  if (window_of(start) == Window::host) {
    HostTraffic &traffic = warp.launch.gpu.host_traffic;
    if (use == plain_write) traffic.add(region, std::popcount(access.lanes) * bytes);
    if (use == plain_read) traffic.take_back(*region, std::popcount(access.lanes) * bytes);
  }
  if (warp.launch.counter != nullptr) warp.launch.counter->add_request(warp, access, use);
  return access;
}

void load(Warp &warp, const Addresses &addresses, Lanes lanes, unsigned bytes, Packet &packet) {
  const Instruction &op = warp.instruction();
  packet.incomplete = 0;
  // Often all lanes read the same place. The first and the last can then stand for the rest.
  if (lanes == all_lanes && op.strength == Strength::plain && warp.launch.counter == nullptr &&
      are_one_place(addresses)) {
    load(warp, addresses, only(0) | only(warp_size - 1), bytes, packet);
    for (unsigned lane = 1; lane < warp_size; ++lane)
      std::memcpy(packet.data[lane], packet.data[0], 16);
    if (packet.incomplete == 0) return;
    packet.incomplete = all_lanes;
    return packet.undefined_bits.fill(uint16_t{packet.undefined_bits[0]});
  }
  while (lanes != 0) {
    const Access access = locate(warp, addresses, lanes, bytes, plain_read);
    const Region &region = *access.region;
    with_size(bytes, [&, data = region.data()](auto size) {
      for (const unsigned lane : Each{access.lanes})
        std::memcpy(packet.data[lane], data + access.offsets[lane], size);
    });
    if (!region.is_all_defined()) note_undefined(access, packet);
    if (op.strength != Strength::plain) {
      warp.note_polling(addresses[first_of(access.lanes)]);
      acquire(warp, access);
    }
    check_for_races(warp, access, counts_as_atomic(warp, region) ? atomic_read : plain_read);
    lanes &= ~access.lanes;
  }
}

void store(Warp &warp, const Addresses &addresses, Lanes lanes, unsigned bytes,
           const Packet &packet) {
  while (lanes != 0) {
    const Access access = locate(warp, addresses, lanes, bytes, plain_write);
    const Lanes unchanged = write_data(access, packet);
    const bool is_atomic = counts_as_atomic(warp, *access.region);
    check_for_races(warp, access, is_atomic ? atomic_write : plain_write, unchanged);
    lanes &= ~access.lanes;
  }
}

uint64_t load_one(Warp &warp, unsigned lane, uint64_t address, unsigned bytes) {
  Addresses addresses;
  addresses.fill(address);
  const Access access = locate(warp, addresses, only(lane), bytes, plain_read);
  uint64_t value = 0;
  std::memcpy(&value, access.region->data() + access.offsets[lane], bytes);
  return value;
}

}  // namespace cudalabs::sim
