// All the histograms. This header declares the lab's own, which has 1024 bins that stop at 255. It
// includes the histogram of any arrays, and its short form.
#ifndef CUDALABS_HISTOGRAM_H
#define CUDALABS_HISTOGRAM_H

#include "array_histogram.h"
#include "general_histogram.h"

#if __has_include(<cuda_runtime_api.h>)

#ifndef HISTO_WIDTH
#define HISTO_WIDTH 1024
#endif
#ifndef HISTO_HEIGHT
#define HISTO_HEIGHT 1
#endif
#ifndef HISTO_LOG
#define HISTO_LOG 10
#endif
#if HISTO_WIDTH != 1024 || HISTO_HEIGHT != 1 || HISTO_LOG != 10
#error \
    "The library has HISTO_WIDTH 1024, HISTO_HEIGHT 1 and HISTO_LOG 10. For other bins, call \
gpu_histogram, from <cudalabs/general_histogram.h>."
#endif

// The device memory that opt_2dhisto needs beside its input and output: about 4 KiB.
size_t opt_2dhisto_workspace_bytes();

// Call this once for a new workspace. Each call of opt_2dhisto leaves it ready for the next.
cudaError_t opt_2dhisto_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream);

// Overwrites the 1024 `bins` with the counts of `height` rows of `width` IDs. A bin stops at 255.
//
// Every pointer is a device pointer. Rows start `pitch` elements apart, at any alignment. Every ID
// is below 1024, and reading may stop once every bin is full. The workspace is aligned to 16 bytes,
// is prepared, and serves one call at a time.
//
// The work is queued on `stream`, and the call does not wait for it. It returns
// cudaErrorInvalidValue for a null pointer, a pitch below the width, an input that spans more than
// 500 GiB, or a workspace that is too small.
cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t workspace_bytes,
                        cudaStream_t stream);

// The scalar reference, on rows in host memory. Returns 0.
int ref_2dhisto(uint32_t *input[], size_t height, size_t width,
                uint8_t bins[HISTO_HEIGHT * HISTO_WIDTH]);

#endif

#endif  // CUDALABS_HISTOGRAM_H
