"""Times `search run` against ripgrep, and `charcount run` against its reference, on the CPU.

Usage: python3 tests/speed/text_on_cpu.py [FILE]

Without FILE, it writes 1 GiB of English-like text to a temporary folder. Times are medians of whole
processes on the cached file, with two cores: first by the clock, and then of processor time.
"""

import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
KEYWORDS = {"absent": "thousand", "absent, odd": "zqxjkvbw", "rare": "question", "frequent": "the "}


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    output: bytes


def common_and_rare_words() -> tuple[list[str], list[str]]:
    source = (ROOT / "labs/common/harness/sample_text.cpp").read_text()
    common, rare = (
        " ".join(re.findall(r'"([^"]*)"', source.split(f"{name} =")[1].split(";")[0])).split()
        for name in ("vocabulary", "rare_words")
    )
    return common, rare


def write_text(path: Path) -> None:
    common, rare = common_and_rare_words()
    words = common + rare
    weights = [300 * rank**-0.6 for rank in range(1, len(common) + 1)] + [4.0] * len(rare)
    generator = random.Random(0)
    lines = [" ".join(generator.choices(words, weights, k=13)) + ".\n" for _ in range(100_000)]
    with path.open("w") as file:
        while file.tell() < 1 << 30:
            generator.shuffle(lines)
            file.write("".join(lines))
        file.truncate(1 << 30)
        os.fsync(file.fileno())


def word_list(count: int) -> list[str]:
    """Ten of the text's rare words, and then others made of one's start and another's end."""
    common, rare = ([word for word in words if len(word) >= 6] for words in common_and_rare_words())
    generator = random.Random(0)
    words = dict.fromkeys(rare[:10])
    while len(words) < count:
        first, second = generator.sample(common + rare, 2)
        word = first[: generator.randint(3, 4)] + second[-generator.randint(3, 5) :]
        if word not in common + rare:
            words[word] = None
    return list(words)


def timed(command: list[str]) -> Run:
    def clocks() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = clocks()
    output = subprocess.run(command, capture_output=True, check=False).stdout
    after = clocks()
    return Run(after[0] - before[0], after[1] - before[1], output)


def compare(
    name: str,
    ours: list[str],
    peer: list[str],
    as_peer_prints: Callable[[bytes], bytes] = bytes,
    repeats: int = 9,
) -> None:
    """The two run in turn, so that a change in the machine's speed affects both."""
    rounds = [(timed(ours), timed(peer)) for _ in range(repeats)]
    if as_peer_prints(rounds[0][0].output) != rounds[0][1].output:
        sys.exit(f"{name}: the results differ")
    sides = list(zip(*rounds, strict=True))
    wall = [statistics.median(run.seconds for run in side) * 1e3 for side in sides]
    busy = [statistics.median(run.processor_seconds for run in side) * 1e3 for side in sides]
    print(
        f"{name:20} ours {wall[0]:6.0f} ms ({busy[0]:6.0f})   peer {wall[1]:6.0f} ms"
        f" ({busy[1]:6.0f})   {wall[1] / wall[0]:.2f} times as fast"
    )


def total_of(counts: bytes) -> bytes:
    return b"%d\n" % sum(int(line.split()[-1]) for line in counts.splitlines())


def compare_searches(path: str) -> None:
    ours = [str(ROOT / "labs/search/search"), "run", "--count"]
    ripgrep = ["rg", "-aF", "--count-matches", "--include-zero"]
    for name, keyword in KEYWORDS.items():
        compare(f"search {name}", [*ours, keyword, path], [*ripgrep, keyword, path])
    for count, repeats in ((10, 9), (1000, 3)):
        with tempfile.NamedTemporaryFile("w") as file:
            print(*word_list(count), sep="\n", file=file, flush=True)
            words = ["-f", file.name, path]
            compare(f"search {count} words", ours + words, ripgrep + words, total_of, repeats)


def cache_by_reading(path: str) -> None:
    """The kernel caches a file that it has read in other pages than one that it has written."""
    with open(path, "rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while file.read(1 << 20):
            pass


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder:
        path = sys.argv[1] if len(sys.argv) > 1 else f"{folder}/english.txt"
        if len(sys.argv) == 1:
            write_text(Path(path))
            print("Just written:")
            compare_searches(path)
        cache_by_reading(path)
        print("Cached by reading:")
        compare_searches(path)
        charcount = [str(ROOT / "labs/charcount/charcount"), "run", path]
        compare("charcount", charcount, [*charcount, "--variant", "ref", "--threads", "1"])


if __name__ == "__main__":
    main()
