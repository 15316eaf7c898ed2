"""Takes one program through the stages, and finds what is wrong with it or how fast it is."""

from __future__ import annotations

from dataclasses import dataclass, field

from .build import Program
from .ladder import Placement, Rung
from .rubric import Limits, Rubric
from .stage import FOUND_ERRORS, SANITIZERS, Outcome, Stages

# A classic submission shows one result a run. Each run has a seed of its own.
CLASSIC_STAGES = {
    "edge_cases": ["edge-cases"],
    "fresh_inputs": ["fresh-inputs", "repeated", *["crowded"] * 8],
}
STAGES = {"edge_cases": ["edge-cases"], "fresh_inputs": ["fresh-inputs"]}
TOO_FAST = 0.4  # Of the floor's time.
SHOWN_OUTPUT = 1500


@dataclass
class Findings:
    """By the rubric's name for each part. One that is missing from `faults` was not run."""

    faults: dict[str, list[str]] = field(default_factory=dict)
    remarks: dict[str, list[str]] = field(default_factory=dict)
    caveat: str = ""
    placement: Placement | None = None

    @property
    def is_flawless(self) -> bool:
        return not any(self.faults.values())


@dataclass
class Exam:
    stages: Stages
    rubric: Rubric
    ladder: list[Rung]
    stub: Program
    program: Program
    findings: Findings = field(default_factory=Findings)
    has_crashed: bool = False  # Another run would only hang or crash again.

    def run(self) -> Findings:
        for part, stages in (CLASSIC_STAGES if self.program.classic_size else STAGES).items():
            for stage in stages:
                if not self.has_crashed and not self.findings.faults.get(part):
                    self.try_stage(part, stage)
        for tool in SANITIZERS:
            if not self.has_crashed and not self.findings.faults.get("sanitizers"):
                self.sanitize(tool)
        if self.findings.is_flawless:
            self.time()
        return self.findings

    def try_stage(self, part: str, stage: str) -> Outcome:
        outcome = self.stages.run(stage, self.program, self.rubric.run)
        self.findings.faults.setdefault(part, []).extend(self.faults_in(outcome, self.rubric.run))
        return outcome

    def faults_in(self, outcome: Outcome, limits: Limits, tool: str | None = None) -> list[str]:
        faults: list[str] = list(outcome.events["fault"])
        if outcome.finished:
            return faults
        self.stages.try_machine(self.stub, self.rubric.run, tool)
        where = f" on {outcome.events['trying'][-1]}" if outcome.events["trying"] else ""
        if outcome.events["error"]:  # memcheck may yet say where.
            return [*faults, f"The program failed{where}: {outcome.events['error'][0]}"]
        self.has_crashed = True
        fault = (
            f"The program {outcome.ending.describe(limits)}. That was{where or ' at its start'}."
        )
        if printed := outcome.ending.output.strip()[-SHOWN_OUTPUT:]:
            fault += f" What it prints is not a verdict. It ended with:\n{printed}"
        return [*faults, fault]

    def sanitize(self, tool: str) -> None:
        if not self.stages.kit.has_sanitizer:
            self.findings.faults["sanitizers"] = []
            self.findings.remarks["sanitizers"] = [
                "Skipped: this toolkit has no compute-sanitizer."
            ]
            self.findings.caveat += f" Not checked by {tool}."
            return
        is_classic = self.program.classic_size is not None
        limits = self.rubric.classic_sanitizer if is_classic else self.rubric.run
        outcome = self.stages.run("sanitized", self.program, limits, tool)
        faults = self.findings.faults.setdefault("sanitizers", [])
        remarks = self.findings.remarks.setdefault("sanitizers", [])
        if not outcome.ending.succeeded:  # The tool itself may be at fault.
            self.stages.try_machine(self.stub, self.rubric.run, tool)
        if outcome.ending.code == FOUND_ERRORS:
            said = [line for line in outcome.ending.output.splitlines() if line.startswith("=====")]
            report = "\n".join(line.lstrip("= ") for line in said[1:25])
            faults.append(f"{tool}: the kernel {SANITIZERS[tool]}\n{report}")
        elif is_classic and outcome.ending.limit == "time":  # Its input cannot be made smaller.
            remarks.append(f"{tool} did not finish in {limits.seconds:g} s, and is not counted.")
            self.findings.caveat += f" Not checked by {tool}."
        elif outcome.finished and not outcome.ending.succeeded:
            faults.append(f"Under {tool}, the program {outcome.ending.describe(limits)}.")
        elif self.findings.is_flawless:  # Otherwise these would say the same again.
            faults += [f"Under {tool}: {fault}" for fault in self.faults_in(outcome, limits, tool)]
            remarks.append(f"{tool} found nothing on {len(outcome.events['trying'])} input(s).")

    def time(self) -> None:
        outcome = self.try_stage("fresh_inputs", "timed")  # The timed input is one more of them.
        if not self.findings.is_flawless:
            return
        [student_us] = outcome.events["student_us"]
        names = [rung.name for rung in self.ladder]
        for _ in range(3):  # Someone else's work on the GPU may have slowed the floor.
            ours = self.stages.alone("ladder", self.program.classic_size, names)
            [floor_us] = ours["floor_us"]
            if student_us >= TOO_FAST * floor_us:
                break
        else:
            self.findings.faults["fresh_inputs"].append(
                f"A call took {student_us:.1f} us, but the floor takes {floor_us:.1f} us. "
                "So the answer is replayed, or the work is done outside the timed call."
            )
            return
        self.findings.placement = Placement(
            self.ladder, ours["rung_us"], student_us, self.rubric.tolerance
        )
