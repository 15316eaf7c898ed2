"""Seeded random jobs: a shape, a type and a distribution, with our call and the peers' calls."""

import math
from dataclasses import dataclass, field

import cupy
import torch

SCATTER = -1640531535  # An odd multiplier, which spreads small numbers over all of int32.


@dataclass
class Job:
    name: str
    ours: object
    # By name. The first gives our result exactly, and the others may round their edges otherwise.
    peers: dict = field(default_factory=dict)


def log_uniform(random, low, high):
    return round(math.exp(random.uniform(math.log(low), math.log(high))))


def integers(random, size, bound):
    """From 0 up to `bound`, and the name of their distribution."""
    kind = random.choice(["uniform", "zipf", "normal", "sorted", "few"])
    if kind == "zipf":
        values = (float(bound) ** torch.rand(size) - 1).long() * 40503 % bound
    elif kind == "normal":
        values = ((torch.randn(size) / 8 + 0.5) * bound).long().clamp(0, bound - 1)
    elif kind == "few":
        keys = torch.randint(bound, (log_uniform(random, 1, 5000),))
        values = keys[torch.randint(len(keys), (size,))]
    else:
        values = torch.randint(bound, (size,))
    return (values.sort()[0] if kind == "sorted" else values), kind


def reals(random, size, dtype):
    kind = random.choice(["uniform", "normal", "whole", "exponential"])
    if kind == "uniform":
        return torch.rand(size, dtype=dtype) * 256, kind
    if kind == "exponential":
        return torch.empty(size, dtype=dtype).exponential_(0.05), kind
    values = torch.randn(size, dtype=dtype) * 40 + 128
    return (values.round() if kind == "whole" else values), kind


def ids(library, random):
    dtype, most = random.choice([(torch.uint8, 256), (torch.int16, 2**15), (torch.int32, 2**24)])
    size, bins = log_uniform(random, 1e3, 2e8), log_uniform(random, 2, most)
    values, kind = integers(random, size, bins)
    values = values.to(dtype)
    in_cupy = cupy.asarray(values)
    peers = {
        "torch.bincount": lambda: torch.bincount(values, minlength=bins),
        "cupy.bincount": lambda: cupy.bincount(in_cupy, minlength=bins),
    }
    if dtype == torch.uint8 and random.random() < 0.5:
        peers["torch.bincount"] = lambda: torch.bincount(values, minlength=256)
        return Job(f"charcount {size} {kind}", library.charcount(values), peers)
    return Job(f"histogram {size} {dtype} {kind}, {bins}", library.histogram(values, bins), peers)


def real_histogram(library, random):
    dtype = random.choice([torch.float32, torch.float64])
    size = log_uniform(random, 1e3, 2e8)
    x, kind = reals(random, size, dtype)
    # With a power of two of bins in this range, no edge is rounded, so the peers must agree.
    if random.random() < 0.3:
        bins = 2 ** random.randint(1, 10)
        y = reals(random, size, dtype)[0]
        pair = cupy.asarray(x), cupy.asarray(y)
        peers = {"cupy.histogram2d": lambda: cupy.histogram2d(*pair, bins, [(0, 256)] * 2)[0]}
        ours = library.histogram(x, bins, 0.0, 256.0, y)
        return Job(f"histogram {size} {dtype} {kind}, {bins} by {bins}", ours, peers)
    bins = 2 ** random.randint(1, 20)
    in_cupy = cupy.asarray(x)
    peers = {
        "cupy.histogram": lambda: cupy.histogram(in_cupy, bins, (0, 256))[0],
        "torch.histc": lambda: torch.histc(x, bins, 0, 256),
    }
    ours = library.histogram(x, bins, 0.0, 256.0)
    return Job(f"histogram {size} {dtype} {kind}, {bins}", ours, peers)


def product(library, random):
    while True:
        m, n, k = (log_uniform(random, 1, random.choice([1, 16, 2**12, 2**24])) for _ in range(3))
        if max(m * k, k * n, m * n) <= 2**28 and 1e3 <= m * n * k <= 2e10:
            break
    bound = random.choice([10, 2**15, 2**31 - 1])
    a, b = (torch.randint(-bound, bound, shape, dtype=torch.int32) for shape in ((m, k), (k, n)))
    pair = cupy.asarray(a), cupy.asarray(b)
    peers = {"cupy.matmul": lambda: cupy.matmul(*pair)}  # PyTorch has no product of int32.
    return Job(f"matmul {m} by {n} by {k}, below {bound}", library.matmul(a, b), peers)


def mode(library, random):
    size = log_uniform(random, 1e3, 2e8)
    bound = log_uniform(random, 2, 2**31 - 1)
    values, kind = integers(random, size, bound)
    is_scattered = kind != "sorted" and random.random() < 0.3
    values = values.int() * (SCATTER if is_scattered else 1)

    def by_unique():
        keys, counts = torch.unique(values, return_counts=True)
        best = counts.argmax(0, keepdim=True)
        return torch.cat([keys[best].long() & 0xFFFFFFFF, counts[best]])

    peers = {"torch.unique": by_unique}
    if size < 1e5:  # Beyond that, it is far slower than the other.
        peers["torch.mode"] = lambda: torch.mode(values)
    name = f"mode {size} {kind}{' scattered' * is_scattered}, below {bound}"
    return Job(name, library.mode(values), peers)


KINDS = [ids, real_histogram, product, product, mode]
