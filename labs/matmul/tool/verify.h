// Judges a product.
#pragma once

#include "common/errors.h"
#include "common/include/cudalabs/product.h"

namespace cudalabs::matmul {

// Names the first element of `claimed` that is not what the reference gives.
Fault compare_every_element(const Product &claimed, const int32_t *gold, size_t gold_pitch);

// The same without the reference's full cost: time in proportion to the matrices' sizes. A wrong
// product passes with a chance of at most 2^-32.
Fault check_by_sampling(const Product &claimed);

// The first of those where the reference is quick, and otherwise the second.
Fault verify_product(const Product &claimed);

}  // namespace cudalabs::matmul
