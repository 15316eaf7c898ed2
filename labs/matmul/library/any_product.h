// Code that serves both int32 and int64 is a template over P, which is Product or ProductI64.
#pragma once

#include <type_traits>

namespace cudalabs::matmul {

template <class P>
using Element = std::remove_pointer_t<decltype(P::c)>;

// Unsigned, so that arithmetic on it wraps.
template <class P>
using Word = std::make_unsigned_t<Element<P>>;

}  // namespace cudalabs::matmul
