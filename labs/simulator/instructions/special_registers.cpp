#include "simulator/instructions/special_registers.h"

namespace cudalabs::sim {
namespace {

// `Value` takes the warp, the lane and the axis.
template <class Value>
Handler special(Value /*value*/) {
  return [](Warp &warp, const Instruction &op, Lanes lanes) {
    Vector<uint64_t> values;
    if constexpr (std::invocable<Value, Warp &, unsigned>) {
      values.fill(Value()(warp, op.mode));
    } else {
      for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = Value()(warp, op.mode, lane);
    }
    warp.registers.write_any(op.out[0], values, lanes);
  };
}

// A thread that reads the clock is probably waiting for it.
uint64_t read_clock(Warp &warp) {
  warp.note_polling(warp.path.pc);
  return ++warp.launch.steps;
}

const std::map<std::string_view, Handler> &special_registers() {
  using Axis = unsigned;
  const Handler clock = special([](Warp &warp, Axis) { return read_clock(warp); });
  static const std::map<std::string_view, Handler> table = {
      {"%tid", special([](Warp &warp, Axis axis, unsigned lane) {
         return warp.launch.thread_indexes[axis][size_t{warp.number} * warp_size + lane];
       })},
      {"%ntid", special([](Warp &warp, Axis axis) { return warp.launch.shape.block[axis]; })},
      {"%ctaid", special([](Warp &warp, Axis axis) { return warp.block.index[axis]; })},
      {"%nctaid", special([](Warp &warp, Axis axis) { return warp.launch.shape.grid[axis]; })},
      {"%laneid", special([](Warp &, Axis, unsigned lane) { return lane; })},
      {"%lanemask_eq", special([](Warp &, Axis, unsigned lane) { return only(lane); })},
      {"%lanemask_lt", special([](Warp &, Axis, unsigned lane) { return only(lane) - 1; })},
      {"%lanemask_le", special([](Warp &, Axis, unsigned lane) { return 2 * only(lane) - 1; })},
      {"%lanemask_ge", special([](Warp &, Axis, unsigned lane) { return -only(lane); })},
      {"%lanemask_gt", special([](Warp &, Axis, unsigned lane) { return 2 * -only(lane); })},
      {"%warpid", special([](Warp &warp, Axis) { return warp.number; })},
      {"%nwarpid", special([](Warp &, Axis) { return 64; })},
      {"%smid",
       special([](Warp &warp, Axis) { return warp.block.number % warp.launch.shape.sms; })},
      {"%nsmid", special([](Warp &warp, Axis) { return warp.launch.shape.sms; })},
      {"%dynamic_smem_size",
       special([](Warp &warp, Axis) { return warp.launch.shape.dynamic_shared_bytes; })},
      {"%envreg1", special([](Warp &warp, Axis) { return warp.launch.shape.grid_barrier >> 32; })},
      {"%envreg2", special([](Warp &warp, Axis) { return warp.launch.shape.grid_barrier; })},
      {"%clock", clock},
      {"%clock64", clock},
      {"%globaltimer", clock}};
  return table;
}

}  // namespace

bool decode_special_register(Decoder &decoder, std::string_view name) {
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) {
    decoder.op.mode = name.back() - 'x';
    name.remove_suffix(2);
  }
  const auto found = special_registers().find(name);
  if (found == special_registers().end()) return false;
  decoder.op.run = found->second;
  return true;
}

}  // namespace cudalabs::sim
