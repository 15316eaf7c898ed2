// Adds samples of any type, weighted or not, to the totals.
#pragma once

#include "histogram/library/scale.h"

#include <cuda_runtime_api.h>

namespace cudalabs::histogram {

// The scales' tables are filled, and the totals are added to.
cudaError_t add_samples(const Scales &scales, const Arrays &arrays, const Totals &totals,
                        cudaStream_t stream);

}  // namespace cudalabs::histogram
