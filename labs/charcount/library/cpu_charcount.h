// Counting bytes on the CPU's cores.
#pragma once

#include <cstddef>
#include <cstdint>

// As opt_charcount, on host memory.
void cpu_charcount(const uint8_t *text, size_t size, uint64_t *counts);
