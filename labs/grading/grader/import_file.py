"""Matches the reports with a roster, and makes the gradebook.csv that its system imports."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass

from .gradebook import student_of
from .result import Result
from .roster import BLACKBOARD, CANVAS, WORKSHEET, Roster, Row
from .text import as_csv, as_text, one_line

Key = tuple[str, ...]
LOGINS = [
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Username",
    "Student ID",
    "ID number",
    "Email address",
]


def words_of(name: str) -> Key:
    """Moodle drops a name's punctuation in a download."""
    plain = unicodedata.normalize("NFKD", name.replace("_", " ")).casefold()
    return tuple(re.sub(r"[^\w ]", "", plain).split())


def letters_of(name: str) -> Key:
    """A site may put the last name first."""
    return tuple(sorted(words_of(name)))


def keys_of_row(roster: Roster, row: Row) -> set[Key]:
    keys: set[Key] = {("login", row[it].casefold()) for it in LOGINS if row.get(it)}
    name = letters_of(roster.name_in(row))
    if roster.layout in (CANVAS, BLACKBOARD):
        own_id = row["ID" if roster.layout is CANVAS else "Username"]
        return keys | {(roster.layout.system, own_id.casefold())}
    if roster.layout is not WORKSHEET:
        return keys | {("Moodle", *name)}
    # A group's ID may be some participant's too, so the name must agree.
    number = re.sub(r"\D", "", row["Identifier"])
    keys |= {("Moodle", number, *name), ("Moodle", number, "participant")}
    return keys | {("group", *words_of(row["Group"]))} if row.get("Group") else keys


def keys_of_report(name: str, result: Result) -> set[Key]:
    student = student_of(result)
    if student is None:
        return {("login", name.casefold())}
    if student.system != "Moodle":
        return {(student.system, student.id.casefold())}
    # A site may put the group before the name, with a dash. The ID must then agree too.
    whole, last_part = letters_of(student.name), letters_of(student.name.partition("-")[2])
    keys: set[Key] = {("Moodle", student.id, *whole), ("Moodle", student.id, *last_part)}
    return keys | {("Moodle", *whole), ("group", *words_of(student.name))}


@dataclass(frozen=True)
class Matching:
    reports: list[str | None]  # For each row.
    notices: dict[str, list[str]]


def match(roster: Roster, results: dict[str, Result]) -> Matching:
    """Nobody gets a grade that could be another's."""
    by_key = defaultdict(set)
    for name, result in results.items():
        for key in keys_of_report(name, result):
            by_key[key].add(name)
    row_keys = [keys_of_row(roster, row) for row in roster.rows]
    claims = Counter(  # Only a group's report may be several rows'.
        name
        for keys in row_keys
        for name in {name for key in keys if key[0] != "group" for name in by_key[key]}
    )
    reports: list[str | None] = []
    absent, unclear = [], []
    for row, keys in zip(roster.rows, row_keys):
        found = {name for key in keys for name in by_key[key]}
        is_clear = len(found) == 1 and claims[min(found)] < 2
        reports.append(min(found) if is_clear else None)
        logins = [row[heading] for heading in [*LOGINS, "Identifier"] if row.get(heading)]
        who = one_line(" ".join([roster.name_in(row), *(f"({it})" for it in logins[:1])]))
        if not found:
            absent.append(who)
        elif not is_clear:
            unclear.append(f"{who}: {one_line(', '.join(sorted(found)))}")
    notices = {
        "Handed in nothing": absent,
        "No grade in gradebook.csv, since it is unclear which report is theirs": unclear,
        "Not matched with a row of the roster": [
            one_line(it) for it in results if it not in reports
        ],
    }
    return Matching(reports, notices)


def import_text(roster: Roster, column: str, results: list[Result | None]) -> str:
    """A student with no score here keeps whatever the roster had."""
    delimiter = ";" if roster.delimiter == ";" else ","

    def figure(value: float) -> str:
        return f"{value:g}".replace(".", "," if delimiter == ";" else ".")

    def kept(cell: str) -> str:
        return cell if re.fullmatch(r"-?[\d.,]*", cell) else as_text(cell)

    identity = [heading for heading in roster.headings if heading in roster.layout.identity]
    rows = [[*identity, as_text(column)]]
    if roster.layout is CANVAS:
        ours = max((each["extra_data"]["max_score"] for each in results if each), default=0)
        blanks = [""] * (len(identity) - 1)
        points = kept(roster.points_possible.get(column, "")) or figure(ours)
        rows.append(["    Points Possible", *blanks, points])
    for row, result in zip(roster.rows, results):
        grade = (
            figure(result["score"]) if result and "score" in result else kept(row.get(column, ""))
        )
        rows.append([*(kept(row[heading]) for heading in identity), grade])
    return as_csv(rows, delimiter)
