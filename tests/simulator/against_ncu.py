"""Compares the simulator's counts with those of Nsight Compute, on every rung that it runs.

Usage: against_ncu.py NCU PROGRAM...
"""

import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
METRICS = {
    **{
        f"l1tex__t_sectors_pipe_lsu_mem_global_op_{op}.sum": "sectors"
        for op in ("ld", "st", "atom", "red")
    },
    "memory_l1_wavefronts_shared": "wavefronts",
}
SMS = "device__attribute_multiprocessor_count"
TOLERANCE = 0.05
# These are mostly CUB's sort. It sizes a grid by the kernel's registers, which PTX does not tell,
# and its blocks poll each other for as long as they happen to wait. They are shown, not judged.
UNREPEATABLE = {"thrust", "longest-run"}


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def profile(
    ncu: str, program: str, variant: str, metrics: list[str], launches: int
) -> Counter[str]:
    """Sums over the first launches of a check, which are those of its first call."""
    options = ["--csv", "--print-units=base", "--clock-control=none", f"--launch-count={launches}"]
    arguments = ["check", "--sanitizer", "--case=counted", f"--variant={variant}"]
    lines = output_of(ncu, *options, f"--metrics={','.join(metrics)}", program, *arguments)
    totals: Counter[str] = Counter()
    for row in csv.DictReader(line for line in lines.splitlines() if line.startswith('"')):
        name = METRICS.get(row["Metric Name"], row["Metric Name"])
        totals[name] += int(float(row["Metric Value"].replace(",", "").split()[0]))
    return totals


def main() -> int:
    ncu, *programs = sys.argv[1:]
    sms = profile(ncu, programs[0], "opt", [SMS], 1)[SMS]
    worst = 0.0
    for program in programs:
        ladder = (ROOT / "labs" / Path(program).name / "ladder").glob("*.cu")
        rungs = {"opt", *(rung.stem[2:].replace("_", "-") for rung in ladder)}
        bench = output_of(program, "bench", "--backend=sim", f"--sim-sms={sms}", "--json")
        for row in (row for row in json.loads(bench)["rows"] if row["variant"] in rungs):
            real = profile(ncu, program, row["variant"], list(METRICS), row["launches"])
            for name in ("sectors", "wavefronts"):
                error = (row[name] - real[name]) / max(real[name], 1)
                worst = max(worst, 0 if row["variant"] in UNREPEATABLE else abs(error))
                title = f"{Path(program).name} {row['variant']} {name}"
                print(f"{title:40} simulated {row[name]:9} real {real[name]:9} {error:+7.1%}")
    return 1 if worst > TOLERANCE else 0


if __name__ == "__main__":
    sys.exit(main())
