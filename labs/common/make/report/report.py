"""Puts the results of `bench --json` into a page, between its marks, and draws the charts.

Usage: report.py PAGE FOLDER_OF_JSON

The page keeps its own words. `<!-- LAB CASE -->` opens a lab's part, with a chart of that case, and
`<!-- end -->` closes it. If the current folder has a README.md, `<!-- headlines -->` opens the part
of it that gets the table of headlines.py.
"""

import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

from chart import draw_chart, figure
from headlines import COLUMNS, HEADLINES, SPREAD_COLUMNS, headline_cells, spread_cells

LAB_PART = re.compile(r"(<!-- (\S+) (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
HEADLINE_PART = re.compile(r"(<!-- headlines -->\n).*?(<!-- end -->)", re.DOTALL)
Times = dict[str, dict[str, float]]  # By case, and then by variant.


class Report(NamedTuple):
    lab: str
    device: str
    toolkit: str
    times: Times

    @property
    def machine(self) -> str:
        return f"an {self.device} with CUDA {self.toolkit}"


def read_report(folder: Path, lab: str) -> Report:
    report = json.loads((folder / f"{lab}.json").read_text())
    times: Times = {}
    for row in report["rows"]:
        times.setdefault(row["case"], {})[row["variant"]] = row["median_us"]
    return Report(lab, report["device"], report["toolkit"], times)


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    """Every column but the first holds figures."""
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def table(times: Times, floor: str) -> str:
    fullest_first = sorted(times.values(), key=len, reverse=True)
    variants = list(dict.fromkeys(name for row in fullest_first for name in row))
    rows = []
    for case, row in times.items():
        cells = [figure(row[name]) if name in row else "" for name in variants]
        rows.append([f"`{case}`", *cells, f"{row['opt'] / row[floor]:.2f}"])
    return markdown_table(["Case", *(f"`{name}`" for name in variants), f"`opt` / `{floor}`"], rows)


def tables(times: Times) -> str:
    """One for each floor, which is a case's last variant."""
    by_floor: dict[str, Times] = {}
    for case, row in times.items():
        by_floor.setdefault(list(row)[-1], {})[case] = row
    return "\n\n".join(table(cases, floor) for floor, cases in by_floor.items())


def lab_part(report: Report, charted: str, page: Path) -> str:
    title = f"{report.lab}, {charted}: microseconds a call on an {report.device}"
    chart = page.parent / "charts" / f"{report.lab}.svg"
    chart.parent.mkdir(exist_ok=True)
    chart.write_text(draw_chart(title, report.times[charted]))
    return (
        f"![{title}](charts/{chart.name})\n\n{tables(report.times)}\n\n"
        f"From `{report.lab} bench --backend cuda --json`, on {report.machine}.\n"
    )


def headline_part(folder: Path) -> str:
    reports = {lab: read_report(folder, lab) for lab, _, _ in HEADLINES}
    rows = [[work, *headline_cells(reports[lab].times[case])] for lab, case, work in HEADLINES]
    machines = " and ".join(sorted({report.machine for report in reports.values()}))
    spreads = [[lab, *spread_cells(report.times)] for lab, report in reports.items()]
    return (
        f"{markdown_table(['Work', *COLUMNS], rows)}\n\n"
        f"{markdown_table(SPREAD_COLUMNS, spreads)}\n\n"
        f"Measured on {machines}.\n"
    )


def main() -> None:
    page, folder = map(Path, sys.argv[1:])

    def with_lab(marked: re.Match[str]) -> str:
        return marked[1] + lab_part(read_report(folder, marked[2]), marked[3], page) + marked[4]

    def with_headlines(marked: re.Match[str]) -> str:
        return marked[1] + headline_part(folder) + marked[2]

    page.write_text(LAB_PART.sub(with_lab, page.read_text("utf-8")), "utf-8")
    readme = Path("README.md")
    if readme.exists():
        readme.write_text(HEADLINE_PART.sub(with_headlines, readme.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
