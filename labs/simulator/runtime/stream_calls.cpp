// Streams and events.
#include <cstdio>

#include "simulator/runtime/runtime.h"

namespace cudalabs::sim {
namespace {

struct Event {
  bool has_timing;
  Mark mark;
  // When it was reached. Null until it is recorded.
  std::shared_ptr<std::optional<uint64_t>> steps;
};

Handles<Event, cudaEvent_t> &events = *new Handles<Event, cudaEvent_t>("event");

Queue &queue_of(cudaStream_t stream) { return *runtime().streams.queue_of(stream); }

}  // namespace

cudaError_t api::cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  if (flags > cudaStreamNonBlocking) throw Refusal(cudaErrorInvalidValue, "the flags are unknown");
  *stream = runtime().streams.create(flags, std::clamp(priority, Card::highest_priority, 0));
  return cudaSuccess;
}
cudaError_t api::cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return api::cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t api::cudaStreamCreate(cudaStream_t *stream) {
  return api::cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
cudaError_t api::cudaStreamDestroy(cudaStream_t stream) {
  if (static_cast<void *>(stream) != &queue_of(stream))
    throw Refusal(cudaErrorInvalidResourceHandle, "that is the default stream");
  return queue_of(stream).is_destroyed = true, cudaSuccess;
}

cudaError_t api::cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  return *flags = queue_of(stream).flags, cudaSuccess;
}
cudaError_t api::cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  return *priority = queue_of(stream).priority, cudaSuccess;
}

cudaError_t api::cudaDeviceSynchronize() {
  runtime().streams.forbid_while_capturing(/*even_if_relaxed=*/true);
  runtime().streams.finish_all();
  return runtime().status();
}
cudaError_t api::cudaStreamSynchronize(cudaStream_t stream) {
  runtime().streams.finish(stream);
  return runtime().status();
}
cudaError_t api::cudaStreamQuery(cudaStream_t stream) {
  runtime().run_for_poll([=] { runtime().streams.finish(stream); });
  return runtime().status();
}

cudaError_t api::cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  runtime().has_callbacks = true;
  runtime().streams.queue(stream, {"", [=] { function(data); }}, cudaGraphNodeTypeHost);
  return runtime().status();
}
cudaError_t api::cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function,
                                       void *data, unsigned /*flags*/) {
  runtime().has_callbacks = true;
  runtime().streams.queue(stream, {"", [=] { function(stream, cudaSuccess, data); }});
  return runtime().status();
}

cudaError_t api::cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return *event = events.add({(flags & cudaEventDisableTiming) == 0}), cudaSuccess;
}
cudaError_t api::cudaEventCreate(cudaEvent_t *event) {
  return api::cudaEventCreateWithFlags(event, cudaEventDefault);
}
cudaError_t api::cudaEventDestroy(cudaEvent_t event) { return events.remove(event), cudaSuccess; }

cudaError_t api::cudaEventRecord(cudaEvent_t handle, cudaStream_t stream) {
  Event &event = events.at(handle);
  event.steps = nullptr;
  if (!queue_of(stream).end.capture) {
    event.steps = std::make_shared<std::optional<uint64_t>>();
    runtime().streams.queue(stream, {"", [steps = event.steps] { *steps = runtime().gpu.steps; }});
  }
  event.mark = runtime().streams.end_of(stream);
  return runtime().status();
}
cudaError_t api::cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (flags != cudaEventRecordDefault) throw Unsupported("a graph's nodes for events");
  return api::cudaEventRecord(event, stream);
}

cudaError_t api::cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  if (flags != cudaEventWaitDefault) throw Unsupported("a graph's nodes for events");
  runtime().streams.wait(stream, events.at(event).mark);
  return runtime().status();
}

cudaError_t api::cudaEventSynchronize(cudaEvent_t event) {
  runtime().streams.finish(events.at(event).mark);
  return runtime().status();
}
cudaError_t api::cudaEventQuery(cudaEvent_t event) {
  runtime().run_for_poll([=] { api::cudaEventSynchronize(event); });
  return runtime().status();
}

// A warp's instruction counts as a nanosecond, which says nothing of a real GPU.
cudaError_t api::cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto steps_at = [](const Event &event) {
    if (!event.has_timing)
      throw Refusal(cudaErrorInvalidResourceHandle, "an event has cudaEventDisableTiming");
    if (!event.steps) throw Refusal(cudaErrorInvalidResourceHandle, "an event was not recorded");
    if (!*event.steps) throw Refusal(cudaErrorNotReady, "call cudaEventSynchronize first");
    return static_cast<int64_t>(**event.steps);
  };
  const int64_t steps = steps_at(events.at(end)) - steps_at(events.at(start));
  *milliseconds = (steps == 0 ? 1 : steps) * 1e-6;  // Programs divide by it.
  if (runtime().stands_alone && runtime().gpu.warnings.insert("times").second) {
    std::fflush(stdout);
    std::fputs(
        "cudalabs-sim: note: the times of events mean nothing here, and nor do speeds that come "
        "from them. To compare kernels, use --counts.\n",
        stderr);
  }
  return runtime().status();
}

}  // namespace cudalabs::sim
