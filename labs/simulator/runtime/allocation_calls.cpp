// Allocating and freeing.
#include "simulator/runtime/runtime.h"

namespace cudalabs::sim {
namespace {

cudaError_t hand_out(void **pointer, size_t bytes, Region::Kind kind) try {
  *pointer = nullptr;
  runtime().streams.forbid_while_capturing(/*even_if_relaxed=*/false);
  if (bytes == 0) return cudaSuccess;
  Region *region = runtime().gpu.memory.allocate(bytes, kind);
  if (region == nullptr) return cudaErrorMemoryAllocation;
  region->allocated_at = HostCall::now();
  *pointer = reinterpret_cast<void *>(region->address);  // NOLINT(performance-no-int-to-ptr)
  return cudaSuccess;
} catch (const std::bad_alloc &) {
  return cudaErrorMemoryAllocation;
}

// `is_for_host` chooses between cudaFreeHost and cudaFree.
Region &allocation_at(const void *pointer, bool is_for_host) {
  Region *region = runtime().region_of(pointer, 0);
  if (region == nullptr || region->address != reinterpret_cast<uintptr_t>(pointer))
    throw Refusal(cudaErrorInvalidValue, "the pointer is not the start of an allocation");
  using enum Region::Kind;
  if (is_for_host ? region->kind == pinned : region->kind == device || region->kind == managed)
    return *region;
  const char *remedy = region->kind == pinned       ? "needs cudaFreeHost"
                       : region->kind == registered ? "needs cudaHostUnregister"
                       : region->kind == heap       ? "needs a kernel's free"
                       : region->kind == own        ? "cannot be freed"
                                                    : "needs cudaFree";
  throw Refusal(cudaErrorInvalidValue, concat(region->title(), " ", remedy));
}

// It succeeds after a fault too. Thrust frees in destructors, where an error would end the program.
cudaError_t take_back(void *pointer, bool is_for_host) {
  if (pointer == nullptr) return cudaSuccess;
  runtime().streams.forbid_while_capturing(/*even_if_relaxed=*/false);
  runtime().streams.finish_all();
  runtime().gpu.memory.free(allocation_at(pointer, is_for_host));
  return cudaSuccess;
}

void refuse_in_graph(cudaStream_t stream) {
  if (runtime().streams.end_of(stream).capture) throw Unsupported("a graph's nodes for memory");
}

void refuse_if_allocated(void *start) {
  const Region *region = runtime().region_of(start, 1);
  if (region != nullptr && region->kind == Region::Kind::pinned)
    throw Refusal(cudaErrorInvalidValue, "the memory is from cudaMallocHost, which has pinned it");
}

}  // namespace

cudaError_t api::cudaMalloc(void **pointer, size_t bytes) {
  return hand_out(pointer, bytes, Region::Kind::device);
}
cudaError_t api::cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
  refuse_in_graph(stream);
  return api::cudaMalloc(pointer, bytes);
}
cudaError_t api::cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t /*pool*/,
                                         cudaStream_t stream) {
  return api::cudaMallocAsync(pointer, bytes, stream);
}
cudaError_t api::cudaMallocPitch(void **pointer, size_t *pitch, size_t row_bytes, size_t rows) {
  *pitch = round_up(row_bytes, 512);
  return api::cudaMalloc(pointer, *pitch * rows);
}

cudaError_t api::cudaMallocHost(void **pointer, size_t bytes) {
  return hand_out(pointer, bytes, Region::Kind::pinned);
}
cudaError_t api::cudaHostAlloc(void **pointer, size_t bytes, unsigned /*flags*/) {
  return api::cudaMallocHost(pointer, bytes);
}
cudaError_t api::cudaMallocManaged(void **pointer, size_t bytes, unsigned /*flags*/) {
  return hand_out(pointer, bytes, Region::Kind::managed);
}

cudaError_t api::cudaHostRegister(void *start, size_t bytes, unsigned /*flags*/) {
  if (start == nullptr || bytes == 0 ||
      window_of(reinterpret_cast<uintptr_t>(start)) != Window::host)
    throw Refusal(cudaErrorInvalidValue, "it needs some of the host's memory");
  if (bytes > DeviceMemory::capacity) return cudaErrorMemoryAllocation;
  refuse_if_allocated(start);
  Region *region = runtime().gpu.memory.adopt(start, bytes);
  if (region == nullptr)
    throw Refusal(cudaErrorHostMemoryAlreadyRegistered, "some of the memory is pinned already");
  region->allocated_at = HostCall::now();
  return cudaSuccess;
}
cudaError_t api::cudaHostUnregister(void *start) {
  runtime().streams.finish_all();
  refuse_if_allocated(start);
  Region *region = runtime().region_of(start, 0);
  if (region == nullptr || region->kind != Region::Kind::registered || region->data() != start)
    throw Refusal(cudaErrorHostMemoryNotRegistered, "cudaHostRegister was not given this pointer");
  return runtime().gpu.memory.free(*region), cudaSuccess;
}
cudaError_t api::cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned /*flags*/) {
  const Region *region = runtime().region_of(on_host, 0);
  if (region == nullptr || !region->is_on_host())
    throw Refusal(cudaErrorInvalidValue, "the pointer is not to pinned memory");
  return *on_device = on_host, cudaSuccess;
}
cudaError_t api::cudaHostGetFlags(unsigned *flags, void *on_host) {
  *flags = cudaHostAllocMapped;
  return api::cudaHostGetDevicePointer(&on_host, on_host, 0);
}

cudaError_t api::cudaFree(void *pointer) { return take_back(pointer, false); }
cudaError_t api::cudaFreeHost(void *pointer) { return take_back(pointer, true); }

cudaError_t api::cudaFreeAsync(void *pointer, cudaStream_t stream) {
  if (pointer == nullptr) return cudaSuccess;
  refuse_in_graph(stream);
  const auto free = [address = allocation_at(pointer, false).address] {
    Region *region = runtime().gpu.memory.find(address);
    if (region == nullptr || region->is_freed) {
      throw ProgramFault("a second free of one allocation" +
                         runtime().current_call().described("the host queued it"));
    }
    runtime().gpu.memory.free(*region);
  };
  runtime().streams.queue(stream, {.run = free, .call = HostCall::now()});
  return cudaSuccess;
}

cudaError_t api::cudaDeviceReset() {
  runtime().streams.finish_all();
  for (Region *region : runtime().gpu.memory.regions()) {
    if (region->kind != Region::Kind::own) runtime().gpu.memory.free(*region);
  }
  reset_variables();
  return runtime().status();
}

cudaError_t api::cudaMemGetInfo(size_t *free, size_t *total) {
  if (free != nullptr) *free = runtime().gpu.memory.free_bytes();
  if (total != nullptr) *total = runtime().gpu.memory.total_bytes;
  return cudaSuccess;
}

cudaError_t api::cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
  *attributes = {};
  const Region *region = runtime().gpu.memory.find(reinterpret_cast<uintptr_t>(pointer));
  if (region == nullptr || region->is_freed) return cudaSuccess;
  const bool is_on_host = region->is_on_host();
  attributes->type = region->is_managed() ? cudaMemoryTypeManaged
                     : is_on_host         ? cudaMemoryTypeHost
                                          : cudaMemoryTypeDevice;
  attributes->devicePointer = const_cast<void *>(pointer);
  attributes->hostPointer = is_on_host ? attributes->devicePointer : nullptr;
  return cudaSuccess;
}

}  // namespace cudalabs::sim
