// The simulated CUDA runtime.
//
// switch.cpp sends each of the program's CUDA calls to the function of the same name in `api`. Most
// of those only queue work on a stream. When that work runs, it drives the Gpu, to which the
// runtime has attached the checks. The first fault stops all work until sim::take_fault collects
// it.
#pragma once

#include <atomic>
#include <mutex>

#include "simulator/checks/checks.h"
#include "simulator/runtime/stream_races.h"
#include "simulator/simulator.h"

// Not every toolkit has the header of these two.
extern "C" cudaError_t cudaProfilerStart(), cudaProfilerStop();

namespace cudalabs::sim {

// A few SMs of an A100, or for architecture 75 of a T4.
struct Card : Settings {
  static constexpr unsigned threads_a_block = 1024, default_shared_bytes = 48 << 10;
  static constexpr int highest_priority = -5;  // Of a stream. The lowest is 0.
  static constexpr unsigned largest_block[3] = {1024, 1024, 64};
  static constexpr unsigned largest_grid[3] = {INT32_MAX, 65535, 65535};

  bool is_turing() const { return architecture == 75; }
  unsigned threads_an_sm() const { return is_turing() ? 1024 : 2048; }
  unsigned blocks_an_sm() const { return is_turing() ? 16 : 32; }
  unsigned shared_bytes_an_sm() const { return (is_turing() ? 64 : 164) << 10; }
  unsigned reserved_shared_bytes() const { return is_turing() ? 0 : 1024; }
  unsigned shared_bytes_a_block() const { return shared_bytes_an_sm() - reserved_shared_bytes(); }

  // PTX does not say how many registers a kernel needs, so those set no limit.
  unsigned resident_blocks(size_t threads, size_t shared_bytes) const {
    if (threads == 0 || threads > threads_a_block) return 0;
    const size_t shared =
        std::max<size_t>(round_up(shared_bytes + reserved_shared_bytes(), 128), 1);
    return std::min({size_t{blocks_an_sm()}, threads_an_sm() / round_up(threads, 32),
                     shared_bytes_an_sm() / shared});
  }
};

// A call that NVIDIA's runtime would refuse too. Unlike that one, this says why.
struct Refusal : std::runtime_error {
  Refusal(cudaError_t its_status, const std::string &why)
      : std::runtime_error(why), status(its_status) {}
  cudaError_t status;
};

// The objects of one kind that a program has made. A handle is a number that is never used again.
template <class Object, class Handle>
class Handles {
 public:
  explicit Handles(const char *kind, cudaError_t if_unknown = cudaErrorInvalidResourceHandle)
      : kind_(kind), if_unknown_(if_unknown) {}

  Handle add(Object object) {
    const auto handle = reinterpret_cast<Handle>(++made_ << 12);  // NOLINT(*-no-int-to-ptr)
    return objects_.emplace(handle, std::move(object)).first->first;
  }
  Object &at(Handle handle) {
    const auto found = objects_.find(handle);
    if (found != objects_.end()) return found->second;
    throw Refusal(if_unknown_, concat("the ", kind_, " was destroyed, or never created"));
  }
  void remove(Handle handle) { at(handle), objects_.erase(handle); }

 private:
  const char *kind_;
  cudaError_t if_unknown_;
  uintptr_t made_ = 0;
  std::map<Handle, Object> objects_;
};

// Follows what the host does between its calls. Only a program that stands alone has one.
struct HostWatcher {
  virtual ~HostWatcher() = default;
  virtual void before_work() = 0;
  virtual void after_call() = 0;
  // Gets a segmentation fault first. Returns true if the instruction may run again.
  virtual bool on_fault(const void *address, bool is_write, void *instruction) = 0;
};

// Lets one host thread at a time into the runtime.
struct RuntimeMutex : std::recursive_mutex {
  void lock() {
    ++waiting_threads;
    recursive_mutex::lock();
    --waiting_threads;
  }
  std::atomic<unsigned> waiting_threads = 0;
};

class Runtime {
 public:
  Runtime();

  // Makes one of CUDA's calls, `call(arguments)`, and keeps its error for cudaGetLastError.
  // A name that ends in _ptds or _ptsz comes from --default-stream per-thread.
  cudaError_t serve(const char *name, cudaError_t (*call)(const void *), const void *arguments);
  void run(const Task &task);
  // Work runs only when something waits for it. So a poll has to wait, or it might never succeed.
  void run_for_poll(const std::function<void()> &wait);

  // Does the work, unless an earlier fault has stopped all work. If it throws, all work stops.
  void attempt(const std::function<void()> &work);
  cudaError_t status() const { return stop_status_; }
  std::optional<std::string> take_fault();

  // The host's call that queued the running work, or else the call that is being served.
  HostCall current_call() const {
    return streams.running() != nullptr ? streams.running()->work.call : HostCall::now();
  }

  // The allocation that has all of these bytes. Null for ordinary host memory.
  Region *region_of(const void *start, size_t bytes);

  Card card;
  Gpu gpu;
  HostTraffic host_traffic;
  Profile profile;  // What was counted since the latest sim::start_counting.
  Streams streams;
  StreamRaceCheck *stream_races = nullptr;
  RuntimeMutex mutex;
  static thread_local cudaError_t last_error;
  // Where the <<<...>>> is whose launch comes next. That is made from code of nvcc's own.
  static thread_local std::optional<HostCall> launch_call;
  // The program knows nothing of the simulator, and no harness speaks for it.
  bool stands_alone = false;
  HostWatcher *host_watcher = nullptr;
  bool has_callbacks = false;  // The program has queued functions of the host.

 private:
  const Task *overtaken_by(const Task &running);
  void stop(const std::exception_ptr &cause, cudaError_t status);

  std::exception_ptr stop_;
  cudaError_t stop_status_ = cudaSuccess;
};

Runtime &runtime();
void explain_host_crashes();
bool handles_host_crashes();  // Unless the program has since set a handler of its own.

// The simulator's version of each CUDA call. They are weak, and one that is not defined is reported
// as unsupported. simulator.mk lists them from the toolkit's own header. switch.cpp has refused a
// null pointer for a result or a description, unless it lists that argument as optional.
namespace api {
#define RUNTIME_CALL(name) [[gnu::weak]] decltype(::name) name;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define PER_THREAD_CALL(name, suffix)
#include <runtime_calls.inc>
#pragma GCC diagnostic pop
#undef RUNTIME_CALL
#undef PER_THREAD_CALL
}  // namespace api

// In copy_calls.cpp: the work of setting rows to a value of 1, 2 or 4 bytes.
Work fill_work(void *to, size_t pitch, uint32_t value, unsigned value_bytes, size_t row_bytes,
               size_t rows);

// In modules.cpp: the program's kernels and device variables.

struct Kernel {
  Program program;
  uint32_t max_dynamic_shared_bytes;
  std::vector<uint64_t> managed_variables;  // The addresses of those in its module.
};

void add_module(void **handle, const void *fat_binary);
void add_symbol(void **handle, const void *on_host, const char *name);
// The host uses a __managed__ variable through `*pointer`, which set_managed_pointers sets.
void add_managed_variable(void **handle, void **pointer, const char *name);
void set_managed_pointers(void **handle);
// Gives every variable its first value again.
void reset_variables();

// These throw Refusal for an address that was not registered.
Kernel &kernel_at(const void *on_host);
Region &variable_at(const void *on_host);

}  // namespace cudalabs::sim
