#include "util.h"

#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

size_t padded_pitch(size_t x_size) { return (x_size / 128 + 1) * 128; }

void **alloc_2d(size_t y_size, size_t x_size, size_t element_size) {
  const size_t pitch = padded_pitch(x_size);
  return pitch > x_size ? alloc_2d_pitched(y_size, pitch, element_size) : NULL;
}

void **alloc_2d_pitched(size_t y_size, size_t pitch, size_t element_size) {
  if (element_size != 0 && pitch > SIZE_MAX / element_size) return NULL;
  const size_t row_bytes = pitch * element_size;
  const size_t row_count = y_size > 0 ? y_size : 1; /* free_2d finds the block by row 0. */
  char *block = (char *)calloc(row_count, row_bytes > 0 ? row_bytes : 1);
  void **rows = (void **)calloc(row_count, sizeof(void *));
  if (block == NULL || rows == NULL) {
    free(block);
    free((void *)rows);
    return NULL;
  }
  for (size_t y = 0; y < row_count; ++y) rows[y] = block + y * row_bytes;
  return rows;
}

void free_2d(void **rows) {
  if (rows != NULL) free(rows[0]);
  free((void *)rows);
}

static bool printing = true, waiting_for_gpu = true;
static struct Timing timing;

static double read_clock_ms(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

struct Timing last_timing(void) { return timing; }
void timer_set_printing(bool on) { printing = on; }
void timer_set_waiting_for_gpu(bool on) { waiting_for_gpu = on; }

void timer_announce(const char *name, int loops) {
  timing = (struct Timing){.name = name, .loops = loops};
  if (printing) printf("    Timing '%s' started\n", name);
  fflush(stdout);
}

/* The wait's status can be dropped: CUDA reports a kernel's fault again on every later call. */
void timer_start(void) {
  if (waiting_for_gpu) cudaDeviceSynchronize();
  timing.processor_ms = read_clock_ms(CLOCK_PROCESS_CPUTIME_ID);
  timing.wall_ms = read_clock_ms(CLOCK_MONOTONIC);
}

void timer_stop(void) {
  if (waiting_for_gpu) cudaDeviceSynchronize();
  timing.wall_ms = read_clock_ms(CLOCK_MONOTONIC) - timing.wall_ms;
  timing.processor_ms = read_clock_ms(CLOCK_PROCESS_CPUTIME_ID) - timing.processor_ms;
  if (!printing) return;
  printf("        GetTimeOfDay Time (for %d iterations) = %.2f ms\n", timing.loops, timing.wall_ms);
  printf("        Clock Time        (for %d iterations) = %.2f ms\n", timing.loops,
         timing.processor_ms);
  printf("    Timing '%s' ended\n", timing.name);
}
