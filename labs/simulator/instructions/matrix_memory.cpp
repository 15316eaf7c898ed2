// Moves the tensor cores' fragments between memory and registers.
#include "simulator/checks/bounds.h"
#include "simulator/instructions/matrix.h"
#include "simulator/instructions/memory.h"
#include "simulator/machine/meeting.h"

namespace cudalabs::sim {
namespace {

constexpr uint32_t is_transposed = 1;

// Calls `move` with the addresses of the lanes' elements from number `i` on, and their size in
// bytes: a lane's whole run, or where the matrix is transposed in memory, a single element.
void for_each_piece(Warp &warp, const Instruction &op, unsigned elements, auto move) {
  const Fragment &fragment = op.matrices[0];
  const Addresses starts = addresses_of(warp, op);
  const uint64_t stride = warp.registers.read<uint32_t>(op.in.back())[0];
  const unsigned size = fragment.element.bytes(),
                 step = op.mode == is_transposed ? 1 : fragment.run();
  if (starts[0] % 16 != 0 || stride * size % 16 != 0) fail_on_fragment_alignment(warp);
  for (unsigned i = 0; i < elements; i += step) {
    Addresses addresses;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const uint64_t row = fragment.row(lane, i), column = fragment.column(lane, i);
      addresses[lane] = starts[lane] + size * (op.mode == is_transposed ? column * stride + row
                                                                        : row * stride + column);
    }
    move(addresses, i * size, step * size);
  }
}

// With room to spare, so that a whole lane of a packet can be copied to any place.
using LaneBytes = Vector<std::array<std::byte, 48>>;

void load_fragment(Warp &warp, const Instruction &op, Lanes lanes) {
  if (!gather_whole_warp(warp, lanes)) return;
  LaneBytes bytes;
  const unsigned elements = op.out.size() * op.matrices[0].per_register();
  for_each_piece(warp, op, elements, [&](const Addresses &addresses, unsigned at, unsigned size) {
    Packet packet;
    load(warp, addresses, lanes, size, packet);
    for (const unsigned lane : Each{lanes}) std::memcpy(&bytes[lane][at], packet.data[lane], 16);
  });
  for (size_t i = 0; i < op.out.size(); ++i) {
    const unsigned size = op.out[i].type.bytes();
    Vector<uint64_t> values{};
    for (const unsigned lane : Each{lanes}) std::memcpy(&values[lane], &bytes[lane][i * size], 8);
    warp.registers.write_any(op.out[i], values, lanes);
  }
}

void store_fragment(Warp &warp, const Instruction &op, Lanes lanes) {
  if (!gather_whole_warp(warp, lanes)) return;
  LaneBytes bytes;
  const Fragment &fragment = op.matrices[0];
  for (size_t i = 0; i < fragment.registers(); ++i) {
    const unsigned size = op.in[i + 1].type.bytes();
    const Vector<uint64_t> values = warp.registers.read_any(op.in[i + 1]);
    for (const unsigned lane : Each{lanes}) std::memcpy(&bytes[lane][i * size], &values[lane], 8);
  }
  const unsigned elements = fragment.registers() * fragment.per_register();
  for_each_piece(warp, op, elements, [&](const Addresses &addresses, unsigned at, unsigned size) {
    Packet packet;
    for (const unsigned lane : Each{lanes}) std::memcpy(packet.data[lane], &bytes[lane][at], 16);
    store(warp, addresses, lanes, size, packet);
  });
}

// Eight lanes give the rows of each 8 by 8 matrix of 16-bit values.
void load_matrices(Warp &warp, const Instruction &op, Lanes lanes) {
  if (!gather_whole_warp(warp, lanes)) return;
  Packet rows;
  load(warp, addresses_of(warp, op), all_lanes >> (warp_size - 8 * op.out.size()), 16, rows);
  for (size_t i = 0; i < op.out.size(); ++i) {
    const auto element = [&](unsigned row, unsigned column) {
      if (op.mode == is_transposed) std::swap(row, column);
      uint16_t value = 0;
      std::memcpy(&value, rows.data[8 * i + row] + sizeof value * column, sizeof value);
      return uint64_t{value};
    };
    Vector<uint64_t> values;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      values[lane] = element(lane / 4, lane % 4 * 2) | element(lane / 4, lane % 4 * 2 + 1) << 16;
    warp.registers.write_any(op.out[i], values, lanes);
  }
}

}  // namespace

void decode_fragment_move(Decoder &decoder, bool is_load) {
  enum { a, b };
  Instruction &op = decoder.op;
  const unsigned which = decoder.need_one_of({"a", "b", "c", "d"});
  const auto [m, n, k] = take_shape(decoder);
  op.mode = decoder.need_one_of({"row", "col"}) ^ (which == b);
  decoder.take_space();
  const Fragment fragment{decoder.take_type(), which == b ? n : m, which <= b ? k : n, which > b};
  op.matrices = {fragment};
  const Type type = fragment.register_type();
  if (!is_load) decoder.address();
  const unsigned count = is_load ? decoder.outputs(type) : decoder.inputs(type);
  decoder.require(count >= fragment.registers() && count * type.bytes() <= 32);
  if (is_load) decoder.address();
  const unsigned packed = op.mode == is_transposed ? fragment.rows : fragment.columns;
  decoder.peek() != nullptr ? decoder.input(u32)
                            : op.in.push_back(decoder.linker.constant(packed, u32));
  op.effect = is_load ? Effect::load : Effect::store;
  op.run = is_load ? load_fragment : store_fragment;
}

void decode_matrix_load(Decoder &decoder) {
  Instruction &op = decoder.op;
  decoder.require(decoder.take("sync") && decoder.take("aligned") && decoder.take("m8n8"));
  const unsigned matrices = 1 << decoder.need_one_of({"x1", "x2", "x4"});
  op.mode = decoder.take("trans");
  decoder.take_space();
  decoder.require(decoder.take_type().bits == 16 && decoder.outputs(u32) == matrices);
  decoder.address();
  op.effect = Effect::load;
  op.run = load_matrices;
}

}  // namespace cudalabs::sim
