#include "simulator/checks/synchronization.h"

#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

constexpr const char *missed_barrier = "a barrier that not every thread reaches";
constexpr const char *barrier_advice =
    "Every thread of a block must come to the same __syncthreads(), the same number of times. Take "
    "it out of any `if` or loop whose condition differs between threads.";

[[noreturn]] void fail_at_barrier(const Launch &launch, Actor waiter, Actor other,
                                  const char *deed) {
  Report report(launch, missed_barrier);
  throw MissedBarrier(
      report.add(waiter, "waits at this barrier").add(other, deed).with_advice(barrier_advice));
}

// Within the kernel's own code.
bool leads_to(const Program &program, uint32_t from, uint32_t to) {
  std::vector<bool> seen(program.kernel().end);
  for (std::vector<uint32_t> waiting = {from}; !waiting.empty();) {
    const uint32_t pc = waiting.back();
    waiting.pop_back();
    if (pc == to) return true;
    if (pc >= seen.size() || seen[pc]) continue;
    seen[pc] = true;
    const Instruction &op = program.code[pc];
    if (op.effect == Effect::branch)
      waiting.insert(waiting.end(), op.targets.begin(), op.targets.end());
    if (op.guard || (op.effect != Effect::branch && op.effect != Effect::leave))
      waiting.push_back(pc + 1);
  }
  return false;
}

Actor actor_of(const Warp &warp, const Path &path) {
  return {warp.site_of(path.pc, *path.frame), warp.thread(first_of(path.lanes))};
}

std::string mask_text(Lanes mask) { return concat("0x", std::hex, mask); }

// Lanes wait at a warp function for one that will not come, or that has another mask.
[[noreturn]] void fail_on_meeting(Warp &warp, const Path &waiting) {
  const auto deed_of = [&](const Path &path, unsigned lane) -> std::pair<Lanes, std::string> {
    const Instruction &op = warp.launch.program.code[path.pc];
    if (path.state != Path::at_meeting) return {0, "waits at a barrier"};
    if (op.effect != Effect::collective) return {all_lanes, "waits for all 32 lanes of its warp"};
    warp.registers.enter(*path.frame);
    const Lanes mask = warp.registers.read<uint32_t>(op.in.back())[lane];
    return {mask, "waits for the lanes " + mask_text(mask)};
  };
  const auto [mask, deed] = deed_of(waiting, first_of(waiting.lanes));
  Report report(warp.launch, "a bad warp mask");
  report.add(actor_of(warp, waiting), deed);
  const auto add_one_that_differs = [&, &wanted = mask] {
    for (const Path &other : warp.others) {
      for (const unsigned lane : Each{other.lanes & wanted}) {
        const auto [its_mask, its_deed] = deed_of(other, lane);
        if (&other == &waiting && its_mask == wanted) continue;
        report.add({actor_of(warp, other).site, warp.thread(lane)}, its_deed);
        return;
      }
    }
  };
  add_one_that_differs();
  report.fail(
      "Every lane in a mask must make that call, with that mask. Take the call out of the `if`, or "
      "get the mask from __ballot_sync before it.");
}

}  // namespace

void check_same_barrier(const Launch &launch, Actor first, Actor second) {
  const std::vector<Instruction> &code = launch.program.code;
  // The compiler may have made two copies of one.
  if (code[first.site].statement->place == code[second.site].statement->place) return;
  fail_at_barrier(launch, first, second, "comes to another");
}

void check_early_exit(const Launch &launch, Actor waiter, uint32_t barrier_in_kernel,
                      Actor leaver) {
  if (leaver.site <= barrier_in_kernel) return;
  if (!leads_to(launch.program, barrier_in_kernel, leaver.site)) return;
  if (leads_to(launch.program, leaver.site, barrier_in_kernel)) return;
  fail_at_barrier(launch, waiter, leaver, "has gone past it");
}

void fail_on_foreign_mask(const Warp &warp, unsigned lane, Lanes mask) {
  Report(warp.launch, "a bad warp mask")
      .add({warp.site(), warp.thread(lane)},
           concat("is lane ", lane, ", and gives the mask ", mask_text(mask)))
      .fail("A mask has a bit for each lane that makes the call, this one included.");
}

void fail_on_deadlock(Block &block) {
  Report report(block.launch, missed_barrier);
  std::set<uint32_t> sites;
  for (Warp &warp : block.warps) {
    for (const Path &path : warp.others) {
      if (path.state == Path::at_meeting) fail_on_meeting(warp, path);
      const Actor actor = actor_of(warp, path);
      if (sites.insert(actor.site).second) report.add(actor, "waits here for ever");
    }
  }
  report.fail(barrier_advice);
}

void fail_on_hang(std::span<Block *const> resident) {
  Report report(resident[0]->launch, "a hang");
  const auto add_one_that_runs = [&] {
    for (const Warp &warp : resident[0]->warps) {
      const auto running = std::ranges::min_element(warp.others, {}, &Path::state);
      if (running == warp.others.end() || running->state > Path::deferred) continue;
      report.add(actor_of(warp, *running), "is still in this loop");
      return;
    }
  };
  add_one_that_runs();
  report.fail(
      "For 2^26 instructions, no thread has ended or reached new memory. Does the loop's index "
      "move, or wrap? Does it wait for a block that cannot start until this one ends?");
}

}  // namespace cudalabs::sim
