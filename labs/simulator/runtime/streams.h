// Streams are lazy queues: work is done only when something waits for it. Each task also has a
// clock, which says what the program has ordered before it. The race check compares those.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <list>
#include <thread>

#include "simulator/machine/launch.h"

namespace cudalabs::sim {

struct Capture;
struct Queue;

// Tasks are numbered in the order in which they are queued. For each queue's slot, a clock has the
// number of the latest task there that comes before some point. Slot 0 is the host's own code.
struct Clock {
  std::vector<uint64_t> latest;

  bool includes(unsigned slot, uint64_t number) const {
    return slot < latest.size() && latest[slot] >= number;
  }
  void advance(unsigned slot, uint64_t number);
  void join(const Clock &other);
};
constexpr unsigned host_slot = 0;

// What a stream or a graph's node does.
struct Work {
  std::string name;  // Empty unless it is the program's own launch, memset or copy.
  std::function<void()> run = [] {};
  std::vector<uint64_t> addresses;  // In the memory that it is known to use.
  HostCall call = name.empty() ? HostCall() : HostCall::now();
};

// The point in a queue after a task. While a stream is captured, it is after some nodes instead.
struct Mark {
  std::shared_ptr<Queue> queue;
  uint64_t number = 0;
  Clock clock;
  std::shared_ptr<Capture> capture;
  std::set<size_t> nodes;
};

struct Task {
  Work work;
  std::vector<Mark> waits_for;
  unsigned slot;
  uint64_t number;
  Clock clock;
  uint64_t seed;  // Of its schedule, which so does not depend on when it runs.
  std::thread::id thread = std::this_thread::get_id();
};

struct Queue {
  unsigned slot;
  unsigned flags;
  int priority;
  bool is_destroyed = false;
  std::deque<Task> tasks;
  Mark end;  // Its `queue` is null.

  // Then it and the default stream wait for each other.
  bool is_blocking() const { return (flags & cudaStreamNonBlocking) == 0; }
};

// A graph of work, and a stream's work on its way into one. graph_calls.cpp has the calls.
struct Graph {
  struct Node {
    Graph *graph;
    size_t index;
    cudaGraphNodeType type;
    Work work;
    std::set<size_t> after;
    std::shared_ptr<const Graph> child;  // Of a child graph's node, which has no work of its own.
  };
  std::deque<Node> nodes;

  Node &add(cudaGraphNodeType type, Work work, std::set<size_t> after,
            std::shared_ptr<const Graph> child = nullptr) {
    return nodes.emplace_back(this, nodes.size(), type, std::move(work), std::move(after),
                              std::move(child));
  }
};

struct Capture {
  const Queue *origin;
  cudaStreamCaptureMode mode;
  std::unique_ptr<Graph> graph = std::make_unique<Graph>();  // Null once the capture has ended.
  bool is_spoiled = false;
  std::thread::id thread = std::this_thread::get_id();
};

// The functions that take a stream throw Refusal if there is no such stream.
class Streams {
 public:
  cudaStream_t create(unsigned flags, int priority = 0);
  const std::shared_ptr<Queue> &queue_of(cudaStream_t stream);
  const std::list<std::shared_ptr<Queue>> &all() const { return queues_; }

  void queue(cudaStream_t stream, Work work, cudaGraphNodeType type = cudaGraphNodeTypeEmpty);
  void wait(cudaStream_t stream, const Mark &mark);
  Mark end_of(cudaStream_t stream);

  // These do the work, and the host then knows that it is done.
  void finish(const Mark &mark);
  void finish(cudaStream_t stream);
  void finish_all();
  // This does the work, but promises the program nothing.
  void run_ahead(cudaStream_t stream);

  // Refuses a call that a graph cannot hold, if a capture is under way that forbids it.
  void forbid_while_capturing(bool even_if_relaxed) const;

  bool has_work() const;
  const Task *running() const { return running_; }
  // Whether any task that has yet to run, or to be queued, may be unordered with this one.
  bool has_rivals(unsigned slot, uint64_t number) const;
  uint64_t tasks_queued() const { return tasks_queued_; }
  // Describes a task that this thread queued and `stream` does not wait for. Empty if none.
  std::string work_apart_from(cudaStream_t stream);

  SchedulerRandom seeds;
  // With --default-stream per-thread, stream 0 means the thread's own.
  static thread_local bool defaults_to_own;
  static thread_local cudaStreamCaptureMode capture_mode;

 private:
  void push(const std::shared_ptr<Queue> &own, Work work, std::vector<Mark> waits_for);
  void run_until(const Mark &mark);

  const std::shared_ptr<Queue> default_ = std::make_shared<Queue>(Queue{1});
  std::list<std::shared_ptr<Queue>> queues_ = {default_};
  unsigned slots_ = 2;
  Clock host_;  // What the host has waited for, or is waiting for.
  uint64_t tasks_queued_ = 0;
  const Task *running_ = nullptr;
};

}  // namespace cudalabs::sim
