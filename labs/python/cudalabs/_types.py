"""The types of number that the library takes, and the forms of `axis`."""

from typing import Any, TypeAlias

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

# Of NumPy, CuPy, PyTorch, or another library that has DLPack.
Array: TypeAlias = Any
Type: TypeAlias = numpy.dtype[Any]
Axes: TypeAlias = int | tuple[int, ...] | None

# Each one's place in the library's NumberType. Booleans are bytes.
CODES: dict[Type, int] = {numpy.dtype(letter): code for code, letter in enumerate("BHIQbhiqefd")}
BOOL, UINT8, UINT64, INT32, INT64, FLOAT32, FLOAT64 = (numpy.dtype(letter) for letter in "?BLilfd")
CODES[BOOL] = CODES[UINT8]
# NumPy has no such type, so this stands for PyTorch's.
BFLOAT16 = numpy.dtype([("bfloat16", "u2")])
CODES[BFLOAT16] = 11


def is_supported(dtype: Type) -> bool:
    """The bfloat16 of ml_dtypes, which JAX and CuPy use, gets its code when it is first seen."""
    if dtype not in CODES and dtype.name == "bfloat16" and dtype.isnative:
        CODES[dtype] = CODES[BFLOAT16]
    return dtype in CODES


def for_numpy(array: Array) -> Array:
    """Widens bfloat16, which is the upper half of a float32."""
    if CODES[array.dtype] != CODES[BFLOAT16]:
        return array
    return numpy.asarray(array.view("u2").astype("u4") << 16, "u4").view(FLOAT32)


def axes_of(axis: Axes, dimensions: int) -> tuple[int, ...]:
    """The axes to count over, as numbers from 0 on."""
    if axis is None:
        return tuple(range(dimensions))
    return tuple(map(int, normalize_axis_tuple(axis, dimensions, "axis")))


def unsupported(
    name: str, dtype: object, wanted: str = "integers, or floats of up to 64 bits"
) -> TypeError:
    is_text = isinstance(dtype, numpy.dtype) and dtype.kind in "OSTU"
    found = f"strings or other objects ({dtype})" if is_text else dtype
    return TypeError(f"`{name}` must hold {wanted}, not {found}")
