// The scalar reference: what every faster product must equal.
#pragma once

#include "common/include/cudalabs/product.h"

void ref_matmul(const cudalabs::Product &product);
