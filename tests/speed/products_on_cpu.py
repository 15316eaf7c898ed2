"""Times `host_matmul_i64` against NumPy, on two cores.

Usage: python3 tests/speed/products_on_cpu.py build/release/peers.so

The values are any int64, and the times are medians of runs in turn.
"""

import ctypes
import os
import statistics
import sys
import time

import numpy

SHAPES = [(1024, 1024, 1024), (4096, 1, 4096), (1, 4096, 4096), (1, 1, 1 << 24), (1 << 16, 16, 16)]


def compare(library: ctypes.CDLL, m: int, n: int, k: int) -> None:
    draw = numpy.random.default_rng(0).integers
    a, b = draw(-(2**63), 2**63, (m, k)), draw(-(2**63), 2**63, (k, n))
    own, peer = [], []
    for _ in range(3):
        start = time.perf_counter()
        c = numpy.empty((m, n), numpy.int64)
        addresses = (matrix.ctypes.data for matrix in (a, b, c))
        library.call_host_matmul_i64(*map(ctypes.c_size_t, (m, n, k, *addresses)))
        middle = time.perf_counter()
        expected = a @ b
        peer.append(time.perf_counter() - middle)
        own.append(middle - start)
        if not numpy.array_equal(c, expected):
            sys.exit("the product is not NumPy's")
    ours, theirs = statistics.median(own), statistics.median(peer)
    print(
        f"{f'{m} by {n} by {k}':22} ours {ours * 1e3:6.1f} ms   NumPy {theirs * 1e3:6.1f} ms"
        f"   {theirs / ours:.1f} times as fast"
    )


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    library = ctypes.CDLL(sys.argv[1])
    for shape in SHAPES:
        compare(library, *shape)


if __name__ == "__main__":
    main()
