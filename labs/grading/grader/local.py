"""Grades submissions on this machine: many builds at a time, and one exam."""

from __future__ import annotations

import shutil
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from .build import Program
from .errors import MachineFault, Rejected
from .grading_machine import GradingMachine
from .result import Result
from .sandbox import SandboxedProcess
from .submission import Submission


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
    scoring = machine.course.scoring
    try:
        if not isinstance(built.outcome, Program):
            raise built.outcome
        try:
            return machine.examine(built.outcome)
        finally:
            shutil.rmtree(built.outcome.folder, ignore_errors=True)
    except Rejected as reason:
        return scoring.rejected(str(reason))
    except MachineFault as fault:
        return scoring.ungraded(fault)
    except OSError as error:
        return scoring.ungraded(MachineFault(str(error)))


def grade_here(
    machine: GradingMachine, submissions: list[Submission], when_done: Callable[[Submission], None]
) -> None:
    sandbox = machine.builder.sandbox
    if warning := sandbox.warning(machine.why_no_bubblewrap):
        print(f"grade: {warning}", file=sys.stderr)
    builders = ThreadPoolExecutor(machine.course.jobs)
    try:
        # Builds keep only a little ahead, or a large class would fill the disk with programs.
        builds = (builders.submit(build, machine, submission) for submission in submissions)
        ahead = deque(islice(builds, 2 * machine.course.jobs))
        for submission in submissions:
            built = ahead.popleft().result()
            ahead.extend(islice(builds, 1))
            started = time.monotonic()
            result = judge(machine, built)
            result["extra_data"]["sandbox"] = "bubblewrap" if sandbox.bubblewrap else "none"
            seconds = built.seconds + time.monotonic() - started
            machine.course.book.write(submission, result, built.fingerprint, seconds)
            when_done(submission)
    finally:
        builders.shutdown(wait=False, cancel_futures=True)
        SandboxedProcess.stop_all()
