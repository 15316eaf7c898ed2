// What kernels did that costs time on a GPU.
#pragma once

#include <cstdint>
#include <string>

namespace cudalabs::sim {

// A request is one instruction of one warp that goes to memory.
struct Counts {
  uint64_t launches = 0;
  uint64_t instructions = 0, idle_lanes = 0;  // Of warps, and their lanes that sat out.
  uint64_t global_requests = 0, sectors = 0;  // A sector is 32 aligned bytes.
  uint64_t wide_loads = 0;                    // Global requests that read 16 bytes a lane.
  // A wavefront is one pass of the 32 banks. Conflicts are those that other addresses would save.
  uint64_t shared_requests = 0, wavefronts = 0, bank_conflicts = 0;
  // Of threads, and those that share their address with an earlier lane of their request.
  uint64_t global_atomics = 0, shared_atomics = 0, colliding_atomics = 0;
  uint64_t barriers = 0;  // Of blocks.

  Counts &operator+=(const Counts &more);
};

using Count = uint64_t Counts::*;
struct CountField {
  const char *name;
  Count member;
};
constexpr CountField count_fields[] = {{"launches", &Counts::launches},
                                       {"instructions", &Counts::instructions},
                                       {"idle_lanes", &Counts::idle_lanes},
                                       {"global_requests", &Counts::global_requests},
                                       {"sectors", &Counts::sectors},
                                       {"wide_loads", &Counts::wide_loads},
                                       {"shared_requests", &Counts::shared_requests},
                                       {"wavefronts", &Counts::wavefronts},
                                       {"bank_conflicts", &Counts::bank_conflicts},
                                       {"global_atomics", &Counts::global_atomics},
                                       {"shared_atomics", &Counts::shared_atomics},
                                       {"colliding_atomics", &Counts::colliding_atomics},
                                       {"barriers", &Counts::barriers}};

inline Counts &Counts::operator+=(const Counts &more) {
  for (const auto &[name, member] : count_fields) this->*member += more.*member;
  return *this;
}

struct LineCounts {
  std::string file;
  unsigned line;
  std::string source;
  Counts counts;
};

}  // namespace cudalabs::sim
