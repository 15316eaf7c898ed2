// Counts what each source line asks of the hardware: instructions, sectors, bank conflicts and
// more.
//
// The counts should be those of machine code, not of PTX. NVIDIA's assembler saves some memory
// requests, so the first half of this file predicts the three savings that matter. The second half
// counts the remaining requests, at the costs that requests.cpp works out.
#include "simulator/checks/profile.h"

namespace cudalabs::sim {
namespace {

// What the assembler does to one instruction.
struct Savings {
  bool is_repeated = false;      // It loads what the thread has just loaded, and is dropped.
  bool is_combined = false;      // It is an atomic on one address, which one lane does for all.
  std::set<int64_t> neighbours;  // The distances in bytes to accesses that it may be merged with.

  // The size of the vector access to shared memory that this one becomes, or 0 if it is merged into
  // a neighbour at a lower address.
  unsigned merged_bytes(const Access &access) const {
    for (unsigned bytes = 16; bytes > access.bytes && !neighbours.empty(); bytes /= 2) {
      const auto misalignment = [&](unsigned lane) {
        return (access.region->address + access.offsets[lane]) % bytes;
      };
      const int64_t first = misalignment(first_of(access.lanes));
      bool is_whole = (access.lanes & lanes_where([&](unsigned lane) {
                         return misalignment(lane) != uint64_t(first);
                       })) == 0;
      for (int64_t at = 0; at < bytes; at += access.bytes)
        is_whole &= at == first || neighbours.contains(at - first);
      if (is_whole) return first == 0 ? bytes : 0;
    }
    return access.bytes;
  }
};

// The registers that are the same in all lanes, whatever the input.
std::set<Name> uniform_names(std::span<const Instruction> code) {
  std::map<Name, unsigned> writes;
  for (const Instruction &op : code) {
    for (const Register &output : op.out) ++writes[output.name];
  }
  std::set<Name> uniform = {no_name};
  const auto is_uniform = [&](const Register &input) { return uniform.contains(input.name); };
  for (const Instruction &op : code) {
    if (op.effect > Effect::either && op.space != Space::param) continue;
    if (op.in.empty() || op.guard || !std::ranges::all_of(op.in, is_uniform)) continue;
    for (const Register &output : op.out) {
      if (writes[output.name] == 1) uniform.insert(output.name);
    }
  }
  return uniform;
}

bool is_plain_access(const Instruction &op) {
  return (op.effect == Effect::load || op.effect == Effect::store) &&
         op.strength == Strength::plain && !op.guard && op.matrices.empty() && !op.has_coordinates;
}

// Whether `other` prevents merging the access `op`, which comes before it, with one after it.
bool stands_between(const Instruction &op, const Instruction &other) {
  if (std::ranges::count(other.out, op.in[0].name, &Register::name) > 0) return true;
  if (other.effect == Effect::collective) return other.out.empty();
  if (other.effect < Effect::load) return false;
  if (!is_plain_access(other)) return true;
  if (other.space != op.space || (other.effect == Effect::load && op.effect == Effect::load))
    return false;
  return other.in[0].name != op.in[0].name ||
         (other.effect != op.effect && other.offset == op.offset);
}

std::vector<Savings> predict_savings(const Program &program) {
  constexpr uint32_t farthest = 400;  // In instructions.
  const std::vector<Instruction> &code = program.code;
  std::set<uint32_t> labels;
  for (const Instruction &op : code) {
    if (op.effect == Effect::branch) labels.insert(op.targets.begin(), op.targets.end());
  }
  const std::set<Name> uniform = uniform_names(std::span(code).first(program.kernel().end));
  std::vector<Savings> savings(code.size());
  for (uint32_t pc = 0; pc < program.kernel().end; ++pc) {
    const Instruction &op = code[pc];
    savings[pc].is_combined = op.effect == Effect::atomic && uniform.contains(op.in[0].name);
    if (!is_plain_access(op)) continue;
    for (uint32_t later = pc + 1; later < pc + farthest && !labels.contains(later); ++later) {
      const Instruction &other = code[later];
      if (stands_between(op, code[later - 1]) && later > pc + 1) break;
      if (other.effect >= Effect::branch) break;
      if (other.statement->opcode != op.statement->opcode || other.guard ||
          other.in[0].name != op.in[0].name)
        continue;
      const auto distance = static_cast<int64_t>(other.offset - op.offset);
      savings[later].is_repeated |= distance == 0 && op.effect == Effect::load;
      if (std::abs(distance) >= 16 || op.type.bits < 32) continue;
      savings[pc].neighbours.insert(distance);
      savings[later].neighbours.insert(-distance);
    }
  }
  return savings;
}

void count_request(const Request &request, const Service &service, Metrics &counts) {
  const bool is_global = request.space == Space::global;
  if (is_global) {
    ++counts.global_requests;
    counts.sectors += service.cost;
    counts.wide_loads += request.kind == Access::read && request.bytes == 16 ? 1 : 0;
  } else {
    ++counts.shared_requests;
    counts.wavefronts += service.cost;
    counts.bank_conflicts += service.cost - service.least_cost;
  }
  if (request.kind != Access::atomic) return;
  (is_global ? counts.global_atomics : counts.shared_atomics) += std::popcount(request.lanes);
  counts.colliding_atomics += count_repeats(request);
}

// Of requests that cost the same, the better example has more lanes, and then the earlier warp. So
// the choice does not depend on the schedule.
bool is_better_example(const Warp &warp, const Request &request, const Service &service,
                       const Example &other) {
  if (service.cost != other.service.cost) return service.cost > other.service.cost;
  const int more_lanes = std::popcount(request.lanes) - std::popcount(other.request.lanes);
  if (more_lanes != 0) return more_lanes > 0;
  return std::pair(warp.block.number, warp.number) < std::pair(other.block, other.warp);
}

class Profiler : public Observer {
 public:
  explicit Profiler(Profile &profile) : profile_(profile) {}

  void on_launch_start(Launch &launch) override {
    const Program &program = launch.program;
    const size_t number =
        std::ranges::find(profile_, &program, &KernelProfile::program) - profile_.begin();
    if (number == profile_.size()) {
      profile_.push_back({&program, std::vector<SiteProfile>(program.code.size())});
      savings_by_kernel_.push_back(predict_savings(program));
    }
    sites_ = profile_[number].sites;
    savings_ = savings_by_kernel_[number];
    ++sites_[0].counts.launches;
  }

  void on_block_start(Block &block) override {
    for (Warp &warp : block.warps) warp.single_step(*this, true);
  }

  void on_instruction(Warp &warp, const Instruction &, Lanes) override {
    Metrics &counts = sites_[warp.site()].counts;
    ++counts.instructions;
    counts.idle_lanes += warp_size - std::popcount(warp.path.lanes);
  }

  void on_barrier_release(Block &, const Barrier &barrier) override {
    ++sites_[barrier.first.site].counts.barriers;
  }

  void on_access(Warp &warp, const Access &access) override {
    const Region &region = *access.region;
    const Savings &savings = savings_[warp.path.pc - 1];
    const bool is_shared = region.space == Space::shared;
    if (!is_shared && region.space != Space::global) return;
    // A cp.async was counted when it started, and what printf reads is not the kernel's work.
    if (access.purpose == Purpose::finish_copy || warp.instruction().effect == Effect::call) return;
    // Shared memory adds up atomics on one word in a single wavefront, if they all add 1.
    Request request{.space = region.space,
                    .kind = access.kind,
                    .bytes = is_shared ? savings.merged_bytes(access) : access.bytes,
                    .lanes = savings.is_combined ? only(first_of(access.lanes)) : access.lanes,
                    .takes_turns = access.kind == Access::atomic &&
                                   !(is_shared && warp.instruction().only_increments)};
    if (savings.is_repeated || request.bytes == 0) return;
    for (const unsigned lane : Each{request.lanes})
      request.addresses[lane] = region.address + access.offsets[lane];
    const Service service = serve(request);
    count_request(request, service, sites_[warp.site()].counts);

    AccessProfile &all = profile_of(warp, region.space);
    ++all.requests;
    all.cost += service.cost;
    all.least_cost += service.least_cost;
    if (!is_better_example(warp, request, service, all.costliest)) return;
    all.costliest = {.request = request,
                     .service = service,
                     .bytes_in_ptx = access.bytes,
                     .block = warp.block.number,
                     .warp = warp.number,
                     .grid_size = warp.launch.config.grid,
                     .region_address = region.address,
                     .region_title = region.title(),
                     .allocated_at = region.allocated_at.line()};
  }

 private:
  // A site has several if it calls a library's function, or copies from one memory to the other.
  AccessProfile &profile_of(const Warp &warp, Space space) {
    std::vector<AccessProfile> &accesses = sites_[warp.site()].accesses;
    for (AccessProfile &each : accesses) {
      if (each.pc == warp.path.pc - 1 && each.costliest.request.space == space) return each;
    }
    return accesses.emplace_back(AccessProfile{.pc = warp.path.pc - 1});
  }

  Profile &profile_;
  std::vector<std::vector<Savings>> savings_by_kernel_;
  std::span<SiteProfile> sites_;  // These two are the running kernel's.
  std::span<const Savings> savings_;
};

}  // namespace

std::unique_ptr<Observer> make_profiler(Profile &profile) {
  return std::make_unique<Profiler>(profile);
}

std::vector<LineCounts> counts_by_line(const Profile &profile) {
  std::map<SourceLine, Metrics> sums;
  for (const auto &[program, sites] : profile) {
    for (uint32_t site = 0; site < sites.size(); ++site) {
      if (sites[site].counts.instructions > 0) sums[line_of(*program, site)] += sites[site].counts;
    }
  }
  std::vector<LineCounts> lines;
  lines.reserve(sums.size());
  for (const auto &[at, counts] : sums) lines.push_back({at.file, at.line, at.text(), counts});
  return lines;
}

}  // namespace cudalabs::sim
