"""Grades submissions on this machine: many builds at a time, and one exam."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .build import Program
from .errors import MachineFault, Rejected
from .gradebook import Submission
from .grading_machine import GradingMachine
from .result import Result, rejected, ungraded
from .sandbox import SandboxedProcess


@dataclass
class Built:
    outcome: Program | Rejected | MachineFault
    fingerprint: str
    seconds: float


def build(machine: GradingMachine, submission: Submission) -> Built:
    started = time.monotonic()
    mark = machine.course.fingerprint_of(submission)
    outcome: Program | Rejected | MachineFault
    try:
        outcome = machine.builder.build(machine.course.sources_of(submission))
    except (Rejected, MachineFault) as failure:
        outcome = failure
    except OSError as error:
        outcome = MachineFault(f"the submission could not be laid out: {error}")
    return Built(outcome, mark, time.monotonic() - started)


def judge(machine: GradingMachine, built: Built) -> Result:
    try:
        if not isinstance(built.outcome, Program):
            raise built.outcome
        try:
            return machine.examine(built.outcome)
        finally:
            shutil.rmtree(built.outcome.folder, ignore_errors=True)
    except Rejected as reason:
        return rejected(str(reason), machine.course.rubric)
    except MachineFault as fault:
        return ungraded(fault, machine.course.rubric)
    except OSError as error:
        return ungraded(MachineFault(str(error)), machine.course.rubric)


def grade_here(
    machine: GradingMachine, submissions: list[Submission], when_done: Callable[[Submission], None]
) -> None:
    sandbox = machine.builder.sandbox
    if sandbox.warning:
        print(f"grade: {sandbox.warning}", file=sys.stderr)
    builders = ThreadPoolExecutor(machine.course.jobs)
    try:
        builds = [builders.submit(build, machine, submission) for submission in submissions]
        for submission, future in zip(submissions, builds):
            built = future.result()
            started = time.monotonic()
            result = judge(machine, built)
            result["extra_data"]["sandbox"] = "bubblewrap" if sandbox.bubblewrap else "none"
            seconds = built.seconds + time.monotonic() - started
            machine.course.book.write(submission, result, built.fingerprint, seconds)
            when_done(submission)
    finally:
        builders.shutdown(wait=False, cancel_futures=True)
        SandboxedProcess.stop_all()
