// Parses the parts of PTX that need no context: operands and variables.
#pragma once

#include "simulator/ptx/tokens.h"

namespace cudalabs::sim {

Operand parse_operand(Tokens &tokens);

std::optional<Space> space_named(std::string_view name);

// What comes before the name, as in `.shared .align 4 .b8`.
Variable parse_variable_kind(Tokens &tokens);
// The name and what follows it, as in `table[16] = {1, 2}`.
Variable parse_variable(Tokens &tokens, Variable kind);

}  // namespace cudalabs::sim
