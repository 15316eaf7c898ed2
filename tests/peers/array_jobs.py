"""Seeded random jobs for the Python package: any type, any strides, and along an axis."""

import cudalabs
import cupy
import torch
from jobs import Job, integers, log_uniform, reals

INTEGER_BOUNDS = {torch.uint8: 256, torch.int16: 2**15, torch.int32: 2**31, torch.int64: 2**40}


def laid_out(random, size, draw):
    """A view of about `size` of the numbers that `draw(count)` gives, and its name."""
    layout = random.choice(["plain", "transposed", "crop", "column"])
    if layout == "column":
        width = log_uniform(random, 2, 8)
        return draw(size * width)[::width], f"column of {width}"
    width = log_uniform(random, 2, size // 2)
    whole = draw(size // width * (width + 2)).reshape(-1, width + 2)
    view = {"plain": whole, "transposed": whole.T, "crop": whole[:, 1:-1]}[layout]
    return view, f"{layout} of {width}"


def in_series(random, size, bound, dtype):
    """A matrix of integers, the axis to count over, and their name."""
    length = log_uniform(random, 2, size // 2)
    values, kind = integers(random, size // length * length, bound)
    axis = random.choice([0, 1, 1])
    values = values.to(dtype).reshape((length, -1) if axis == 0 else (-1, length))
    return values, axis, f"{tuple(values.shape)} axis {axis} {dtype} {kind}, {bound}"


def strided_histogram(random):
    dtype = random.choice([torch.uint8, torch.int16, torch.bfloat16, torch.float32, torch.float64])
    size, bins = log_uniform(random, 1e6, 5e7), 2 ** random.randint(1, 11)
    x, layout = laid_out(random, size, lambda count: reals(random, count, torch.float)[0].to(dtype))
    in_cupy = cupy.asarray(x.float() if dtype == torch.bfloat16 else x)
    peers = {"cupy.histogram": lambda: cupy.histogram(in_cupy, bins, (0, 256))[0]}
    if dtype != torch.bfloat16:
        peers["torch.histc"] = lambda: torch.histc(x, bins, 0, 255)
    name = f"histogram {size} {dtype} {layout}, {bins}"
    return Job(name, lambda: cudalabs.histogram(x, bins, (0, 256))[0], peers)


def bincount_along_axis(random):
    bins = log_uniform(random, 2, 256)
    dtype = random.choice(list(INTEGER_BOUNDS))
    x, axis, name = in_series(random, log_uniform(random, 1e6, 2e8 / bins**0.5), bins, dtype)
    series = x.shape[1 - axis]

    def by_offsets():
        starts = torch.arange(0, series * bins, bins, device=x.device).unsqueeze(axis)
        return torch.bincount((x + starts).flatten(), minlength=series * bins)

    ours = lambda: cudalabs.bincount(x, minlength=bins, axis=axis)  # noqa: E731
    return Job(f"bincount {name}", ours, {"torch.bincount": by_offsets})


def mode_along_axis(random):
    dtype, most = random.choice(list(INTEGER_BOUNDS.items()))
    size, bound = log_uniform(random, 1e6, 5e7), log_uniform(random, 2, most)
    x, axis, name = in_series(random, size, bound, dtype)

    def by_sorting():
        rows = x.movedim(axis, 1).sort()[0].contiguous()
        return (torch.searchsorted(rows, rows, right=True) - torch.searchsorted(rows, rows)).amax(1)

    peers = {"torch.sort": by_sorting}
    if x.shape[axis] <= 2048:  # Beyond that, it takes one series at a time.
        peers["torch.mode"] = lambda: torch.mode(x, axis)
    return Job(f"mode {name}", lambda: cudalabs.mode(x, axis).count, peers)


def unique_counts(random):
    dtype, most = random.choice([*INTEGER_BOUNDS.items(), (torch.float32, 2**24)])
    size, bound = log_uniform(random, 1e6, 5e7), log_uniform(random, 2, most)
    x, layout = laid_out(random, size, lambda count: integers(random, count, bound)[0].to(dtype))
    peers = {"torch.unique": lambda: torch.unique(x, return_counts=True)[1]}
    name = f"unique_counts {size} {dtype} {layout}, {bound}"
    return Job(name, lambda: cudalabs.unique_counts(x).counts, peers)


def stacked_product(random):
    dtype = random.choice([torch.int8, torch.int16, torch.int32, torch.int64])
    while True:
        stack, m, n, k = (
            log_uniform(random, 1, random.choice([1, 8, 2**11, 2**20])) for _ in "smnk"
        )
        if 1e6 <= stack * max(m * k, k * n, m * n) <= 2**26 and stack * m * n * k <= 1e10:
            break
    bound, flips = random.choice([10, 2**62]), [random.random() < 0.4 for _ in "ab"]

    def factor(rows, columns, is_flipped):
        values = torch.randint(-bound, bound, (stack, rows, columns)).to(dtype)
        return values.mT.contiguous().mT if is_flipped else values

    a, b = factor(m, k, flips[0]), factor(k, n, flips[1])
    pair = cupy.asarray(a), cupy.asarray(b)
    name = f"matmul {stack} of {m} by {n} by {k} {dtype}, transposed {flips[0]:d}{flips[1]:d}"
    return Job(name, lambda: cudalabs.matmul(a, b), {"cupy.matmul": lambda: cupy.matmul(*pair)})


KINDS = [strided_histogram, bincount_along_axis, mode_along_axis, unique_counts, stacked_product]
