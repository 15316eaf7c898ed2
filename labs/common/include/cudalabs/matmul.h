// Exact products of integer matrices.
#ifndef CUDALABS_MATMUL_H
#define CUDALABS_MATMUL_H

#include "numbers.h"
#include "product.h"
#include "product_i64.h"
#include "status.h"

namespace cudalabs {

// Computes a product in host memory, for any values and any shape with sides below 2^31.
Status host_matmul(const Product &product, Where where = Where::best);
Status host_matmul_i64(const ProductI64 &product, Where where = Where::best);

// C = A B for each matrix of a stack, as in NumPy's matmul. The three may have any integer types,
// and the product wraps around as C's type does. So two arrays of int8 can give an exact int32.
struct ArrayProduct {
  size_t m = 0, n = 0, k = 0;
  // Their axes are the stack's, and then m by k or k by n. A stride of zero broadcasts.
  Numbers a = {}, b = {};
  NumberType c_type = NumberType::i32;
  void *c =
      nullptr;  // The stack's axes, and then m by n, without gaps. It overlaps neither A nor B.
  Shape stack = {};  // Up to 6 axes. With none, there is one product.
};

Status host_array_matmul(const ArrayProduct &product, Where where = Where::best);

}  // namespace cudalabs

#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>

// The device memory that opt_matmul needs. It is about the size of A and B together, and never more
// than twice the three matrices plus 32 MiB. It need not be initialized.
size_t opt_matmul_workspace_bytes(size_t m, size_t n, size_t k);

// As host_matmul, but every pointer is a device pointer. Small values take less time, and the call
// finds their range itself. The workspace must be aligned to 16 bytes, and serves one call at a
// time. It may be null if no bytes are needed.
//
// The work is queued on `stream`, and the call does not wait for it. It returns
// cudaErrorInvalidValue for a null matrix, a leading dimension below the length of a row, or a
// workspace that is too small.
cudaError_t opt_matmul(const cudalabs::Product &product, void *workspace, size_t workspace_bytes,
                       cudaStream_t stream);

// The same for int64, exact modulo 2^64. A large product's workspace can reach that bound.
size_t opt_matmul_i64_workspace_bytes(size_t m, size_t n, size_t k);
cudaError_t opt_matmul_i64(const cudalabs::ProductI64 &product, void *workspace,
                           size_t workspace_bytes, cudaStream_t stream);

namespace cudalabs {

// The same for any integers. The workspace is within that bound for one product of the stack, as if
// it were of int32 or int64. Its size does not depend on the pointers.
size_t gpu_array_matmul_workspace_bytes(const ArrayProduct &product);
cudaError_t gpu_array_matmul(const ArrayProduct &product, void *workspace, size_t workspace_bytes,
                             cudaStream_t stream);

}  // namespace cudalabs
#endif

#endif  // CUDALABS_MATMUL_H
