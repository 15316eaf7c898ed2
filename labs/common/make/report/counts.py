"""Puts the simulator's counts for each rung into the labs' READMEs, between their marks.

Usage: counts.py PROGRAM...
"""

import json
import re
import subprocess
import sys
from pathlib import Path

LABS = Path(__file__).resolve().parents[3]
PART = re.compile(r"(<!-- counts -->\n).*?(<!-- end -->)", re.DOTALL)


def cells_of(row: dict[str, int]) -> dict[str, str]:
    def ratio(part: str, whole: str) -> float:
        return row[part] / max(row[whole], 1)

    return {
        "Instructions": f"{row['instructions']:,}",
        "Global requests": f"{row['global_requests']:,}",
        "Sectors a request": f"{ratio('sectors', 'global_requests'):.1f}",
        "Global atomics": f"{row['global_atomics']:,}",
        "Colliding atomics": f"{row['colliding_atomics']:,}",
        "Shared wavefronts": f"{row['wavefronts']:,}",
        "Bank conflicts": f"{row['bank_conflicts']:,}",
        "Idle lanes": f"{ratio('idle_lanes', 'instructions') / 32:.0%}",
        "Barriers": f"{row['barriers']:,}",
    }


def table(program: Path) -> str:
    ladder = (LABS / program.name / "ladder").glob("*.cu")
    rungs = {"opt", *(rung.stem[2:].replace("_", "-") for rung in ladder)}
    command = [str(program), "bench", "--backend=sim", "--json"]
    rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["rows"]
    columns = {row["variant"]: cells_of(row) for row in rows if row["variant"] in rungs}
    lines = [["Simulated", *(f"`{name}`" for name in columns)], ["---", *["--:"] * len(columns)]]
    lines += [[name, *(cells[name] for cells in columns.values())] for name in columns["opt"]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> None:
    for program in map(Path, sys.argv[1:]):
        page = LABS / program.name / "README.md"
        page.write_text(PART.sub(rf"\1{table(program)}\2", page.read_text()))


if __name__ == "__main__":
    main()
