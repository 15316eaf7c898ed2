// Streams are lazy, but a host may wait without saying so: it may poll a flag in pinned memory, or
// wait for a callback. So a thread runs the work once the host has queued no more for a while.
#include <unistd.h>

#include <csignal>

#include "simulator/command/command.h"

namespace cudalabs::sim {
namespace {

thread_local bool is_in_background = false;

// A kernel that polls the host's memory does not hang, as long as the host is free to answer.
struct PatienceWithHost : Observer {
  void on_access(Warp &warp, const Access &access) override {
    if (!access.region->is_on_host()) return Observer::on_access(warp, access);
    if (is_in_background && warp.instruction().strength != Strength::plain &&
        runtime().mutex.waiting_threads == 0)
      warp.launch.note_progress();
  }
};

[[noreturn]] void run_neglected_work() {
  is_in_background = true;
  sigset_t signals;  // The program's own threads take those.
  sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&signals, own);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  // The first wait is long, since the host's races with the work are seen only until it has run. A
  // host that needs this again and again is served sooner.
  Streams &streams = runtime().streams;
  std::unique_lock lock(runtime().mutex);
  for (unsigned microseconds = 250'000;;) {
    const uint64_t queued_before = streams.tasks_queued();
    lock.unlock();
    usleep(microseconds);
    lock.lock();
    if (streams.tasks_queued() != queued_before || !streams.has_work()) continue;
    runtime().run_for_poll([&] { streams.finish_all(); });
    microseconds = std::max(microseconds / 2, 500U);
  }
}

}  // namespace

std::unique_ptr<Observer> make_patience_with_host() { return std::make_unique<PatienceWithHost>(); }

void expect_host_to_poll() {
  static bool has_started = false;
  if (!std::exchange(has_started, true)) std::thread(run_neglected_work).detach();
}

}  // namespace cudalabs::sim
