// The machine of the variants that run on the CPU.
#include "common/gpu/resources.h"
#include "common/harness/host_clock.h"
#include "common/harness/machine.h"

namespace cudalabs {
namespace {

class CpuMachine : public Machine {
 public:
  cudaStream_t stream() override { return nullptr; }
  size_t cache_bytes() override {
    return std::clamp(sysconf(_SC_LEVEL3_CACHE_SIZE), 8L << 20, 128L << 20);
  }
  std::byte *allocate(size_t bytes) override {
    return memory_.emplace_back(host_memory(bytes)).get();
  }
  void fill(std::byte *to, size_t bytes, uint8_t value) override {
    std::fill_n(to, bytes, std::byte{value});
  }
  void copy(std::byte *to, const std::byte *from, size_t bytes) override {
    std::copy_n(from, bytes, to);
  }
  void wait() override {}
  double microseconds_of(const std::function<void()> &work) override {
    return microseconds_on_host(work);
  }
  void delay_stream() override {}
  void slow_half_the_sms() override {}

 private:
  std::vector<Memory> memory_;
};

}  // namespace

std::unique_ptr<Machine> machine_for(Backend backend) {
  return backend == Backend::cuda ? std::make_unique<Machine>() : std::make_unique<CpuMachine>();
}

}  // namespace cudalabs
