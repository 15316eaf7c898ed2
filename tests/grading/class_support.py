"""Stores made-up grades, so that all around the exam can be tested without a compiler."""

import csv
import zipfile

from grading_support import GraderTest

# isort: split
from grader.course import Course
from grader.gradebook import Gradebook
from grader.intake import take_in
from grader.rubric import DEFAULTS, read_rubric

WORK = "opt_2dhisto.cu"


class ClassTest(GraderTest):
    def zip_of(self, files, name="download.zip"):
        with zipfile.ZipFile(self.folder / name, "w") as archive:
            for member, text in files.items():
                archive.writestr(member, text)
        return self.folder / name

    def course(self, backend="cuda"):
        book = Gradebook(self.out, "histogram")
        return Course(book, read_rubric(DEFAULTS, "histogram"), backend, "none", 1)

    def take_in(self, *paths):
        return take_in([*map(str, paths)], self.course())

    def store_grades(self, *paths, backend="cuda"):
        """Each submission's source is its score."""
        course = self.course(backend)
        for submission in self.take_in(*paths).submissions:
            [score] = [
                it for name, it in course.sources_of(submission).items() if name.name == WORK
            ]
            result = course.scoring.result("passed", ["Correct."], score=float(score))
            course.book.write(submission, result, course.fingerprint_of(submission))

    def collect(self, *arguments, **options):
        """With no kit, it can grade nothing."""
        return self.grade(*arguments, kit=self.folder, **options)

    def scores(self):
        return {name: row["score"] for name, row in self.table().items()}

    def imported(self, delimiter=","):
        with open(self.out / "gradebook.csv", newline="", encoding="utf-8") as file:
            return list(csv.reader(file, delimiter=delimiter))
