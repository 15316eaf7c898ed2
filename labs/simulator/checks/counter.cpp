#include "simulator/checks/counter.h"

#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

constexpr unsigned banks = 32, bank_bytes = 4, sector_bytes = 32;

// The pieces of `piece_bytes` in which the lanes' accesses start, in order.
std::vector<uint64_t> pieces_of(const Access &access, Lanes lanes, unsigned piece_bytes) {
  std::vector<uint64_t> pieces;
  pieces.reserve(warp_size);
  for (const unsigned lane : Each{lanes})
    pieces.push_back((access.region->address + access.offsets[lane]) / piece_bytes);
  std::ranges::sort(pieces);
  return pieces;
}

std::vector<uint64_t> distinct(std::vector<uint64_t> sorted) {
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

// Atomics on one address go one after the other, so their sector is needed again for each.
unsigned count_sectors(const Access &access, Use use) {
  if (use != atomic_write) return distinct(pieces_of(access, access.lanes, sector_bytes)).size();
  const std::vector<uint64_t> addresses = pieces_of(access, access.lanes, 1);
  std::map<uint64_t, unsigned> turns;
  for (const uint64_t address : distinct(addresses)) {
    unsigned &of_sector = turns[address / sector_bytes];
    of_sector = std::max<unsigned>(of_sector, std::ranges::count(addresses, address));
  }
  unsigned sectors = 0;
  for (const auto &[sector, count] : turns) sectors += count;
  return sectors;
}

// Wide accesses go half or a quarter of a warp at a time. A load takes twice as many lanes if they
// come in pairs with one address.
unsigned lanes_a_pass(const Access &access, Use use) {
  const auto come_in_pairs = [&](unsigned apart) {
    return (access.lanes & lanes_where([&](unsigned lane) {
              return has(access.lanes, lane ^ apart) &&
                     access.offsets[lane] != access.offsets[lane ^ apart];
            })) == 0;
  };
  if (access.bytes <= bank_bytes) return warp_size;
  const bool is_doubled = use == plain_read && (come_in_pairs(1) || come_in_pairs(2));
  return (is_doubled ? 2 : 1) * banks * bank_bytes / access.bytes;
}

// Lanes share a word that they load or store. At an atomic they take turns, unless all just add 1.
void count_wavefronts(const Instruction &op, const Access &access, Use use, Counts &counts) {
  const bool take_turns = use == atomic_write && !op.only_increments;
  const unsigned width = lanes_a_pass(access, use);
  for (unsigned first = 0; first < warp_size; first += width) {
    const Lanes lanes = access.lanes & all_lanes >> (warp_size - width) << first;
    if (lanes == 0) continue;
    const std::vector<uint64_t> asked = pieces_of(access, lanes, bank_bytes);
    std::array<unsigned, banks> queues{};
    for (const uint64_t word : take_turns ? asked : distinct(asked)) ++queues[word % banks];
    counts.wavefronts += std::ranges::max(queues);
    counts.bank_conflicts += std::ranges::max(queues) - 1;
  }
}

}  // namespace

void Counter::start_launch(const Program &program) {
  program_ = &program;
  savings_ = predict_savings(program);
  by_site_.assign(program.code.size(), {});
  by_site_[0].launches = 1;
}

void Counter::add_instruction(const Warp &warp) {
  Counts &counts = by_site_[warp.site()];
  ++counts.instructions;
  counts.idle_lanes += warp_size - std::popcount(warp.path.lanes);
}

void Counter::add_request(const Warp &warp, const Access &asked, Use use) {
  const Space space = asked.region->space;
  const Savings &savings = savings_[warp.path.pc - 1];
  Counts &counts = by_site_[warp.site()];
  Access access = asked;
  if (savings.is_combined) access.lanes = only(first_of(access.lanes));
  if (space == Space::shared) access.bytes = savings.merged_bytes(access);
  if (savings.is_repeated || access.bytes == 0) return;
  if (space == Space::global) {
    ++counts.global_requests;
    counts.sectors += count_sectors(access, use);
    counts.wide_loads += use == plain_read && access.bytes == 16 ? 1 : 0;
  } else if (space == Space::shared) {
    ++counts.shared_requests;
    count_wavefronts(warp.instruction(), access, use, counts);
  }
  if (use != atomic_write) return;
  const unsigned atomics = std::popcount(access.lanes);
  (space == Space::global ? counts.global_atomics : counts.shared_atomics) += atomics;
  counts.colliding_atomics += atomics - distinct(pieces_of(access, access.lanes, 1)).size();
}

void Counter::end_launch() {
  for (uint32_t site = 0; site < by_site_.size(); ++site) {
    if (by_site_[site].instructions > 0) by_line_[line_of(*program_, site)] += by_site_[site];
  }
}

std::vector<LineCounts> Counter::by_line() const {
  std::vector<LineCounts> lines;
  lines.reserve(by_line_.size());
  for (const auto &[at, counts] : by_line_) lines.push_back({at.file, at.line, at.text(), counts});
  return lines;
}

}  // namespace cudalabs::sim
