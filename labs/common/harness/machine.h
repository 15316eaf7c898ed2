// Where a variant runs and its buffers live: our own GPU, or in a subclass the CPU or the GPU of a
// student's process. What is asked of a machine takes effect in order, but perhaps later.
#pragma once

#include <unistd.h>

#include <iostream>
#include <memory>

#include "common/cli/variant.h"

namespace cudalabs {

// These three are in kernels.cu.
cudaError_t read_floor(const void *data, size_t height, size_t row_bytes, size_t pitch_bytes,
                       void *sink, cudaStream_t stream);
cudaError_t occupy_sms(cudaStream_t stream);
int compiled_architecture();

// The variant `read`, which only reads so many of the inputs.
inline Variant floor_that_reads(size_t inputs) {
  const auto run = [inputs](const Call &call) {
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < inputs && status == cudaSuccess; ++i)
      status = read_floor(call.inputs[i], 1, call.input_bytes[i], 0, call.workspace, call.stream);
    return status;
  };
  return {
      .name = "read", .run = run, .workspace_bytes = [](auto &) { return 4; }, .is_floor = true};
}

// Says so, if a build for this very GPU would be faster. Our kernels use nothing newer than sm_90.
inline void note_slow_build() {
  const int built = sim::is_running() ? 0 : compiled_architecture();
  if (built == 0 || built >= std::min(gpu_architecture() / 10 * 10, 90)) return;
  std::cerr << "note: the kernels were compiled for sm_" << built
            << ". For full speed on this GPU, "
            << "build with `make ARCH=" << gpu_architecture() << "`\n";
}

class Machine {
 public:
  virtual ~Machine() {
    for (void *block : blocks_) cudaFree(block);
    for (const auto &[number, owned] : streams_) cudaStreamDestroy(owned);
  }
  virtual cudaStream_t stream() { return stream_number(0); }
  virtual size_t cache_bytes() { return gpu_attribute(cudaDevAttrL2CacheSize); }

  virtual std::byte *allocate(size_t bytes) {
    const cudaError_t status = cudaMalloc(&blocks_.emplace_back(), std::max<size_t>(bytes, 1));
    check_cuda(status, concat("allocating ", bytes, " bytes"));
    return static_cast<std::byte *>(blocks_.back());
  }
  virtual void fill(std::byte *to, size_t bytes, uint8_t value) {
    check_cuda(cudaMemsetAsync(to, value, bytes, stream()), "filling a buffer");
  }
  virtual void copy(std::byte *to, const std::byte *from, size_t bytes) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
  }
  virtual void write(std::byte *to, Bytes from) {  // From host memory.
    if (!from.empty()) copy(to, from.data(), from.size());
    wait();
  }
  virtual void read(std::byte *to, Bytes from) { write(to, from); }  // To host memory.
  virtual void wait() { check_cuda(cudaDeviceSynchronize(), "waiting for the GPU"); }

  virtual double microseconds_of(const std::function<void()> &work) {
    cudaEvent_t events[2] = {};
    for (cudaEvent_t &event : events) CHECK_CUDA(cudaEventCreate(&event));
    cudaEventRecord(events[0], stream());
    work();
    cudaEventRecord(events[1], stream());
    wait();
    float milliseconds = 0;
    CHECK_CUDA(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
    for (cudaEvent_t event : events) cudaEventDestroy(event);
    return milliseconds * 1e3;
  }

  // Two ways to bring out faults of timing.
  virtual void delay_stream() {
    cudaLaunchHostFunc(stream(), [](void *) { usleep(1000); }, this);
  }
  virtual void slow_half_the_sms() { CHECK_CUDA(occupy_sms(stream_number(1))); }

 private:
  cudaStream_t stream_number(int number) {
    cudaStream_t &kept = streams_[number];
    if (kept == nullptr) CHECK_CUDA(cudaStreamCreateWithFlags(&kept, cudaStreamNonBlocking));
    return kept;
  }

  std::map<int, cudaStream_t> streams_;
  std::vector<void *> blocks_;
};

std::unique_ptr<Machine> machine_for(Backend backend);

struct CallTime {
  double median_us, min_us, max_us;
};

// How `bench`, the grader and the sweep time a call. `time_batch` makes so many calls, and returns
// their time. A batch lasts about `batch_us`, to dwarf the cost of reading the clock. By default
// there are 3 to 21 batches, in about 0.3 s.
CallTime time_calls(const auto &time_batch, double batch_us, std::optional<size_t> batches = {}) {
  double call_us = std::max(time_batch(1), 1.0);
  if (const size_t n = batch_us / call_us; n > 1) call_us = std::max(time_batch(n) / n, 1.0);
  const size_t calls = batch_us / call_us + 1;
  std::vector<double> times(batches.value_or(std::clamp(3e5 / (calls * call_us), 3.0, 21.0)));
  for (double &time : times) time = time_batch(calls) / calls;
  std::ranges::sort(times);
  return {(times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2, times[0], times.back()};
}

}  // namespace cudalabs
