#include "simulator/checks/undefined.h"

#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

Lanes lanes_that_are(const Registers &registers, const Register &input, bool is_true) {
  const Vector<uint64_t> values = registers.read_any(input);
  const Lanes lanes = lanes_where([&](unsigned lane) { return (values[lane] != 0) == is_true; });
  return lanes & ~registers.undefined(input).lanes;
}

// The lanes in which an input makes no difference to the result.
Lanes lanes_that_ignore(const Registers &registers, const Instruction &op, size_t input) {
  if (input >= 2) return 0;
  if (op.effect == Effect::select) return lanes_that_are(registers, op.in[2], input == 1);
  if (op.effect != Effect::multiply && op.effect != Effect::either) return 0;
  return lanes_that_are(registers, op.in[1 - input], op.effect == Effect::either);
}

const char *advice_for(const Block &block, const Region &region) {
  if (region.space == Space::shared && block.barriers.had_early_exit()) {
    return "Some threads of this block returned before a barrier, perhaps without writing their "
           "part. Keep them to the end, and put the `if` around the loads and stores instead.";
  }
  if (region.space == Space::shared) {
    return "Shared memory starts as garbage. Write all that is read, and call __syncthreads() in "
           "between. An atomic does not count, nor does a cp.async before its wait.";
  }
  if (region.space == Space::local) return "A local array starts as garbage. Give it = {}.";
  return "Device memory starts as garbage. Clear it first, as with cudaMemsetAsync(..., stream), "
         "whose size is in bytes.";
}

}  // namespace

void follow_undefined(Warp &warp, const Instruction &op, Lanes lanes) {
  Registers &registers = warp.registers;
  if (op.guard)
    require_defined(warp, registers.undefined(*op.guard), warp.path.lanes, "branches on");
  if (op.effect == Effect::collective) return;  // Those see to it themselves.

  Undefined result;
  for (size_t i = 0; i < op.in.size(); ++i) {
    Undefined state = registers.undefined(op.in[i]);
    if ((state.lanes & lanes) == 0 || op.effect == Effect::matrix) continue;
    if (op.effect < Effect::matrix) {
      state.lanes &= lanes & ~lanes_that_ignore(registers, op, i);
      if (state.lanes != 0) result = {state.lanes | result.lanes, state.site, state.region};
    } else if (op.effect >= Effect::branch) {
      require_defined(warp, state, lanes, "branches on");
    } else if (i == 0 || op.effect != Effect::store) {
      require_defined(warp, state, lanes, i == 0 ? "makes an address from" : "does an atomic with");
    }
  }
  for (const Register &output : op.out) registers.set_undefined(output, lanes, result);
}

void mark_undefined(Warp &warp, const Register &loaded, Lanes lanes, const Region &region) {
  const Instruction &op = warp.instruction();
  Undefined state{lanes, warp.site(), &region};
  if (region.space == Space::local && warp.spilled.lanes != 0) {
    // Most likely it is that value again, as when a debug build passes it to a function.
    state = {lanes, warp.spilled.site, warp.spilled.region};
  } else if (op.is_in_library && op.effect == Effect::load && region.space != Space::global) {
    return;  // CUB fills a short last tile with whatever is there, and drops it later.
  }
  warp.registers.set_undefined(loaded, lanes, state);
}

void require_defined(Warp &warp, const Undefined &state, Lanes lanes, const char *use) {
  if ((state.lanes & lanes) == 0 || warp.launch.undefined_use) return;
  const ThreadId thread = warp.thread(first_of(state.lanes & lanes));
  const Region *region = state.region;
  Report report(warp.launch, region ? "a read of uninitialized memory" : "a bad warp mask");
  report.add({state.site, thread},
             region ? "reads a part of " + region->name + " that nothing has written"
                    : "shuffles from a lane that has ended, or is not in the mask");
  if (line_of(warp.launch.program, state.site) != line_of(warp.launch.program, warp.site()))
    report.add({warp.site(), thread}, concat(use, " that value"));
  warp.launch.undefined_use = report.with_advice(
      region ? advice_for(warp.block, *region)
             : "Keep every lane in the shuffle, and give those with no data a neutral value.");
}

}  // namespace cudalabs::sim
