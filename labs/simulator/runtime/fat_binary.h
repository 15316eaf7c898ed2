// nvcc puts each file's device code into the program as a fat binary: machine code for some GPUs,
// and PTX for others. The Makefile has it leave the PTX uncompressed.
#pragma once

#include <string_view>

namespace cudalabs::sim {

// The newest PTX that this architecture can run. Throws Unsupported if there is none.
// `wrapper` is what nvcc passes to __cudaRegisterFatBinary.
std::string_view ptx_in(const void *wrapper, unsigned architecture);

}  // namespace cudalabs::sim
