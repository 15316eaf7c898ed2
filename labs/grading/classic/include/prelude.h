// Included before every file of a classic submission.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>
#ifdef __CUDACC__
#include <cuda_fp16.h>  // It declares the old names below, so it comes first.
#endif

// Names that later toolkits dropped.
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetLimit cudaDeviceSetLimit
#define syncthreads() __syncthreads()
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(...) __ballot_sync(__activemask(), __VA_ARGS__)
#define __any(...) __any_sync(__activemask(), __VA_ARGS__)
#define __all(...) __all_sync(__activemask(), __VA_ARGS__)
// NOLINTEND(bugprone-reserved-identifier)
#if CUDART_VERSION >= 13000
#define clockRate warpSize  // Submissions only print these.
#define memoryClockRate warpSize
#define deviceOverlap concurrentKernels
#define kernelExecTimeoutEnabled integrated
#define computeMode integrated
#endif

constexpr int classic_bin_count = 1024;

// Whether the examiner wants another call of the kernel.
bool classic_call_again();

// Sends the bins to the examiner, which judges the last that it gets. They also become gold_bins,
// so that the harness goes on to the end of its comparison.
void classic_send_bins(const int64_t *bins);

// The grader puts a call of this where the harness compares kernel_bins with gold_bins.
template <class Bins>
void classic_hand_in(const Bins &kernel_bins) {
  int64_t bins[classic_bin_count];
  for (int bin = 0; bin < classic_bin_count; ++bin) bins[bin] = kernel_bins[bin];
  classic_send_bins(bins);
}
