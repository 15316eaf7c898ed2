// The most frequent value, and every value's count, on the CPU's cores.
#pragma once

#include <vector>

#include "mode/ref_mode.h"

// As ref_mode.
Mode cpu_mode(const int32_t *values, size_t size);

// Each distinct value with its count, in ascending order of value.
std::vector<Mode> cpu_value_counts(const int32_t *values, size_t size);
