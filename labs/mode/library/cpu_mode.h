// The most frequent value, and every value's count, on the CPU's cores.
#pragma once

#include <functional>

#include "mode/ref_mode.h"

// As ref_mode.
Mode cpu_mode(const int32_t *values, size_t size);

// Calls `visit` with each distinct value and its count, in ascending order of value.
using VisitCount = std::function<void(Mode)>;
void cpu_for_each_count(const int32_t *values, size_t size, const VisitCount &visit);
