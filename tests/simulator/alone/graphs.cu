// Graphs. This file is compiled with --default-stream per-thread, so stream 0 can be captured.
#include "programs.h"

namespace {

__global__ void add_to(int *number, int amount) { *number += amount; }

cudaGraphExec_t instance_of(cudaGraph_t graph) {
  cudaGraphExec_t instance = nullptr;
  EXPECT(cudaGraphInstantiate(&instance, graph) == cudaSuccess);
  return instance;
}

cudaGraph_t forked(int *first, int *second, int amount) {
  const cudaStream_t side = new_stream();
  EXPECT(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal) == cudaSuccess);
  add_to<<<1, 1>>>(second, amount);
  join(side, nullptr);
  add_to<<<1, 1>>>(first, 1);
  add_to<<<1, 1, 0, side>>>(second, 10);
  join(nullptr, side);
  add_to<<<1, 1>>>(second, 100);
  cudaGraph_t graph = nullptr;
  EXPECT(cudaStreamEndCapture(nullptr, &graph) == cudaSuccess);
  return graph;
}

PROGRAM(right_captured_graph) {
  int *numbers = on_device(2);
  const cudaGraph_t graph = forked(numbers, numbers + 1, 0);
  const cudaGraphExec_t instance = instance_of(graph);
  size_t nodes = 0;
  EXPECT(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess && nodes == 4);
  cudaGraphDestroy(graph);
  EXPECT(fetched(numbers) == 0);
  for (int launch = 0; launch < 3000; ++launch) cudaGraphLaunch(instance, nullptr);
  cudaGraphExecUpdateResultInfo outcome;
  EXPECT(cudaGraphExecUpdate(instance, forked(numbers, numbers + 1, 5), &outcome) == cudaSuccess);
  cudaGraphLaunch(instance, nullptr);
  EXPECT(fetched(numbers) == 3001 && fetched(numbers + 1) == 3001 * 110 + 5);
}

PROGRAM(wrong_graph) {  // a race with work on another stream
  int *number = on_device(1);
  cudaGraphLaunch(instance_of(forked(number, number, 0)), nullptr);
}

// A parent has its own copies of its children, so these are destroyed.
cudaGraph_t parent_of(std::initializer_list<cudaGraph_t> children, bool are_in_order = true) {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t last = nullptr;
  for (const cudaGraph_t child : children) {
    const cudaGraphNode_t before = last;
    const size_t waits = are_in_order && before != nullptr ? 1 : 0;
    EXPECT(cudaGraphAddChildGraphNode(&last, graph, &before, waits, child) == cudaSuccess);
    cudaGraphDestroy(child);
  }
  return graph;
}

PROGRAM(right_child_graphs) {
  int *numbers = on_device(2);
  const auto family = [=](int amount) {
    const cudaGraph_t nested = parent_of({forked(numbers, numbers + 1, amount)});
    return parent_of({forked(numbers, numbers + 1, 0), parent_of({}), nested});
  };
  cudaGraph_t clone = nullptr;
  cudaGraphClone(&clone, family(5));
  size_t nodes = 0;
  EXPECT(cudaGraphGetNodes(clone, nullptr, &nodes) == cudaSuccess && nodes == 3);
  const cudaGraphExec_t instance = instance_of(clone);
  cudaGraphLaunch(instance, nullptr);
  EXPECT(fetched(numbers) == 2 && fetched(numbers + 1) == 225);
  cudaGraphExecUpdateResultInfo outcome;
  EXPECT(cudaGraphExecUpdate(instance, family(7), &outcome) == cudaSuccess);
  cudaGraphLaunch(instance, nullptr);
  EXPECT(fetched(numbers) == 4 && fetched(numbers + 1) == 225 + 227);
}

PROGRAM(right_update_of_another_shape) {
  int *numbers = on_device(2);
  const cudaGraphExec_t instance = instance_of(parent_of({forked(numbers, numbers + 1, 0)}));
  const cudaGraph_t deeper = parent_of({parent_of({forked(numbers, numbers + 1, 0)})});
  cudaGraphExecUpdateResultInfo outcome;
  EXPECT(cudaGraphExecUpdate(instance, deeper, &outcome) == cudaErrorGraphExecUpdateFailure);
}

PROGRAM(wrong_child_graph) {  // a race with work on another stream
  int *number = on_device(1);
  cudaGraphLaunch(instance_of(parent_of({forked(number, number, 0)})), nullptr);
}

PROGRAM(wrong_nested_graph) {  // a race with work on another stream
  int *number = on_device(1);
  cudaGraphLaunch(instance_of(parent_of({parent_of({forked(number, number, 0)})})), nullptr);
}

PROGRAM(wrong_sibling_graphs) {  // a race with work on another stream
  int *numbers = on_device(3);
  const cudaGraph_t graph =
      parent_of({forked(numbers, numbers + 2, 0), forked(numbers + 1, numbers + 2, 0)},
                /*are_in_order=*/false);
  cudaGraphLaunch(instance_of(graph), nullptr);
}

PROGRAM(right_graph_of_nodes) {
  int *numbers = on_device(2), amount = 1, results[2] = {};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t fill = nullptr, kernel = nullptr, copy = nullptr;
  cudaGraphCreate(&graph, 0);
  const cudaMemsetParams to_fill{numbers, 0, 1000, sizeof(int), 2, 1};
  cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &to_fill);
  void *arguments[] = {static_cast<void *>(&numbers), &amount};
  const cudaKernelNodeParams to_launch{
      reinterpret_cast<void *>(add_to), 1, 1, 0, arguments, nullptr};
  cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &to_launch);
  cudaMemcpy3DParms to_copy{};
  to_copy.srcPtr = make_cudaPitchedPtr(numbers, sizeof results, 2, 1);
  to_copy.dstPtr = make_cudaPitchedPtr(results, sizeof results, 2, 1);
  to_copy.extent = make_cudaExtent(sizeof results, 1, 1);
  to_copy.kind = cudaMemcpyDeviceToHost;
  cudaGraphAddMemcpyNode(&copy, graph, &kernel, 1, &to_copy);
  const cudaGraphExec_t instance = instance_of(graph);
  for (const int expected : {1001, 1002}) {
    cudaGraphLaunch(instance, nullptr);
    EXPECT(cudaStreamSynchronize(nullptr) == cudaSuccess);
    EXPECT(results[0] == expected && results[1] == 1000);
    ++amount;
    cudaGraphExecKernelNodeSetParams(instance, kernel, &to_launch);
  }
}

PROGRAM(refused_captures) {
  cudaGraph_t graph = nullptr;
  int *number = on_device(1);
  EXPECT(cudaStreamEndCapture(nullptr, &graph) == cudaErrorIllegalState);
  cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal);
  EXPECT(cudaStreamSynchronize(nullptr) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(nullptr, &graph) == cudaErrorStreamCaptureInvalidated);
  const cudaStream_t side = new_stream();
  cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal);
  join(side, nullptr);
  add_to<<<1, 1, 0, side>>>(number, 1);
  EXPECT(cudaStreamEndCapture(nullptr, &graph) == cudaErrorStreamCaptureUnjoined);
}

}  // namespace
