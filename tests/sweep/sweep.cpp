// Times each tuned kernel and its peer from a thousand elements to ten times the benchmark's size.
//
// Usage: sweep [START OF A SUBJECT'S NAME]
// It fails where the results differ, where opt loses, or where its time outgrows the work.
#include <cmath>
#include <cstdio>

#include "common/arithmetic.h"
#include "common/harness/machine.h"
#include "device_data.h"
#include "subjects.h"

namespace cudalabs::sweep {
namespace {

constexpr double noise = 1.05;      // And a microsecond.
constexpr double cliff = 1.25;      // The time may grow this much more than the work, in one step.
constexpr double launches_us = 15;  // And by this much, where a method takes a few more launches.
constexpr double batch_us = 2e3;
constexpr size_t pool_bytes = 400 << 20;  // Calls walk through this, so no cache holds their input.

// Leaves the result for the start of `pool` in `output`.
double median_us(const Subject &subject, const Kernel &kernel, Bytes pool, size_t size,
                 std::byte *output) {
  Machine gpu;
  const size_t bytes = kernel.workspace_bytes(size);
  const Memory workspace = device_memory(bytes);
  if (kernel.prepare != nullptr) CHECK_CUDA(kernel.prepare(workspace.get(), bytes, gpu.stream()));
  const size_t step = round_up(size * subject.element_bytes, 256);
  size_t turn = 0;
  const auto time_batch = [&](size_t calls) {
    return gpu.microseconds_of([&] {
      for (size_t i = 0; i < calls; ++i) {
        const std::byte *input = pool.data() + turn++ % (pool.size() / step) * step;
        check_cuda(kernel.run(input, size, output, {workspace.get(), bytes}, gpu.stream()),
                   subject.name);
      }
    });
  };
  const bool is_slow = time_batch(1) > 1e5;
  const CallTime time = time_calls(time_batch, batch_us, is_slow ? 1 : 5);
  turn = 0;
  CHECK_CUDA(cudaMemsetAsync(output, 0, subject.output_bytes(size), gpu.stream()));
  time_batch(1);
  return time.median_us;
}

// Returns the number of sizes with a flaw.
int sweep(const Subject &subject) {
  const size_t largest_bytes = round_up(subject.largest * subject.element_bytes, 256);
  const size_t bytes = std::max(largest_bytes, pool_bytes);
  const Memory inputs = subject.make_input(bytes / subject.element_bytes);
  const Bytes pool(inputs.get(), bytes);
  const int steps = static_cast<int>(std::log2(subject.largest / 1e3)) + 1;
  const double growth = std::pow(subject.largest / 1e3, 1.0 / steps);
  int flaws = 0;
  double last_us = INFINITY;
  for (int step = 0; step <= steps; ++step) {
    const size_t size =
        step == steps ? subject.largest : std::llround(1e3 * std::pow(growth, step));
    const Memory ours = device_memory(subject.output_bytes(size));
    const Memory theirs = device_memory(subject.output_bytes(size));
    const double opt_us = median_us(subject, subject.opt, pool, size, ours.get());
    const bool has_peer = size <= subject.peer.largest;
    const double peer_us =
        has_peer ? median_us(subject, subject.peer, pool, size, theirs.get()) : NAN;

    std::string flaw;
    if (has_peer && !are_equal(ours, theirs, subject.output_bytes(size))) flaw += " DIFFERS";
    if (opt_us > noise * peer_us + 1) flaw += " LOSES";
    if (opt_us > cliff * last_us * std::pow(growth, subject.work_exponent) + launches_us)
      flaw += " CLIFF";
    std::printf("%-24s %12zu %12.1f %12.1f %6.2f%s\n", subject.name.c_str(), size, opt_us, peer_us,
                opt_us / peer_us, flaw.c_str());
    flaws += flaw.empty() ? 0 : 1;
    last_us = opt_us;
  }
  return flaws;
}

}  // namespace
}  // namespace cudalabs::sweep

int main(int argc, char **argv) try {
  using namespace cudalabs;
  require_gpu();
  std::printf("%s\n%-24s %12s %12s %12s %6s\n", gpu_name().c_str(), "subject", "elements", "opt us",
              "peer us", "ratio");
  int flaws = 0;
  for (const sweep::Subject &subject : sweep::subjects()) {
    if (argc < 2 || subject.name.starts_with(argv[1])) flaws += sweep::sweep(subject);
  }
  std::printf("%d sizes have a flaw\n", flaws);
  return flaws == 0 ? 0 : 1;
} catch (const cudalabs::Error &error) {
  std::fprintf(stderr, "sweep: %s\n", error.what());
  return static_cast<int>(error.exit);
}
