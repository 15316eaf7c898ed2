// Divides work among the CPU's threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <exception>

#include "common/cpu/interrupts.h"

namespace cudalabs {

// How many threads to use, if each should get at least `least` of the work.
inline size_t threads_worth(double work, double least) {
  return std::clamp<double>(work / least, 1, omp_in_parallel() != 0 ? 1 : omp_get_max_threads());
}

struct IndexRange {
  size_t begin, end;

  size_t size() const { return end - begin; }
  // One of `parts` nearly equal parts.
  IndexRange part(size_t number, size_t parts) const {
    return {begin + size() * number / parts, begin + size() * (number + 1) / parts};
  }
  // Calls `work` on consecutive pieces of up to `length`. An interrupt can come between them.
  template <class Work>
  void in_pieces(size_t length, const Work &work) const {
    for (size_t first = begin; first < end; first += length) {
      if (first != begin) stop_if_interrupted();
      work(IndexRange{first, std::min(first + length, end)});
    }
  }
};

// Calls `work(part)` for each part, each on its own thread. A single part runs without OpenMP,
// because a parallel region takes a microsecond even with one thread.
template <class Work>
void on_threads(size_t parts, const Work &work) {
  if (parts == 1) return work(0);
  // An exception that left the region would end the program, so it is thrown again outside.
  std::exception_ptr thrown;
  const auto keeping_exception = [&](const auto &step) {
    try {
      step();
    } catch (...) {
#pragma omp critical(thrown)
      thrown = std::current_exception();
    }
  };
  Interrupts *interrupts = Interrupts::current;
  std::atomic<size_t> running = parts;
#pragma omp parallel num_threads(parts)
  {
    Interrupts *own = std::exchange(Interrupts::current, interrupts);
#pragma omp for nowait
    for (size_t part = 0; part < parts; ++part) {
      keeping_exception([&] { work(part); });
      --running;
    }
    Interrupts::current = own;
    if (own != nullptr) keeping_exception([&] { own->check_while(running); });
  }
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace cudalabs
