"""The folder of reports: results.json and feedback.txt for each submission, and grades.csv."""

from __future__ import annotations

import itertools
import json
import os
import shutil
from dataclasses import asdict
from pathlib import Path

from .errors import BadUsage
from .result import Result
from .submission import Student, Submission
from .text import as_csv, as_text, one_line, read_text, write_whole

TABLE, PAGE, IMPORT, NOTICES = TOP_FILES = (
    "grades.csv",
    "index.html",
    "gradebook.csv",
    "notices.txt",
)
FIGURES = ["max_score", "rung", "microseconds", "ratio"]
COLUMNS = ["submission", "status", "score", *FIGURES, "reason"]
STUDENT_COLUMNS = ["name", "id", "late"]
ATTEMPT = "ungraded.json"  # Beside a grade that stands: why a later run could not grade it.


def headline(result: Result) -> str:
    data = result["extra_data"]
    points = f", {result['score']:g} of {data['max_score']:g}" if "score" in result else ""
    return f"{data['status']}{points}"


def reason(result: Result) -> str:
    return str(result["output"]).partition("\n")[0]


def student_of(result: Result) -> Student | None:
    student = result["extra_data"].get("student")
    return Student(**student) if student else None


def feedback(name: str, result: Result) -> str:
    parts = [f"{one_line(name)}: {headline(result)}", result["output"]]
    for test in result["tests"]:
        title = f"{test['number']}. {test['name']}: {test['score']:g} of {test['max_score']:g}"
        parts.append(f"{title}\n{test['output']}")
    return "\n\n".join(parts) + "\n"


def as_json(result: Result) -> str:
    return json.dumps(result, indent=1) + "\n"


class Gradebook:
    def __init__(self, folder: Path, lab: str) -> None:
        self.folder = folder
        self.lab = lab
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadUsage(f"cannot make the folder {folder}: {error.strerror}") from error
        for result in self.everything().values():
            if (other := result["extra_data"]["lab"]) != lab:
                raise BadUsage(f"{folder} holds the grades of {other}; choose another folder")
        if (table := folder / TABLE).exists():
            heading = read_text(table, errors="replace").partition("\n")[0].rstrip().split(",")
            if heading not in (COLUMNS, COLUMNS + STUDENT_COLUMNS):
                raise BadUsage(f"{table} has other columns than the grader writes; move it away")

    def read(self, name: str, file: str = "results.json") -> Result | None:
        try:
            result: Result = json.loads((self.folder / name / file).read_bytes())
            return result if {"lab", "path"} <= set(result["extra_data"]) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def last_attempt(self, name: str) -> Result | None:
        return self.read(name, ATTEMPT) or self.read(name)

    def forget_attempt(self, name: str) -> None:
        (self.folder / name / ATTEMPT).unlink(missing_ok=True)

    def everything(self) -> dict[str, Result]:
        results = {name: self.read(name) for name in sorted(os.listdir(self.folder))}
        return {name: result for name, result in results.items() if result}

    def fingerprint_of(self, name: str) -> str:
        result = self.read(name)
        return str(result["extra_data"].get("fingerprint", "")) if result else ""

    def names_by_path(self) -> dict[Path, str]:
        return {
            Path(result["extra_data"]["path"]): name
            for name, result in self.everything().items()
            if not student_of(result)
        }

    def names_by_student(self) -> dict[tuple[str, str], str]:
        students = {name: student_of(result) for name, result in self.everything().items()}
        return {student.key: name for name, student in students.items() if student}

    def amend(self, name: str, **facts: object) -> None:
        """Changes what a report says of its submission, and not the grade."""
        result = self.read(name)
        if result and any(result["extra_data"].get(key) != facts[key] for key in facts):
            result["extra_data"].update(facts)
            write_whole(self.folder / name / "results.json", as_json(result))

    def write(
        self, submission: Submission, result: Result, fingerprint: str, seconds: float = 0
    ) -> None:
        """A grade gives way only to another, or to changed work that cannot be judged."""
        result["execution_time"] = round(seconds)
        data = result["extra_data"]
        data.update(lab=self.lab, path=str(submission.path), fingerprint=fingerprint)
        if submission.student:
            data["student"] = asdict(submission.student)
        folder = self.folder / submission.name
        folder.mkdir(exist_ok=True)
        if "score" in (self.read(submission.name) or {}):
            is_changed = fingerprint != self.fingerprint_of(submission.name)
            if "score" not in result and not (is_changed and data["unjudged"]):
                return write_whole(folder / ATTEMPT, as_json(result))
            keep_as_previous(folder)
        write_whole(folder / "feedback.txt", feedback(submission.name, result))
        write_whole(folder / "results.json", as_json(result))
        return self.forget_attempt(submission.name)

    def write_table(self) -> None:
        """It has every report in the folder, so late work can be added to it."""
        results = self.everything()
        of_students = STUDENT_COLUMNS if any(map(student_of, results.values())) else []
        rows: list[list[object]] = [[*COLUMNS, *of_students]]
        for name, result in results.items():
            data = result["extra_data"]
            row = [as_text(name), data["status"], result.get("score", "")]
            row += [*(data.get(key, "") for key in FIGURES), as_text(reason(result))]
            rows.append(
                row + [as_text(data.get("student", {}).get(key, "")) for key in of_students]
            )
        write_whole(self.folder / TABLE, as_csv(rows))


def keep_as_previous(folder: Path) -> None:
    previous = folder / "previous-results.json"
    if previous.exists():
        older = (folder / f"previous-results-{number}.json" for number in itertools.count(1))
        previous.replace(next(path for path in older if not path.exists()))
    shutil.copy(folder / "results.json", previous)
