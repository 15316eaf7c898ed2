"""Lays out each student's own files for a search for plagiarism, such as JPlag's or MOSS's."""

from __future__ import annotations

import re
from pathlib import Path, PurePosixPath

from handout.write import handout

from . import classic
from .course import Course
from .errors import MachineFault, Rejected
from .kit import solution_name
from .sources import SOURCE_SUFFIXES, Sources
from .submission import Submission

CLASSIC_GIVEN = [*classic.REPLACED, "util.c", "util.cpp"]


def own_files(sources: Sources, lab: str, given: set[str]) -> Sources:
    """In a classic submission, the harness and the header are the student's work too."""
    if lab == "histogram" and classic.harness_of(sources):
        given = set(CLASSIC_GIVEN)
    return {name: text for name, text in sources.items() if str(name) not in given}


def flat(name: PurePosixPath) -> str:
    """MOSS takes one folder for each student, and no spaces."""
    return re.sub(r"[^\w.]+", "-", str(name), flags=re.ASCII).lstrip(".-")[-200:]


def copy_sources(course: Course, submissions: list[Submission], folder: Path) -> None:
    lab = course.book.lab
    given = set(handout(lab)) - {solution_name(lab)}
    for submission in submissions:
        try:
            files = own_files(course.sources_of(submission), lab, given)
        except (Rejected, MachineFault):
            continue  # Its report says why.
        own = folder / submission.name
        own.mkdir(parents=True, exist_ok=True)
        for old in own.iterdir():
            if old.name.lower().endswith(SOURCE_SUFFIXES):
                old.unlink()
        for name, text in files.items():
            path = own / flat(name)
            while path.exists():
                path = path.with_name("_" + path.name)
            path.write_bytes(text)
