// The handout of release 0.1.0 had this path.
#include "common/include/cudalabs/product.h"
