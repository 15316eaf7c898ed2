#include "simulator/machine/warp.h"

#include "simulator/checks/undefined.h"
#include "simulator/machine/launch.h"
#include "simulator/machine/meeting.h"
#include "simulator/program/addresses.h"

namespace cudalabs::sim {
namespace {

// By the order of the code, where a function's code stands in the place of its call.
bool is_before(const Path &one, const Path &other) {
  const Frame *a = one.frame, *b = other.frame;
  uint32_t a_place = 2 * one.pc, b_place = 2 * other.pc;
  while (a != b) {
    const bool lifts_a = a->depth >= b->depth;
    (lifts_a ? a_place : b_place) = 2 * (lifts_a ? a : b)->call + 1;
    (lifts_a ? a : b) = (lifts_a ? a : b)->caller;
  }
  return a_place < b_place;
}

}  // namespace

Warp::Warp(Block &its_block, unsigned its_number)
    : launch(its_block.launch),
      block(its_block),
      number(its_number),
      registers(launch.program),
      stacks("local memory", Space::local, address_in(Window::local, 0), 0),
      code_(launch.program.code.data()) {}

void Warp::start(Lanes lanes) {
  first_thread_ = block.number << thread_bits | number * warp_size;
  live = lanes;
  path = {lanes, 0, &launch.first_frame};
  copies.clear();
  clocks.reset();
  registers.define_all();
  spilled = {};
  start_frame(launch.first_frame, lanes);
  park(split_off(lanes));
}

void Warp::start_frame(const Frame &frame, Lanes lanes) {
  const size_t needed = round_up(frame.local_end, 16) * warp_size;
  if (stacks.bytes() < needed) stacks.grow(2 * needed);
  registers.enter(frame);
  if (frame.routine->frame_bytes == 0) return;
  Vector<uint64_t> pointer;
  pointer.fill(address_in(Window::local, frame.local_start));
  registers.write({.file = longs}, pointer, lanes);
  for (size_t at = frame.local_start + frame.routine->locals_start; at < frame.local_end;
       at += 16) {
    for (const unsigned lane : Each{lanes})
      stacks.set_undefined_bits(place_in_stacks(at, lane), 16, UINT16_MAX);
  }
}

Warp::Turn Warp::run(int steps) {
  for (Path &other : others) {
    if (other.state == Path::deferred) other.state = Path::ready;
  }
  polls_ = 0;
  steps_left_ = steps;
  Turn turn = blocked;
  while (steps_left_ > 0 && choose_path()) {
    run_path();
    if (path.lanes != 0) park(split_off(path.lanes));
    turn = std::ranges::count(others, Path::deferred, &Path::state) > 0 ? std::max(turn, polled)
                                                                        : worked;
  }
  return turn;
}

// The path that is farthest behind runs, so that it catches up with the others and joins them.
bool Warp::choose_path() {
  Path *chosen = nullptr;
  for (Path &other : others) {
    if (other.state == Path::ready && (chosen == nullptr || is_before(other, *chosen)))
      chosen = &other;
  }
  if (chosen == nullptr) return false;
  path = *chosen;
  *chosen = others.back();
  others.pop_back();
  registers.enter(*path.frame);
  return true;
}

void Warp::run_path() {
  uint32_t join = UINT32_MAX;
  for (const Path &other : others) {
    if (other.frame == path.frame && other.pc > path.pc) join = std::min(join, other.pc);
  }
  Counter *const counter = launch.counter;
  must_choose_ = false;
  uint64_t steps = 0;
  do {
    const Instruction &op = code_[path.pc++];
    const Lanes lanes = op.guard ? path.lanes & registers.read_predicate(*op.guard) : path.lanes;
    if (registers.has_undefined()) follow_undefined(*this, op, lanes);
    if (counter != nullptr) counter->add_instruction(*this);
    if (lanes != 0) op.run(*this, op, lanes);
    ++steps;
  } while (--steps_left_ > 0 && !must_choose_ && path.pc != join);
  launch.steps += steps;
}

Path Warp::split_off(Lanes lanes) {
  Path part = path;
  part.lanes = lanes;
  path.lanes &= ~lanes;
  must_choose_ = true;
  return part;
}

void Warp::park(const Path &parked) {
  const auto can_join = [&](const Path &other) {
    return other.pc == parked.pc && other.frame == parked.frame &&
           (other.state <= Path::deferred
                ? parked.state <= Path::deferred
                : other.state == parked.state && other.barrier == parked.barrier);
  };
  const auto found = std::ranges::find_if(others, can_join);
  if (found == others.end()) return others.push_back(parked);
  found->lanes |= parked.lanes;
  found->state = std::min(found->state, parked.state);
  found->last_access = std::max(found->last_access, parked.last_access);
}

void Warp::jump(Lanes lanes, uint32_t pc, const Frame &frame) {
  const bool is_waiting = polls_ >= patience && pc < path.pc && &frame == path.frame;
  if (lanes == path.lanes && others.empty() && !is_waiting) {
    if (&frame != path.frame) registers.enter(frame);
    path.pc = pc;
    path.frame = &frame;
    return;
  }
  const bool diverges = lanes != path.lanes;
  Path moved = split_off(lanes);
  moved.pc = pc;
  moved.frame = &frame;
  if (is_waiting) {
    moved.state = Path::deferred;
    polls_ = 0;
    launch.steps += 100;  // So that a wait without end is soon called a hang.
  } else if (diverges && launch.may_stay_apart()) {
    // Nothing says that lanes join again after an `if`. Now and then, one side runs on alone.
    (is_before(moved, path) ? moved : path).state = Path::deferred;
  }
  park(moved);
}

void Warp::wait(Lanes lanes, Path::State state, unsigned barrier) {
  Path waiting = split_off(lanes);
  --waiting.pc;
  waiting.state = state;
  waiting.barrier = barrier;
  park(waiting);
}

void Warp::resume(Lanes lanes) {
  for (size_t i = others.size(); i-- > 0;) {
    Path resumed = others[i];
    resumed.lanes &= lanes;
    if (resumed.lanes == 0) continue;
    lanes &= ~resumed.lanes;
    others[i].lanes &= ~resumed.lanes;
    if (others[i].lanes == 0) others.erase(others.begin() + i);
    ++resumed.pc;
    resumed.state = Path::ready;
    park(resumed);
  }
}

void Warp::exit(Lanes lanes) {
  const Path ended = split_off(lanes);
  live &= ~lanes;
  block.barriers.leave(*this, ended);
  if (live != 0) hold_meetings(*this);
  launch.note_progress();
}

}  // namespace cudalabs::sim
