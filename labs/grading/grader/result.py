"""Turns findings into a score, in Gradescope's format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .errors import CannotJudge, MachineFault, NoGpu
from .findings import Findings, Part
from .ladder import Placement
from .rubric import Rubric
from .text import printable

Result = dict[str, Any]

# Raise it whenever a submission could get another grade. A report without one has version 1.
RULES = 2
TITLES = {
    "edge_cases": "Named edge cases",
    "fresh_inputs": "Inputs from secret seeds",
    "sanitizers": "compute-sanitizer",
    "speed": "Speed",
}
SIMULATED_TITLES = {**TITLES, "sanitizers": "The simulator's checks", "speed": "Simulated counts"}
SHOWN_FAULTS = 3


def lines_of(part: Part, by_case: bool) -> list[str]:
    lines = part.faults[:SHOWN_FAULTS]
    if by_case and part.failed:
        lines.append(f"Failed, of {len(part.cases)}: {', '.join(sorted(part.failed))}.")
    if part.cases and not lines:
        lines.append("All that ran are right." if part.unjudged else "All are right.")
    for why in sorted(set(part.unjudged.values())):
        cases = [case for case, its in part.unjudged.items() if its == why]
        lines.append(f"Skipped, as {why}: {', '.join(cases)}.")
    return lines + part.remarks


def add_figures(result: Result, placement: Placement) -> None:
    ratio = round(placement.ratio_to_best, 3)
    best = min(placement.rung_costs.values())
    ladder = {name: round(cost / best, 3) for name, cost in placement.rung_costs.items()}
    result["extra_data"].update(rung=placement.rung_name, ratio=ratio, ladder=ladder)
    board = {"Counts against our best": ratio}
    if not placement.counted:
        result["extra_data"]["microseconds"] = round(placement.cost, 2)
        board = {"Time against our best": ratio, "Microseconds": round(placement.cost, 2)}
    result["leaderboard"] = [{"name": name, "value": board[name], "order": "asc"} for name in board]


@dataclass(frozen=True)
class Scoring:
    rubric: Rubric
    is_simulated: bool

    @property
    def points(self) -> dict[str, float]:
        has_speed = not self.is_simulated or self.rubric.choices.counts
        return {part: self.rubric.points[part] for part in TITLES if part != "speed" or has_speed}

    def result(self, status: str, lines: list[str], **members: object) -> Result:
        if self.is_simulated:
            speed = "" if "speed" in self.points else ", and speed is left out of the maximum"
            lines = [*lines, f"Simulated: no GPU was used{speed}."]
        return {
            "output": "\n".join(printable(line.rstrip()) for line in lines),
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "tests": [],
            "leaderboard": [],
            "extra_data": {
                "status": status,
                "max_score": sum(self.points.values()),
                "rules": RULES,
                "backend": "sim" if self.is_simulated else "cuda",
            },
            **members,
        }

    def test(self, part: str, share: float, passed: bool, lines: list[str]) -> Result:
        return {
            "name": (SIMULATED_TITLES if self.is_simulated else TITLES)[part],
            "number": str(list(TITLES).index(part) + 1),
            "score": round(share * self.points[part], 2),
            "max_score": self.points[part],
            "status": "passed" if passed else "failed",
            "output": printable("\n".join(lines)),
            "visibility": "visible",
        }

    def ungraded(self, fault: MachineFault) -> Result:
        """It has no score at all."""
        advice = "This is no fault of the submission, which must be graded again."
        if isinstance(fault, CannotJudge):
            way = "on a GPU, or by hand" if self.is_simulated else "by hand"
            advice = f"The submission may be right or wrong. It must be graded {way}."
        if isinstance(fault, NoGpu):
            advice += " `--backend sim` grades correctness without a GPU."
        result = self.result("ungraded", [f"Ungraded: {fault}", advice])
        result["extra_data"].update(
            exit_code=fault.exit_code, unjudged=isinstance(fault, CannotJudge)
        )
        return result

    def nothing_counts(self, lines: list[str], why: str) -> Result:
        tests = [self.test(part, 0, False, [why]) for part in self.points]
        return self.result("failed", lines, score=0, tests=tests)

    def rejected(self, reason: str) -> Result:
        return self.nothing_counts([reason], "Not run: there is no program.")

    def correctness_test(self, name: str, findings: Findings) -> Result:
        if name == "sanitizers" and findings.faults and not findings.has_failed(name):
            return self.test(name, 0, False, ["These points count once the results are right."])
        if findings.parts.get(name, Part()) == Part():
            return self.test(name, 0, False, ["Not run, because of the failure above."])
        part, by_case = findings.parts[name], self.rubric.choices.partial
        share = 1 if not part.faults else part.share_passed if by_case else 0
        return self.test(name, share, not part.faults, lines_of(part, by_case))

    def scored(self, findings: Findings, notes: list[str]) -> Result:
        notes = [*findings.notes, *notes]
        if findings.forfeit:
            return self.nothing_counts([findings.forfeit, *notes], "Not counted: see above.")
        tests = [self.correctness_test(part, findings) for part in TITLES if part != "speed"]
        placement = findings.placement
        if placement:
            tests.append(
                self.test("speed", placement.share, True, placement.feedback() + findings.advice)
            )
        elif "speed" in self.points:
            tests.append(
                self.test("speed", 0, False, ["Speed counts once everything above passes."])
            )
        else:
            notes += findings.advice

        summary = ["Correct on the simulator." if self.is_simulated else "Correct."]
        summary += [f"Rung reached: {placement.rung_name}."] if placement else []
        if skipped := sum(len(part.unjudged) for part in findings.parts.values()):
            summary.append(f"Cases skipped: {skipped}.")
        first = findings.faults[0].partition("\n")[0] if findings.faults else ""
        lines = [first or " ".join(summary + findings.caveats), *notes]
        score = round(sum(test["score"] for test in tests), 2)
        result = self.result("failed" if first else "passed", lines, score=score, tests=tests)
        if placement:
            add_figures(result, placement)
        return result
