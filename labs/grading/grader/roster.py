"""A gradebook as Canvas, Moodle or Blackboard exports it: who is in the class, and its columns."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from .errors import BadUsage
from .text import read_text

Row = dict[str, str]
MAX_BYTES = 16 << 20


@dataclass(frozen=True)
class Layout:
    system: str
    needed: list[str]  # The columns by which it is known.
    identity: list[str]  # Those that say who a row is. The others are left out of an import.
    names: list[list[str]]  # The ways in which columns spell a name.
    assignment: str  # The heading of an assignment's column.


CANVAS = Layout(
    "Canvas",
    ["ID", "Section"],
    ["Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID"]
    + ["Root Account", "Section"],
    [["Student"], ["FirstName", "LastName"]],
    r"(?P<title>.*) \(\d+\)",
)
BLACKBOARD = Layout(
    "Blackboard",
    ["Username", "Last Name", "First Name"],
    ["Last Name", "First Name", "Username", "Student ID"],
    [["First Name", "Last Name"]],
    r"(?P<title>.*?)(?: \[Total Pts: (?:up to )?(?P<points>[\d.,]+).*\])? ?\|\d+",
)
# The assignment's own grading worksheet. Only it has the IDs that are in the download.
WORKSHEET = Layout(
    "Moodle",
    ["Identifier", "Grade", "Last modified (grade)"],
    ["Identifier", "Full name", "Email address", "Group", "Maximum Grade", "Last modified (grade)"],
    [["Full name"], ["Identifier"]],
    r"(?P<title>Grade)",
)
MOODLE = Layout(
    "Moodle",
    ["First name", "Email address"],
    ["First name", "Last name", "Surname", "ID number", "Username", "Email address"],
    [["First name", "Last name"], ["First name", "Surname"]],
    r"(?:[^:]+: )?(?P<title>.*) \(Real\)",
)


@dataclass(frozen=True)
class Roster:
    layout: Layout
    delimiter: str
    headings: list[str]
    rows: list[Row]  # Of students.
    points_possible: Row  # Canvas's row of that name.

    def name_in(self, row: Row) -> str:
        spelling = next(each for each in self.layout.names if set(each) <= set(self.headings))
        return " ".join(row[heading] for heading in spelling)

    def column_for(self, lab: str, title: str | None) -> str:
        """The heading that `title` names, or else the lab. It may be a new one."""
        if self.layout is WORKSHEET:
            return "Grade"
        found = []
        for heading in self.headings:
            parts = re.fullmatch(self.layout.assignment, heading)
            its_title = parts["title"] if parts else heading
            if title is not None and title.casefold() in (heading.casefold(), its_title.casefold()):
                found.append(heading)
            if title is None and parts and re.search(rf"(?i)\b{lab}\b", its_title):
                found.append(heading)
        if len(found) > 1:
            raise BadUsage(f"the roster has {' and '.join(found)}; choose one with --column")
        if set(found) & set(self.layout.identity):
            raise BadUsage(f"--column {title} is not a column of grades")
        return found[0] if found else title or lab

    def maximum_of(self, column: str) -> float | None:
        parts = re.fullmatch(self.layout.assignment, column)
        text = self.points_possible.get(column) or self.rows[0].get("Maximum Grade")
        text = text or (parts.groupdict().get("points") if parts else None) or ""
        return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None


def read_table(path: Path) -> tuple[str, list[list[str]]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadUsage(f"{path}: a roster may have up to 16 MiB")
        text = re.sub(r"\Asep=.\s*", "", read_text(path).lstrip())  # That line is for Excel.
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        return delimiter, [[cell.strip() for cell in row] for row in reader if "".join(row).strip()]
    except OSError as error:
        raise BadUsage(f"{path}: cannot read the roster: {error.strerror}") from error
    except UnicodeError as error:
        raise BadUsage(f"{path} is not UTF-8 text; export it again, as CSV") from error
    except csv.Error as error:
        raise BadUsage(f"{path} is not CSV: {error}") from error


def read_roster(path: Path) -> Roster:
    delimiter, table = read_table(path)
    headings = table[0] if table else []
    layouts = [
        layout
        for layout in (CANVAS, BLACKBOARD, WORKSHEET, MOODLE)
        if any({*layout.needed, *spelling} <= set(headings) for spelling in layout.names)
    ]
    if not layouts:
        raise BadUsage(
            f"{path} is not a gradebook as Canvas, Moodle or Blackboard exports it in English; "
            f"its columns begin with {', '.join(headings[:4])[:200] or 'nothing'}"
        )
    for cells in table[1:]:
        if any(cells[len(headings) :]):
            raise BadUsage(f"{path}: the row of {cells[0]} has more cells than there are columns")
    rows = [dict(zip(headings, cells + [""] * len(headings))) for cells in table[1:]]
    points: Row = {}
    if layouts[0] is CANVAS:  # Its first rows are about the columns.
        points = next((row for row in rows if "Points Possible" in row.values()), {})
        rows = [row for row in rows if row["ID"]]
    if not rows:
        raise BadUsage(f"{path} has no students")
    return Roster(layouts[0], delimiter, headings, rows, points)
