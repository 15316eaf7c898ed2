"""Finds the place of a call from its arguments."""

import functools
import importlib.util
import sys
from collections.abc import Callable
from typing import Any

import numpy

from . import _native
from ._places import HOST, Operand, Place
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


def _device_of(name: str, value: Any, library: str) -> int | None:
    """None is the host."""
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
def _gpu_places(library: str) -> Callable[[int], Place]:
    if not _native.has_cuda:
        raise RuntimeError("cudalabs was built without nvcc, and takes only arrays in host memory")
    if library == "cupy":
        from ._cupy import CuPy

        return CuPy
    from ._torch import Torch

    return Torch


def _through_dlpack(like: Any, device: int | None) -> Place:
    """The arrays of any other library are viewed as NumPy's, CuPy's or PyTorch's."""
    library = "numpy"
    if device is not None:
        library = next(filter(importlib.util.find_spec, ("cupy", "torch")), "")
    if not library:
        raise TypeError(f"a {type(like).__name__} on a GPU needs CuPy or PyTorch, to allocate")
    base: Any = Place if device is None else _gpu_places(library)
    view = sys.modules[library].from_dlpack

    views: list[Array] = []  # Their owner knows nothing of our stream, so they outlast the work.

    class Viewed(base):  # type: ignore[misc]
        def take(self, name: str, value: Any) -> Operand:
            if device is not None and _library_of(value) == "dlpack":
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

    return Viewed() if device is None else Viewed(device)


def place_of(name: str, value: Any) -> Place:
    library = _library_of(value)
    if library == "numpy":
        return HOST
    device = _device_of(name, value, library)
    if library == "dlpack":
        return _through_dlpack(value, device)
    if device is not None:
        return _gpu_places(library)(device)
    from ._torch import TorchOnHost

    return TorchOnHost()


def common_place(**arguments: Any) -> Place:
    """That of the first array. A list goes wherever the others are."""
    for value in arguments.values():
        if value is not None and type(value) is not numpy.ndarray:
            break
    else:
        return HOST
    place, first = None, ""
    for name, value in arguments.items():
        if value is None or isinstance(value, (list, tuple)):
            continue
        own = place_of(name, value)
        if place is None:
            place, first = own, name
        elif own is not place:
            _require_together(first, place, name, own)
            place = own if place is HOST else place
    return place or HOST


def _require_together(first: str, place: Place, name: str, own: Place) -> None:
    devices = [f"GPU {it.gpu.device}" if it.gpu else "the host" for it in (place, own)]
    if devices[0] != devices[1]:
        raise ValueError(f"`{first}` is on {devices[0]}, but `{name}` is on {devices[1]}")
    if own.gpu and type(own).__name__ != type(place).__name__:
        raise TypeError(
            f"`{first}` and `{name}` are of different libraries, whose streams may differ"
        )
