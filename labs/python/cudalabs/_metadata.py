"""What numpy.asarray would drop from an array: its mask, its nulls and its labels."""

from typing import Any

import numpy
from numpy.ma import MaskedArray


def without_mask(value: Any) -> Any:
    """For a caller that leaves NumPy's masked values out by itself."""
    return value.data if isinstance(value, MaskedArray) else value


def refuse_mask(name: str, value: Any) -> None:
    if isinstance(value, MaskedArray):
        has_mask = numpy.ma.is_masked(value)
    elif isinstance(value, (list, tuple)):
        has_mask = any(issubclass(kind, MaskedArray) for kind in set(map(type, value)))
    else:  # As in dask, and as in Astropy. In pandas, `mask` is a method.
        own_mask = getattr(value, "mask", None)
        is_lazy = isinstance(getattr(value, "_meta", None), MaskedArray)
        has_mask = is_lazy or (isinstance(own_mask, numpy.ndarray) and bool(own_mask.any()))
    if has_mask:
        raise TypeError(f"`{name}` has masked values, which cannot be left out: fill or drop them")


def refuse_nulls(name: str, value: Any) -> None:
    """pandas, Polars and Arrow hand over integers with a null as floats or as objects."""
    nulls = getattr(value, "null_count", 0)
    if hasattr(value, "isna"):
        nulls = value.isna()
    elif isinstance(value, (list, tuple)):
        nulls = any(item is None for item in value)
    if numpy.any(numpy.asarray(nulls() if callable(nulls) else nulls)):
        raise TypeError(f"`{name}` has missing values (null or NaN): fill or drop them")


def refuse_nulls_among_floats(name: str, value: Any) -> None:
    """NaN is a value only in NumPy's own types. Elsewhere, it may be what became of a null."""
    declared = value.dtypes if hasattr(value, "columns") and hasattr(value, "dtypes") else None
    kinds = [getattr(value, "dtype", None)] if declared is None else declared
    if not all(isinstance(kind, numpy.dtype) for kind in kinds):
        refuse_nulls(name, value)


def _labels(value: Any) -> list[Any]:
    """For each axis of pandas or xarray, its index or None. Empty for any other array."""
    if hasattr(value, "indexes") and hasattr(value, "dims"):
        return [value.indexes.get(dimension) for dimension in value.dims]
    return list(value.axes) if hasattr(value, "iloc") else []


def _unaligned(first: str, second: str) -> ValueError:
    return ValueError(
        f"the labels of `{first}` and `{second}` do not line up: reindex one to the other, or give"
        " `.to_numpy()` of one to pair them by position"
    )


def require_aligned_product(a: Any, b: Any) -> None:
    of_a, of_b = _labels(a), _labels(b)
    if not (of_a and of_b):
        return
    stack = [(-back, -back) for back in range(3, min(len(of_a), len(of_b)) + 1)]
    for i, j in [(-1, -min(len(of_b), 2)), *stack]:
        if hasattr(a, "dims") and hasattr(b, "dims") and a.dims[i] != b.dims[j]:
            raise _unaligned("a", "b")
        if of_a[i] is not None and of_b[j] is not None and not of_a[i].equals(of_b[j]):
            raise _unaligned("a", "b")


def require_aligned_samples(**arrays: Any) -> None:
    """Samples pair up by position, which cannot be meant if their labels are in another order."""
    labelled = [(name, axes) for name, value in arrays.items() if (axes := _labels(value))]
    for second, others in labelled[1:]:
        first, own = labelled[0]
        for one, other in zip(own, others, strict=True):
            if one is None or other is None or one.equals(other):
                continue
            if one.isin(other).all() and other.isin(one).all():
                raise _unaligned(first, second)
