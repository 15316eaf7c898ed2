// The saturating histogram on the CPU's cores and vector units.
#pragma once

#include <cstddef>
#include <cstdint>

// As opt_2dhisto, on host memory.
void cpu_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch, uint8_t *bins);
