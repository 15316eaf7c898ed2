"""The library's functions, on arrays that the caller has checked and keeps alive.

`gpu` is None for host memory.
"""

from collections.abc import Callable, Sequence

from ._devices import Gpu

__version__: str
has_cuda: bool
max_axes: int
max_bins: int
max_keyword_bytes: int

class Numbers:
    """As in numbers.h. `at` is an address or a buffer."""

    def __init__(self, number_type: int, at: object, strides: Sequence[int] | None, /) -> None: ...

class Shape:
    def __init__(self, lengths: Sequence[int], batch_axes: int, /) -> None: ...

class Dimension:
    @staticmethod
    def ids(samples: Numbers, bins: int, /) -> Dimension: ...
    @staticmethod
    def even(
        samples: Numbers, bins: int, low: float, high: float, float_range: bool, edges: Numbers, /
    ) -> Dimension | None:
        """`add_up` writes the edges. None if the library cannot cut this range."""
    @staticmethod
    def between(samples: Numbers, bins: int, edges: Numbers, /) -> Dimension: ...

class KeywordSet:
    @staticmethod
    def compile(keywords: Sequence[bytes], ignore_case: bool, /) -> KeywordSet: ...

def upload(gpu: Gpu, to: Numbers, source: Numbers, size_in_bytes: int, /) -> None: ...
def download(gpu: Gpu, to: Numbers, source: Numbers, size_in_bytes: int, /) -> None: ...
def wait(gpu: Gpu, /) -> None: ...
def find_extremes(
    gpu: Gpu | None, numbers: Numbers, shape: Shape, two_on_host: Numbers, /
) -> None: ...
def try_bincount(gpu: Gpu, ids: Dimension, shape: Shape, counts: Numbers, /) -> tuple[int, int]:
    """Returns the IdSurvey of extremes.h."""

def add_up(
    gpu: Gpu | None,
    shape: Shape,
    columns: Dimension,
    rows: Dimension | None,
    weights: Numbers | None,
    totals: Numbers,
    density: Numbers | None,
    /,
) -> None: ...
def count_bytes(gpu: Gpu | None, text: Numbers, size: int, counts: Numbers, /) -> None: ...
def find_one(
    gpu: Gpu | None,
    text: Numbers,
    size: int,
    keyword: bytes,
    ignore_case: bool,
    offsets: Numbers,
    capacity: int,
    /,
) -> int: ...
def find_many(
    gpu: Gpu | None,
    text: Numbers,
    size: int,
    keywords: KeywordSet,
    offsets: Numbers,
    indexes: Numbers,
    capacity: int,
    /,
) -> int: ...
def multiply(
    gpu: Gpu | None, stack: Shape, m: int, n: int, k: int, a: Numbers, b: Numbers, c: Numbers, /
) -> None: ...
def find_modes(
    gpu: Gpu | None,
    values: Numbers,
    shape: Shape,
    omits_nans: bool,
    modes: Numbers,
    counts: Numbers,
    /,
) -> None: ...
def list_distinct(
    gpu: Gpu | None, values: Numbers, shape: Shape, allocate: Callable[[int], list[Numbers]], /
) -> bool: ...
