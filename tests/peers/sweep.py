"""Times our kernels against CuPy and PyTorch, on seeded random jobs.

Usage: sweep.py SHARED_LIBRARY [JOBS [SEED]]

It fails where the results differ, or where we take over 5% longer than the faster peer.
"""

import random
import statistics
import sys
from functools import partial

try:
    import array_jobs
    import jobs
    import torch
    from ours import Library
except ImportError as error:
    print(f"Skipped: the sweep against CuPy and PyTorch needs {error.name}.")
    sys.exit(0)

NOISE = 1.05
BATCH_US = 1000


def microseconds(call, times):
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    for _ in range(times):
        call()
    stop.record()
    stop.synchronize()
    return start.elapsed_time(stop) * 1e3 / times


def median_microseconds(call):
    """Ours and theirs alike are called from Python, on the default stream."""
    once = microseconds(call, 1)
    if once > 20 * BATCH_US:
        return once
    return statistics.median(microseconds(call, int(BATCH_US / once) + 1) for _ in range(5))


def can_run(peer):
    try:
        peer()
    except RuntimeError:  # CuPy's product, for one, asks for too large a grid on some shapes.
        return False
    return True


def try_job(job):
    """Returns our time over the faster peer's, or infinity if the results differ."""
    exact_peer = next(iter(job.peers.values()))
    if not can_run(exact_peer):
        print(f"{job.name:72} skipped: the peer fails")
        return None
    exact = torch.as_tensor(exact_peer()).flatten().long()
    is_right = torch.equal(job.ours().flatten().long(), exact)
    peers = {name: call for name, call in job.peers.items() if can_run(call)}
    ours = median_microseconds(job.ours)
    theirs, peer = min((median_microseconds(call), name) for name, call in peers.items())
    flaw = " DIFFERS" * (not is_right) + " LOSES" * (ours > NOISE * theirs)
    print(f"{job.name:72} {ours:9.1f} {theirs:10.1f} {ours / theirs:6.2f} {peer}{flaw}", flush=True)
    return ours / theirs if is_right else float("inf")


def draw_job(kind, draws):
    with torch.device("cuda"):  # A default device slows every use of a tensor, so it ends here.
        return kind(draws)


def main():
    library = Library(sys.argv[1])
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 500
    seed = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    torch.manual_seed(seed)
    draws = random.Random(seed)
    print(f"{'job':72} {'opt us':>9} {'peer us':>10} {'ratio':>6}")
    kinds = [partial(kind, library) for kind in jobs.KINDS] + array_jobs.KINDS
    ratios = [try_job(draw_job(kinds[i % len(kinds)], draws)) for i in range(count)]
    ratios = [ratio for ratio in ratios if ratio is not None]
    flaws = sum(ratio > NOISE for ratio in ratios)
    print(f"{flaws} of {len(ratios)} jobs have a flaw, and {count - len(ratios)} were skipped")
    print(f"Ratios: median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")
    return 1 if flaws else 0


if __name__ == "__main__":
    sys.exit(main())
