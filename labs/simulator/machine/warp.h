// Runs 32 threads. Those that are at the same instruction run it together.
#pragma once

#include "simulator/checks/ordering.h"
#include "simulator/machine/registers.h"
#include "simulator/memory/access.h"

namespace cudalabs::sim {

class Block;
class Launch;

// Lanes that are at the same place.
struct Path {
  enum State : uint8_t { ready, deferred, at_barrier, at_meeting };

  Lanes lanes = 0;
  uint32_t pc = 0;
  const Frame *frame = nullptr;
  State state = ready;
  uint8_t barrier = 0;
  uint32_t last_access = 0;  // Of shared or global memory, as from place_in_kernel().
};

// A cp.async that has not been waited for.
struct PendingCopy {
  Addresses to;
  Lanes lanes;
  unsigned bytes;
  uint32_t pc;
  Packet packet;
  Vector<uint32_t> commits_since{};
};

class Warp {
 public:
  Warp(Block &its_block, unsigned its_number);
  void start(Lanes lanes);

  enum Turn { blocked, polled, worked };
  // Runs up to `steps` instructions. It is blocked if every lane has ended or waits for its block.
  Turn run(int steps);

  // While an instruction runs, `path.pc` is already that of the next.
  const Instruction &instruction() const { return code_[path.pc - 1]; }
  uint32_t place_in_kernel() const {
    return path.frame->depth == 0 ? path.pc - 1 : path.frame->call_in_kernel;
  }
  // The instruction to blame: this one, or else the user's call that led to it.
  uint32_t site_of(uint32_t pc, const Frame &frame) const {
    return code_[pc].users_place != 0 || frame.depth == 0 ? pc : frame.users_call;
  }
  uint32_t site() const { return site_of(path.pc - 1, *path.frame); }
  ThreadId thread(unsigned lane) const { return first_thread_ + lane; }

  // Each takes these lanes out of the running path.
  void jump(Lanes lanes, uint32_t pc, const Frame &frame);
  void wait(Lanes lanes, Path::State state, unsigned barrier = 0);
  void exit(Lanes lanes);
  // Waiting lanes go on, after the instruction that they waited at.
  void resume(Lanes lanes);

  // The running lanes have looked at something that only others can change, and left it as it was.
  void note_polling(uint64_t what) {
    polls_ += what == std::exchange(last_polled_, what) ? patience : 1;
  }
  void end_turn() { steps_left_ = 0; }
  // Makes room for a call, and gives these lanes their frame pointer.
  void start_frame(const Frame &frame, Lanes lanes);

  Launch &launch;
  Block &block;
  const unsigned number;
  Registers registers;
  Region stacks;
  Lanes live = 0;
  Path path;                 // The one that runs. It has no lanes between turns.
  std::vector<Path> others;  // A waiting one has the `pc` of the instruction that it waits at.
  Lanes carry = 0;
  Undefined spilled;  // The latest undefined value that went to local memory.
  std::vector<PendingCopy> copies;
  WarpClocks clocks;

 private:
  // A loop that polls this often, or twice in the same place, is waiting for another thread.
  static constexpr unsigned patience = 40;

  Path split_off(Lanes lanes);
  void park(const Path &parked);
  bool choose_path();
  void run_path();

  const Instruction *code_;
  ThreadId first_thread_ = 0;
  int steps_left_ = 0;
  unsigned polls_ = 0;
  uint64_t last_polled_ = 0;
  bool must_choose_ = false;
};

}  // namespace cudalabs::sim
