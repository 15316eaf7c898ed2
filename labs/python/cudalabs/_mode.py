"""SciPy's mode, and NumPy's unique_counts."""

import math
from typing import Any, Literal, NamedTuple

import numpy
from numpy.ma import MaskedArray

from . import _native
from ._devices import Device
from ._dispatch import device_of
from ._metadata import refuse_nulls_among_floats
from ._operand import Operand
from ._types import INT64, Array, Axes, axes_of


class ModeResult(NamedTuple):
    mode: Array
    count: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


def mode(
    a: Array,
    axis: Axes = None,
    keepdims: bool = False,
    nan_policy: Literal["propagate", "omit", "raise"] = "propagate",
) -> ModeResult:
    """The most frequent value and its count, as from `scipy.stats.mode`, by default of all of `a`.

    Of several, the smallest wins. All NaNs are one value, unless `nan_policy` is "omit" or "raise".
    """
    if nan_policy not in ("propagate", "omit", "raise"):
        raise ValueError(f"`nan_policy` must be 'propagate', 'omit' or 'raise', not {nan_policy!r}")
    device, values = _take(a, leaves_out_masked=axis is None)
    lengths = a.shape if isinstance(a, MaskedArray) else values.shape
    counted = axes_of(axis, len(lengths))
    batch = tuple(length for i, length in enumerate(lengths) if i not in counted)
    if axis is not None:
        values = device.move_last("a", values, counted)
    length = math.prod(values.shape[len(batch) :])
    if not 0 < length < 1 << 32:
        raise ValueError(f"`a` must have 1 to 2^32 - 1 values for each mode, not {length}")
    may_refuse = nan_policy == "raise" and values.dtype.kind == "f" and values.size > 0
    if may_refuse and numpy.isnan(device.extremes(values)).any():
        raise ValueError("The input contains nan values")

    shape = tuple(1 if i in counted else n for i, n in enumerate(lengths)) if keepdims else batch
    modes, counts = device.empty(shape, values.stored), device.empty(shape, INT64)
    if modes.size > 0:
        series, omits = values.series(len(batch)), nan_policy == "omit"
        _native.find_modes(device.gpu, values.numbers, series, omits, modes.numbers, counts.numbers)
    return ModeResult(device.result_or_scalar(modes), device.result_or_scalar(counts))


def unique_counts(a: Array) -> UniqueCountsResult:
    """Each distinct value in ascending order, and its count, as from `numpy.unique_counts`."""
    device, values = _take(a, leaves_out_masked=True)
    if values.size >= 1 << 32:
        raise ValueError(f"`a` must have fewer than 2^32 values, not {values.size}")
    found: list[Operand] = []

    def allocate(distinct: int) -> list[_native.Numbers]:
        found[:] = device.empty((distinct,), values.stored), device.empty((distinct,), INT64)
        return [operand.numbers for operand in found]

    def part_nans(distinct: Array, counts: Array) -> None:
        """The library counts all NaNs as the last value. NumPy lists each one."""
        others = len(counts) - 1
        allocate(others + int(counts[-1]))
        found[0].array[:others], found[0].array[others:] = distinct[:-1], distinct[-1:]
        found[1].array[:others], found[1].array[others:] = counts[:-1], 1

    if values.size == 0:
        allocate(0)
    elif _native.list_distinct(device.gpu, values.numbers, values.series(), allocate):
        device.apply(part_nans, found[0].array, found[1].array)
    return UniqueCountsResult(device.result(found[0].array), device.result(found[1].array))


def _take(a: Any, leaves_out_masked: bool) -> tuple[Device, Operand]:
    device = device_of("a", a)
    is_masked = leaves_out_masked and isinstance(a, MaskedArray)
    values = device.take("a", a.compressed() if is_masked else a)
    if values.dtype.kind == "f" and not device.gpu:
        refuse_nulls_among_floats("a", a)
    return device, values
