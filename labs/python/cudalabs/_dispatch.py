"""Finds the device of a call from its arguments."""

import functools
import importlib.util
import sys
from collections.abc import Callable
from typing import Any

import numpy

from . import _native
from ._devices import HOST, Device
from ._operand import Operand
from ._types import Array

# DLPack's kinds of device.
ON_HOST = (1, 3)
ON_CUDA = (2, 13)


def _library_of(value: Any) -> str:
    if isinstance(value, numpy.ndarray):
        return "numpy"
    for name, array in (("cupy", "ndarray"), ("torch", "Tensor")):
        if name in sys.modules and isinstance(value, getattr(sys.modules[name], array)):
            return name
    return "dlpack" if hasattr(value, "__dlpack_device__") else "numpy"


def _ordinal_of(name: str, value: Any, library: str) -> int | None:
    """The number of the GPU that holds the value, or None for the host."""
    if library == "numpy":
        return None
    if library == "cupy":
        return int(value.data.device_id)
    if library == "torch" and (value.is_cuda or value.is_cpu):
        return int(value.get_device()) if value.is_cuda else None
    kind, index = value.__dlpack_device__()
    if kind not in ON_HOST + ON_CUDA:
        raise TypeError(f"`{name}` is neither in host memory nor on a CUDA device")
    return None if kind in ON_HOST else int(index)


@functools.cache
def _gpu_class(library: str) -> Callable[[int], Device]:
    if not _native.has_cuda:
        raise RuntimeError("cudalabs was built without nvcc, and takes only arrays in host memory")
    if library == "cupy":
        from ._cupy import CuPy

        return CuPy
    from ._torch import Torch

    return Torch


def _through_dlpack(like: Any, ordinal: int | None) -> Device:
    """The arrays of any other library are viewed as NumPy's, CuPy's or PyTorch's."""
    library = "numpy"
    if ordinal is not None:
        library = next(filter(importlib.util.find_spec, ("cupy", "torch")), "")
    if not library:
        raise TypeError(f"a {type(like).__name__} on a GPU needs CuPy or PyTorch, to allocate")
    base: Any = Device if ordinal is None else _gpu_class(library)
    view = sys.modules[library].from_dlpack

    views: list[Array] = []  # Their owner knows nothing of our stream, so they outlast the work.

    class Viewed(base):  # type: ignore[misc]
        def take(self, name: str, value: Any) -> Operand:
            if ordinal is not None and _library_of(value) == "dlpack":
                views.append(value := view(value))
            operand: Operand = super().take(name, value)
            return operand

        def result(self, array: Array) -> Array:
            if views:
                _native.wait(self)
                views.clear()
            if not hasattr(like, "__array_namespace__"):
                return array
            return like.__array_namespace__().from_dlpack(array[...])

    return Viewed() if ordinal is None else Viewed(ordinal)


def device_of(name: str, value: Any) -> Device:
    library = _library_of(value)
    if library == "numpy":
        return HOST
    ordinal = _ordinal_of(name, value, library)
    if library == "dlpack":
        return _through_dlpack(value, ordinal)
    if ordinal is not None:
        return _gpu_class(library)(ordinal)
    from ._torch import TorchOnHost

    return TorchOnHost()


def common_device(**arguments: Any) -> Device:
    """The device of the first array. Lists are copied to the device of the other arguments."""
    for value in arguments.values():
        if value is not None and type(value) is not numpy.ndarray:
            break
    else:
        return HOST
    device, first = None, ""
    for name, value in arguments.items():
        if value is None or isinstance(value, (list, tuple)):
            continue
        own = device_of(name, value)
        if device is None:
            device, first = own, name
        elif own is not device:
            _require_together(first, device, name, own)
            device = own if device is HOST else device
    return device or HOST


def _require_together(first: str, device: Device, name: str, own: Device) -> None:
    devices = [f"GPU {it.gpu.ordinal}" if it.gpu else "the host" for it in (device, own)]
    if devices[0] != devices[1]:
        raise ValueError(f"`{first}` is on {devices[0]}, but `{name}` is on {devices[1]}")
    if own.gpu and type(own).__name__ != type(device).__name__:
        raise TypeError(
            f"`{first}` and `{name}` are of different libraries, whose streams may differ"
        )
