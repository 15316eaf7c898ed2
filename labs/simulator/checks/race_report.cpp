#include "simulator/checks/race_report.h"

#include "simulator/checks/value_flow.h"
#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

const char *advice_for(const Side &a, const Side &b) {
  const ThreadId distance = a.record.thread ^ b.record.thread;
  const auto [first, second] = std::minmax(a.use, b.use);
  if (first == atomic_write) return "Between blocks, use an atomic without the suffix _block.";
  if (distance >> thread_bits == 0 && first == plain_write && second == plain_write)
    return "Give each thread a place of its own, use an atomic, or put __syncthreads() between "
           "them.";
  if (distance >> thread_bits == 0 && second == atomic_write)
    return "Nothing makes one wait for the other. Put __syncthreads() between them.";
  if (distance >> thread_bits == 0) {
    return "To update a shared value, use an atomic such as atomicAdd. To pass one on, put "
           "__syncthreads() between the two: even the lanes of a warp do not keep step.";
  }
  if (second != atomic_write) {
    return "Blocks run in any order, and __syncthreads() stops only its own. To update a value, "
           "use "
           "an atomic such as atomicAdd. To pass one on, use a second kernel.";
  }
  return first == plain_write
             ? "Blocks run in any order. Clear counters before the kernel that adds to them, with "
               "cudaMemsetAsync, and change them afterwards in a second kernel."
             : "Blocks run in any order. Read the totals in a second kernel, or in the last block "
               "to count itself finished after a __threadfence().";
}

Report race_report(const Warp &warp, const Region &region, size_t offset, const Side &a,
                   const Side &b, const char *title) {
  Report report(warp.launch, concat(title, " on byte ", offset, " of ", region.name));
  for (const auto &[record, use] : {a, b})
    report.add({record.site, record.thread}, concat(verb_of(use), " it"));
  return report;
}

}  // namespace

void judge_race(Warp &warp, const Region &region, size_t offset, const Side &earlier,
                const Side &later) {
  Launch &launch = warp.launch;
  if (is_read(earlier.use) || is_read(later.use)) {
    const uint32_t site = (is_read(earlier.use) ? earlier : later).record.site;
    const auto [known, is_new] = launch.harmful_reads.try_emplace(site);
    if (is_new) known->second = reaches_memory(launch.program, site);
    if (!known->second && is_new) {
      race_report(warp, region, offset, earlier, later, "a read that races")
          .warn(
              "Its value reaches only a branch or an atomicCAS: that is safe if an old value will "
              "do.");
    }
    if (!known->second) return;
  }
  throw Race(race_report(warp, region, offset, earlier, later, "a race")
                 .with_advice(advice_for(earlier, later)));
}

}  // namespace cudalabs::sim
