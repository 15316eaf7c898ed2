// Questions about the card, and errors.
#include <cstdio>

#include "simulator/runtime/runtime.h"

namespace cudalabs::sim {
namespace {

// The card as cudaGetDeviceProperties and cudaDeviceGetAttribute give it. What is not set here is
// zero, which says that the card lacks a feature.
struct Description {
  explicit Description(const Card &card);

  // The attributes of an array's elements have consecutive numbers.
  void set(cudaDeviceAttr attribute, int *property, std::initializer_list<unsigned> values) {
    std::ranges::copy(values, &attributes[attribute]);
    std::ranges::copy(values, property);
  }
  void set(cudaDeviceAttr attribute, int &property, unsigned value) {
    property = attributes[attribute] = value;
  }
  void set(cudaDeviceAttr attribute, size_t &property, unsigned value) {
    property = attributes[attribute] = value;
  }
  void set_texture_limits();

  cudaDeviceProp gpu{};
  std::array<int, cudaDevAttrMax> attributes{};
};

Description::Description(const Card &card) {
  concat("simulated sm_", card.architecture).copy(gpu.name, sizeof gpu.name - 1);
  gpu.totalGlobalMem = runtime().gpu.memory.total_bytes;
  const auto &block = Card::largest_block, &grid = Card::largest_grid;
  set(cudaDevAttrComputeCapabilityMajor, gpu.major, card.architecture / 10);
  set(cudaDevAttrComputeCapabilityMinor, gpu.minor, card.architecture % 10);
  set(cudaDevAttrMultiProcessorCount, gpu.multiProcessorCount, card.sms);
  set(cudaDevAttrWarpSize, gpu.warpSize, warp_size);
  set(cudaDevAttrMaxThreadsPerBlock, gpu.maxThreadsPerBlock, Card::threads_a_block);
  set(cudaDevAttrMaxBlockDimX, gpu.maxThreadsDim, {block[0], block[1], block[2]});
  set(cudaDevAttrMaxGridDimX, gpu.maxGridSize, {grid[0], grid[1], grid[2]});
  set(cudaDevAttrMaxThreadsPerMultiProcessor, gpu.maxThreadsPerMultiProcessor,
      card.threads_an_sm());
  set(cudaDevAttrMaxBlocksPerMultiprocessor, gpu.maxBlocksPerMultiProcessor, card.blocks_an_sm());
  set(cudaDevAttrMaxSharedMemoryPerBlock, gpu.sharedMemPerBlock, Card::default_shared_bytes);
  set(cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.sharedMemPerBlockOptin,
      card.shared_bytes_a_block());
  set(cudaDevAttrMaxSharedMemoryPerMultiprocessor, gpu.sharedMemPerMultiprocessor,
      card.shared_bytes_an_sm());
  set(cudaDevAttrReservedSharedMemoryPerBlock, gpu.reservedSharedMemPerBlock,
      card.reserved_shared_bytes());
  set(cudaDevAttrMaxRegistersPerBlock, gpu.regsPerBlock, 64 << 10);
  set(cudaDevAttrMaxRegistersPerMultiprocessor, gpu.regsPerMultiprocessor, 64 << 10);
  set(cudaDevAttrTotalConstantMemory, gpu.totalConstMem, 64 << 10);
  set(cudaDevAttrMaxPitch, gpu.memPitch, INT32_MAX);
  set(cudaDevAttrL2CacheSize, gpu.l2CacheSize, 4 << 20);
  set(cudaDevAttrMaxPersistingL2CacheSize, gpu.persistingL2CacheMaxSize,
      card.is_turing() ? 0 : 3 << 20);
  set(cudaDevAttrMaxAccessPolicyWindowSize, gpu.accessPolicyMaxWindowSize,
      card.is_turing() ? 0 : 128 << 20);
  set(cudaDevAttrGlobalMemoryBusWidth, gpu.memoryBusWidth, 256);
  set(cudaDevAttrAsyncEngineCount, gpu.asyncEngineCount, 2);
  set(cudaDevAttrUnifiedAddressing, gpu.unifiedAddressing, true);
  set(cudaDevAttrManagedMemory, gpu.managedMemory, true);
  set(cudaDevAttrConcurrentManagedAccess, gpu.concurrentManagedAccess, true);
  set(cudaDevAttrCanMapHostMemory, gpu.canMapHostMemory, true);
  set(cudaDevAttrHostRegisterSupported, gpu.hostRegisterSupported, true);
  set(cudaDevAttrCanUseHostPointerForRegisteredMem, gpu.canUseHostPointerForRegisteredMem, true);
  set(cudaDevAttrCooperativeLaunch, gpu.cooperativeLaunch, true);
  set(cudaDevAttrConcurrentKernels, gpu.concurrentKernels, true);
  set(cudaDevAttrMemoryPoolsSupported, gpu.memoryPoolsSupported, true);
  set(cudaDevAttrStreamPrioritiesSupported, gpu.streamPrioritiesSupported, true);
  set(cudaDevAttrGlobalL1CacheSupported, gpu.globalL1CacheSupported, true);
  set(cudaDevAttrLocalL1CacheSupported, gpu.localL1CacheSupported, true);
  set(cudaDevAttrComputePreemptionSupported, gpu.computePreemptionSupported, true);
  set_texture_limits();

  // Since CUDA 13 these are attributes alone.
  attributes[cudaDevAttrClockRate] = attributes[cudaDevAttrMemoryClockRate] = 1'000'000;
  attributes[cudaDevAttrGpuOverlap] = true;
  attributes[cudaDevAttrSingleToDoublePrecisionPerfRatio] = card.is_turing() ? 32 : 2;
  attributes[cudaDevAttrMaxTexture1DLinearWidth] = 1 << 28;
#if CUDART_VERSION < 13000
  gpu.clockRate = gpu.memoryClockRate = attributes[cudaDevAttrClockRate];
  gpu.deviceOverlap = attributes[cudaDevAttrGpuOverlap];
  gpu.singleToDoublePrecisionPerfRatio = attributes[cudaDevAttrSingleToDoublePrecisionPerfRatio];
  gpu.maxTexture1DLinear = attributes[cudaDevAttrMaxTexture1DLinearWidth];
#endif
}

void Description::set_texture_limits() {
  set(cudaDevAttrTextureAlignment, gpu.textureAlignment, 512);
  set(cudaDevAttrTexturePitchAlignment, gpu.texturePitchAlignment, 32);
  set(cudaDevAttrSurfaceAlignment, gpu.surfaceAlignment, 512);
  set(cudaDevAttrMaxTexture1DWidth, gpu.maxTexture1D, 131072);
  set(cudaDevAttrMaxTexture2DWidth, gpu.maxTexture2D, {131072, 65536});
  set(cudaDevAttrMaxTexture3DWidth, gpu.maxTexture3D, {16384, 16384, 16384});
  set(cudaDevAttrMaxTexture2DLinearWidth, gpu.maxTexture2DLinear, {131072, 65000, 2097120});
  set(cudaDevAttrMaxTexture1DLayeredWidth, gpu.maxTexture1DLayered, {32768, 2048});
  set(cudaDevAttrMaxTexture2DLayeredWidth, gpu.maxTexture2DLayered, {32768, 32768, 2048});
  set(cudaDevAttrMaxTextureCubemapWidth, gpu.maxTextureCubemap, 32768);
  set(cudaDevAttrMaxTextureCubemapLayeredWidth, gpu.maxTextureCubemapLayered, {32768, 2046});
  set(cudaDevAttrMaxSurface1DWidth, gpu.maxSurface1D, 32768);
  set(cudaDevAttrMaxSurface2DWidth, gpu.maxSurface2D, {131072, 65536});
  set(cudaDevAttrMaxSurface3DWidth, gpu.maxSurface3D, {16384, 16384, 16384});
  set(cudaDevAttrMaxSurface1DLayeredWidth, gpu.maxSurface1DLayered, {32768, 2048});
  set(cudaDevAttrMaxSurface2DLayeredWidth, gpu.maxSurface2DLayered, {32768, 32768, 2048});
}

void require_device(int device) {
  if (device != 0) throw Refusal(cudaErrorInvalidDevice, "there is only device 0");
}

}  // namespace

cudaError_t api::cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  require_device(device);
  *properties = Description(runtime().card).gpu;
  return cudaSuccess;
}

cudaError_t api::cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  require_device(device);
  if (attribute < 1 || attribute >= cudaDevAttrMax)
    throw Refusal(cudaErrorInvalidValue, "there is no such attribute");
  *value = Description(runtime().card).attributes[attribute];
  return cudaSuccess;
}

cudaError_t api::cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
cudaError_t api::cudaGetDevice(int *device) { return *device = 0, cudaSuccess; }
cudaError_t api::cudaSetDevice(int device) { return require_device(device), cudaSuccess; }
cudaError_t api::cudaDriverGetVersion(int *version) {
  return *version = CUDART_VERSION, cudaSuccess;
}
cudaError_t api::cudaRuntimeGetVersion(int *version) { return api::cudaDriverGetVersion(version); }

cudaError_t api::cudaChooseDevice(int *device, const cudaDeviceProp * /*wishes*/) {
  return api::cudaGetDevice(device);
}
cudaError_t api::cudaInitDevice(int device, unsigned /*its_flags*/, unsigned /*flags*/) {
  return api::cudaSetDevice(device);
}
cudaError_t api::cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  return require_device(device), require_device(peer), *can = 0, cudaSuccess;
}
cudaError_t api::cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  throw Refusal(cudaErrorInvalidDevice, "there is no second device");
}
cudaError_t api::cudaDeviceGetPCIBusId(char *text, int bytes, int device) {
  return require_device(device), std::snprintf(text, bytes, "0000:00:00.0"), cudaSuccess;
}
cudaError_t api::cudaDeviceGetStreamPriorityRange(int *lowest, int *highest) {
  if (lowest != nullptr) *lowest = 0;
  if (highest != nullptr) *highest = Card::highest_priority;
  return cudaSuccess;
}

#if CUDART_VERSION < 13000
// Older textbooks use these names.
cudaError_t api::cudaThreadSynchronize() { return api::cudaDeviceSynchronize(); }
cudaError_t api::cudaThreadExit() { return api::cudaDeviceReset(); }
#endif

cudaError_t api::cudaPeekAtLastError() {
  return runtime().status() != cudaSuccess ? runtime().status() : Runtime::last_error;
}

cudaError_t api::cudaGetLastError() {
  const cudaError_t error = api::cudaPeekAtLastError();
  Runtime::last_error = cudaSuccess;
  return error;
}

}  // namespace cudalabs::sim
