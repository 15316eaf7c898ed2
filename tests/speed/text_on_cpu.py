"""Times `search run` against ripgrep, and `charcount run` against its reference, on the CPU.

Usage: python3 tests/speed/text_on_cpu.py [FILE]

Without FILE, it writes 1 GiB of English-like text to a temporary folder. Times are medians of whole
processes on the cached file, with two cores.
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KEYWORDS = {"absent": "thousand", "absent, odd": "zqxjkvbw", "rare": "question", "frequent": "the "}


def write_text(path: Path) -> None:
    source = (ROOT / "labs/common/harness/sample_text.cpp").read_text()
    common, rare = (
        " ".join(re.findall(r'"([^"]*)"', source.split(f"{name} =")[1].split(";")[0])).split()
        for name in ("vocabulary", "rare_words")
    )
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


def seconds_and_output(command: list[str]) -> tuple[float, bytes]:
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=False).stdout
    return time.perf_counter() - start, output


def compare(name: str, ours: list[str], peer: list[str]) -> None:
    """The two run in turn, so that a change in the machine's speed affects both."""
    rounds = [(seconds_and_output(ours), seconds_and_output(peer)) for _ in range(9)]
    our_seconds, peer_seconds = (statistics.median(r[side][0] for r in rounds) for side in (0, 1))
    (_, our_output), (_, peer_output) = rounds[0]
    if our_output != peer_output:
        sys.exit(f"{name}: the results differ")
    print(
        f"{name:20} ours {our_seconds * 1e3:6.0f} ms   peer {peer_seconds * 1e3:6.0f} ms"
        f"   {peer_seconds / our_seconds:.2f} times as fast"
    )


def compare_searches(path: str) -> None:
    for name, keyword in KEYWORDS.items():
        ours = [str(ROOT / "labs/search/search"), "run", "--count", keyword, path]
        ripgrep = ["rg", "-aF", "--count-matches", "--include-zero", keyword, path]
        compare(f"search {name}", ours, ripgrep)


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
