// The video instructions, which are behind __vabsdiffu4 and its like: arithmetic on one word, two
// halves or four bytes, with no overflow on the way. Those that pick out a part are unsupported.
#include "simulator/instructions/families.h"

namespace cudalabs::sim {
namespace {

enum VideoMode : uint32_t { parts = 7, accumulates = 8, wraps_count = 16 };

template <class Operation>
uint64_t for_each_part(const Instruction &op, const uint64_t *x) {
  const unsigned bits = 32 / (op.mode & parts);
  uint64_t packed = 0, sum = x[2];
  for (unsigned shift = 0; shift < 32; shift += bits) {
    const int64_t a = op.in[0].type.with_bits(bits).extend(x[0] >> shift);
    const int64_t b = op.in[1].type.with_bits(bits).extend(x[1] >> shift);
    const int64_t exact = Operation()(a, (op.mode & wraps_count) != 0 ? b % 32 : b);
    const uint64_t result = op.saturates ? saturate(exact, op.type.with_bits(bits)) : exact;
    packed |= u32.with_bits(bits).extend(result) << shift;
    sum += result;
  }
  return (op.mode & accumulates) != 0 ? sum : packed;
}

template <class Operation>
void decode_video(Decoder &decoder) {
  Instruction &op = decoder.op;
  const Type result = decoder.take_type(), a = decoder.take_type(), b = decoder.take_type();
  op.mode = decoder.name.ends_with('4') ? 4 : decoder.name.ends_with('2') ? 2 : 1;
  op.saturates = op.mode > 1 && decoder.take("sat");
  if (decoder.take("add")) op.mode |= accumulates;
  if (decoder.name.starts_with("vsh") && decoder.need_one_of({"clamp", "wrap"}) == 1)
    op.mode |= wraps_count;
  decoder.operands(result, {a, b});
  if (decoder.peek() != nullptr) decoder.input(u32);
  per_lane(decoder, for_each_part<Operation>);
}

}  // namespace

Opcodes video_opcodes() {
  Opcodes opcodes;
  const auto add = [&]<class Operation>(std::initializer_list<const char *> names, Operation) {
    for (const char *name : names) opcodes.push_back({name, decode_video<Operation>});
  };
  add({"vadd", "vadd2", "vadd4"}, std::plus());
  add({"vsub", "vsub2", "vsub4"}, std::minus());
  add({"vabsdiff", "vabsdiff2", "vabsdiff4"}, [](int64_t a, int64_t b) { return std::abs(a - b); });
  add({"vmin", "vmin2", "vmin4"}, [](int64_t a, int64_t b) { return std::min(a, b); });
  add({"vmax", "vmax2", "vmax4"}, [](int64_t a, int64_t b) { return std::max(a, b); });
  add({"vavrg2", "vavrg4"}, [](int64_t a, int64_t b) { return (a + b + (a + b >= 0)) >> 1; });
  add({"vshl"}, [](int64_t a, int64_t b) { return a << std::clamp<int64_t>(b, 0, 32); });
  add({"vshr"}, [](int64_t a, int64_t b) { return a >> std::clamp<int64_t>(b, 0, 32); });
  return opcodes;
}

}  // namespace cudalabs::sim
