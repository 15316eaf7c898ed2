"""Exact histograms, byte counts, keyword search, integer products and the mode.

Each function takes NumPy, CuPy or PyTorch arrays, and returns the same kind on the same device.
Arrays in host memory use the CPU's cores. Those on a GPU use the caller's current stream.
"""

from . import _openmp  # noqa: F401
from ._histograms import bincount, histogram, histogram2d
from ._matmul import matmul
from ._mode import mode, unique_counts
from ._native import __version__
from ._text import KeywordSet, charcount, search

__all__ = [
    "KeywordSet",
    "__version__",
    "bincount",
    "charcount",
    "histogram",
    "histogram2d",
    "matmul",
    "mode",
    "search",
    "unique_counts",
]
