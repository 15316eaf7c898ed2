/* The classic lab's helpers: padded 2D arrays and a timer. Plain C, usable from C++ and CUDA. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define INPUT_WIDTH 3984
#define INPUT_HEIGHT 4096

#ifdef __cplusplus
extern "C" {
#endif

/* The distance between the rows of alloc_2d, in elements: the next multiple of 128 above x_size. */
size_t padded_pitch(size_t x_size);

/* Returns y_size row pointers into one zeroed block that starts at row 0, or NULL when memory runs
 * out. The rows are padded_pitch(x_size) elements apart. */
void **alloc_2d(size_t y_size, size_t x_size, size_t element_size);
/* As alloc_2d, with rows exactly `pitch` elements apart. */
void **alloc_2d_pitched(size_t y_size, size_t pitch, size_t element_size);
void free_2d(void **rows);

/* Runs `action` once to warm up, then `loops` times against the clock, and prints the totals.
 * A kernel launch returns before the kernel ends, so the clock waits for the GPU at both ends. */
#define TIME_IT(name, loops, action)                             \
  {                                                              \
    const int time_it_loops = (loops);                           \
    timer_announce(name, time_it_loops);                         \
    for (int time_it = -1; time_it < time_it_loops; ++time_it) { \
      if (time_it == 0) timer_start();                           \
      action;                                                    \
    }                                                            \
    timer_stop();                                                \
  }

/* What the latest TIME_IT measured, over all its loops. */
struct Timing {
  const char *name;
  int loops;
  double wall_ms, processor_ms;
};
struct Timing last_timing(void);

/* Both are on at first. A run that stays on the CPU turns waiting off, so as not to start CUDA. */
void timer_set_printing(bool on);
void timer_set_waiting_for_gpu(bool on);

/* The steps of TIME_IT. */
void timer_announce(const char *name, int loops);
void timer_start(void);
void timer_stop(void);

#ifdef __cplusplus
}
#endif
