"""Times histograms of reals on the CPU against boost-histogram and fast-histogram, on two cores.

Usage: python3 tests/speed/reals_on_cpu.py build/release/peers.so

The samples are 50 million normal ones, and the times are medians of runs in turn.
"""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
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
    race(f"{samples[0].dtype} {' by '.join([str(bins)] * len(samples))}", calls)


def compare_weighted(library: ctypes.CDLL, samples: Any, weights: Any, bins: int) -> None:
    sums = numpy.empty(bins)
    sizes = samples.itemsize, samples.ctypes.data, weights.ctypes.data, len(samples), bins
    ends = map(ctypes.c_double, (LOW, HIGH))
    arguments = *map(ctypes.c_size_t, sizes), *ends, ctypes.c_size_t(sums.ctypes.data)
    empty = partial(boost_histogram.Histogram, boost_histogram.axis.Regular(bins, LOW, HIGH))
    calls: dict[str, Callable[[], object]] = {
        "ours": lambda: library.call_host_weighted(*arguments),
        "boost": lambda: empty().fill(samples, weight=weights),
        "boost on two threads": lambda: empty().fill(samples, weight=weights, threads=2),
    }
    calls["ours"]()
    gold = numpy.histogram(samples, bins, (LOW, HIGH), weights=weights.astype(float))[0]
    if not numpy.allclose(sums, gold, rtol=0, atol=1e-8):
        sys.exit("the sums are not NumPy's")
    race(f"{samples.dtype} {bins} weighted", calls)


def race(title: str, calls: dict[str, Callable[[], object]]) -> None:
    """Ours comes first."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for name, call in list(calls.items()) * 7:
        start = time.perf_counter()
        call()
        seconds[name].append(time.perf_counter() - start)
    (own, _), *peers = ((statistics.median(times), name) for name, times in seconds.items())
    best, peer = min(peers)
    print(
        f"{title:22} ours {own * 1e3:4.0f} ms   {peer} {best * 1e3:4.0f} ms"
        f"   {best / own:.2f} times as fast"
    )


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    library = ctypes.CDLL(sys.argv[1])
    for name in SAMPLE_TYPES:
        x, y = numpy.random.default_rng(0).standard_normal((2, 50_000_000)).astype(name)
        compare(library, [x], 1000)
        compare(library, [x, y], 512)
        compare_weighted(library, x, y, 1000)


if __name__ == "__main__":
    main()
