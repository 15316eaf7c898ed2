// Loads, stores and fences.
#include "simulator/instructions/memory.h"

#include "simulator/checks/undefined.h"
#include "simulator/program/addresses.h"

namespace cudalabs::sim {
namespace {

// Those lanes in which every byte of element number `index` is undefined. Where only some are, the
// rest is likely to be padding, or past the end of a text.
Lanes undefined_lanes(const Packet &packet, unsigned index, unsigned bytes) {
  const unsigned bits = ((1U << bytes) - 1) << index * bytes;
  Lanes lanes = 0;
  for (const unsigned lane : Each{packet.incomplete})
    lanes |= Lanes{(packet.undefined_bits[lane] & bits) == bits} << lane;
  return lanes;
}

// T is the element in memory, and Stored a lane of the register, which may be wider.
template <class T, class Stored>
void run_load(Warp &warp, const Instruction &op, Lanes lanes) {
  Packet packet;
  load(warp, addresses_of(warp, op), lanes, op.out.size() * sizeof(T), packet);
  for (size_t i = 0; i < op.out.size(); ++i) {
    Vector<Stored> values;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      T element;
      std::memcpy(&element, packet.data[lane] + i * sizeof(T), sizeof(T));
      values[lane] = static_cast<Stored>(+element);
    }
    warp.registers.write(op.out[i], values, lanes);
    if (const Lanes undefined = undefined_lanes(packet, i, sizeof(T)))
      mark_undefined(warp, op.out[i], undefined, *packet.incomplete_in);
  }
}

// Every warp starts with several of these, and all its lanes get the same.
void load_parameter(Warp &warp, const Instruction &op, Lanes lanes) {
  const unsigned bytes = op.type.bytes();
  for (size_t i = 0; i < op.out.size(); ++i) {
    const uint64_t offset = offset_in_window(op.offset) + i * bytes;
    uint64_t value = 0;
    if (offset + bytes <= warp.launch.parameters.bytes())
      std::memcpy(&value, warp.launch.parameters.data() + offset, bytes);
    Vector<uint64_t> values;
    values.fill(op.type.extend(value));
    warp.registers.write_any(op.out[i], values, lanes);
  }
}

void pass_on_undefined(Warp &warp, const Instruction &op, Lanes lanes, const Addresses &addresses,
                       Packet &packet) {
  packet.undefined_bits = {};
  const unsigned bytes = op.type.bytes();
  Lanes all_undefined = lanes;  // A vector with only some undefined elements is a padded one.
  Undefined state;
  for (size_t i = 0; i + 1 < op.in.size(); ++i) {
    state = warp.registers.undefined(op.in[i + 1]);
    all_undefined &= state.lanes;
    for (const unsigned lane : Each{state.lanes & lanes}) {
      packet.incomplete |= only(lane);
      packet.undefined_bits[lane] |= ((1U << bytes) - 1) << i * bytes;
      if (window_of(addresses[lane]) == Window::local) warp.spilled = state;
    }
  }
  for (const unsigned lane : Each{all_undefined}) {
    if (window_of(addresses[lane]) < Window::shared)
      require_defined(warp, state, only(lane), "stores");
  }
}

template <class T>
void run_store(Warp &warp, const Instruction &op, Lanes lanes) {
  Packet packet;
  for (size_t i = 0; i + 1 < op.in.size(); ++i) {
    const auto put = [&](const auto &values) {
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const T element = values[lane];
        std::memcpy(packet.data[lane] + i * sizeof(T), &element, sizeof(T));
      }
    };
    const Register &from = op.in[i + 1];
    from.file == longs ? put(warp.registers.read<uint64_t>(from))
                       : put(warp.registers.read<uint32_t>(from));
  }
  const Addresses addresses = addresses_of(warp, op);
  if (warp.registers.has_undefined()) pass_on_undefined(warp, op, lanes, addresses, packet);
  if (op.releases) warp.launch.ordering.fence(warp, lanes, op.strength);
  store(warp, addresses, lanes, (op.in.size() - 1) * sizeof(T), packet);
}

// Returns the number of elements.
unsigned take_vector_type(Decoder &decoder) {
  take_memory_modifiers(decoder);
  const unsigned elements = decoder.take("v4") ? 4 : decoder.take("v2") ? 2 : 1;
  const Type type = decoder.take_type();
  decoder.require(type != pred && elements * type.bytes() <= 16);
  return elements;
}

void decode_load(Decoder &decoder) {
  Instruction &op = decoder.op;
  const unsigned elements = take_vector_type(decoder);
  decoder.require(decoder.outputs(op.type) == elements);
  decoder.address();
  skip_cache_policy(decoder);
  op.effect = Effect::load;
  const File file = op.out[0].file;
  decoder.require(std::ranges::count(op.out, file, &Register::file) == elements);
  const auto make = [&]<class T>(T) -> Handler {
    return file == longs ? run_load<T, uint64_t> : run_load<T, uint32_t>;
  };
  op.run = op.type.bits > 8      ? for_integer(op.type, make)
           : op.type.is_signed() ? make(int8_t{})
                                 : make(uint8_t{});
  if (op.in[0].is_constant && window_of(op.offset) == Window::parameters) op.run = load_parameter;
}

void decode_store(Decoder &decoder) {
  Instruction &op = decoder.op;
  const unsigned elements = take_vector_type(decoder);
  decoder.address();
  decoder.require(decoder.inputs(op.type) == elements);
  skip_cache_policy(decoder);
  op.effect = Effect::store;
  constexpr Handler by_size[] = {run_store<uint8_t>, run_store<uint16_t>, run_store<uint32_t>,
                                 run_store<uint64_t>};
  op.run = by_size[std::countr_zero(op.type.bytes())];
}

void decode_fence(Decoder &decoder) {
  decoder.take("sc");
  take_memory_modifiers(decoder, Strength::device);
  decoder.op.run = [](Warp &warp, const Instruction &op, Lanes lanes) {
    warp.launch.ordering.fence(warp, lanes, op.strength);
  };
}

void decode_prefetch(Decoder &decoder) {
  take_memory_modifiers(decoder);
  decoder.take_operand();
  decoder.op.run = do_nothing;
}

}  // namespace

void take_memory_modifiers(Decoder &decoder, Strength by_default) {
  Instruction &op = decoder.op;
  decoder.take_space();
  const auto order = decoder.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  const auto scope = decoder.take_one_of({"cta", "gpu", "gl", "sys"});
  op.releases = order >= 2;
  op.strength = scope == 0 ? Strength::block : scope || order ? Strength::device : by_default;
  if (decoder.take("volatile")) op.strength = Strength::is_volatile;
  while (decoder.take_one_of({"weak", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"}) ||
         decoder.take_starting("L1") || decoder.take_starting("L2")) {
  }
}

void skip_cache_policy(Decoder &decoder) {
  if (decoder.op.statement->opcode.find("cache_hint") != std::string::npos) decoder.take_operand();
}

Opcodes memory_opcodes() {
  return {{"ld", decode_load},     {"ldu", decode_load},     {"st", decode_store},
          {"fence", decode_fence}, {"membar", decode_fence}, {"prefetch", decode_prefetch}};
}

}  // namespace cudalabs::sim
