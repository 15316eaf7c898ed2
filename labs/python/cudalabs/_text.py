"""Counting and searching bytes."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, overload

import numpy
from numpy.ma import MaskedArray

from . import _native
from ._devices import HOST, Device
from ._dispatch import device_of
from ._metadata import refuse_mask
from ._operand import Operand
from ._types import INT32, INT64, UINT8, Array, Type, unsupported

WORDS = (str, bytes, bytearray, memoryview)


def _holds_strings(data: Any) -> bool:
    if isinstance(data, (list, tuple)):
        return bool(data) and isinstance(data[0], WORDS)
    return hasattr(data, "__array__") and numpy.asarray(data).dtype.kind in "OSTU"


def _take_bytes(data: Any) -> tuple[Device, Operand]:
    if isinstance(data, str):
        raise TypeError("`data` must be bytes, not str: encode it first")
    device = device_of("data", data)
    refuse_mask("data", data)
    if device is HOST and _holds_strings(data):
        raise TypeError("`data` must be bytes, not several strings: join and encode them first")
    if isinstance(data, (list, tuple)):
        try:
            data = numpy.frombuffer(bytes(data), UINT8)
        except (TypeError, ValueError) as error:
            raise type(error)("`data` must hold integers from 0 to 255, when a list") from error
    elif device is HOST and not hasattr(data, "__array__"):
        try:
            view = memoryview(data)
        except TypeError as error:
            raise unsupported("data", type(data).__name__, "bytes") from error
        data = numpy.frombuffer(view if view.c_contiguous else view.tobytes(), UINT8)
    text = device.take("data", data)
    if text.dtype != UINT8:
        raise unsupported("data", text.dtype, "uint8")
    return device, device.without_gaps("data", text)


def charcount(data: Any) -> Array:
    """The int64 counts of the 256 byte values in bytes, a buffer or a uint8 array."""
    device, text = _take_bytes(data.compressed() if isinstance(data, MaskedArray) else data)
    counts = device.empty((256,), INT64)
    _native.count_bytes(device.gpu, text.numbers, text.size, counts.numbers)
    return device.result(counts.array)


def _encoded(keyword: Any) -> bytes:
    if not isinstance(keyword, WORDS):
        raise TypeError(
            f"`keyword` must be bytes, str or a list of them, not {type(keyword).__name__}"
        )
    word = keyword.encode() if isinstance(keyword, str) else bytes(keyword)
    if not 0 < len(word) <= _native.max_keyword_bytes:
        raise ValueError(f"a `keyword` must have 1 byte to 1 MiB, not {len(word)} bytes")
    return word


class KeywordSet:
    """Up to 100,000 keywords, compiled once for any number of calls of `search`."""

    def __init__(self, words: Iterable[bytes | str], ignore_case: bool = False) -> None:
        if isinstance(words, WORDS):
            raise TypeError("`words` must be a list of keywords, not one keyword")
        self.words = tuple(map(_encoded, words))
        self.ignore_case = bool(ignore_case)
        self._tables = _native.KeywordSet.compile(self.words, self.ignore_case) if self else None

    def __len__(self) -> int:
        return len(self.words)

    def __reduce__(self) -> tuple[Any, ...]:
        return KeywordSet, (self.words, self.ignore_case)


def _all_matches(
    device: Device, size: int, dtypes: list[Type], find: Callable[..., int]
) -> list[Array]:
    """Guesses the output's size. Only a text with very many matches is searched twice."""
    capacity = min(size // 16 + 1024, 1 << 26)
    while True:
        outputs = [device.empty((capacity,), dtype) for dtype in dtypes]
        total = find(*[output.numbers for output in outputs], capacity)
        if total <= capacity:
            break
        capacity = total
    # A view would keep the whole oversized array alive.
    found = [output.array[:total] for output in outputs]
    return found if 2 * total >= capacity else [device.copy(array) for array in found]


@overload
def search(
    data: Any, keyword: bytes | bytearray | memoryview | str, ignore_case: bool = False
) -> Array: ...
@overload
def search(
    data: Any, keyword: Sequence[bytes | str] | KeywordSet, ignore_case: bool = False
) -> tuple[Array, Array]: ...
def search(data: Any, keyword: Any, ignore_case: bool = False) -> Any:
    """The sorted int64 offsets at which `keyword` starts in `data`, overlapping matches included.

    For a list of keywords or a KeywordSet, it returns the offsets and each match's int32 index in
    the list, ordered by offset and then by index. A repeated keyword has its first index.

    `data` is bytes, a buffer or a uint8 array, and a str keyword stands for its UTF-8.
    `ignore_case` is of the ASCII letters.
    """
    device, text = _take_bytes(data)
    common = device.gpu, text.numbers, text.size
    if isinstance(keyword, WORDS) or not isinstance(keyword, (Sequence, KeywordSet)):
        find = partial(_native.find_one, *common, _encoded(keyword), bool(ignore_case))
        return device.result(_all_matches(device, text.size, [INT64], find)[0])
    keywords = keyword if isinstance(keyword, KeywordSet) else KeywordSet(keyword, ignore_case)
    if ignore_case and not keywords.ignore_case:
        raise ValueError("give `ignore_case` to the KeywordSet, which is compiled for it")
    if keywords._tables is not None:
        find = partial(_native.find_many, *common, keywords._tables)
        found = _all_matches(device, text.size, [INT64, INT32], find)
    else:
        found = [device.empty((0,), dtype).array for dtype in (INT64, INT32)]
    return tuple(map(device.result, found))
