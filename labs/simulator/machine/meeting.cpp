#include "simulator/machine/meeting.h"

#include "simulator/checks/synchronization.h"
#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

// Some lanes of a meeting, and where they are.
struct Party {
  Lanes lanes;
  const Instruction *op;
  const Frame *frame;
};

void hold(Warp &warp, std::span<const Party> parties) {
  Registers &registers = warp.registers;
  Meeting meeting(warp);
  meeting.site = warp.site_of(parties[0].op - warp.launch.program.code.data(), *parties[0].frame);
  for (const auto &[lanes, op, frame] : parties) {
    registers.enter(*frame);
    for (size_t i = 0; i + 1 < op->in.size(); ++i) {
      const Vector<uint64_t> values = registers.read_any(op->in[i]);
      if (meeting.lanes == 0) meeting.in[i] = values;
      for (const unsigned lane : Each{meeting.lanes == 0 ? 0 : lanes})
        meeting.in[i][lane] = values[lane];
    }
    Undefined undefined = registers.undefined(op->in[0]);
    undefined.lanes = (undefined.lanes & lanes) | meeting.undefined.lanes;
    if (undefined.lanes != meeting.undefined.lanes) meeting.undefined = undefined;
    meeting.lanes |= lanes;
  }
  parties[0].op->collective(*parties[0].op, meeting);
  warp.clocks.share_acquired(meeting.lanes);
  for (const auto &[lanes, op, frame] : parties) {
    registers.enter(*frame);
    for (size_t i = 0; i < op->out.size(); ++i) {
      registers.write_any(op->out[i], meeting.out[i], lanes);
      registers.set_undefined(op->out[i], lanes, i == 0 ? meeting.undefined : Undefined{});
    }
  }
}

Lanes lanes_with_mask(const Vector<uint32_t> &masks, Lanes mask, Lanes live) {
  return lanes_where([&](unsigned lane) { return (masks[lane] & live) == mask; });
}

// Returns the lanes that have met.
Lanes try_meeting(Warp &warp, const Instruction &op, Lanes mask) {
  std::vector<Party> parties;
  Lanes present = 0;
  for (const Path &other : warp.others) {
    const Instruction &its = warp.launch.program.code[other.pc];
    if (other.state != Path::at_meeting || its.collective != op.collective || its.mode != op.mode)
      continue;
    warp.registers.enter(*other.frame);
    const auto &masks = warp.registers.read<uint32_t>(its.in.back());
    const Lanes lanes = other.lanes & mask & lanes_with_mask(masks, mask, warp.live);
    if (lanes != 0) parties.push_back({lanes, &its, other.frame});
    present |= lanes;
  }
  if (present != mask) return 0;
  hold(warp, parties);
  return mask;
}

}  // namespace

void meet(Warp &warp, const Instruction &op, Lanes lanes) {
  const Vector<uint32_t> masks = warp.registers.read<uint32_t>(op.in.back());
  const Lanes strangers =
      lanes & lanes_where([&](unsigned lane) { return !has(masks[lane], lane); });
  if (strangers != 0) fail_on_foreign_mask(warp, first_of(strangers), masks[first_of(strangers)]);

  Lanes waiting = 0;
  while (lanes != 0) {
    const Lanes mask = masks[first_of(lanes)] & warp.live;
    const Party party{lanes & lanes_with_mask(masks, mask, warp.live), &op, warp.path.frame};
    if (party.lanes == mask) hold(warp, {&party, 1});
    if (party.lanes != mask) waiting |= party.lanes;
    lanes &= ~party.lanes;
  }
  if (waiting == 0) return;
  warp.wait(waiting, Path::at_meeting);
  hold_meetings(warp);
}

void hold_meetings(Warp &warp) {
  Lanes met = 0;
  for (const Path &other : warp.others) {
    const Instruction &op = warp.launch.program.code[other.pc];
    if (other.state != Path::at_meeting || op.effect != Effect::collective) continue;
    for (Lanes left = other.lanes & ~met; left != 0;) {
      warp.registers.enter(*other.frame);
      const Lanes mask = warp.registers.read<uint32_t>(op.in.back())[first_of(left)] & warp.live;
      if ((mask & met) == 0) met |= try_meeting(warp, op, mask);
      left &= ~mask;
    }
  }
  if (met != 0) warp.resume(met);
}

bool gather_whole_warp(Warp &warp, Lanes lanes) {
  if (lanes == all_lanes) return true;
  warp.wait(lanes, Path::at_meeting);
  if (warp.others.size() == 1 && warp.others[0].lanes == all_lanes)
    warp.others[0].state = Path::ready;
  return false;
}

}  // namespace cudalabs::sim
