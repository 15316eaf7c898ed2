// What the race checker remembers of a region: who has lately used each word of it, and how.
#pragma once

#include <vector>

#include "simulator/program/lanes.h"

namespace cudalabs::sim {

// A block's number in the grid, and in the low ten bits a thread's number in the block.
using ThreadId = uint32_t;
constexpr unsigned thread_bits = 10;

using Time = uint32_t;  // Goes up at each barrier or fence of a launch. 0 is before the launch.

struct Record {
  Time time = 0;
  ThreadId thread = 0;
  uint32_t site = 0;  // The instruction to blame.
};

// Two records stand for any number of threads: the latest, and the one farthest from it. Whoever
// comes next is then as far from one of these two as from any.
struct History {
  Record latest, other;
};

// Each has a history of its own, or a thread's atomic would wipe out the evidence of a store.
enum Use : uint8_t { plain_read, plain_write, atomic_read, atomic_write };
constexpr unsigned use_count = 4;

struct ShadowPage {
  static constexpr unsigned bytes = 1024;

  std::array<std::vector<History>, use_count> histories;  // Empty until there is such a use.
  unsigned shift = 2;  // A history covers a word, until something smaller is used in this page.

  History &history(Use use, size_t offset) {
    if (histories[use].empty()) histories[use].resize(bytes >> shift);
    return histories[use][offset % bytes >> shift];
  }

  void split_into_bytes() {
    for (std::vector<History> &of_words : histories) {
      std::vector<History> of_bytes(4 * of_words.size());
      for (size_t i = 0; i < of_bytes.size(); ++i) of_bytes[i] = of_words[i / 4];
      of_words = std::move(of_bytes);
    }
    shift = 0;
  }
};

// One use of a region by some lanes of a warp.
struct Visit {
  Use use;
  unsigned bytes;
  Lanes lanes;
  Record lane_zero;  // As for lane 0. Lane N's thread is N higher.
  Time barrier;      // The block's latest.
  Vector<uint32_t> offsets;
};

struct Shadow {
  std::vector<ShadowPage> pages;         // Empty if the region cannot have a race.
  std::array<Time, use_count> latest{};  // Of any word.
  // Visits that are not in the pages yet. Between two barriers, a region is mostly only read, or
  // only added to, and then nobody ever asks for them.
  std::vector<Visit> backlog;

  void cover(size_t bytes) { pages.resize((bytes + ShadowPage::bytes - 1) / ShadowPage::bytes); }
  ShadowPage &page_at(size_t offset) { return pages[offset / ShadowPage::bytes]; }
};

}  // namespace cudalabs::sim
