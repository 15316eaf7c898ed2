"""What a run of the grader is about: its rubric, its reports, and what is left to grade."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from .errors import MachineFault, Rejected
from .gradebook import Gradebook
from .kit import solution_name
from .result import Scoring
from .rubric import Choices, Rubric
from .sources import Sources, read_sources
from .submission import Submission


@dataclass(frozen=True)
class Course:
    book: Gradebook
    rubric: Rubric
    backend: str
    sandbox_kind: str
    jobs: int

    @property
    def is_simulated(self) -> bool:
        return self.backend == "sim"

    @property
    def scoring(self) -> Scoring:
        return Scoring(self.rubric, self.is_simulated)

    def sources_of(self, submission: Submission) -> Sources:
        return read_sources(submission, solution_name(self.book.lab), self.book.folder)

    def fingerprint_of(self, submission: Submission) -> str:
        """Of all that the user can change. The rules and the ladder are no part of it."""
        contents: object
        try:
            contents = sorted(self.sources_of(submission).items())
        except (Rejected, MachineFault) as failure:
            contents = str(failure)
        choices = [] if self.rubric.choices == Choices() else [self.rubric.choices]
        return hashlib.sha256(ascii((contents, self.rubric, *choices)).encode()).hexdigest()

    def is_graded(self, submission: Submission) -> bool:
        """A GPU's grade stands on the simulator, but a simulated one gives way to a GPU's."""
        result = self.book.read(submission.name) or {}
        if "score" not in result:
            return False
        if result["extra_data"].get("backend") == "sim" and not self.is_simulated:
            return False
        return self.book.fingerprint_of(submission.name) == self.fingerprint_of(submission)

    def leave_ungraded(self, submissions: list[Submission], fault: MachineFault) -> None:
        """Whatever grade each has stays."""
        for submission in submissions:
            self.book.write(submission, self.scoring.ungraded(fault), "")
