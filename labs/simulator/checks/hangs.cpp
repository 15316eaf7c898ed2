// Tells a kernel that hangs from one that is only slow.
//
// If no thread has ended or reached new memory for a long time, this check watches every
// instruction for a while. To get out of its loop, a thread must take some branch the way that it
// has not lately. So the check finds the instructions that those branches depend on, and remembers
// their inputs. A counter that advances keeps giving them new inputs. An index that is stuck does
// not, nor does a flag that nobody sets, whatever else the loop computes. The kernel hangs once
// every warp only repeats itself.
#include "simulator/checks/checks.h"
#include "simulator/machine/orderly.h"

namespace cudalabs::sim {
namespace {

// The lanes that have run a guarded instruction, and those that have skipped it.
struct Ways {
  Lanes ran = 0, skipped = 0;

  bool operator==(const Ways &) const = default;
  bool has_untried() const { return ran != skipped; }
};

// A warp is judged in rounds. One that brings news doubles their length, so a round that brings
// none has been long enough to repeat something.
struct WarpRounds : Note {
  std::vector<Ways> previous, current;  // By instruction.
  uint64_t length = 32, left = length;
  // The steps at which this round and the last quiet one began.
  uint64_t start = 0, quiet_start = 0;
  uint64_t last_step = 0;
  bool has_news = false;
};

// What is known of an instruction, from all warps.
struct Watched {
  const Routine *routine = nullptr;  // Null if it has not run.
  std::vector<uint64_t> regions;     // The addresses of those that it has used.
  unsigned warps_with_untried_way = 0;
  // How many low bits of its inputs can bear on the end of a loop. 0 if the instruction has no say.
  unsigned bits = 0;
};

// How many low bits of the inputs decide so many of the result. An unsigned char that wraps is a
// wider register, which goes on counting.
unsigned bits_that_decide(const Program &program, const Instruction &op, unsigned of_result) {
  const std::string_view opcode = op.statement->opcode;
  if (opcode.starts_with("and.") && op.in[1].is_constant && op.in[1].file == words)
    return std::clamp<unsigned>(std::bit_width(program.constant_words[op.in[1].index][0]), 1,
                                of_result);
  for (const char *start : {"add.s", "add.u", "sub.s", "mov.u", "cvt.u16.u", "cvt.u32.u"}) {
    if (opcode.starts_with(start) && !op.saturates) return of_result;
  }
  return 64;
}

// Sets `bits` for each branch with an untried way, and for all that those depend on.
void find_what_can_end_loops(const Program &program, std::vector<Watched> &watched) {
  std::map<std::pair<const Routine *, Name>, unsigned> needed_bits;
  std::set<uint64_t> needed_regions;
  for (Watched &each : watched) each.bits = 0;
  const auto decides_control = [&](uint32_t pc, const Instruction &op) {
    const bool jumps = op.effect == Effect::branch || op.effect == Effect::call;
    if (watched[pc].warps_with_untried_way > 0 || (jumps && !op.in.empty())) return true;
    if (op.effect != Effect::branch) return false;
    // A branch decides whether the instructions that it jumps over are run.
    const auto [first, end] = std::minmax(pc, op.targets[0]);
    return std::any_of(watched.begin() + first, watched.begin() + end,
                       [](const Watched &it) { return it.bits != 0; });
  };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (uint32_t pc = watched.size(); pc-- > 0;) {
      Watched &own = watched[pc];
      const Instruction &op = program.code[pc];
      if (own.routine == nullptr) continue;
      unsigned bits = 0;
      for (const Register &output : op.out)
        bits = std::max(bits, needed_bits[{own.routine, output.name}]);
      if (bits != 0) bits = bits_that_decide(program, op, bits);
      const auto is_needed = [&](uint64_t region) { return needed_regions.contains(region); };
      if (decides_control(pc, op) ||
          (op.effect != Effect::load && std::ranges::any_of(own.regions, is_needed)))
        bits = 64;
      if (bits <= own.bits) continue;
      own.bits = bits;
      has_grown = true;
      if (op.guard) needed_bits[{own.routine, op.guard->name}] = 1;
      for (const Register &input : op.in) {
        unsigned &needed = needed_bits[{own.routine, input.name}];
        needed = std::max(needed, std::min<unsigned>(bits, input.type.bits));
      }
      if (op.effect != Effect::store) needed_regions.insert(own.regions.begin(), own.regions.end());
    }
  }
}

uint64_t hash_of_inputs(const Warp &warp, const Instruction &op, Lanes lanes, unsigned bits) {
  SchedulerRandom mixer{uint64_t{warp.thread(0)} << 32 | warp.path.pc};
  const auto add = [&](uint64_t value) { mixer.state = mixer.next() + value; };
  add(lanes);
  for (const Register &input : op.in) {
    if (input.is_constant) continue;
    const Vector<uint64_t> values = warp.registers.read_any(input);
    uint64_t sum = 0;
    for (const unsigned lane : Each{lanes})
      sum += SchedulerRandom{(values[lane] << (64 - bits) >> (64 - bits)) * 33 + lane}.next();
    add(sum);
  }
  return mixer.next();
}

class HangCheck : public Observer {
 public:
  void on_launch_end(Launch &, bool) override { stop_watching(first_watch); }

  void on_stall(Launch &launch, std::span<Block *const> resident) override {
    if (launch.last_progress() != last_progress_) stop_watching(first_watch);
    last_progress_ = launch.last_progress();
    const uint64_t stalled = launch.gpu.steps - last_progress_;
    if (watched_.empty()) {
      if (stalled >= next_watch_) start_watching(launch, resident, stalled);
    } else if (stalled >= end_of_watch_) {
      stop_watching(4 * next_watch_);
    } else if (std::ranges::all_of(resident, [&](Block *block) { return only_repeats(*block); })) {
      resident[0]->warps[0].halt({Halt::hang});
    }
  }

  void on_instruction(Warp &warp, const Instruction &op, Lanes lanes) override {
    if (watched_.empty() || warp.launch.last_progress() != last_progress_)
      return warp.single_step(*this, false);
    WarpRounds &rounds = note<WarpRounds>(warp.notes);
    const uint32_t pc = warp.path.pc - 1;
    bool is_news = learn_of(warp, op, lanes, watched_[pc]);
    if (op.guard) {
      Ways &ways = rounds.current[pc];
      ways = {ways.ran | lanes, ways.skipped | (warp.path.lanes & ~lanes)};
      is_news |= ((ways.ran & ~rounds.previous[pc].ran) |
                  (ways.skipped & ~rounds.previous[pc].skipped)) != 0;
    }
    if (const unsigned bits = watched_[pc].bits)
      is_news |= remember(hash_of_inputs(warp, op, lanes, bits));
    rounds.last_step = ++steps_;
    if (is_news) rounds.has_news = true, last_news_ = steps_;
    if (--rounds.left == 0) end_round(warp.launch.program, rounds);
    if (room_ == 0) stop_watching(4 * next_watch_);
  }

 private:
  // In steps without progress. Watching is slow, so each watch comes four times as late as the
  // last.
  static constexpr uint64_t first_watch = 1 << 24;

  void start_watching(const Launch &launch, std::span<Block *const> resident, uint64_t stalled) {
    watched_.resize(launch.program.code.size());
    end_of_watch_ = stalled + std::min(next_watch_ / 2, 4 * first_watch);
    room_ = std::min(next_watch_ / 64, first_watch / 4);
    hashes_.resize(2 * room_);
    steps_ = last_news_ = 0;
    for (Block *block : resident) {
      for (Warp &warp : block->warps) {
        WarpRounds &rounds = note<WarpRounds>(warp.notes) = {};
        rounds.previous = rounds.current = std::vector<Ways>(watched_.size());
        warp.single_step(*this, true);
      }
    }
  }

  void stop_watching(uint64_t next_watch) {
    next_watch_ = next_watch;
    watched_.clear();
    hashes_ = std::vector<uint32_t>();
  }

  // Returns whether the instruction is new, or the region that it uses.
  bool learn_of(Warp &warp, const Instruction &op, Lanes lanes, Watched &own) {
    bool is_new = std::exchange(own.routine, warp.path.frame->routine) == nullptr;
    if (op.effect >= Effect::load && op.effect <= Effect::compare_and_swap && lanes != 0) {
      const Region *region = region_near(warp, addresses_of(warp, op)[first_of(lanes)]);
      if (region != nullptr && std::ranges::count(own.regions, region->address) == 0) {
        own.regions.push_back(region->address);
        is_new = true;
      }
    }
    is_stale_ |= is_new;
    return is_new;
  }

  // Returns whether the hash is new.
  bool remember(uint64_t hash) {
    const uint32_t kept = hash >> 32 | 1;
    for (size_t at = hash;; ++at) {
      uint32_t &entry = hashes_[at & (hashes_.size() - 1)];
      if (entry == kept) return false;
      if (entry == 0) return entry = kept, --room_, true;
    }
  }

  void end_round(const Program &program, WarpRounds &rounds) {
    if (rounds.current != rounds.previous) rounds.has_news = true, last_news_ = steps_;
    for (size_t pc = 0; pc < watched_.size(); ++pc) {
      unsigned &warps = watched_[pc].warps_with_untried_way;
      const bool had_any = warps > 0;
      warps += rounds.current[pc].has_untried() - rounds.previous[pc].has_untried();
      is_stale_ |= had_any != (warps > 0);
      rounds.previous[pc] = std::exchange(rounds.current[pc], {});
    }
    if (std::exchange(is_stale_, false))
      find_what_can_end_loops(program, watched_), last_news_ = steps_;
    if (!rounds.has_news) rounds.quiet_start = rounds.start;
    if (std::exchange(rounds.has_news, false)) rounds.length *= 2;
    rounds.left = rounds.length;
    rounds.start = steps_;
  }

  // Since any warp last had news, each of these has had a quiet round, or has only waited.
  bool only_repeats(Block &block) const {
    return std::ranges::all_of(block.warps, [&](Warp &warp) {
      const WarpRounds &rounds = note<WarpRounds>(warp.notes);
      const auto waits = [](const Path &path) { return path.state > Path::deferred; };
      return rounds.quiet_start > last_news_ ||
             (rounds.last_step <= last_news_ && std::ranges::all_of(warp.others, waits));
    });
  }

  uint64_t last_progress_ = 0, next_watch_ = first_watch, end_of_watch_ = 0;
  std::vector<Watched> watched_;  // By instruction. Empty between watches.
  bool is_stale_ = false;         // find_what_can_end_loops has to run again.
  std::vector<uint32_t> hashes_;  // A hash table.
  uint64_t room_ = 0;             // So many more new inputs prove that the kernel is not stuck yet.
  uint64_t steps_ = 0, last_news_ = 0;
};

}  // namespace

std::unique_ptr<Observer> make_hang_check() { return std::make_unique<HangCheck>(); }

}  // namespace cudalabs::sim
