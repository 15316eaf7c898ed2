"""NumPy's matmul, for integers."""

from typing import Any

import numpy
from numpy.ma import MaskedArray

from . import _native
from ._dispatch import common_device
from ._metadata import refuse_nulls, require_aligned_product
from ._operand import Lengths, Operand
from ._types import Array, Type, unsupported


def matmul(a: Array, b: Array, *, dtype: Any = None) -> Array:
    """`a @ b`, for vectors, matrices and stacks of matrices of integers.

    The result has type `dtype`, or else NumPy's type for the two. It wraps around as NumPy's does.
    """
    if isinstance(a, MaskedArray) or isinstance(b, MaskedArray):
        raise TypeError("`a` and `b` cannot be masked arrays: fill them first")
    device = common_device(a=a, b=b)
    left, right = device.take("a", a), device.take("b", b)
    for name, given, operand in (("a", a, left), ("b", b, right)):
        if operand.dtype.kind not in "iu":
            refuse_nulls(name, given)
            raise unsupported(name, operand.dtype, "integers")
        if not 0 < len(operand.shape) <= _native.max_axes:
            raise ValueError(f"`{name}` must have 1 to 8 dimensions, not {len(operand.shape)}")
    dtype = _type_of_product(left.dtype, right.dtype, dtype)

    # A vector is a matrix of one row on the left, and of one column on the right.
    of_a = left.shape if len(left.shape) > 1 else (1, *left.shape)
    of_b = right.shape if len(right.shape) > 1 else (*right.shape, 1)
    (m, k), n = of_a[-2:], of_b[-1]
    stack = _stack_of(left, right)
    if stack is None or of_b[-2] != k:
        raise ValueError(f"`a` of shape {left.shape} and `b` of shape {right.shape} do not match")
    require_aligned_product(a, b)
    if max(m, n, k) >= 1 << 31:
        raise ValueError("the sides of `a` and `b` must be below 2^31")

    columns = (n,) if len(right.shape) > 1 else ()
    product = device.empty(stack + left.shape[-2:-1] + columns, dtype)
    if product.size > 0:
        factors = left.broadcast(of_a, (*stack, m, k)), right.broadcast(of_b, (*stack, k, n))
        _native.multiply(device.gpu, _native.Shape(stack, 0), m, n, k, *factors, product.numbers)
    return device.result_or_scalar(product)


def _type_of_product(a: Type, b: Type, wanted: Any) -> Type:
    if wanted is None:
        common = numpy.promote_types(a, b)
        if common.kind == "f":
            raise TypeError(f"`a` and `b` have no integer type in common: {a}, {b}")
        return common
    is_torch = type(wanted).__module__ == "torch"
    dtype: Type = numpy.dtype(str(wanted).removeprefix("torch.") if is_torch else wanted)
    if dtype.kind not in "iu" or not dtype.isnative:
        raise TypeError(f"`dtype` must be an integer type, not {dtype}")
    if dtype.kind == "u" and "i" in (a.kind, b.kind):
        raise TypeError(f"`dtype` cannot be {dtype}, since `a` or `b` is signed")
    return dtype


def _stack_of(a: Operand, b: Operand) -> Lengths | None:
    """None if the two do not broadcast."""
    if a.shape[:-2] == b.shape[:-2]:
        return a.shape[:-2]
    try:
        return numpy.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        return None
