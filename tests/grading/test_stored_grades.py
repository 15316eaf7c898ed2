"""A grade once given is never lost."""

import json

from class_support import WORK, ClassTest

# isort: split
from grader.errors import NoGpu


class StoredGrades(ClassTest):
    def setUp(self):
        super().setUp()
        self.paths = [self.write(f"class/{name}", {WORK: it}) for name, it in ("a1", "b2")]
        self.store_grades(*self.paths)

    def test_a_regrade_that_gets_nowhere_leaves_them(self):
        self.collect(*self.paths, "--regrade", status=2)
        self.assertEqual(self.scores(), {"a": "1.0", "b": "2.0"})
        course = self.course()
        self.write("class/a", {WORK: "9"})
        course.leave_ungraded(self.take_in(*self.paths).submissions, NoGpu("none"))
        self.assertIn("the earlier grade stands:\n  a\n", self.collect(self.paths[1]).stderr)
        self.assertEqual(self.scores(), {"a": "1.0", "b": "2.0"})

    def test_every_earlier_grade_is_kept(self):
        for score in "34":
            self.store_grades(self.write("class/a", {WORK: score}))
        kept = [json.loads(path.read_text())["score"] for path in self.out.glob("a/*results*.json")]
        self.assertEqual(sorted(kept), [1, 3, 4])

    def test_a_renamed_folder_lists_nobody_twice(self):
        moved = (self.folder / "class").rename(self.folder / "lab 1")
        self.collect(moved / "a")
        self.store_grades(self.write("lab 1/a", {WORK: "5"}))
        self.collect(*moved.iterdir())
        self.assertEqual(self.scores(), {"a": "5.0", "b": "2.0"})

    def test_another_students_file_of_the_same_name_replaces_none(self):
        (self.folder / "class").rename(self.folder / "gone")
        other = self.write("late/a", {WORK: "7"})
        self.store_grades(other)
        self.collect(other)
        self.assertEqual(self.scores(), {"a": "1.0", "b": "2.0", "late-a": "7.0"})

    def test_other_peoples_files_are_not_overwritten(self):
        self.write("reports", {"index.html": "mine", "sources/a/x.h": "mine"})
        self.assertIn("index.html was not written by the grader", self.collect(*self.paths).stderr)
        self.write("reports", {"grades.csv": "mine"})
        self.assertIn("has other columns", self.collect(*self.paths, status=2).stderr)
        for name in ("index.html", "sources/a/x.h", "grades.csv"):
            self.assertEqual((self.out / name).read_text(), "mine")

    def test_a_mixed_folder_draws_a_warning(self):
        self.assertEqual(self.collect(*self.paths).stderr, "")
        self.course().book.amend("a", rules=1)
        self.assertIn("1 under version 1 and 1 under version 2", self.collect(*self.paths).stderr)

    def test_a_gpu_grades_again_what_was_simulated_and_not_the_reverse(self):
        self.store_grades(self.paths[0], backend="sim")
        submissions = self.take_in(*self.paths).submissions
        self.assertEqual([*map(self.course("cuda").is_graded, submissions)], [False, True])
        self.assertEqual([*map(self.course("sim").is_graded, submissions)], [True, True])
