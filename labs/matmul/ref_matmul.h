// The scalar reference: what every faster product must equal.
#pragma once

#include "matmul/product.h"

void ref_matmul(const Product &product);
