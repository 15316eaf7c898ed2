"""Finds out what this machine can do, and in which sandbox."""

from __future__ import annotations

from pathlib import Path

from .build import Builder, Program
from .course import Course
from .errors import MachineFault
from .exam import Exam
from .kit import ROOT, Kit
from .ladder import read_ladder
from .result import Result, scored
from .sandbox import Sandbox
from .stage import Stages

CLASSIC_NOTE = (
    "Graded as a classic submission, {} IDs wide and {} high. Its harness must call ref_2dhisto "
    "before it copies the input, because that call puts the grader's own input in its place."
)


class GradingMachine:
    """This machine, tried out with the handout before any student is blamed for it."""

    def __init__(self, course: Course, kit: Kit, private: list[Path], scratch: Path) -> None:
        self.course = course
        self.ladder = read_ladder(kit.folder / "rungs.ini")
        self.device, architecture = "", None
        self.fault: MachineFault | None = None  # Then submissions can only be built.
        private = [ROOT, kit.folder, course.book.folder, *private]
        sandboxes = Sandbox.choices(course.sandbox_kind, kit.tool_folders(), private)
        try:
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
                tools = [None, "memcheck"] if kit.has_sanitizer else [None]
                for tool in [] if self.fault else tools:
                    Stages(kit, sandbox).try_machine(stub, course.rubric.run, tool)
                self.builder, self.stub = builder, stub
                return
            except MachineFault as fault:
                last_fault = fault
        if not usable:
            raise last_fault
        self.builder, self.stub = usable[0]
        self.fault = last_fault

    def examine(self, program: Program) -> Result:
        if self.fault:
            raise self.fault
        stages = Stages(self.builder.kit, self.builder.sandbox)
        findings = Exam(stages, self.course.rubric, self.ladder, self.stub, program).run()
        notes = [f"GPU: {self.device}."]
        if program.classic_size:
            notes.append(CLASSIC_NOTE.format(*program.classic_size))
        return scored(findings, notes, self.course.rubric)
