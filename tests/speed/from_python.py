"""Times the package's calls against NumPy, CuPy and PyTorch, and against the C++ calls.

Usage: python3 tests/speed/from_python.py numpy|cupy|torch [build/release/peers.so]

Each time is the median of batches of calls, by the clock on the wall, until the GPU is done. With
the shared library, 1 GiB on a GPU is also timed against a loop in C++.
"""

import ctypes
import importlib
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cudalabs
import numpy

Call = Callable[[], object]
KIND = sys.argv[1]
xp: Any = importlib.import_module(KIND)
ON_GPU = {"device": "cuda"} if KIND == "torch" else {}
SIZES = [10_000, 300_000, 10_000_000] + [50_000_000] * (KIND != "numpy")


def wait() -> None:
    if KIND != "numpy":
        (xp.cuda.synchronize if KIND == "torch" else xp.cuda.runtime.deviceSynchronize)()


def microseconds(call: Call, times: int) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(times):
        call()
    wait()
    return (time.perf_counter() - start) * 1e6 / times


def median_microseconds(call: Call) -> float:
    call()
    once = microseconds(call, 1)
    times = int(3000 / once) + 1
    return once if once > 30_000 else statistics.median(microseconds(call, times) for _ in range(5))


def drawn(size: int, low: float, high: float, dtype: str) -> Any:
    if KIND == "torch":
        return (xp.rand(size, **ON_GPU) * (high - low) + low).to(getattr(xp, dtype))
    return xp.random.uniform(low, high, size).astype(dtype)


def jobs(size: int) -> Iterator[tuple[str, Call, Call]]:
    """Each with our call and the peer's. PyTorch has fewer of them on a GPU."""
    x, y = drawn(size, -1, 1, "float32"), drawn(size, -1, 1, "float64")
    ids, text = drawn(size, 0, 1000, "int64"), drawn(size, 0, 256, "uint8")

    def alike(name: str, *arguments: Any, **options: Any) -> tuple[Call, Call]:
        ours, theirs = getattr(cudalabs, name), getattr(xp, name)
        return lambda: ours(*arguments, **options), lambda: theirs(*arguments, **options)

    yield "bincount", *alike("bincount", ids)
    yield "bincount, weights", *alike("bincount", ids, weights=y)
    many = drawn(size, 0, min(size, 1 << 20), "int64")
    yield "bincount, many bins", *alike("bincount", many)
    yield "charcount", lambda: cudalabs.charcount(text), lambda: xp.bincount(text, minlength=256)
    yield "mode", lambda: cudalabs.mode(ids), lambda: xp.unique(ids, return_counts=True)[1].argmax()
    if KIND == "torch":
        yield "histogram", lambda: cudalabs.histogram(x, 100), lambda: xp.histc(x, 100)
        yield (
            "histogram, range",
            lambda: cudalabs.histogram(x, 100, (-1, 1)),
            lambda: xp.histc(x, 100, -1, 1),
        )
        return
    yield "histogram", *alike("histogram", x, 100)
    yield "histogram, range", *alike("histogram", x, 100, (-1, 1))
    yield "histogram, integers", *alike("histogram", ids, 100, (0, 1000))
    yield "histogram, weights", *alike("histogram", x, 100, (-1, 1), weights=y)
    yield "histogram, edges", *alike("histogram", y, xp.asarray(numpy.linspace(-1, 1, 101) ** 3))
    yield "histogram2d", *alike("histogram2d", x, y, 30, [(-1, 1), (-1, 1)])
    side = min(int(size**0.5), 1000 if KIND == "numpy" else 4000)
    square = ids[: side * side].reshape(side, side)
    yield "matmul", *alike("matmul", square, square)
    yield "matmul, by a vector", *alike("matmul", square, ids[:side])
    yield "matmul, two vectors", *alike("matmul", ids, ids)


def against_cpp(path: str) -> Iterator[tuple[str, Call, Callable[[int], object]]]:
    """The last makes so many calls from C++, on the default stream."""
    library = ctypes.CDLL(path)

    def in_cpp(name: str, *arguments: Any) -> Callable[[int], object]:
        def convert(value: Any) -> Any:
            if isinstance(value, float):
                return ctypes.c_double(value)
            if isinstance(value, int):
                return ctypes.c_size_t(value)
            return ctypes.c_size_t(value.data_ptr() if KIND == "torch" else value.data.ptr)

        function = getattr(library, f"call_{name}")
        function.restype = ctypes.c_size_t
        size = function(*map(convert, (0, 0, *arguments)))
        workspace = xp.zeros(max(size, 1), dtype=xp.uint8, **ON_GPU)
        return lambda times: function(*map(convert, (workspace, times, *arguments)))

    size, out = 1 << 28, xp.zeros(1 << 26, dtype=xp.int64, **ON_GPU)
    x, ids = drawn(size, -1, 1, "float32"), drawn(size, 0, 1000, "int32")
    text = xp.concatenate([drawn(size, 97, 123, "uint8")] * 4)
    word, column = xp.asarray(numpy.array(list(b"abcd"), "u1"), **ON_GPU), ids[: 1 << 14]
    square = ids.reshape(1 << 14, 1 << 14)
    yield (
        "histogram",
        lambda: cudalabs.histogram(x, 1000, (-1, 1)),
        in_cpp("histogram", 3, x, 0, size, 1, 1000, -1.0, 1.0, out),
    )
    yield "charcount", lambda: cudalabs.charcount(text), in_cpp("charcount", text, 4 * size, out)
    yield (
        "search",
        lambda: cudalabs.search(text, b"abcd"),
        in_cpp("search", text, 4 * size, word, 4, out, 1 << 25),
    )
    yield (
        "matmul",
        lambda: cudalabs.matmul(square, column),
        in_cpp("matmul", 1 << 14, 1, 1 << 14, square, column, out),
    )
    yield "mode", lambda: cudalabs.mode(ids), in_cpp("mode", ids, size, out)


def main() -> None:
    print(f"{'us: ours, then ' + KIND:22}" + "".join(f"{size:>24,}" for size in SIZES))
    rows: dict[str, str] = {}
    for size in SIZES:
        for name, *calls in jobs(size):
            ours, theirs = map(median_microseconds, calls)
            rows[name] = rows.get(name, "") + f"{ours:10.1f} {theirs:11.1f} {' !'[ours > theirs]}"
    for name, row in rows.items():
        print(f"{name:22}{row}")
    for name, call, loop in against_cpp(sys.argv[2]) if len(sys.argv) > 2 else ():
        loop(1)
        in_cpp = statistics.median(microseconds(partial(loop, 20), 1) for _ in range(5)) / 20
        call()
        ours = statistics.median(microseconds(call, 20) for _ in range(5))
        print(f"{name} of 1 GiB: {ours:.0f} us, and {in_cpp:.0f} from C++: {ours / in_cpp:.3f}")


if __name__ == "__main__":
    main()
