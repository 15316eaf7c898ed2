"""Puts the results of `bench --json` into a page, between its marks, and draws the charts.

Usage: report.py PAGE FOLDER_OF_JSON

The page keeps its own words. `<!-- LAB CASE -->` opens a lab's part, with a chart of that case, and
`<!-- end -->` closes it.
"""

import json
import re
import sys
from pathlib import Path

from chart import draw_chart, figure

PART = re.compile(r"(<!-- (\S+) (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
Times = dict[str, dict[str, float]]  # By case, and then by variant.


def table(times: Times, floor: str) -> str:
    rows = sorted(times.values(), key=len, reverse=True)
    variants = list(dict.fromkeys(name for row in rows for name in row))
    lines = [
        ["Case", *(f"`{name}`" for name in variants), f"`opt` / `{floor}`"],
        ["---", *["--:"] * (len(variants) + 1)],
    ]
    for case, row in times.items():
        cells = [figure(row[name]) if name in row else "" for name in variants]
        lines.append([f"`{case}`", *cells, f"{row['opt'] / row[floor]:.2f}"])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def tables(times: Times) -> str:
    """One for each floor, which is a case's last variant."""
    by_floor: dict[str, Times] = {}
    for case, row in times.items():
        by_floor.setdefault(list(row)[-1], {})[case] = row
    return "\n\n".join(table(cases, floor) for floor, cases in by_floor.items())


def part(report_path: Path, charted: str, page: Path) -> str:
    report = json.loads(report_path.read_text())
    lab = report["lab"]
    times: Times = {}
    for row in report["rows"]:
        times.setdefault(row["case"], {})[row["variant"]] = row["median_us"]

    title = f"{lab}, {charted}: microseconds a call on an {report['device']}"
    chart = page.parent / "charts" / f"{lab}.svg"
    chart.parent.mkdir(exist_ok=True)
    chart.write_text(draw_chart(title, times[charted]))
    source = f"From `{lab} bench --backend cuda --json`, on an {report['device']}"
    return (
        f"![{title}](charts/{chart.name})\n\n{tables(times)}\n\n"
        f"{source} with CUDA {report['toolkit']}.\n"
    )


def main() -> None:
    page, folder = map(Path, sys.argv[1:])

    def filled(marked: re.Match[str]) -> str:
        return marked[1] + part(folder / f"{marked[2]}.json", marked[3], page) + marked[4]

    page.write_text(PART.sub(filled, page.read_text()))


if __name__ == "__main__":
    main()
