"""An array as the library reads it."""

import math

from . import _native
from ._types import BFLOAT16, CODES, FLOAT32, Array, Type

Lengths = tuple[int, ...]


class Operand:
    """An array of a type that the library takes. With too many axes for it, there are no gaps."""

    __slots__ = ("address", "array", "dtype", "numbers", "shape", "size", "stored", "strides")

    def __init__(
        self, array: Array, stored: Type, shape: Lengths, at: object, strides: Lengths | None = None
    ) -> None:
        """`strides` count numbers, not bytes. None stands for row-major order without gaps."""
        code = CODES[stored]
        self.array = array
        self.stored = stored
        self.dtype = FLOAT32 if code == CODES[BFLOAT16] else stored  # For NumPy's rules of types.
        self.shape = shape
        self.size = math.prod(shape)
        self.address = at
        self.strides = strides
        self.numbers = _native.Numbers(code, at, strides)

    def series(self, batch_axes: int = 0) -> _native.Shape:
        """The shape, in which the first `batch_axes` divide the array into series."""
        shape = self.shape
        if 0 < len(shape) <= _native.max_axes:
            return _native.Shape(shape, batch_axes)
        if batch_axes == 0:
            return _native.Shape((self.size,), 0)
        return _native.Shape((math.prod(shape[:batch_axes]), math.prod(shape[batch_axes:])), 1)

    def broadcast(self, shape: Lengths, to: Lengths) -> _native.Numbers:
        """`shape` is the array's own, perhaps with more axes of length 1."""
        if self.strides is None and shape == to:
            return self.numbers
        own = self.strides or [math.prod(self.shape[i + 1 :]) for i in range(len(self.shape))]
        steps = iter([step for step, length in zip(own, self.shape, strict=True) if length != 1])
        strides = [0 if length == 1 else next(steps) for length in shape]
        missing = [0] * (len(to) - len(shape))
        return _native.Numbers(CODES[self.stored], self.address, (*missing, *strides))
