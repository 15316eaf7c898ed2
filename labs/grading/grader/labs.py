"""Where a lab's files are. A lab is one of ours, by its name, or a course's own, by its folder."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .errors import BadUsage
from .ladder import Rung, read_ladder

ROOT = Path(__file__).resolve().parents[3]
# An exercise's name becomes a target of make, and a folder in labs/. A handout has these already.
TAKEN = "all bench build check clean labs run sanitize sim submission toolkit"
TAKEN += " common grading simulator"
ONLY_RUNG = Rung("opt", "The instructor's solution", "", "full marks for speed")


def lab_names() -> list[str]:
    return sorted(path.parents[1].name for path in ROOT.glob("labs/*/harness/cases.cpp"))


@dataclass(frozen=True)
class Lab:
    name: str
    folder: Path  # It has statement.md, starter.cu and any ladder.
    home: Path  # It has ref_X and opt_X. Only the histogram's is not its folder.
    suffix: str  # X.

    @property
    def is_ours(self) -> bool:
        return self.name in lab_names()

    @property
    def argument(self) -> str:
        """As LAB= and --lab take it."""
        return self.name if self.is_ours else str(self.folder)

    @property
    def solution(self) -> str:
        """The file that a student writes."""
        return f"opt_{self.suffix}.cu"

    @property
    def rungs(self) -> list[Rung]:
        path = self.folder / "ladder/rungs.ini"
        return read_ladder(path) if path.exists() else [ONLY_RUNG]


def own_lab(folder: Path) -> Lab:
    name = folder.name
    if name in lab_names() and folder == ROOT / "labs" / name:
        raise BadUsage(f"{folder} is one of our labs, so give only its name: {name}")
    if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII) or name in [*lab_names(), *TAKEN.split()]:
        raise BadUsage(
            f"{folder}: rename this folder. Its name becomes a program's, so it may have only "
            f"letters, digits and - _ . and must not be one of: {', '.join(lab_names())}, "
            + ", ".join(TAKEN.split())
        )
    headers = sorted(path.name for path in folder.glob("opt_*.h"))
    if len(headers) != 1 or not re.fullmatch(r"opt_\w+\.h", headers[0], re.ASCII):
        found = f"has {', '.join(headers)}" if headers else "has none"
        raise BadUsage(f"{folder}: it needs one header opt_X.h, which declares opt_X, but {found}")
    x = headers[0][4:-2]
    for file, job in {
        "statement.md": "the task, as students read it",
        f"ref_{x}.h": f"the declaration of ref_{x}",
        f"ref_{x}.cpp": "the scalar reference",
        "cases.cpp": "the inputs and the named cases",
        "starter.cu": "the file that students start from",
        f"opt_{x}.cu": "your own solution",
    }.items():
        if not (folder / file).is_file():
            raise BadUsage(f"{folder / file} is missing. It holds {job}")
    return Lab(name, folder, folder, x)


@cache
def find_lab(argument: str) -> Lab:
    if argument in lab_names():
        folder = ROOT / "labs" / argument
        [header] = [*folder.glob("opt_*.h")] or ROOT.glob("opt_*.h")
        return Lab(argument, folder, header.parent, header.stem.removeprefix("opt_"))
    if argument and (folder := Path(argument).expanduser()).is_dir():
        return own_lab(folder.resolve())
    raise BadUsage(
        f'there is no lab "{argument}". Choose from {", ".join(lab_names())}, '
        "or give the folder of an exercise"
    )
