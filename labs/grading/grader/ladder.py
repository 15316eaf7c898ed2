"""Places a student's time on a lab's ladder."""

from __future__ import annotations

import configparser
import itertools
import math
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Rung:
    name: str
    idea: str
    hint: str
    gain: str


def read_ladder(path: Path) -> list[Rung]:
    """From a lab's ladder/rungs.ini, lowest first."""
    rungs = configparser.ConfigParser(interpolation=None)
    rungs.read_string(path.read_text())
    return [Rung(name, **rungs[name]) for name in rungs.sections()]


@dataclass(frozen=True)
class Placement:
    rungs: list[Rung]
    rung_us: list[float]
    student_us: float
    tolerance: float

    @property
    def bars(self) -> list[float]:
        """The time that reaches each rung. On some GPU a rung may be slower than the one below."""
        return [self.tolerance * time for time in itertools.accumulate(self.rung_us, min)]

    @property
    def reached(self) -> int:
        return sum(self.student_us <= bar for bar in self.bars)

    @property
    def rung_name(self) -> str:
        return self.rungs[self.reached - 1].name if self.reached else "none"

    @property
    def ratio_to_best(self) -> float:
        return self.student_us / min(self.rung_us)

    @property
    def share(self) -> float:
        """Each rung is an equal share of the points, earned evenly on a logarithmic scale."""
        if self.reached == len(self.rungs):
            return 1
        if self.reached == 0:
            return self.bars[0] / self.student_us / len(self.rungs)
        below, above = self.bars[self.reached - 1 : self.reached + 1]
        step = math.log(below / self.student_us) / math.log(below / above)
        return (self.reached + step) / len(self.rungs)

    def feedback(self) -> list[str]:
        lines = [
            f"A call takes {self.student_us:,.1f} us, {self.ratio_to_best:.2f} times our best."
        ]
        lines += [
            f"  {rung.name:<18}{time:>12,.1f} us" for rung, time in zip(self.rungs, self.rung_us)
        ]
        lines.append(f"Rung reached: {self.rung_name}.")
        if self.reached < len(self.rungs):
            rung = self.rungs[self.reached]
            lines.append(f"Next idea ({rung.name}): {rung.idea}. What it gains: {rung.gain}.")
        return lines
