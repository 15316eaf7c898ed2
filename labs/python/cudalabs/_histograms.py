"""NumPy's histogram, histogram2d and bincount."""

import operator
import warnings
from typing import Any

import numpy
from numpy.ma import MaskedArray

from . import _native
from ._dispatch import common_device
from ._edges import (
    Axis,
    count_of,
    even_axis,
    given_axis,
    is_scalar,
    numpy_axis,
    outer_edges,
    require_few_enough,
    within_range,
)
from ._metadata import refuse_nulls, without_mask
from ._totals import add_up, arrange, count_in_one_pass, pair_up, select, take_weights, type_of_sums
from ._types import (
    BOOL,
    FLOAT64,
    INT64,
    UINT8,
    Array,
    Axes,
    unsupported,
)

# In NumPy's words.
OTHER_SHAPE = "weights should have the same shape as a."
OTHER_LENGTH = "The weights and list don't have the same length."


def histogram(
    a: Array,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = False,
    weights: Array | None = None,
    *,
    axis: Axes = None,
    saturate: bool = False,
) -> tuple[Array, Array]:
    """The bins and their edges, as from `numpy.histogram`.

    `bins` is a number of even bins within `range`, or their edges. For an array in host memory it
    may also name one of NumPy's estimators. With `saturate`, the bins are uint8 and stop at 255.

    With `axis`, it counts only over those axes. The result has the other axes, and then the bins.
    """
    device = common_device(a=a, weights=weights)
    samples = device.take("a", without_mask(a))
    dtype = samples.dtype
    if dtype == BOOL:
        message = f"Converting input from bool to {numpy.uint8} for compatibility."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
        dtype = UINT8
    weighting = take_weights(device, weights, samples, OTHER_SHAPE)
    kept = pair_up(a=a, weights=weights) if weighting or isinstance(a, MaskedArray) else None
    samples, weighting, batch_axes = arrange(device, samples, weighting, kept, axis)

    if isinstance(bins, str):
        if device.gpu:
            raise TypeError(
                f"`bins={bins!r}` is not supported on a GPU; give a number or the edges"
            )
        estimated = numpy.histogram_bin_edges(
            device.to_numpy(samples), bins, range, weighting.array if weighting else None
        )
        bins = len(estimated) - 1
    if is_scalar(bins):
        count = count_of("bins", bins)
        ends = outer_edges(device, samples, range, dtype)
        if range is not None:
            samples = within_range(device, samples, ends)
        side = even_axis(device, samples, count, ends, joint=False)
    else:
        side = given_axis(device, samples, "bins", bins)
    of_totals = type_of_sums(weighting.dtype) if weighting else INT64
    totals = add_up(device, samples, batch_axes, [side], weighting, of_totals, density, saturate)
    return device.result(totals), device.result(side.edges.array)


def histogram2d(
    x: Array,
    y: Array,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = False,
    weights: Array | None = None,
    *,
    saturate: bool = False,
) -> tuple[Array, Array, Array]:
    """The bins, with x along the rows, and both sets of edges, as from `numpy.histogram2d`.

    The bins are float64, or with `saturate` they are uint8 and stop at 255.
    """
    device = common_device(x=x, y=y, weights=weights)
    sides = [device.take("x", without_mask(x)), device.take("y", without_mask(y))]
    if len(sides[0].shape) != 1 or len(sides[1].shape) != 1:
        raise ValueError("`x` and `y` must have one dimension")
    if sides[0].shape != sides[1].shape:
        raise ValueError("x and y must have the same length.")
    weighting = take_weights(device, weights, sides[0], OTHER_LENGTH)
    if (kept := pair_up(x=x, y=y, weights=weights)) is not None:
        sides = [select(device, side, kept) for side in sides]
        weighting = weighting and select(device, weighting, kept)
    each = [bins, bins] if is_scalar(bins) or len(bins) > 2 or len(bins) == 0 else bins
    if len(each) != 2:
        raise ValueError("The dimension of bins must be equal to the dimension of the sample x.")
    ranges = (None, None) if range is None else range
    if len(ranges) != 2:
        raise ValueError("range argument must have one entry per dimension")

    dtype = numpy.promote_types(sides[0].dtype, sides[1].dtype)
    has_bins = all(is_scalar(own) or len(own) > 1 for own in each)
    # The library writes edges only as it counts.
    make_even_axis = even_axis if has_bins else numpy_axis
    axes = []
    for name, samples, own, given in zip(("bins[0]", "bins[1]"), sides, each, ranges, strict=True):
        if is_scalar(own):
            count = count_of(name, own)
            ends = outer_edges(device, samples, given, UINT8 if dtype == BOOL else dtype)
            axes.append(make_even_axis(device, samples, count, ends, joint=True))
        else:
            axes.append(given_axis(device, samples, name, own))
    require_few_enough("bins", axes[0].bins * axes[1].bins)
    totals = add_up(device, sides[0], 0, axes, weighting, FLOAT64, density, saturate)
    return (
        device.result(totals),
        device.result(axes[0].edges.array),
        device.result(axes[1].edges.array),
    )


def bincount(
    x: Array,
    weights: Array | None = None,
    minlength: int = 0,
    *,
    axis: Axes = None,
    saturate: bool = False,
) -> Array:
    """How often each integer from 0 on occurs, or its total weight, as from `numpy.bincount`.

    With `saturate`, the bins are uint8 and stop at 255. With `axis`, `x` may have any shape, and it
    counts only over those axes. The result has the other axes, and then the bins.
    """
    device = common_device(x=x, weights=weights)
    is_empty = isinstance(x, (list, tuple, range)) and not x
    ids = device.take("x", numpy.empty(0, INT64) if is_empty else without_mask(x))
    if len(ids.shape) != 1 and axis is None:
        raise ValueError("`x` must have one dimension, unless `axis` is given")
    if ids.dtype.kind == "f":
        refuse_nulls("x", x)
        raise unsupported("x", ids.dtype, "integers")
    try:
        bins = operator.index(minlength)
    except TypeError as error:
        raise TypeError("`minlength` must be an integer") from error
    if bins < 0:
        raise ValueError("'minlength' must not be negative")
    require_few_enough("minlength", bins)
    weighting = take_weights(device, weights, ids, OTHER_LENGTH)
    kept = pair_up(x=x, weights=weights)
    ids, weighting, batch_axes = arrange(device, ids, weighting, kept, axis)

    is_plain = not (weighting or saturate or batch_axes)
    if is_plain and (counts := count_in_one_pass(device, ids, bins)) is not None:
        return device.result(counts)
    if ids.size > 0:
        least, greatest = device.extremes(ids).tolist()
        if least < 0:
            raise ValueError("'list' argument must have no negative elements")
        require_few_enough("x", greatest + 1)
        bins = max(bins, greatest + 1)
    side = Axis(_native.Dimension.ids(ids.numbers, bins) if bins else None, ids, bins)
    dtype = FLOAT64 if weighting and ids.size > 0 else INT64
    return device.result(add_up(device, ids, batch_axes, [side], weighting, dtype, False, saturate))
