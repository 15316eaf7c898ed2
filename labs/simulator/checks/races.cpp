#include "simulator/checks/races.h"

#include "simulator/checks/race_report.h"
#include "simulator/checks/value_flow.h"
#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

constexpr bool can_race(Use a, Use b) {
  return !(is_read(a) && is_read(b)) && !(is_atomic(a) && is_atomic(b));
}

class RaceCheck {
 public:
  RaceCheck(Warp &warp, Region &region)
      : warp_(warp),
        region_(region),
        shadow_(region.shadow),
        horizon_(region.space == Space::shared ? warp.block.clocks.barrier : 1) {}

  void add(const Visit &visit, Lanes unchanged) const {
    std::array<bool, use_count> is_rival{};
    for (unsigned use = 0; use < use_count; ++use)
      is_rival[use] = can_race(visit.use, Use(use)) && shadow_.latest[use] >= horizon_;
    is_rival[plain_write] |= visit.use == plain_write;  // Its own lanes may race.
    shadow_.latest[visit.use] = visit.lane_zero.time;
    if (is_rival == decltype(is_rival){}) return put_off(visit);

    catch_up();
    for_each_cell(visit, [&](ShadowPage &page, size_t offset, const Record &record) {
      // Storing what is there already can harm only an atomic, which might have changed it.
      const bool changes = !has(unchanged, record.thread % warp_size);
      for (const Use use : {plain_read, plain_write, atomic_read, atomic_write}) {
        if (!is_rival[use] || page.histories[use].empty()) continue;
        const History &history = page.history(use, offset);
        if (history.latest.time >= horizon_ && (changes || use == atomic_write))
          compare(history, use, offset, {record, visit.use});
      }
      History &history = page.history(visit.use, offset);
      if (visit.use == plain_write && changes) history = {};
      remember(history, record, visit.barrier);
    });
  }

  // Atomics with the suffix _block are atomic only within their block.
  void check_scope(const Visit &visit) const {
    catch_up();
    for_each_cell(visit, [&](ShadowPage &page, size_t offset, const Record &record) {
      const Record other = page.history(atomic_write, offset).other;
      if ((record.thread ^ other.thread) >> thread_bits != 0 && !is_ordered(other, record))
        judge_race(warp_, region_, offset, {other, atomic_write}, {record, atomic_write});
    });
  }

  void catch_up() const {
    drop_stale_backlog();
    for (const Visit &visit : shadow_.backlog) {
      for_each_cell(visit, [&](ShadowPage &page, size_t offset, const Record &record) {
        remember(page.history(visit.use, offset), record, visit.barrier);
      });
    }
    shadow_.backlog.clear();
  }

 private:
  void drop_stale_backlog() const {
    if (!shadow_.backlog.empty() && shadow_.backlog.back().lane_zero.time < horizon_)
      shadow_.backlog.clear();
  }

  // The backlog grows no larger than the pages would.
  void put_off(const Visit &visit) const {
    drop_stale_backlog();
    shadow_.backlog.push_back(visit);
    if (shadow_.backlog.size() > 2048 + region_.bytes() / 64) catch_up();
  }

  // Calls `act` for each word or byte of each lane.
  template <class Act>
  void for_each_cell(const Visit &visit, Act act) const {
    Record record = visit.lane_zero;
    for (const unsigned lane : Each{visit.lanes}) {
      const size_t start = visit.offsets[lane];
      ShadowPage &page = shadow_.page_at(start);
      if (visit.bytes < 4 && page.shift != 0) page.split_into_bytes();
      record.thread = visit.lane_zero.thread + lane;
      for (size_t offset = start; offset < start + visit.bytes; offset += 1 << page.shift)
        act(page, offset, record);
    }
  }

  bool is_ordered(const Record &earlier, const Record &now) const {
    return earlier.time < horizon_ || earlier.thread == now.thread ||
           warp_.launch.ordering.is_before(earlier, warp_, now.thread % warp_size);
  }

  void compare(const History &history, Use use, size_t offset, const Side &now) const {
    // Several threads have stored the same value, and the reader may well be one of them.
    if (use == plain_write && is_read(now.use) && history.other.time >= horizon_) return;
    for (const Record *earlier : {&history.latest, &history.other}) {
      if (!is_ordered(*earlier, now.record))
        judge_race(warp_, region_, offset, {*earlier, use}, now);
    }
  }

  void remember(History &history, const Record &record, Time barrier) const {
    // Threads of one warp are near, and those of two blocks far. What cannot race is nearest.
    const auto distance = [&](const Record &earlier) {
      const ThreadId apart = earlier.thread ^ record.thread;
      return earlier.time < (apart >> thread_bits == 0 ? barrier : horizon_) ? 0 : apart;
    };
    if (distance(history.latest) > distance(history.other)) history.other = history.latest;
    history.latest = record;
  }

  Warp &warp_;
  Region &region_;
  Shadow &shadow_;
  const Time horizon_;  // Records from before it are ordered before every thread that comes here.
};

}  // namespace

bool counts_as_atomic(Warp &warp, const Region &region) {
  const Instruction &op = warp.instruction();
  if (op.strength != Strength::is_volatile) return op.strength != Strength::plain;
  if (region.space != Space::global) return false;
  if (op.effect == Effect::store || op.is_in_library) return true;
  const auto [known, is_new] = warp.launch.flag_reads.try_emplace(warp.path.pc - 1);
  if (is_new) known->second = steers_branch(warp.launch.program, known->first);
  return known->second;
}

void check_for_races(Warp &warp, const Access &access, Use use, Lanes unchanged) {
  Region &region = *access.region;
  if (region.shadow.pages.empty()) return;
  const Record record{warp.launch.ordering.now(), warp.thread(0), warp.site()};
  const Visit visit{use,           access.bytes, access.lanes, record, warp.block.clocks.barrier,
                    access.offsets};
  const RaceCheck check(warp, region);
  check.add(visit, unchanged);
  if (use == atomic_write && warp.instruction().strength == Strength::block &&
      region.space == Space::global)
    check.check_scope(visit);
}

void acquire(Warp &warp, const Access &access) {
  Shadow &shadow = access.region->shadow;
  if (shadow.pages.empty() || !warp.launch.ordering.has_fences()) return;
  RaceCheck(warp, *access.region).catch_up();
  Vector<Time> written{};
  for (const unsigned lane : Each{access.lanes}) {
    const size_t offset = access.offsets[lane];
    ShadowPage &page = shadow.page_at(offset);
    for (const Use use : {plain_write, atomic_write}) {
      if (!page.histories[use].empty())
        written[lane] = std::max(written[lane], page.history(use, offset).latest.time);
    }
  }
  acquire(warp, written);
}

}  // namespace cudalabs::sim
