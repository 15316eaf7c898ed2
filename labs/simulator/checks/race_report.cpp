#include "simulator/checks/race_report.h"

#include "simulator/checks/value_flow.h"
#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

const char *advice_for(const Program &program, const Region &region, const Side &a, const Side &b) {
  const auto [first, second] = std::minmax(a.use, b.use);
  if (first == atomic_write) return "Between blocks, use an atomic without the suffix _block.";
  if (line_of(program, a.record.site) == line_of(program, b.record.site) && !is_atomic(second)) {
    return "Update a value that threads share with an atomic, such as atomicAdd. Or give each "
           "thread "
           "a place of its own, and put a barrier between reading one and writing it.";
  }
  const ThreadId distance = a.record.thread ^ b.record.thread;
  if (region.space == Space::shared) {
    return distance < warp_size
               ? "Put __syncthreads() between them: even a warp's lanes do not keep step. "
                 "__syncwarp() will do only if no other warp comes here."
               : "Nothing makes one wait for the other. Put __syncthreads() "
                 "between them, in a loop "
                 "also between one pass and the next.";
  }
  if (first == plain_write && second == atomic_write) {
    return "Blocks run in any order. Clear counters before the kernel that adds to them, with "
           "cudaMemsetAsync, and change them afterwards in a second kernel.";
  }
  return distance >> thread_bits == 0
             ? "__syncthreads() between them would order one block. If other blocks use this place "
               "too, use only atomics on it, or a second kernel."
             : "Blocks run in any order. Pass values on in a second kernel, or call "
               "__threadfence() "
               "between writing them and the atomic that says they are ready.";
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
  if (launch.race) return;
  if (is_read(earlier.use) || is_read(later.use)) {
    const uint32_t site = (is_read(earlier.use) ? earlier : later).record.site;
    const auto [known, is_new] = launch.harmful_reads.try_emplace(site);
    if (is_new) known->second = reaches_memory(launch.program, site);
    if (!known->second && is_new) {
      race_report(warp, region, offset, earlier, later, "a read that races")
          .warn(
              "Its value reaches only a branch or an atomicCAS. That is a fault if an old value "
              "could make the result wrong, and otherwise harmless.");
      const SourceLine line = line_of(launch.program, site);
      launch.gpu.suspicion =
          concat("\n  The cause may be the read that races at ", line.file, ":", line.line, ".");
    }
    if (!known->second) return;
  }
  launch.race = race_report(warp, region, offset, earlier, later, "a race")
                    .with_advice(advice_for(launch.program, region, earlier, later));
  launch.deadline = launch.steps + (1 << 18);
}

}  // namespace cudalabs::sim
