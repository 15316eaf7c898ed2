// Writes a histogram's numbers.
#pragma once

#include "common/cli/json.h"
#include "common/io/output.h"
#include "histogram/tool/result.h"

namespace cudalabs::histogram {

// Every bin of one dimension; of two, those that are not empty. CSV adds a header, and the edges.
void write_lines(Output &output, const Result &result);
void write_csv(Output &output, const Result &result);

void write_json(Output &output, const Result &result, JsonObject report);
void write_npy(Output &output, const Result &result);

}  // namespace cudalabs::histogram
