"""Finds out what this machine can do, and in which sandbox."""

from __future__ import annotations

import re
from pathlib import Path

from .build import Builder, Program
from .course import Course
from .errors import MachineFault
from .exam import Exam
from .findings import Findings
from .kit import ROOT, Kit
from .ladder import read_ladder
from .result import Result
from .sandbox import Sandbox
from .stage import Stages
from .trials import Trials

CLASSIC_NOTE = (
    "Graded as a classic submission, {} IDs wide and {} high. Its harness must call ref_2dhisto "
    "before it copies the input, because that call puts the grader's own input in its place."
)


def why_bubblewrap_failed(fault: MachineFault) -> str:
    said = re.search(r"bwrap: .*", str(fault))
    if said and re.search("uid map|RTM_NEW|namespace", said[0]):
        return f"{said[0].rstrip('.')} (Ubuntu 24.04 blocks it by default: see docs/instructor.md)"
    return said[0] if said else "inside it, " + " ".join(str(fault).split())[:300]


class GradingMachine:
    """This machine, tried out with the handout before any student is blamed for it."""

    def __init__(self, course: Course, kit: Kit, private: list[Path], scratch: Path) -> None:
        self.course = course
        self.ladder = read_ladder(kit.folder / "rungs.ini")
        self.device, architecture = "", None
        self.fault: MachineFault | None = None  # Then submissions can only be built.
        is_wanted = course.sandbox_kind != "none"
        self.why_no_bubblewrap = "it is not installed" if is_wanted else "--sandbox none was given"
        private = [ROOT, kit.folder, course.book.folder, *private]
        sandboxes = Sandbox.choices(course.sandbox_kind, kit.tool_folders(), private)
        try:
            if not course.is_simulated:
                found = Stages(kit, sandboxes[0]).alone("device")
                [self.device], [architecture] = found["device"], found["architecture"]
        except MachineFault as fault:
            self.fault = fault

        usable = []
        for sandbox in sandboxes:
            builder = Builder(kit, sandbox, course.rubric, scratch, kit.targets(architecture))
            try:
                stub = builder.build_stub()
                usable.append((builder, stub))
                tools = [None, "memcheck"] if kit.has_sanitizer and self.device else [None]
                for tool in [] if self.fault else tools:
                    stages = Stages(kit, sandbox)
                    stages.try_machine(stub, course.rubric.run, course.is_simulated, tool)
                self.builder, self.stub = builder, stub
                return
            except MachineFault as fault:
                last_fault = fault
                if sandbox.bubblewrap:
                    self.why_no_bubblewrap = why_bubblewrap_failed(fault)
        if not usable:
            raise last_fault
        self.builder, self.stub = usable[0]
        self.fault = last_fault

    def examine(self, program: Program) -> Result:
        if self.fault:
            raise self.fault
        course = self.course
        stages = Stages(self.builder.kit, self.builder.sandbox)
        exam = Exam(Trials(stages, course.rubric, self.stub, program, Findings()), self.ladder)
        findings = exam.on_simulator() if course.is_simulated else exam.on_gpu()
        notes = [f"GPU: {self.device}."] if self.device else []
        if program.classic_size:
            notes.append(CLASSIC_NOTE.format(*program.classic_size))
        return course.scoring.scored(findings, notes)
