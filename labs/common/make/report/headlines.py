"""The README's table: a few benchmark cases, with bad ones beside the good."""

import statistics

from chart import figure

# The lab, its case, and what the README calls that.
HEADLINES = [
    ("histogram", "classic", "Histogram of 16 million IDs, 1024 saturating bins"),
    ("histogram", "bins-1m", "Histogram of 1 GB of IDs, 2^20 bins"),
    ("charcount", "text", "Byte counts of 1 GiB of text"),
    ("search", "word", "Search of 1 GiB of text for a word"),
    ("search", "all-match", "Search of 1 GiB for a long keyword that matches everywhere"),
    ("matmul", "matrix-vector", "Product of a 1 GiB int32 matrix and a vector"),
    ("matmul", "4096-full", "Product of 4096 by 4096 int32 matrices (cuBLAS does only int8)"),
    ("mode", "range-10", "Mode of 1 GiB of int32, from 0 to 9"),
    ("mode", "full-int64", "Mode of 1 GiB of random int64"),
]

# Each column shows the first of its variants that a case has.
COLUMNS = {
    "Ours, µs": ["opt"],
    "CUB or cuBLAS, µs": ["cub", "cublas-int8"],
    "Reading the input, µs": ["read", "move"],
}
SPREAD_COLUMNS = ["Times the floor, over all cases", "Best", "Median", "Worst"]


def headline_cells(times: dict[str, float]) -> list[str]:
    """`times` are one case's, by variant."""
    return [
        next((figure(times[name]) for name in variants if name in times), "")
        for variants in COLUMNS.values()
    ]


def as_shown(time: float) -> float:
    return float(figure(time).replace(",", ""))


def spread_cells(cases: dict[str, dict[str, float]]) -> list[str]:
    """The best, the median and the worst ratio of `opt` to a case's floor, its last variant."""
    ratios = {
        case: as_shown(times["opt"]) / as_shown(list(times.values())[-1])
        for case, times in cases.items()
    }
    best, worst = (
        f"{ratios[case]:.2f} on `{case}`"
        for case in (min(ratios, key=ratios.__getitem__), max(ratios, key=ratios.__getitem__))
    )
    return [best, f"{statistics.median(ratios.values()):.2f}", worst]
