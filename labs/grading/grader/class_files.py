"""What a folder of reports holds for the whole class, beside grades.csv."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

from .course import Course
from .errors import BadUsage
from .gradebook import ATTEMPT, IMPORT, NOTICES, PAGE, Gradebook
from .import_file import import_text, match
from .intake import Intake
from .overview import page
from .result import Result
from .roster import Roster
from .source_copies import copy_sources
from .text import one_line, write_whole

SOURCES = "sources"
RECORD = ".class.json"
Notices = dict[str, list[str]]  # Lists, by their titles.


def mixtures(results: dict[str, Result]) -> list[str]:
    graded = [result["extra_data"] for result in results.values() if "score" in result]
    lines = []
    if len(versions := Counter(data.get("rules", 1) for data in graded)) > 1:
        tally = " and ".join(
            f"{count} under version {it}" for it, count in sorted(versions.items())
        )
        lines.append(f"This folder mixes versions of the rules: {tally}. --regrade makes them one.")
    if len({data.get("backend") == "sim" for data in graded}) > 1:
        lines.append("Some grades are simulated and some are not. A run on a GPU makes them alike.")
    return lines


@dataclass(frozen=True)
class Export:
    roster: Roster
    column: str


class ClassFiles:
    """It remembers which files are its own, and writes over no other."""

    def __init__(self, book: Gradebook, export: Export | None) -> None:
        self.book, self.export = book, export
        self.record: dict[str, Any] = {"written": [], "unassigned": {}, "roster": {}}
        if (book.folder / RECORD).exists():
            self.record = json.loads((book.folder / RECORD).read_text())
        if export and not self.may_write(IMPORT):
            raise BadUsage(f"{book.folder / IMPORT} was not written by the grader; move it away")

    def may_write(self, name: str) -> bool:
        is_report = self.book.read(name) is not None and name == SOURCES
        return name in self.record["written"] or is_report or not (self.book.folder / name).exists()

    def claim(self, name: str, warnings: list[str]) -> bool:
        if not self.may_write(name):
            warnings.append(f"{name} was not written by the grader, and is left as it is.")
            return False
        self.record["written"] = sorted({*self.record["written"], name})
        write_whole(self.book.folder / RECORD, json.dumps(self.record))
        return True

    def write_import(self, export: Export, results: dict[str, Result], warnings: list[str]) -> None:
        roster, column = export.roster, export.column
        matching = match(roster, results)
        rows = [results[name] if name else None for name in matching.reports]
        self.record["roster"] = matching.notices
        if column not in roster.headings:
            warnings.append(f"{IMPORT} has a new column, {column}. --column names an existing one.")
        ours = {each["extra_data"]["max_score"] for each in rows if each and "score" in each}
        if (theirs := roster.maximum_of(column)) is not None and ours - {theirs}:
            warnings.append(
                f"{one_line(column)} is out of {theirs:g}, and the scores are out of "
                f"{min(ours - {theirs}):g}. They are not scaled; the rubric sets the points."
            )
        self.claim(IMPORT, warnings)
        write_whole(self.book.folder / IMPORT, import_text(roster, column, rows))

    def write(self, course: Course, intake: Intake) -> Notices:
        """Returns what the instructor should know."""
        folder, results = self.book.folder, self.book.everything()
        warnings = [*intake.warnings, *mixtures(results)]
        self.record["unassigned"].update(intake.unassigned)
        if self.export:
            self.write_import(self.export, results, warnings)
        elif IMPORT in self.record["written"] and (folder / IMPORT).exists():
            warnings.append(f"{IMPORT} is from an earlier run. --roster writes it again.")
        if self.claim(SOURCES, warnings):
            copy_sources(course, intake.submissions, folder / SOURCES)
        has_page, has_notices = self.claim(PAGE, warnings), self.claim(NOTICES, warnings)

        notices = {"Warnings": warnings, **self.record["roster"]}
        stale = [one_line(name) for name in results if self.book.read(name, ATTEMPT)]
        notices["Could not be graded again, so the earlier grade stands"] = stale
        for download, names in self.record["unassigned"].items():
            notices[f"Not assigned to a student, in {download}"] = names
        notices = {title: items for title, items in notices.items() if items}
        if has_page:
            write_whole(folder / PAGE, page(self.book.lab, results, notices))
        if has_notices and notices:
            write_whole(folder / NOTICES, as_lines(notices))
        elif has_notices:
            (folder / NOTICES).unlink(missing_ok=True)
        return notices


def as_lines(notices: Notices) -> str:
    return "".join(
        f"{title}:\n" + "".join(f"  {item}\n" for item in items) for title, items in notices.items()
    )
