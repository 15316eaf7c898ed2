"""CuPy's arrays. This is imported only once one has been seen."""

from collections.abc import Callable
from typing import Any

import cupy

from . import _native
from ._devices import Gpu
from ._operand import Lengths, Operand
from ._types import BOOL, UINT8, Array, Type, is_supported, unsupported


class CuPy(Gpu):
    def __init__(self, ordinal: int) -> None:
        self.ordinal = ordinal
        self.stream = cupy.cuda.get_current_stream(ordinal).ptr

    def apply(self, operation: Callable[..., Array], *arguments: Any) -> Array:
        if cupy.cuda.runtime.getDevice() == self.ordinal:
            return operation(*arguments)
        with cupy.cuda.Device(self.ordinal):
            return operation(*arguments)

    def take(self, name: str, value: Any) -> Operand:
        if not isinstance(value, cupy.ndarray):
            return self.upload(name, value)
        if not is_supported(value.dtype):
            raise unsupported(name, value.dtype)
        if value.dtype == BOOL:  # Its byte may be 255.
            value = self.cast(value.view(UINT8), BOOL)
        if value.flags.c_contiguous:
            return Operand(value, value.dtype, value.shape, value.data.ptr)
        if value.ndim > _native.max_axes:
            return self.take(name, self.copy(value))
        strides = tuple(stride // value.itemsize for stride in value.strides)
        return Operand(value, value.dtype, value.shape, value.data.ptr, strides)

    def empty(self, shape: Lengths, dtype: Type) -> Operand:
        array = self.apply(cupy.ndarray, shape, dtype)
        return Operand(array, dtype, shape, array.data.ptr)

    def allocate(self, size: int) -> tuple[object, int]:
        memory = self.apply(cupy.cuda.alloc, size)
        return memory, memory.ptr
