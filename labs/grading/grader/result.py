"""Turns findings into a score, in Gradescope's format."""

from __future__ import annotations

import re
from typing import Any

from .errors import MachineFault
from .exam import Findings
from .rubric import Rubric

Result = dict[str, Any]

TITLES = {
    "edge_cases": "Named edge cases",
    "fresh_inputs": "Inputs from secret seeds",
    "sanitizers": "compute-sanitizer",
    "speed": "Speed",
}
SHOWN_CHARACTERS = 6000
# Controls, the marks that turn text around, and the bytes of a name that is not UTF-8.
UNPRINTABLE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    if len(text) > SHOWN_CHARACTERS:
        text = text[:SHOWN_CHARACTERS] + "\n[The rest is left out.]"
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def result_of(status: str, output: str, rubric: Rubric, **members: object) -> Result:
    output = printable(output.rstrip())
    return {
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [],
        "leaderboard": [],
        "extra_data": {"status": status, "max_score": sum(rubric.points.values())},
        **members,
    }


def ungraded(fault: MachineFault, rubric: Rubric) -> Result:
    """It has no score at all, which Gradescope shows as an error of the autograder."""
    output = f"Ungraded: {fault}\nThis is no fault of the submission, which must be graded again."
    result = result_of("ungraded", output, rubric)
    result["extra_data"]["exit_code"] = fault.exit_code
    return result


def one_test(part: str, share: float, passed: bool, lines: list[str], rubric: Rubric) -> Result:
    return {
        "name": TITLES[part],
        "number": str(list(TITLES).index(part) + 1),
        "score": round(share * rubric.points[part], 2),
        "max_score": rubric.points[part],
        "status": "passed" if passed else "failed",
        "output": printable("\n".join(lines)),
        "visibility": "visible",
    }


def rejected(reason: str, rubric: Rubric) -> Result:
    tests = [one_test(part, 0, False, ["Not run: there is no program."], rubric) for part in TITLES]
    return result_of("failed", reason, rubric, score=0, tests=tests)


def scored(findings: Findings, notes: list[str], rubric: Rubric) -> Result:
    tests = []
    for part in ("edge_cases", "fresh_inputs", "sanitizers"):
        passed = findings.faults.get(part) == []
        lines = findings.faults.get(part, ["Not run, because of the failure above."])
        if passed and part == "sanitizers" and not findings.is_flawless:
            passed, lines = False, ["These points count once the results are right."]
        lines = lines or findings.remarks.get(part, ["All are right."])
        tests.append(one_test(part, passed, passed, lines, rubric))

    placement = findings.placement
    lines = placement.feedback() if placement else ["Speed counts once everything above passes."]
    tests.append(
        one_test("speed", placement.share if placement else 0, placement is not None, lines, rubric)
    )

    faults = [fault.partition("\n")[0] for part in findings.faults.values() for fault in part]
    summary = (
        f"Correct. Rung reached: {placement.rung_name}.{findings.caveat}"
        if placement
        else faults[0]
    )
    score = round(sum(test["score"] for test in tests), 2)
    output = "\n".join([summary, *notes])
    result = result_of(
        "passed" if placement else "failed", output, rubric, score=score, tests=tests
    )
    if placement:
        figures = {
            "microseconds": round(placement.student_us, 2),
            "ratio": round(placement.ratio_to_best, 3),
        }
        result["extra_data"].update(rung=placement.rung_name, **figures)
        result["leaderboard"] = [
            {"name": "Time against our best", "value": figures["ratio"], "order": "asc"},
            {"name": "Microseconds", "value": figures["microseconds"], "order": "asc"},
        ]
    return result
