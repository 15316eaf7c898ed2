// The scalar reference: what every faster histogram must equal.
#pragma once

#include <stddef.h>
#include <stdint.h>

// There are HISTO_HEIGHT rows of HISTO_WIDTH = 2^HISTO_LOG bins. An ID is an index into them all.
#ifndef HISTO_WIDTH
#define HISTO_WIDTH 1024
#define HISTO_HEIGHT 1
#define HISTO_LOG 10
#endif

// Zeroes the bins, then counts `height` rows of `width` valid IDs. A bin stops at 255. Returns 0.
int ref_2dhisto(uint32_t *input[], size_t height, size_t width,
                uint8_t bins[HISTO_HEIGHT * HISTO_WIDTH]);
