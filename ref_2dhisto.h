// The scalar reference: what every faster histogram must equal.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A bin ID is `column | row << HISTO_LOG`, and HISTO_WIDTH is 1 << HISTO_LOG.
#ifndef HISTO_WIDTH
#define HISTO_WIDTH 1024
#define HISTO_HEIGHT 1
#define HISTO_LOG 10
#endif

// Zeroes the bins, then counts `height` rows of `width` valid IDs. A bin stops at 255. Returns 0.
int ref_2dhisto(uint32_t *input[], size_t height, size_t width,
                uint8_t bins[HISTO_HEIGHT * HISTO_WIDTH]);
