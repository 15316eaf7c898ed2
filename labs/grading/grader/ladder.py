"""Places a student's time on a lab's ladder."""

from __future__ import annotations

import configparser
import itertools
import math
import re
from dataclasses import dataclass
from pathlib import Path

from .errors import BadUsage
from .text import read_text, with_unix_lines

COUNTS = ["instructions", "global_requests", "sectors", "shared_requests", "wavefronts"]
COUNTS += ["bank_conflicts", "global_atomics", "shared_atomics", "colliding_atomics", "barriers"]
COUNT = f"({'|'.join(COUNTS)}|launches|idle_lanes|wide_loads|work)"
SIGN = rf"({COUNT}( +/ +{COUNT})? +[<>] +\d+(\.\d+)?)?"


@dataclass(frozen=True)
class Rung:
    name: str
    idea: str
    hint: str
    gain: str
    sign: str = ""  # As `COUNT > N`, or `COUNT / COUNT < N`.

    def shows_in(self, counts: dict[str, float]) -> bool:
        """Whether these counts show that a kernel has the idea already."""
        if not self.sign:
            return False
        *quotient, relation, bound = self.sign.split()
        value = counts[quotient[0]]
        if len(quotient) > 1:
            value = value / counts[quotient[-1]] if counts[quotient[-1]] else math.inf
        return value > float(bound) if relation == ">" else value < float(bound)


def read_ladder(path: Path) -> list[Rung]:
    """From a lab's ladder/rungs.ini, lowest first."""
    rungs = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#",))
    try:
        rungs.read_string(with_unix_lines(read_text(path)), str(path))
    except (configparser.Error, UnicodeError) as error:
        raise BadUsage(f"{path}: {error}") from error
    if not rungs.sections():
        raise BadUsage(f"{path}: it has no sections, and needs at least [opt]")
    for name in rungs.sections():
        if {*rungs[name]} - {"sign"} != {"idea", "hint", "gain"}:
            raise BadUsage(f"{path}: [{name}] needs idea, hint and gain, and may have only a sign")
        if not re.fullmatch(SIGN, rungs[name].get("sign", "")):
            raise BadUsage(f"{path}: the sign of [{name}] must be like `sectors / barriers < 2`")
    return [Rung(name, **rungs[name]) for name in rungs.sections()]


@dataclass(frozen=True)
class Placement:
    """A cost is a time in microseconds, or else a sum of the simulator's counts."""

    rung_costs: dict[str, float]  # Lowest rung first.
    cost: float
    tolerance: float
    steps: int | None = None  # How many rungs earn points, if not all.
    counted: str = ""  # What the sum is of.

    @property
    def bars(self) -> list[float]:
        """The cost that reaches each rung. On some GPU a rung may be slower than the one below."""
        lowest = itertools.accumulate(self.rung_costs.values(), min)
        return [self.tolerance * cost for cost in lowest]

    @property
    def reached(self) -> int:
        return sum(self.cost <= bar for bar in self.bars)

    @property
    def rung_name(self) -> str:
        return ["none", *self.rung_costs][self.reached]

    @property
    def ratio_to_best(self) -> float:
        return self.cost / min(self.rung_costs.values())

    @property
    def share(self) -> float:
        """Each rung is an equal share of the points, earned evenly on a logarithmic scale."""
        steps = self.steps or len(self.rung_costs)
        if self.reached >= steps:
            return 1
        if self.reached == 0:
            return self.bars[0] / self.cost / steps
        below, above = self.bars[self.reached - 1 : self.reached + 1]
        return (self.reached + math.log(below / self.cost) / math.log(below / above)) / steps

    def feedback(self) -> list[str]:
        figure = "{:,.0f}" if self.counted else "{:,.1f} us"
        what = f" simulated {self.counted}" if self.counted else ""
        own = figure.format(self.cost) + what
        lines = [f"A call takes {own}, {self.ratio_to_best:.2f} times our best."]
        for name, cost in self.rung_costs.items():
            lines.append(f"  {name:<18}{figure.format(cost):>15}")
        return [*lines, f"Rung reached: {self.rung_name}."]
