"""Turns NumPy's `bins` and `range` into one of the library's dimensions, with the same edges."""

import math
import operator
from typing import Any, NamedTuple

import numpy

from . import _native
from ._devices import Device
from ._dispatch import device_of
from ._operand import Operand
from ._types import FLOAT32, FLOAT64, Type

# With ends of these types, NumPy works out the edges in double.
DOUBLE_ENDS = (int, float, numpy.integer)


class Axis(NamedTuple):
    """The bins along one side of a histogram. It keeps alive what `dimension` points to."""

    dimension: _native.Dimension | None  # None with fewer than two edges.
    edges: Operand
    bins: int
    borders: Operand | None = None  # What `dimension` reads, if not `edges`.


def is_scalar(bins: Any) -> bool:
    if isinstance(bins, (list, tuple)):
        return False
    return type(bins) is int or (bins.ndim if hasattr(bins, "ndim") else numpy.ndim(bins)) == 0


def require_few_enough(name: str, bins: int) -> None:
    if bins > _native.max_bins:
        raise ValueError(f"`{name}` asks for {bins} bins, and the limit is {_native.max_bins}")


def count_of(name: str, bins: Any) -> int:
    try:
        count = operator.index(bins)
    except TypeError as error:
        raise TypeError(f"`{name}` must be an integer, a string, or an array") from error
    if count < 1:
        raise ValueError(f"`{name}` must be positive, when an integer")
    require_few_enough(name, count)
    return count


def _as_scalar(end: Any) -> Any:
    if isinstance(end, (int, float, numpy.generic)):
        return end
    device = device_of("range", end)
    return device.to_numpy(device.take("range", end))[()]


def outer_edges(device: Device, samples: Operand, given: Any, dtype: Type) -> tuple[Any, Any]:
    """Their types matter: a range that is taken from the samples has `dtype`."""
    if given is not None:
        low, high = map(_as_scalar, given)
        if low > high:
            raise ValueError("max must be larger than min in range parameter.")
    elif samples.size == 0:
        return 0, 1
    else:
        both = device.extremes(samples).astype(dtype, copy=False)
        low, high = both[0], both[1]
    if not (math.isfinite(low) and math.isfinite(high)):
        if given is not None:
            raise ValueError(f"supplied range of [{low}, {high}] is not finite")
        if math.isnan(low) or math.isnan(high):
            low = high = math.nan
        raise ValueError(f"autodetected range of [{low}, {high}] is not finite")
    return (low - 0.5, high + 0.5) if low == high else (low, high)


def _type_of_edges(samples: Type, low: Any, high: Any, joint: bool) -> Type | None:
    """Where the library works out the same edges as NumPy, which is for all the usual types."""
    if isinstance(low, numpy.float32) and isinstance(high, numpy.float32):
        return FLOAT32 if joint or samples == FLOAT32 else None
    if not (isinstance(low, DOUBLE_ENDS) and isinstance(high, DOUBLE_ENDS)):
        return None
    if joint or samples.kind != "f" or samples == FLOAT64:
        return FLOAT64
    are_weak = type(low) in (int, float) and type(high) in (int, float)
    return FLOAT32 if are_weak and samples == FLOAT32 else None


def even_axis(
    device: Device, samples: Operand, bins: int, ends: tuple[Any, Any], joint: bool
) -> Axis:
    """numpy.histogram rounds the edges to the samples' type too, and histogram2d does not."""
    low, high = ends
    dtype = _type_of_edges(samples.dtype, low, high, joint)
    if dtype is not None:
        edges = device.empty((bins + 1,), dtype)
        float_range = isinstance(low, numpy.float32)
        dimension = _native.Dimension.even(
            samples.numbers, bins, float(low), float(high), float_range, edges.numbers
        )
        if dimension is not None:
            return Axis(dimension, edges, bins)
    return numpy_axis(device, samples, bins, ends, joint)


def numpy_axis(
    device: Device, samples: Operand, bins: int, ends: tuple[Any, Any], joint: bool
) -> Axis:
    """Even bins whose edges numpy.linspace works out, for the types that the library does not."""
    low, high = ends
    dtype = None if joint else numpy.result_type(low, high, samples.dtype, 0.0)
    on_host = numpy.linspace(low, high, bins + 1, dtype=dtype)
    if not joint and not (on_host[:-1] < on_host[1:]).all():
        raise ValueError(f"Too many bins for data range. Cannot create {bins} finite-sized bins.")
    if joint:
        return given_axis(device, samples, "range", on_host)
    # numpy.histogram keeps the samples between the ends, even where an outer edge is rounded.
    borders = on_host.copy()
    borders[0], borders[-1] = low, high
    axis = given_axis(device, samples, "range", borders)
    return Axis(axis.dimension, device.take("range", on_host), bins, axis.edges)


def within_range(device: Device, samples: Operand, ends: tuple[Any, Any]) -> Operand:
    """Where doubles would confuse integers with the ends, those outside are turned into NaN."""
    if samples.dtype.kind == "f" or samples.dtype.itemsize < 8:
        return samples
    if not any(isinstance(end, (int, numpy.integer)) and abs(int(end)) >= 1 << 53 for end in ends):
        return samples
    limits = numpy.iinfo(samples.dtype)
    low, high = (end.item() if isinstance(end, numpy.generic) else end for end in ends)
    low, high = max(math.ceil(low), limits.min), min(math.floor(high), limits.max)
    if low > high:
        low, high = 1, 0
    rounded = device.cast(samples.array, FLOAT64)
    outside = device.apply(lambda array: (array < low) | (array > high), samples.array)
    device.apply(operator.setitem, rounded, outside, math.nan)
    return device.take("a", rounded)


def given_axis(device: Device, samples: Operand, name: str, bins: Any) -> Axis:
    """Edges on a GPU are fetched, since those that fall must be refused."""
    own = device_of(name, bins)
    on_host = own.to_numpy(own.take(name, bins))
    if on_host.ndim != 1:
        raise ValueError(f"`{name}` must be 1d, when an array")
    if not (on_host[:-1] <= on_host[1:]).all():
        raise ValueError(f"`{name}` must increase monotonically, when an array")
    count = max(len(on_host) - 1, 0)
    require_few_enough(name, count)
    edges = device.without_gaps(name, device.take(name, on_host))
    dimension = _native.Dimension.between(samples.numbers, count, edges.numbers) if count else None
    return Axis(dimension, edges, count)
