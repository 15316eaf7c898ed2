// The registers through which a thread learns who it is, such as %tid.x.
#pragma once

#include "simulator/instructions/families.h"

namespace cudalabs::sim {

// Makes the instruction a move from that register. Returns false if there is none of this name.
bool decode_special_register(Decoder &decoder, std::string_view name);

}  // namespace cudalabs::sim
