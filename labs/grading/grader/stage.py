"""One stage of an exam: the examiner and the student's program, with a socket between them."""

from __future__ import annotations

import json
import secrets
import socket
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .build import PROGRAM, Program
from .errors import MachineFault, NoGpu
from .kit import Kit
from .rubric import Limits
from .sandbox import Ending, Sandbox

Events = defaultdict[str, list[Any]]  # What the examiner recorded, by kind: see event_log.h.

FOUND_ERRORS = 99
SANITIZERS = {
    "memcheck": "reads or writes out of bounds, or misuses CUDA",
    "racecheck": "has a race in shared memory; is a barrier missing?",
    "initcheck": "reads memory that nothing has written",
    "synccheck": "misuses a barrier",
}
EXAMINER_SECONDS = 300


@dataclass(frozen=True)
class Outcome:
    events: Events
    ending: Ending

    @property
    def finished(self) -> bool:
        return "finished" in self.events and self.ending.limit is None


@dataclass(frozen=True)
class Stages:
    kit: Kit
    sandbox: Sandbox

    def start_examiner(
        self, stage: str, size: tuple[int, int] | None, channel: int, rungs: Sequence[str] = ()
    ) -> subprocess.Popen[str]:
        examiner = self.kit.folder / ("classic-examiner" if size else "examiner")
        seed = secrets.randbits(48)
        command = [str(word) for word in (examiner, stage, seed, *(size or ()), *rungs)]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=channel, stdout=pipe, stderr=pipe, text=True)

    def alone(
        self, stage: str, size: tuple[int, int] | None = None, rungs: Sequence[str] = ()
    ) -> Events:
        """A stage that needs no student."""
        return events_of(self.start_examiner(stage, size, subprocess.DEVNULL, rungs))

    def run(self, stage: str, program: Program, limits: Limits, tool: str | None = None) -> Outcome:
        command = [PROGRAM]
        if tool is not None:
            options = [f"--tool={tool}", f"--error-exitcode={FOUND_ERRORS}", "--print-limit=3"]
            options += ["--show-backtrace=device"]
            if tool == "initcheck":  # Thrust copies structs with unwritten padding to the host.
                options += ["--check-api-memory-access=no"]
            command = [self.kit.sanitizer, *options, PROGRAM]
        ours, theirs = socket.socketpair()
        with ours, theirs:
            examiner = self.start_examiner(stage, program.classic_size, ours.fileno())
            student = self.sandbox.start(command, program.folder, limits, theirs.fileno())
        try:
            ending = student.wait()
            return Outcome(events_of(examiner), ending)
        finally:
            examiner.kill()

    def try_machine(self, stub: Program, limits: Limits, tool: str | None = None) -> None:
        """Raises MachineFault unless a program with no student's code in it can use the GPU."""
        outcome = self.run("machine", stub, limits, tool)
        if not outcome.finished or not outcome.ending.succeeded:
            said = [*outcome.events["error"], outcome.ending.output.strip()[-500:]]
            cause = next(filter(None, said), f"it {outcome.ending.describe(limits)}")
            under = " under compute-sanitizer" if tool else ""
            raise MachineFault(f"even the handout does not run here{under}: {cause}")


def events_of(examiner: subprocess.Popen[str]) -> Events:
    try:
        report, message = examiner.communicate(timeout=EXAMINER_SECONDS)
    except subprocess.TimeoutExpired as error:
        examiner.kill()
        raise MachineFault("the examiner did not finish") from error
    if examiner.returncode == NoGpu.exit_code:
        raise NoGpu(message.strip())
    if examiner.returncode != 0:
        raise MachineFault(f"the examiner failed: {message.strip() or examiner.returncode}")
    events: Events = defaultdict(list)
    for line in report.split("\n")[:-1]:
        [(kind, value)] = json.loads(line).items()
        events[kind].append(value)
    return events
