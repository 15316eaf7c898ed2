#include "simulator/checks/races.h"

#include "simulator/checks/value_flow.h"
#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

constexpr bool is_read(Use use) { return use == plain_read || use == atomic_read; }
constexpr bool is_atomic(Use use) { return use == atomic_read || use == atomic_write; }
constexpr bool can_race(Use a, Use b) {
  return !(is_read(a) && is_read(b)) && !(is_atomic(a) && is_atomic(b));
}

struct Side {
  Record record;
  Use use;
};

const char *advice_for(const Side &a, const Side &b) {
  const ThreadId distance = a.record.thread ^ b.record.thread;
  const auto [first, second] = std::minmax(a.use, b.use);
  if (distance >> thread_bits == 0 && first == plain_write && second == plain_write)
    return "Give each thread a place of its own, use an atomic, or put __syncthreads() between "
           "them.";
  if (distance >> thread_bits == 0 && second == atomic_write)
    return "Nothing makes one wait for the other. Put __syncthreads() between them.";
  if (distance >> thread_bits == 0) {
    return "To update a shared value, use an atomic such as atomicAdd. To pass one on, put "
           "__syncthreads() between the two: even the lanes of a warp do not keep step.";
  }
  if (second != atomic_write) {
    return "Blocks run in any order, and __syncthreads() stops only its own. To update a value, "
           "use "
           "an atomic such as atomicAdd. To pass one on, use a second kernel.";
  }
  return first == plain_write
             ? "Blocks run in any order. Clear counters before the kernel that adds to them, with "
               "cudaMemsetAsync, and change them afterwards in a second kernel."
             : "Blocks run in any order. Read the totals in a second kernel, or in the last block "
               "to count itself finished after a __threadfence().";
}

Report race_report(const Warp &warp, const Region &region, size_t offset, const Side &a,
                   const Side &b, const char *title) {
  Report report(warp.launch, concat(title, " on byte ", offset, " of ", region.name));
  for (const auto &[record, use] : {a, b})
    report.add({record.site, record.thread}, concat(verb_of(use), " it"));
  return report;
}

// A read whose value only steers a branch or feeds an atomicCAS is a common habit, and mostly safe.
[[gnu::noinline]] void judge(Warp &warp, const Region &region, size_t offset, const Side &earlier,
                             const Side &later) {
  Launch &launch = warp.launch;
  if (is_read(earlier.use) || is_read(later.use)) {
    const uint32_t site = (is_read(earlier.use) ? earlier : later).record.site;
    const auto [known, is_new] = launch.harmful_reads.try_emplace(site);
    if (is_new) known->second = reaches_memory(launch.program, site);
    if (!known->second && is_new) {
      race_report(warp, region, offset, earlier, later, "a read that races")
          .warn(
              "Its value reaches only a branch or an atomicCAS: that is safe if an old value will "
              "do.");
    }
    if (!known->second) return;
  }
  throw Race(race_report(warp, region, offset, earlier, later, "a race")
                 .with_advice(advice_for(earlier, later)));
}

class RaceCheck {
 public:
  RaceCheck(Warp &warp, const Access &access)
      : warp_(warp),
        access_(access),
        ordering_(warp.launch.ordering),
        barrier_(warp.block.clocks.barrier),
        horizon_(access.region->space == Space::shared ? barrier_ : 1) {}

  template <Use Now>
  void run(Lanes unchanged) const {
    ShadowPage *const pages = access_.region->shadow.data();
    Record record{ordering_.now(), 0, warp_.site()};
    for (const unsigned lane : Each{access_.lanes}) {
      const size_t start = access_.offsets[lane];
      ShadowPage &page = pages[start / ShadowPage::bytes];
      if (access_.bytes < 4 && page.shift != 0) page.split_into_bytes();
      record.thread = warp_.thread(lane);
      const bool changes = !has(unchanged, lane);
      for (size_t offset = start; offset < start + access_.bytes; offset += 1 << page.shift) {
        // Storing what is there already can harm only an atomic, which might have changed it.
        if (changes) compare<Now, plain_read>(page, offset, record);
        if (changes) compare<Now, atomic_read>(page, offset, record);
        if (changes) compare<Now, plain_write>(page, offset, record);
        compare<Now, atomic_write>(page, offset, record);
        History &history = page.history(Now, offset);
        if (Now == plain_write && changes) history.latest = history.other = {};
        remember(history, record);
      }
    }
  }

  // Atomics with the suffix _block are atomic only within their block.
  void check_scope() const {
    for (const unsigned lane : Each{access_.lanes}) {
      const size_t offset = access_.offsets[lane];
      const auto [latest, other] =
          access_.region->shadow[offset / ShadowPage::bytes].history(atomic_write, offset);
      if ((latest.thread ^ other.thread) >> thread_bits == 0) continue;
      if (ordering_.is_before(other, warp_, lane)) continue;
      throw Race(race_report(warp_, *access_.region, offset, {other, atomic_write},
                             {latest, atomic_write}, "a race")
                     .with_advice("Between blocks, use an atomic without the suffix _block."));
    }
  }

 private:
  template <Use Now, Use Then>
  void compare(ShadowPage &page, size_t offset, const Record &now) const {
    if constexpr (can_race(Now, Then)) {
      if (page.histories[Then].empty()) return;
      const History &history = page.history(Then, offset);
      if (history.latest.time >= horizon_) compare_closely(history, Then, offset, {now, Now});
    }
  }

  [[gnu::noinline]] void compare_closely(const History &history, Use then, size_t offset,
                                         const Side &now) const {
    // Several threads have stored the same value, and the reader may well be one of them.
    if (then == plain_write && is_read(now.use) && history.other.time >= horizon_) return;
    for (const Record &earlier : {history.latest, history.other}) {
      if (earlier.time < horizon_) continue;
      if (!ordering_.is_before(earlier, warp_, now.record.thread % warp_size))
        judge(warp_, *access_.region, offset, {earlier, then}, now);
    }
  }

  // How far a record is from a thread: in its warp, its block or neither. 0 if it cannot race.
  ThreadId distance(const Record &record, ThreadId thread) const {
    const ThreadId apart = record.thread ^ thread;
    return record.time < (apart >> thread_bits == 0 ? barrier_ : horizon_) ? 0 : apart;
  }

  void remember(History &history, const Record &record) const {
    if (distance(history.latest, record.thread) > distance(history.other, record.thread))
      history.other = history.latest;
    history.latest = record;
  }

  Warp &warp_;
  const Access &access_;
  const Ordering &ordering_;
  const Time barrier_;
  const Time horizon_;  // Records from before it are ordered before every thread that comes here.
};

}  // namespace

void check_for_races(Warp &warp, const Access &access, Use use, Lanes unchanged) {
  if (access.region->shadow.empty()) return;  // It is read-only, or a thread's own.
  const RaceCheck check(warp, access);
  if (use == plain_read) check.run<plain_read>(0);
  if (use == plain_write) check.run<plain_write>(unchanged);
  if (use == atomic_read) check.run<atomic_read>(0);
  if (use == atomic_write) check.run<atomic_write>(unchanged);
  const Instruction &op = warp.instruction();
  if (op.effect == Effect::atomic && op.strength == Strength::block &&
      access.region->space == Space::global) {
    check.check_scope();
  }
}

void acquire(Warp &warp, const Access &access) {
  if (access.region->shadow.empty() || !warp.launch.ordering.has_fences()) return;
  for (const unsigned lane : Each{access.lanes}) {
    const size_t offset = access.offsets[lane];
    ShadowPage &page = access.region->shadow[offset / ShadowPage::bytes];
    for (const Use use : {plain_write, atomic_write}) {
      if (!page.histories[use].empty())
        warp.launch.ordering.acquire(warp, only(lane), page.history(use, offset).latest.time);
    }
  }
}

}  // namespace cudalabs::sim
