"""Times CuPy's int32 matrix product, to set beside `matmul bench` from the same machine."""

import statistics

import cupy  # type: ignore[import-not-found]


def median_microseconds(side: int) -> float:
    a, b = (cupy.random.randint(0, 2**31 - 1, (side, side), dtype=cupy.int32) for _ in range(2))
    c = cupy.matmul(a, b)
    times: list[float] = []
    for _ in range(11):
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        for _ in range(5):
            cupy.matmul(a, b, out=c)
        stop.record()
        stop.synchronize()
        times.append(cupy.cuda.get_elapsed_time(start, stop) * 1e3 / 5)
    return statistics.median(times)


if __name__ == "__main__":
    for size in (512, 4096):
        print(f"{size}-full cupy {median_microseconds(size):.1f} us")
