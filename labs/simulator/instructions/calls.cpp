// Calls and returns. Arguments and results are copied between the two frames in local memory.
#include "simulator/instructions/builtins.h"
#include "simulator/program/addresses.h"

namespace cudalabs::sim {
namespace {

constexpr unsigned deepest_call = 1000;

void copy_variables(Warp &warp, Lanes lanes, const Frame &to_frame,
                    const std::vector<FrameVariable> &to, const Frame &from_frame,
                    const std::vector<FrameVariable> &from) {
  Region &stacks = warp.stacks;
  for (size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
    const uint32_t target = to_frame.local_start + to[i].offset;
    const uint32_t source = from_frame.local_start + from[i].offset;
    const uint32_t bytes = std::min(to[i].bytes, from[i].bytes);
    const auto copy_by = [&](auto step) {
      for (uint32_t at = 0; at < bytes; at += step) {
        for (const unsigned lane : Each{lanes}) {
          const size_t here = place_in_stacks(target + at, lane);
          const size_t there = place_in_stacks(source + at, lane);
          std::memcpy(stacks.data() + here, stacks.data() + there, step);
          stacks.set_undefined_bits(here, step, stacks.undefined_bits(there, step));
        }
      }
    };
    (target | source | bytes) % 4 == 0 ? copy_by(std::integral_constant<unsigned, 4>())
                                       : copy_by(std::integral_constant<unsigned, 1>());
  }
}

void call_routine(Warp &warp, const Instruction &op, Lanes lanes, const Routine &routine) {
  const Frame &caller = *warp.path.frame;
  if (caller.depth == deepest_call) {
    Report(warp.launch, "a stack overflow")
        .add({warp.site(), warp.thread(first_of(lanes))},
             concat("is ", deepest_call, " calls deep"))
        .fail("A GPU's stacks are small. Does the recursion end?");
  }
  const Frame &callee = caller.after_call(warp.path.pc - 1, warp.site(), routine);
  warp.start_frame(callee, lanes);
  copy_variables(warp, lanes, callee, routine.parameters, caller, op.arguments);
  warp.jump(lanes, routine.start, callee);
}

void call_through_pointer(Warp &warp, const Instruction &op, Lanes lanes) {
  const Program &program = warp.launch.program;
  const Vector<uint64_t> pointers = warp.registers.read<uint64_t>(op.in[0]);
  while (lanes != 0) {
    const uint64_t pointer = pointers[first_of(lanes)];
    const auto routine = std::ranges::find(program.routines, pointer, &Routine::address);
    if (routine == program.routines.end()) {
      Report(warp.launch, "a bad function pointer")
          .add({warp.site(), warp.thread(first_of(lanes))}, "calls what is no device function")
          .fail(
              "A pointer to a function, or an object with virtual ones, must be made on the GPU.");
    }
    const Lanes alike =
        lanes & lanes_where([&](unsigned lane) { return pointers[lane] == pointer; });
    call_routine(warp, op, alike, *routine);
    lanes &= ~alike;
  }
}

void call_builtin(Warp &warp, const Instruction &op, Lanes lanes) {
  const Builtin builtin = builtin_named(op.statement->operands[op.mode].name);
  for (const unsigned lane : Each{lanes}) {
    const auto place_of = [&](const FrameVariable &variable) {
      return place_in_stacks(warp.path.frame->local_start + variable.offset, lane);
    };
    uint64_t arguments[2] = {};
    for (size_t i = 0; i < std::min<size_t>(op.arguments.size(), 2); ++i) {
      std::memcpy(&arguments[i], warp.stacks.data() + place_of(op.arguments[i]),
                  std::min(op.arguments[i].bytes, 8U));
    }
    const uint64_t value = builtin(warp, lane, arguments);
    for (const FrameVariable &result : op.results) {
      std::memcpy(warp.stacks.data() + place_of(result), &value, std::min(result.bytes, 8U));
      warp.stacks.set_undefined_bits(place_of(result), std::min(result.bytes, 8U), 0);
    }
  }
}

// call (results), function, (arguments), prototype
void decode_call(Decoder &decoder) {
  Instruction &op = decoder.op;
  Linker &linker = decoder.linker;
  const auto take_list = [&](std::vector<FrameVariable> &variables) {
    if (decoder.peek() == nullptr || decoder.peek()->form != Operand::Form::list) return false;
    for (const Operand &item : decoder.take_operand().items) {
      const auto variable = linker.find_frame_variable(item.name);
      decoder.require(variable.has_value());
      variables.push_back(*variable);
    }
    return true;
  };
  decoder.take("uni");
  op.effect = Effect::call;
  op.mode = take_list(op.results);
  const Operand &callee = decoder.take_operand();
  take_list(op.arguments);
  if (linker.find_register(callee.name)) {
    op.in = {decoder.value_of(callee, u64)};
    decoder.take_operand();
    linker.link_every_function();
    op.run = call_through_pointer;
  } else if (const auto routine = linker.routine_for(callee.name)) {
    op.targets = {*routine};
    op.run = [](Warp &warp, const Instruction &it, Lanes lanes) {
      call_routine(warp, it, lanes, warp.launch.program.routines[it.targets[0]]);
    };
  } else {
    op.run = call_builtin;
  }
}

void run_return(Warp &warp, const Instruction & /*op*/, Lanes lanes) {
  const Frame &frame = *warp.path.frame;
  if (frame.caller == nullptr) return warp.exit(lanes);
  const Instruction &call = warp.launch.program.code[frame.call];
  copy_variables(warp, lanes, *frame.caller, call.results, frame, frame.routine->results);
  warp.jump(lanes, frame.call + 1, *frame.caller);
}

void decode_return(Decoder &decoder) {
  decoder.take("uni");
  decoder.op.effect = Effect::leave;
  decoder.op.run = run_return;
}

}  // namespace

Opcodes call_opcodes() { return {{"call", decode_call}, {"ret", decode_return}}; }

}  // namespace cudalabs::sim
