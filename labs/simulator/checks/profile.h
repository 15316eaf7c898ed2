// What the profiler learns: each instruction's counts, and the costliest request that it made.
#pragma once

#include "simulator/counts.h"
#include "simulator/machine/launch.h"

namespace cudalabs::sim {

constexpr unsigned banks = 32, bank_bytes = 4, sector_bytes = 32;

// What one warp asks of global or shared memory with one instruction of machine code.
struct Request {
  Space space = Space::global;
  Access::Kind kind = Access::read;
  unsigned bytes = 0;  // Of each lane.
  Lanes lanes = 0;
  bool takes_turns = false;  // Lanes with the same address are served one after the other.
  Addresses addresses{};
};

// How the memory serves a request. The cost is in sectors for global memory, and in wavefronts for
// shared memory.
struct Service {
  unsigned cost = 0;
  unsigned least_cost = 0;  // With the best layout of the same data.
  // When each lane is served, from 0: its wavefront, or how often its sector was needed before.
  Vector<uint8_t> turns{};
  Lanes delayed = 0;  // The lanes that wait for another with the same bank or address.
};

Service serve(const Request &request);
// The lanes that have the same address as an earlier lane.
unsigned count_repeats(const Request &request);

// A request that really happened, and who made it.
struct Example {
  Request request;
  Service service;
  unsigned bytes_in_ptx = 0;  // Fewer than the request's, if the assembler merges several accesses.
  uint64_t block = 0;
  unsigned warp = 0;
  Dimensions grid_size{};
  uint64_t region_address = 0;
  std::string region_title;
  std::optional<SourceLine> allocated_at;
};

// All requests of one instruction to one kind of memory.
struct AccessProfile {
  uint32_t pc = 0;
  uint64_t requests = 0, cost = 0, least_cost = 0;
  Example costliest;
};

struct SiteProfile {
  Metrics counts;
  std::vector<AccessProfile> accesses;
};

// All launches of one kernel.
struct KernelProfile {
  const Program *program = nullptr;
  std::vector<SiteProfile> sites;
};

using Profile = std::vector<KernelProfile>;  // In the order of the first launches.

// Adds each launch to `profile`, as far as it gets. It needs Gpu::mimics_hardware.
std::unique_ptr<Observer> make_profiler(Profile &profile);

// The sums over all kernels.
std::vector<LineCounts> counts_by_line(const Profile &profile);

}  // namespace cudalabs::sim
