// What every command says about where it ran.
#pragma once

#include "common/harness/lab.h"
#include "common/io/json.h"

namespace cudalabs {

const char *name_of(Backend backend);

// The model of the GPU or of the processor.
std::string device_name(Backend backend);

// The members that every --json object starts with.
JsonObject json_report(const Lab &lab, Backend backend);

}  // namespace cudalabs
