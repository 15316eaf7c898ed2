"""Times `host_histogram` of reals against boost-histogram and fast-histogram, on two cores.

Usage: python3 tests/speed/reals_on_cpu.py build/release/peers.so

The samples are 50 million normal ones, and the times are medians of runs in turn.
"""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import boost_histogram  # type: ignore[import-not-found, unused-ignore]
import fast_histogram  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy

LOW, HIGH = -4.0, 4.0
SAMPLE_TYPES = {"float32": 3, "float64": 4}


def ours(library: ctypes.CDLL, samples: list[Any], bins: int) -> Any:
    counts = numpy.empty([bins] * len(samples), numpy.uint64)
    rows, paired = (bins, samples[1].ctypes.data) if len(samples) == 2 else (1, 0)
    first = samples[0]
    sizes = SAMPLE_TYPES[first.dtype.name], first.ctypes.data, paired, len(first), rows, bins
    ends = map(ctypes.c_double, (LOW, HIGH))
    library.call_host_histogram(
        *map(ctypes.c_size_t, sizes), *ends, ctypes.c_size_t(counts.ctypes.data)
    )
    return counts


def compare(library: ctypes.CDLL, samples: list[Any], bins: int) -> None:
    axes = [boost_histogram.axis.Regular(bins, LOW, HIGH)] * len(samples)
    fast = fast_histogram.histogram1d if len(samples) == 1 else fast_histogram.histogram2d
    ranges = (LOW, HIGH) if len(samples) == 1 else [(LOW, HIGH)] * 2
    calls: dict[str, Callable[[], object]] = {
        "ours": lambda: ours(library, samples, bins),
        "boost": lambda: boost_histogram.Histogram(*axes).fill(*samples),
        "boost on two threads": lambda: boost_histogram.Histogram(*axes).fill(*samples, threads=2),
        "fast": lambda: fast(*samples, bins=bins, range=ranges),
    }
    exact: Any = numpy.histogram if len(samples) == 1 else numpy.histogram2d
    if not numpy.array_equal(ours(library, samples, bins), exact(*samples, bins, ranges)[0]):
        sys.exit("the counts are not NumPy's")
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for name, call in list(calls.items()) * 7:
        start = time.perf_counter()
        call()
        seconds[name].append(time.perf_counter() - start)
    (own, _), *peers = ((statistics.median(times), name) for name, times in seconds.items())
    best, peer = min(peers)
    print(
        f"{samples[0].dtype} {' by '.join([str(bins)] * len(samples)):10} ours {own * 1e3:4.0f} ms"
        f"   {peer} {best * 1e3:4.0f} ms   {best / own:.2f} times as fast"
    )


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    library = ctypes.CDLL(sys.argv[1])
    for name in SAMPLE_TYPES:
        x, y = numpy.random.default_rng(0).standard_normal((2, 50_000_000)).astype(name)
        compare(library, [x], 1000)
        compare(library, [x, y], 512)


if __name__ == "__main__":
    main()
