// Lets a caller, such as Python after Ctrl-C, end a long call on the CPU.
#pragma once

#include <atomic>
#include <chrono>
#include <ctime>
#include <stdexcept>
#include <thread>
#include <utility>

namespace cudalabs {

// While one exists, its thread's calls ask `is_wanted` about ten times a second. Only that thread
// asks, and the threads that work for it follow its answer.
class Interrupts {
 public:
  explicit Interrupts(bool (*is_wanted)()) : is_wanted_(is_wanted) {}
  Interrupts(const Interrupts &) = delete;
  ~Interrupts() { current = outer_; }

  // Throws if the call is to end.
  void check() {
    if (std::this_thread::get_id() == owner_ && !has_come_ && tenths() != asked_at_) {
      asked_at_ = tenths();
      has_come_ = is_wanted_();
    }
    if (has_come_) throw std::runtime_error("interrupted");
  }

  // For the thread that asks, while it waits for the others.
  void check_while(const std::atomic<size_t> &running) {
    for (size_t turns = 0; running > 0; ++turns) {
      check();
      turns < 1000 ? std::this_thread::yield()
                   : std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  static inline thread_local Interrupts *current = nullptr;

 private:
  static long tenths() {  // Of a second. This clock takes only a few nanoseconds to read.
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 10 + now.tv_nsec / 100'000'000;
  }

  bool (*is_wanted_)();
  Interrupts *outer_ = std::exchange(current, this);
  std::thread::id owner_ = std::this_thread::get_id();
  long asked_at_ = tenths();
  std::atomic<bool> has_come_ = false;
};

// Every long loop of a CPU path calls this often.
inline void stop_if_interrupted() {
  if (Interrupts::current != nullptr) Interrupts::current->check();
}

}  // namespace cudalabs
