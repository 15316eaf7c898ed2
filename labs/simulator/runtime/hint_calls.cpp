// Calls that only tune or measure what the simulator does not have: caches, pools of memory, the
// place of managed memory, and a profiler. They check their arguments and remember their settings.
#include "simulator/runtime/runtime.h"

namespace cudalabs::sim {
namespace {

unsigned device_flags = cudaDeviceMapHost;
cudaFuncCache cache_config = cudaFuncCachePreferNone;
size_t limits[] = {1 << 10, 8 << 20, 8 << 20, 2, 2048, 64, 0};  // By cudaLimit.
char default_pool;

size_t &limit_of(cudaLimit limit) {
  if (limit >= std::size(limits))
    throw Refusal(cudaErrorUnsupportedLimit, "there is no such limit");
  return limits[limit];
}

cudaError_t require_managed(const void *start, size_t bytes) {
  const Region *region = runtime().region_of(start, bytes);
  if (region != nullptr && region->is_managed()) return cudaSuccess;
  throw Refusal(cudaErrorInvalidValue, "the pointer is not to managed memory");
}

}  // namespace

cudaError_t api::cudaProfilerStart() { return cudaSuccess; }
cudaError_t api::cudaProfilerStop() { return cudaSuccess; }

cudaError_t api::cudaSetDeviceFlags(unsigned flags) {
  return device_flags = flags | cudaDeviceMapHost, cudaSuccess;
}
cudaError_t api::cudaGetDeviceFlags(unsigned *flags) { return *flags = device_flags, cudaSuccess; }
cudaError_t api::cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return limit_of(limit) = value, cudaSuccess;
}
cudaError_t api::cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  return *value = limit_of(limit), cudaSuccess;
}

cudaError_t api::cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return cache_config = config, cudaSuccess;
}
cudaError_t api::cudaDeviceGetCacheConfig(cudaFuncCache *config) {
  return *config = cache_config, cudaSuccess;
}
cudaError_t api::cudaFuncSetCacheConfig(const void *, cudaFuncCache) { return cudaSuccess; }
cudaError_t api::cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
cudaError_t api::cudaFuncSetSharedMemConfig(const void *, cudaSharedMemConfig) {
  return cudaSuccess;
}
cudaError_t api::cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config) {
  return *config = cudaSharedMemBankSizeFourByte, cudaSuccess;
}
cudaError_t api::cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
cudaError_t api::cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID,
                                        const cudaStreamAttrValue *) {
  return runtime().streams.queue_of(stream), cudaSuccess;
}

#if CUDART_VERSION >= 13000
cudaError_t api::cudaMemPrefetchAsync(const void *start, size_t bytes, cudaMemLocation, unsigned,
                                      cudaStream_t) {
  return require_managed(start, bytes);
}
cudaError_t api::cudaMemAdvise(const void *start, size_t bytes, cudaMemoryAdvise, cudaMemLocation) {
  return require_managed(start, bytes);
}
#else
cudaError_t api::cudaMemPrefetchAsync(const void *start, size_t bytes, int, cudaStream_t) {
  return require_managed(start, bytes);
}
cudaError_t api::cudaMemAdvise(const void *start, size_t bytes, cudaMemoryAdvise, int) {
  return require_managed(start, bytes);
}
#endif
cudaError_t api::cudaStreamAttachMemAsync(cudaStream_t stream, void *start, size_t bytes,
                                          unsigned flags) {
  if (stream == nullptr && flags == cudaMemAttachSingle)
    throw Refusal(cudaErrorInvalidValue, "memory cannot be attached to the default stream alone");
  return require_managed(start, bytes);
}

cudaError_t api::cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int /*device*/) {
  return *pool = reinterpret_cast<cudaMemPool_t>(&default_pool), cudaSuccess;
}
cudaError_t api::cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
  return api::cudaDeviceGetDefaultMemPool(pool, device);
}
cudaError_t api::cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *) {
  return cudaSuccess;
}
cudaError_t api::cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return cudaSuccess; }

}  // namespace cudalabs::sim
