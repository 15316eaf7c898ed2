"""The device that holds a call's arrays, and how to make more arrays on it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy

from . import _native
from ._metadata import refuse_mask, refuse_nulls
from ._operand import Lengths, Operand
from ._types import BOOL, UINT8, Array, Type, for_numpy, is_supported, unsupported


class Device:
    """Host memory, with NumPy. Subclasses override what differs for a GPU or another library."""

    @property
    def gpu(self) -> Gpu | None:
        return None

    def take(self, name: str, value: Any) -> Operand:
        """Copies the argument only if the library could not read it as it is."""
        array = value if type(value) is numpy.ndarray else numpy.asarray(_on_host(name, value))
        if not (is_supported(array.dtype) and array.flags.aligned):
            dtype = array.dtype.newbyteorder("=")
            if not is_supported(dtype):
                refuse_nulls(name, value)
                raise unsupported(name, array.dtype)
            array = array.astype(dtype)
        # The library reads a boolean as its byte, and Pillow stores True as 255.
        if array.dtype == BOOL and array.view(UINT8).max(initial=0) > 1:
            array = array.view(UINT8).astype(BOOL)
        if array.flags.c_contiguous:
            return Operand(array, array.dtype, array.shape, array)
        if array.ndim > _native.max_axes:
            return Device.take(self, name, array.copy())
        strides = tuple(stride // array.itemsize for stride in array.strides)
        return Operand(array, array.dtype, array.shape, array, strides)

    def without_gaps(self, name: str, operand: Operand) -> Operand:
        return operand if operand.strides is None else self.take(name, self.copy(operand.array))

    def move_last(self, name: str, operand: Operand, axes: tuple[int, ...]) -> Operand:
        """The other axes keep their order."""
        order = [axis for axis in range(len(operand.shape)) if axis not in axes] + sorted(axes)
        if order == sorted(order):
            return operand
        return self.take(name, self.permute(operand.array, order))

    def empty(self, shape: Lengths, dtype: Type) -> Operand:
        array = numpy.empty(shape, dtype)
        return Operand(array, dtype, shape, array)

    def apply(self, operation: Callable[..., Array], *arguments: Any) -> Array:
        """Runs an operation of the arrays' own library on this device."""
        return operation(*arguments)

    def cast(self, array: Array, dtype: Type) -> Array:
        return self.apply(array.astype, dtype)

    def permute(self, array: Array, order: list[int]) -> Array:
        return array.transpose(order)

    def copy(self, array: Array) -> Array:
        return self.apply(array.copy)

    def to_numpy(self, operand: Operand) -> Array:
        return for_numpy(operand.array)

    def result(self, array: Array) -> Array:
        """Converts the array to the kind that the caller passed in."""
        return array

    def result_or_scalar(self, operand: Operand) -> Array:
        return self.result(operand.array if operand.shape or self.gpu else operand.array[()])

    def extremes(self, operand: Operand) -> Array:
        """The least and the greatest of at least one number. With a NaN, one of them is NaN."""
        both = HOST.empty((2,), UINT8 if operand.dtype == BOOL else operand.stored)
        _native.find_extremes(self.gpu, operand.numbers, operand.series(), both.numbers)
        return for_numpy(both.array)


HOST = Device()


def _on_host(name: str, value: Any) -> Any:
    refuse_mask(name, value)
    if isinstance(value, bytes):
        return memoryview(value)
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return numpy.from_dlpack(value)
    return value


class Gpu(Device, ABC):
    """One call's device and stream."""

    ordinal: int
    stream: int
    _workspace = _workspace_size = 0

    @property
    def gpu(self) -> Gpu:
        return self

    @abstractmethod
    def allocate(self, size: int) -> tuple[object, int]:
        """Returns the memory's owner and its address. Once freed, only this stream reuses it."""

    def workspace(self, size: int) -> int:
        """Returns the address of `size` bytes, which last as long as this object."""
        if size > self._workspace_size:
            self._owner, self._workspace = self.allocate(size)
            self._workspace_size = size
        return self._workspace

    def upload(self, name: str, value: Any) -> Operand:
        # Pinned memory would be read later, when the caller may have changed it. A copy is not.
        source = HOST.take(name, HOST.take(name, value).array.copy())
        copy = self.empty(source.shape, source.stored)
        _native.upload(self, copy.numbers, source.numbers, source.array.nbytes)
        return copy

    def to_numpy(self, operand: Operand) -> Array:
        operand = self.without_gaps("a", operand)
        copy = HOST.empty(operand.shape, operand.stored)
        _native.download(self, copy.numbers, operand.numbers, copy.array.nbytes)
        return for_numpy(copy.array)
