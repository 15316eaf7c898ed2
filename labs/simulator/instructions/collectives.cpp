// Shuffles, votes, matches and reductions: what the lanes of a mask do together.
#include "simulator/instructions/families.h"
#include "simulator/machine/meeting.h"

namespace cudalabs::sim {
namespace {

void with_mask(Decoder &decoder, void (*collective)(const Instruction &, Meeting &)) {
  decoder.require(decoder.take("sync"));
  decoder.input(u32);
  decoder.op.effect = Effect::collective;
  decoder.op.collective = collective;
  decoder.op.run = meet;
}

// Where each lane's result depends on all lanes, one undefined input spoils them all.
void spread_undefined(Meeting &meeting) {
  if (meeting.undefined.lanes != 0) meeting.undefined.lanes = meeting.lanes;
}

void shuffle(const Instruction &op, Meeting &meeting) {
  enum { up, down, butterfly };
  const auto &[values, distances, bounds] = meeting.in;
  Lanes undefined = 0, from_absent = 0;
  for (const unsigned lane : Each{meeting.lanes}) {
    const int self = lane, distance = distances[lane] % 32, segment = bounds[lane] >> 8 & 31;
    const int limit = (self & segment) | (bounds[lane] % 32 & ~segment);
    const int wanted = op.mode == up          ? self - distance
                       : op.mode == down      ? self + distance
                       : op.mode == butterfly ? self ^ distance
                                              : (self & segment) | (distance & ~segment);
    const bool is_in_range = op.mode == up ? wanted >= limit : wanted <= limit;
    const unsigned source = is_in_range ? wanted : self;
    meeting.out[0][lane] = has(meeting.lanes, source) ? values[source] : 0xa5a5a5a5;
    meeting.out[1][lane] = is_in_range;
    undefined |= Lanes{has(meeting.undefined.lanes, source)} << lane;
    from_absent |= Lanes{!has(meeting.lanes, source)} << lane;
  }
  if (undefined == 0) meeting.undefined = {0, meeting.site, nullptr};
  meeting.undefined.lanes = undefined | from_absent;
}

void decode_shuffle(Decoder &decoder) {
  decoder.op.mode = decoder.need_one_of({"up", "down", "bfly", "idx"});
  decoder.output_and_predicate(decoder.take_type());
  for (int i = 0; i < 3; ++i) decoder.input(u32);
  with_mask(decoder, shuffle);
}

Lanes lanes_equal_to(const Meeting &meeting, uint64_t value) {
  Lanes equal = 0;
  for (const unsigned lane : Each{meeting.lanes})
    equal |= Lanes{meeting.in[0][lane] == value} << lane;
  return equal;
}

// A ballot with undefined bits counts as defined, since those are usually masked off.
void vote(const Instruction &op, Meeting &meeting) {
  const Lanes ayes = lanes_equal_to(meeting, 1);
  const uint64_t results[] = {ayes, ayes == meeting.lanes, ayes != 0,
                              ayes == 0 || ayes == meeting.lanes};
  meeting.out[0].fill(results[op.mode]);
  if (op.mode == 0) meeting.undefined = {};
  spread_undefined(meeting);
}

void decode_vote(Decoder &decoder) {
  decoder.op.mode = decoder.need_one_of({"ballot", "all", "any", "uni"});
  decoder.operands(decoder.take_type(), {pred});
  with_mask(decoder, vote);
}

void match(const Instruction &op, Meeting &meeting) {
  for (Lanes left = meeting.lanes; left != 0;) {
    const Lanes peers = lanes_equal_to(meeting, meeting.in[0][first_of(left)]);
    for (const unsigned lane : Each{peers}) {
      meeting.out[0][lane] = op.mode == 0 || peers == meeting.lanes ? peers : 0;
      meeting.out[1][lane] = peers == meeting.lanes;
    }
    left &= ~peers;
  }
}

void decode_match(Decoder &decoder) {
  decoder.op.mode = decoder.need_one_of({"any", "all"});
  decoder.output_and_predicate(u32);
  decoder.input(decoder.take_type());
  with_mask(decoder, match);
}

void reduce(const Instruction &op, Meeting &meeting) {
  int64_t total = meeting.in[0][first_of(meeting.lanes)];
  for (const unsigned lane : Each{meeting.lanes & (meeting.lanes - 1)}) {
    const int64_t value = meeting.in[0][lane];
    const int64_t results[] = {total + value, std::min(total, value), std::max(total, value),
                               total & value, total | value,          total ^ value};
    total = results[op.mode];
  }
  meeting.out[0].fill(total);
  spread_undefined(meeting);
}

void decode_reduction(Decoder &decoder) {
  decoder.op.mode = decoder.need_one_of({"add", "min", "max", "and", "or", "xor"});
  const Type type = decoder.take_type();
  decoder.require(type.bits == 32 && !type.is_float());
  decoder.operands(type, {type});
  with_mask(decoder, reduce);
}

void decode_active_mask(Decoder &decoder) {
  decoder.output(decoder.take_type());
  decoder.op.run = [](Warp &warp, const Instruction &op, Lanes lanes) {
    Vector<uint64_t> masks;
    masks.fill(lanes);
    warp.registers.write_any(op.out[0], masks, lanes);
  };
}

void run_barrier(Warp &warp, const Instruction &op, Lanes lanes) {
  const auto uniform = [&](const Register &of) {
    return warp.registers.read<uint32_t>(of)[first_of(lanes)];
  };
  const Lanes votes = op.out.empty() ? 0 : warp.registers.read_predicate(op.in[2]);
  warp.block.barriers.arrive(warp, lanes, uniform(op.in[0]), uniform(op.in[1]), votes);
}

void decode_barrier(Decoder &decoder) {
  Instruction &op = decoder.op;
  if (decoder.take("warp")) {
    return with_mask(decoder, [](const Instruction &, Meeting &meeting) {
      meeting.warp.launch.ordering.sync_warp(meeting.warp, meeting.lanes);
    });
  }
  enum { sync, arrive, red };
  const unsigned kind = decoder.need_one_of({"sync", "arrive", "red"});
  decoder.take("cta");
  if (decoder.take("aligned") || decoder.name == "bar") op.mode = BarrierMode::is_aligned;
  if (kind == arrive) op.mode |= BarrierMode::only_arrives;
  if (kind == red) {
    op.mode |= BarrierMode::count << decoder.need_one_of({"popc", "and", "or"});
    decoder.output(decoder.take_type());
  }
  decoder.input(u32);
  const bool has_threads = op.statement->operands.size() == (kind == red ? 4 : 2);
  has_threads ? decoder.input(u32) : op.in.push_back(decoder.linker.constant(0, u32));
  if (kind == red) decoder.input(pred);
  op.effect = Effect::barrier;
  op.run = run_barrier;
}

}  // namespace

Opcodes collective_opcodes() {
  return {{"shfl", decode_shuffle},          {"vote", decode_vote},   {"match", decode_match},
          {"redux", decode_reduction},       {"bar", decode_barrier}, {"barrier", decode_barrier},
          {"activemask", decode_active_mask}};
}

}  // namespace cudalabs::sim
