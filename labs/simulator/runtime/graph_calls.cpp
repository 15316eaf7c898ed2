// Graphs: made by capturing streams or node by node, then instantiated and launched.
#include "simulator/runtime/runtime.h"

namespace cudalabs::sim {
namespace {

using Node = Graph::Node;

// An instantiated graph. It runs on streams of its own, one for each chain of nodes, so the race
// check sees which nodes nothing orders.
struct Executable {
  Graph graph;
  std::vector<cudaStream_t> streams;
  Mark latest_launch;
};

using Graphs = Handles<std::unique_ptr<Graph>, cudaGraph_t>;
Graphs &graphs = *new Graphs("graph", cudaErrorInvalidValue);
auto &executables = *new Handles<Executable, cudaGraphExec_t>("graph", cudaErrorInvalidValue);

Node &node_of(cudaGraphNode_t handle) {
  if (handle == nullptr) throw Refusal(cudaErrorInvalidValue, "the node is null");
  return *reinterpret_cast<Node *>(handle);
}

// Where `nodes[i]` is in the graph.
size_t index_in(const Graph &graph, const cudaGraphNode_t *nodes, size_t i) {
  if (nodes == nullptr) throw Refusal(cudaErrorInvalidValue, "an array of nodes is null");
  const Node &node = node_of(nodes[i]);
  if (node.graph != &graph) throw Refusal(cudaErrorInvalidValue, "a node belongs to another graph");
  return node.index;
}

// Each node comes after those that it depends on.
std::vector<size_t> order_of(const Graph &graph) {
  std::vector<size_t> order, waits(graph.nodes.size());
  std::vector<std::vector<size_t>> followers(graph.nodes.size());
  for (const Node &node : graph.nodes) {
    for (const size_t earlier : node.after) followers[earlier].push_back(node.index);
    waits[node.index] = node.after.size();
    if (node.after.empty()) order.push_back(node.index);
  }
  for (size_t i = 0; i < order.size(); ++i) {
    for (const size_t later : followers[order[i]]) {
      if (--waits[later] == 0) order.push_back(later);
    }
  }
  if (order.size() < waits.size()) throw Refusal(cudaErrorInvalidValue, "the graph has a cycle");
  return order;
}

// What an instance or a parent keeps, since the program may go on to change the graph.
Graph snapshot_of(cudaGraph_t handle) {
  const Graph &graph = *graphs.at(handle);
  order_of(graph);  // Refuses a cycle.
  return graph;
}

// Appends a graph's nodes to `flat` in order, with the nodes of each child graph in its place.
// They come after the nodes `start` of `flat`. Returns those that nothing comes after yet.
std::set<size_t> flatten(const Graph &graph, Graph &flat, const std::set<size_t> &start = {}) {
  std::set<size_t> ends = start;
  std::vector<size_t> flat_index(graph.nodes.size());
  for (const size_t index : order_of(graph)) {
    const Node &node = graph.nodes[index];
    std::set<size_t> after = node.after.empty() ? start : std::set<size_t>();
    for (const size_t earlier : node.after) after.insert(flat_index[earlier]);
    for (const size_t earlier : after) ends.erase(earlier);
    if (node.child) after = flatten(*node.child, flat, after);
    flat_index[index] = flat.add(node.type, node.work, after).index;
    ends.insert(flat_index[index]);
  }
  return ends;
}

bool have_same_shape(const Graph &one, const Graph &other) {
  return std::ranges::equal(one.nodes, other.nodes, [](const Node &a, const Node &b) {
    return a.type == b.type && a.after == b.after &&
           (!a.child || have_same_shape(*a.child, *b.child));
  });
}

// The nodes that one call has queued, as the work of one. A copy in three dimensions has several.
Work work_of(const Graph &graph) {
  if (graph.nodes.empty()) return {};
  Work whole = graph.nodes.front().work;
  std::vector<std::function<void()>> parts;
  for (const Node &node : graph.nodes) {
    const Work &part = node.work;
    parts.push_back(part.run);
    whole.addresses.insert(whole.addresses.end(), part.addresses.begin(), part.addresses.end());
  }
  whole.run = [parts] {
    for (const auto &part : parts) part();
  };
  return whole;
}

// A node does what an ordinary call would, so it is made by capturing that call.
Work work_of(const std::function<void(cudaStream_t)> &call) {
  Streams &streams = runtime().streams;
  const cudaStream_t stream = streams.create(cudaStreamNonBlocking);
  Queue &queue = *streams.queue_of(stream);
  const auto capture = std::make_shared<Capture>(Capture{&queue, cudaStreamCaptureModeRelaxed});
  queue.end.capture = capture;
  const std::shared_ptr<void> discard_stream(nullptr, [&](void *) {
    queue.end = {};
    queue.is_destroyed = true;
  });
  call(stream);
  return work_of(*capture->graph);
}

Work work_of(const cudaKernelNodeParams *kernel) {
  return work_of([&](cudaStream_t stream) {
    api::cudaLaunchKernel(kernel->func, kernel->gridDim, kernel->blockDim, kernel->kernelParams,
                          kernel->sharedMemBytes, stream);
  });
}

Work work_of(const cudaMemcpy3DParms *copy) {
  return work_of([&](cudaStream_t stream) { api::cudaMemcpy3DAsync(copy, stream); });
}

Work work_of(const cudaMemsetParams *fill) {
  if (fill->elementSize != 1 && fill->elementSize != 2 && fill->elementSize != 4)
    throw Refusal(cudaErrorInvalidValue, "an element must have 1, 2 or 4 bytes");
  const size_t row_bytes = fill->width * fill->elementSize;
  return fill_work(fill->dst, fill->height > 1 ? fill->pitch : row_bytes, fill->value,
                   fill->elementSize, row_bytes, fill->height);
}

cudaError_t add_node(cudaGraphNode_t *added, cudaGraph_t handle, const cudaGraphNode_t *after,
                     size_t count, cudaGraphNodeType type, Work work,
                     std::shared_ptr<const Graph> child = nullptr) {
  Graph &graph = *graphs.at(handle);
  std::set<size_t> earlier;
  for (size_t i = 0; i < count; ++i) earlier.insert(index_in(graph, after, i));
  *added = reinterpret_cast<cudaGraphNode_t>(
      &graph.add(type, std::move(work), earlier, std::move(child)));
  return cudaSuccess;
}

cudaError_t set_work(cudaGraphExec_t executable, cudaGraphNode_t node, Work work) {
  std::deque<Node> &nodes = executables.at(executable).graph.nodes;
  const size_t index = node_of(node).index;
  if (index >= nodes.size()) throw Refusal(cudaErrorInvalidValue, "the graph has no such node");
  return nodes[index].work = std::move(work), cudaSuccess;
}

}  // namespace

// Capture.

cudaError_t api::cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  Queue &queue = *runtime().streams.queue_of(stream);
  if (&queue == runtime().streams.all().front().get())
    throw Refusal(cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured");
  if (queue.end.capture)
    throw Refusal(cudaErrorIllegalState, "the stream is already being captured");
  queue.end.capture = std::make_shared<Capture>(Capture{&queue, mode});
  return cudaSuccess;
}

cudaError_t api::cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *made) {
  if (made != nullptr) *made = nullptr;
  const Mark end = runtime().streams.end_of(stream);
  if (!end.capture) throw Refusal(cudaErrorIllegalState, "the stream is not being captured");
  if (end.capture->origin != end.queue.get())
    throw Refusal(cudaErrorStreamCaptureUnmatched, "the capture began on another stream");
  for (const std::shared_ptr<Queue> &queue : runtime().streams.all()) {
    if (queue->end.capture != end.capture) continue;
    queue->end.capture = nullptr;
    queue->end.nodes.clear();
  }
  std::unique_ptr<Graph> graph = std::move(end.capture->graph);
  if (end.capture->is_spoiled)
    throw Refusal(cudaErrorStreamCaptureInvalidated, "an earlier error has spoiled the capture");
  std::set<size_t> joined = end.nodes;
  for (const Node &node : graph->nodes) joined.insert(node.after.begin(), node.after.end());
  if (joined.size() < graph->nodes.size())
    throw Refusal(cudaErrorStreamCaptureUnjoined, "the stream does not wait for all captured work");
  if (made != nullptr) *made = graphs.add(std::move(graph));
  return cudaSuccess;
}

cudaError_t api::cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
  const Capture *capture = runtime().streams.queue_of(stream)->end.capture.get();
  *status = capture == nullptr    ? cudaStreamCaptureStatusNone
            : capture->is_spoiled ? cudaStreamCaptureStatusInvalidated
                                  : cudaStreamCaptureStatusActive;
  return cudaSuccess;
}

cudaError_t api::cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
  return std::swap(*mode, Streams::capture_mode), cudaSuccess;
}

// Nodes.

cudaError_t api::cudaGraphCreate(cudaGraph_t *graph, unsigned /*flags*/) {
  return *graph = graphs.add(std::make_unique<Graph>()), cudaSuccess;
}
cudaError_t api::cudaGraphDestroy(cudaGraph_t graph) { return graphs.remove(graph), cudaSuccess; }

cudaError_t api::cudaGraphClone(cudaGraph_t *clone, cudaGraph_t original) {
  auto copy = std::make_unique<Graph>();
  for (const Node &node : graphs.at(original)->nodes)
    copy->add(node.type, node.work, node.after, node.child);
  return *clone = graphs.add(std::move(copy)), cudaSuccess;
}

cudaError_t api::cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *after, size_t count,
                                        const cudaKernelNodeParams *kernel) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeKernel, work_of(kernel));
}
cudaError_t api::cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *after, size_t count,
                                        const cudaMemcpy3DParms *copy) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeMemcpy, work_of(copy));
}
cudaError_t api::cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                          const cudaGraphNode_t *after, size_t count, void *to,
                                          const void *from, size_t bytes, cudaMemcpyKind kind) {
  const auto copy = [&](cudaStream_t on) { api::cudaMemcpyAsync(to, from, bytes, kind, on); };
  return add_node(node, graph, after, count, cudaGraphNodeTypeMemcpy, work_of(copy));
}
cudaError_t api::cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *after, size_t count,
                                        const cudaMemsetParams *fill) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeMemset, work_of(fill));
}
cudaError_t api::cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                      const cudaGraphNode_t *after, size_t count,
                                      const cudaHostNodeParams *host) {
  const auto call = [&](cudaStream_t on) { api::cudaLaunchHostFunc(on, host->fn, host->userData); };
  return add_node(node, graph, after, count, cudaGraphNodeTypeHost, work_of(call));
}
cudaError_t api::cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                            const cudaGraphNode_t *after, size_t count,
                                            cudaGraph_t child) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeGraph, {},
                  std::make_shared<Graph>(snapshot_of(child)));
}
cudaError_t api::cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *after, size_t count) {
  return add_node(node, graph, after, count, cudaGraphNodeTypeEmpty, {});
}

cudaError_t api::cudaGraphAddDependencies(cudaGraph_t handle, const cudaGraphNode_t *from,
                                          const cudaGraphNode_t *to,
#if CUDART_VERSION >= 13000
                                          const cudaGraphEdgeData * /*kinds*/,
#endif
                                          size_t count) {
  Graph &graph = *graphs.at(handle);
  for (size_t i = 0; i < count; ++i)
    graph.nodes[index_in(graph, to, i)].after.insert(index_in(graph, from, i));
  return cudaSuccess;
}

cudaError_t api::cudaGraphGetNodes(cudaGraph_t handle, cudaGraphNode_t *nodes, size_t *count) {
  std::deque<Node> &all = graphs.at(handle)->nodes;
  for (size_t i = 0; nodes != nullptr && i < *count; ++i)
    nodes[i] = i < all.size() ? reinterpret_cast<cudaGraphNode_t>(&all[i]) : nullptr;
  *count = nodes == nullptr ? all.size() : std::min(*count, all.size());
  return cudaSuccess;
}
cudaError_t api::cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
  return *type = node_of(node).type, cudaSuccess;
}
cudaError_t api::cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                              const cudaKernelNodeParams *kernel) {
  return node_of(node).work = work_of(kernel), cudaSuccess;
}

// Instantiated graphs.

cudaError_t api::cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                      unsigned long long /*flags*/) {
  return *executable = executables.add({snapshot_of(graph)}), cudaSuccess;
}
cudaError_t api::cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                               unsigned long long flags) {
  return api::cudaGraphInstantiate(executable, graph, flags);
}
cudaError_t api::cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  return executables.at(executable), cudaSuccess;
}
cudaError_t api::cudaGraphExecDestroy(cudaGraphExec_t executable) {
  for (const cudaStream_t stream : executables.at(executable).streams)
    api::cudaStreamDestroy(stream);
  return executables.remove(executable), cudaSuccess;
}

cudaError_t api::cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  const cudaKernelNodeParams *kernel) {
  return set_work(executable, node, work_of(kernel));
}
cudaError_t api::cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  const cudaMemcpy3DParms *copy) {
  return set_work(executable, node, work_of(copy));
}
cudaError_t api::cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  const cudaMemsetParams *fill) {
  return set_work(executable, node, work_of(fill));
}

cudaError_t api::cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                     cudaGraphExecUpdateResultInfo *outcome) {
  Graph &older = executables.at(executable).graph;
  const Graph &newer = *graphs.at(graph);
  const bool has_same_shape = have_same_shape(older, newer);
  *outcome = {has_same_shape ? cudaGraphExecUpdateSuccess
                             : cudaGraphExecUpdateErrorTopologyChanged};
  if (!has_same_shape) return cudaErrorGraphExecUpdateFailure;
  return older = newer, cudaSuccess;
}

cudaError_t api::cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream) {
  Streams &streams = runtime().streams;
  auto &[graph, chains, latest_launch] = executables.at(handle);
  if (streams.queue_of(stream)->end.capture) throw Unsupported("a graph inside another");
  streams.wait(stream, latest_launch);
  const Mark start = streams.end_of(stream);
  Graph flat;
  flatten(graph, flat);
  std::vector<Mark> ends(flat.nodes.size());
  std::map<size_t, cudaStream_t> chain_ending_in;
  size_t chains_used = 0;
  for (Node &node : flat.nodes) {
    const auto before =
        std::ranges::find_if(node.after, [&](size_t it) { return chain_ending_in.contains(it); });
    cudaStream_t chain = nullptr;
    if (before != node.after.end()) {
      chain = chain_ending_in.extract(*before).mapped();
    } else {
      if (chains_used == chains.size()) chains.push_back(streams.create(cudaStreamNonBlocking));
      streams.wait(chain = chains[chains_used++], start);
    }
    for (const size_t earlier : node.after) streams.wait(chain, ends[earlier]);
    streams.queue(chain, std::move(node.work));
    ends[node.index] = streams.end_of(chain_ending_in[node.index] = chain);
  }
  for (const auto &[index, chain] : chain_ending_in) streams.wait(stream, ends[index]);
  latest_launch = streams.end_of(stream);
  return runtime().status();
}

}  // namespace cudalabs::sim
