"""Pairs up a histogram's samples and weights, and has the library add them up."""

import operator
from typing import Any

import numpy
from numpy.ma import MaskedArray

from . import _native
from ._devices import Device
from ._edges import (
    Axis,
)
from ._metadata import require_aligned_samples, without_mask
from ._operand import Operand
from ._types import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT64,
    UINT8,
    UINT64,
    Array,
    Axes,
    Type,
    axes_of,
)

FIRST_GUESS = 8192  # So many bins take no longer to count than a few.


def count_in_one_pass(device: Device, ids: Operand, minlength: int) -> Array | None:
    """Guesses at enough bins, to save the pass that finds the greatest ID. None if that fails."""
    if device.gpu is None or ids.size < 1 << 20 or ids.dtype == BOOL:
        return None
    most = min(1 << 8 * ids.dtype.itemsize - (ids.dtype.kind == "i"), _native.max_bins)
    bins = max(minlength, min(FIRST_GUESS, most))
    for _ in range(2):
        counts = device.empty((bins,), INT64)
        dimension = _native.Dimension.ids(ids.numbers, bins)
        sampled, used = _native.try_bincount(device.gpu, dimension, ids.series(), counts.numbers)
        if used > 0:
            return counts.array[: max(used, minlength)]
        if not bins <= sampled < most:
            break
        bins = min(2 * sampled, most)
    return None


def take_weights(
    device: Device, weights: Array | None, samples: Operand, if_unlike: str
) -> Operand | None:
    if weights is None:
        return None
    taken = device.take("weights", without_mask(weights))
    if taken.shape != samples.shape:
        raise ValueError(if_unlike)
    return taken


def pair_up(**arrays: Any) -> Array | None:
    """Of arrays of one shape: where none of them is masked, or None for everywhere."""
    require_aligned_samples(**arrays)
    masked = [array for array in arrays.values() if isinstance(array, MaskedArray)]
    return ~numpy.any([numpy.ma.getmaskarray(array) for array in masked], 0) if masked else None


def arrange(
    device: Device, samples: Operand, weights: Operand | None, kept: Array | None, axis: Axes
) -> tuple[Operand, Operand | None, int]:
    """Keeps what is not masked, and moves `axis` last. Also returns how many axes come before."""
    counted = () if axis is None else axes_of(axis, len(samples.shape))
    others = 0 if axis is None else len(samples.shape) - len(counted)
    if others == 0 and kept is not None:
        return select(device, samples, kept), weights and select(device, weights, kept), 0
    if others == 0:
        return samples, weights, 0
    if kept is not None and not kept.all():
        raise TypeError("masked values cannot be left out along an `axis`: fill them first")
    moved = weights and device.move_last("weights", weights, counted)
    return device.move_last("a", samples, counted), moved, others


def select(device: Device, operand: Operand, kept: Array) -> Operand:
    return device.take("a", device.apply(operator.getitem, operand.array, kept))


def type_of_sums(weights: Type) -> Type:
    """NumPy's is the weights' own, in which 300 ones of uint8 add up to 44."""
    if weights.kind == "f":
        return numpy.promote_types(weights, FLOAT32)
    return UINT64 if weights == UINT64 else INT64


def add_up(
    device: Device,
    samples: Operand,
    batch_axes: int,
    axes: list[Axis],
    weights: Operand | None,
    dtype: Type,
    density: bool | None,
    saturate: bool,
) -> Array:
    """`dtype` is that of the result, unless it is a density or saturates."""
    if saturate and (weights or density):
        raise ValueError("`saturate` goes with neither `weights` nor `density`")
    rows, columns = axes[0] if len(axes) == 2 else None, axes[-1]
    shape = samples.shape[:batch_axes] + ((rows.bins, columns.bins) if rows else (columns.bins,))
    sums_reals = weights is not None and (weights.dtype.kind == "f" or dtype.kind == "f")
    sums_reals |= bool(density) and dtype == UINT64  # The library's integer sums are signed.
    totals = device.empty(shape, UINT8 if saturate else FLOAT64 if sums_reals else INT64)
    divided = device.empty(shape, FLOAT64) if density else None
    if totals.size == 0 and batch_axes > 0:  # The library writes edges only as it counts.
        add_up(device, device.empty((0,), INT64), 0, axes, None, INT64, False, False)
    elif totals.size > 0 and columns.dimension is not None:
        _native.add_up(
            device.gpu,
            samples.series(batch_axes),
            columns.dimension,
            rows.dimension if rows else None,
            weights.numbers if weights else None,
            totals.numbers,
            divided.numbers if divided else None,
        )
    if divided:
        return divided.array
    return totals.array if saturate or dtype == totals.dtype else device.cast(totals.array, dtype)
