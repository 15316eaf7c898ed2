// Each of the lab's variants, as a way to add a chunk of samples to the totals.
#pragma once

#include <functional>

#include "common/cli/variant.h"
#include "histogram/tool/result.h"

namespace cudalabs::histogram {

using AddUp = std::function<void(const Arrays &, const Totals &)>;

// Throws BadInput if the variant cannot give such a result.
AddUp add_up_with(const Variant &variant, const Result &wanted);

}  // namespace cudalabs::histogram
