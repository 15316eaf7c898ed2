// The GPU's methods of multiplying. by_shape.cpp chooses among them.
//
// Each takes device pointers, queues its kernels on `stream`, and does not wait for them. A
// template over `Word` computes in uint32_t or uint64_t, as with_word says.
//
// Some methods speculate on the values, and only the GPU learns whether that has worked. The host
// must not wait for it. So the kernels of a general method are launched afterwards in any case,
// with a flag `is_done`. They return at once if that is not null, and points to anything but zero.
#pragma once

#include <cuda_runtime_api.h>

#include "matmul/library/arguments.h"

namespace cudalabs::matmul {

constexpr bool is_set(const uint32_t *flag) { return flag != nullptr && *flag != 0; }

// A speculation's space at the start of the workspace. This keeps what follows it aligned.
constexpr size_t speculation_bytes = 256;

// by_shape.cpp

size_t workspace_bytes_for(const StackedProduct &product);

// Returns cudaErrorInvalidValue if the workspace is too small.
cudaError_t multiply(const StackedProduct &product, void *workspace, size_t workspace_bytes,
                     cudaStream_t stream);

// thin/: for products that are tiny or have a short side. These need no workspace. Those that may
// split K do so only for a C of 32 or 64 bits, because they then add to it with atomics.

template <class P>
cudaError_t multiply_thin(const P &product, cudaStream_t stream);

// The one thin method that uses the tensor cores. C must not be empty. With `is_done`, C must be
// zero.
template <class Word>
cudaError_t multiply_in_registers(const StackedProduct &product, cudaStream_t stream,
                                  const uint32_t *is_done = nullptr);

// One dot product for each element of C, which must not be empty.
template <class Word>
cudaError_t multiply_any_by_dots(const StackedProduct &product, cudaStream_t stream);

// For a very short K. A thread computes `thread_rows` elements of C, which must not be empty.
constexpr unsigned thread_rows = 8;
template <class Word>
cudaError_t multiply_any_by_columns(const StackedProduct &product, cudaStream_t stream);

// Writes the factor's rows one after another, as integers of `bytes` bytes.
cudaError_t copy_factor(const Factor &from, size_t rows, size_t terms, void *to, unsigned bytes,
                        cudaStream_t stream);

// tensor/ and hopper/: for large products. These split A and B into digits in the workspace, and
// multiply the digits on the tensor cores.

// The side of a method's tiles of C.
constexpr unsigned mma_tile = 64;
constexpr unsigned wgmma_tile = 256;

// The workspace that the method with this tile needs. If `planes` is given, it is for that many
// digits or residues of each value.
size_t digit_bytes(const AnyProduct &product, unsigned tile, unsigned planes = 0);

// For any GPU from sm_75 on.
template <class Word>
cudaError_t multiply_with_mma(const AnyProduct &product, void *workspace, cudaStream_t stream);

// For a thin product of 64 bits: speculates that each value needs at most `few_digits`. If one
// needs more, multiply_in_registers does the work. The workspace holds the speculation, and then
// the digits.
constexpr unsigned few_digits = 2;
cudaError_t multiply_if_few_digits(const AnyProduct &product, void *workspace, cudaStream_t stream);

// Whether the GPU is a Hopper and the program was built for it. The methods below need both.
bool has_wgmma();

template <class Word>
cudaError_t multiply_with_wgmma(const AnyProduct &product, void *workspace, cudaStream_t stream,
                                const uint32_t *is_done = nullptr);

// For a product of 64 bits: multiplies residues in place of digits, if a sample shows that this
// takes fewer products. The workspace holds the speculation, and then `most_moduli` planes.
constexpr unsigned most_moduli = 19;
cudaError_t multiply_by_residues(const AnyProduct &product, void *workspace, cudaStream_t stream);

// Whether no side is zero, and C is small enough for one cluster of blocks.
bool can_speculate(size_t m, size_t n, size_t k);

// Multiplies the values as bytes. If one does not fit, the product is computed again: by
// multiply_with_wgmma if `with_digits` is set, and otherwise by multiply_in_registers. The
// workspace holds the speculation, and then the digits, if any.
cudaError_t multiply_speculatively(const Product &product, bool with_digits, void *workspace,
                                   cudaStream_t stream);

}  // namespace cudalabs::matmul
