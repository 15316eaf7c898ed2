// The scalar reference: what every faster byte count must equal.
#pragma once

#include <cstddef>
#include <cstdint>

constexpr size_t byte_values = 256;

// Overwrites `counts` with how often each byte value occurs.
void ref_charcount(const uint8_t *text, size_t size, uint64_t counts[byte_values]);
