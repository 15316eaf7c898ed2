// For programs that include the public header by this path.
#include "common/include/cudalabs/search.h"
