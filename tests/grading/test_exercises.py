"""A course's own exercise: from its folder to a run, a handout and grades."""

import os
import re
import shutil
import subprocess
import unittest
import zipfile

from grading_support import BUILD, KITS, NO_GPU, ROOT, GraderTest, edited, make, needs_kit, slow

# isort: split
from grader.errors import BadUsage
from grader.labs import find_lab
from handout.own_exercise import files_for_make
from handout.write import handout

EXAMPLES = ROOT / "labs/grading/examples"

# It spoils one element of a right sum, in the way that the environment says.
SPOILING = {
    "size_t size) {\n  const size_t i": "size_t size, int how) {\n  const size_t i",
    "if (i < size) sum[i] = a[i] + b[i];": """
  if (i >= size || (i == 5 && how == 1)) return;
  const float errors[] = {0, 0, NAN, 1e-3F, 5e-7F};
  const float error = i == 5 ? errors[how] : i == 4 && how == 3 ? 5e-4F : 0;
  sum[i] = (a[i] + b[i]) * (1 + error);""",
    "(a, b, sum, size);": '(a, b, sum, size, atoi(getenv("HOW")));',
}


def example(name):
    folder = EXAMPLES / name
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def without(files, name):
    return {each: text for each, text in files.items() if each != name}


class Folders(GraderTest):
    def test_an_example_is_at_most_130_lines(self):
        for folder in EXAMPLES.iterdir():
            files = without(example(folder.name), f"opt_{folder.name}.cu")
            own = [text for name, text in files.items() if not re.match("ladder|statement", name)]
            self.assertLessEqual("".join(own).count("\n"), 130)
        self.assertIn(example("vector_add")["cases.cpp"], (ROOT / "docs/exercises.md").read_text())

    def test_a_mistake_names_the_file_and_what_is_missing(self):
        scan, blur = example("scan"), example("blur")
        mistakes = {
            f"{name} is missing": without(scan, name) for name in scan if name != "opt_scan.h"
        }
        mistakes |= {
            "one header opt_X.h, which declares opt_X, but has none": without(scan, "opt_scan.h"),
            "has opt_old.h, opt_scan.h": {**scan, "opt_old.h": ""},
            "starter.cu: the function opt_scan_workspace_bytes is": edited(
                scan, ("size_t opt_scan_workspace_bytes(size_t size) { return 0; }", "")
            ),
            "cases.cpp: the function this_exercise is": edited(scan, ("::this_", "::my_")),
            "statement.md: save it as UTF-8": {**scan, "statement.md": b"caf\xe9"},
            r"rungs.ini needs the sections \[direct\], \[opt\]": without(blur, "ladder/rungs.ini"),
            r"rungs.ini: \[opt\] needs idea": edited(blur, ("hint = Each", "tip = Each")),
            "rungs.ini: it has no sections": {**blur, "ladder/rungs.ini": ""},
            "name a rung as in": {**blur, "ladder/naive.cu": blur["opt_blur.cu"]},
            "util.h: rename it": {**scan, "util.h": ""},
            "cases.cpp: it includes more/sizes.h, which is no part": edited(
                scan | {"more/sizes.h": ""}, ("using namespace", '#include "more/sizes.h"\nusing')
            ),
            "includes a solution": edited(
                scan, ("using namespace", '#include "opt_scan.cu"\nusing')
            ),
        }
        for number, (words, files) in enumerate(mistakes.items()):
            with self.subTest(words), self.assertRaisesRegex(BadUsage, words):
                handout(str(self.write(f"lab{number}", files)))
        for name in ("mode", "run", "common", "my lab"):
            self.assertRaisesRegex(BadUsage, "rename", find_lab, str(self.write(name, scan)))
        self.assertRaisesRegex(BadUsage, "give only its name", find_lab, str(ROOT / "labs/mode"))

    def test_files_saved_on_other_systems_give_the_same_lab(self):
        clean = example("blur")
        saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in clean.items()}
        for name in ("opt_blur.h", "ladder/rungs.ini"):
            saved[name] = clean[name].replace("\n", "\r")
        saved["statement.md"] = saved["statement.md"][1:].encode("utf-16")
        folders = [str(self.write(f"{n}/blur", files)) for n, files in enumerate([clean, saved])]
        self.assertEqual(*map(handout, folders))
        self.assertEqual(*(files_for_make(find_lab(each)).keys() for each in folders))

    def test_comments_do_not_decide_whether_there_is_a_workspace(self):
        remark = ("const uint32_t *values,", "const uint32_t *values /* (size) */,")
        old = ("#pragma once", "#pragma once\n// It was opt_blur(void *workspace).")
        for name, edit, words in [("scan", remark, "_bytes);"), ("blur", old, "no_workspace);")]:
            lab = find_lab(str(self.write(name, edited(example(name), edit))))
            self.assertIn(words, files_for_make(lab)["harness/lab.h"])

    def test_a_comment_in_the_ladder_is_no_part_of_its_value(self):
        plain = edited(example("blur"), ("a right answer", "a right answer; C#"))
        noted = edited(plain, ("each pixel\n", "each pixel  # Too easy?\n"), ("> 0", "> 0 # Any."))
        ladders = [
            find_lab(str(self.write(f"v{n}", it))).rungs for n, it in enumerate([plain, noted])
        ]
        self.assertEqual(*ladders)
        self.assertIn("answer; C#, though", ladders[1][0].gain)

    def test_a_handout_has_no_solution_and_no_path(self):
        files = example("blur") | {"secret.cuh": "__global__ void secret();", "notes.txt": "secret"}
        files = edited(
            files, ("constexpr int tile_side", '#include "secret.cuh"\nconstexpr int tile_side')
        )
        files["statement.md"] += "It costs $5, or $$x^2$$ ${bins}.\n"
        given = handout(str(self.write("week-3", files)))
        self.assertEqual(given["opt_blur.cu"], files["starter.cu"])
        self.assertIn("$5, or $$x^2$$ ${bins}", given["README.md"])
        for name, text in given.items():
            self.assertNotRegex(text, rf"void secret|loaded_side|void blur\(|{self.folder}", name)
        for link in re.findall(r"\]\((.+?)\)", given["README.md"]):
            self.assertIn(link, given)

    def test_the_autograder_has_the_exercise(self):
        folder = self.write("a course/quiz", example("scan"))
        make("gradescope", f"LAB={folder}", "BACKEND=sim", f"AUTOGRADER={self.folder}/quiz")
        with zipfile.ZipFile(self.folder / "quiz.zip") as archive:
            self.assertIn(b"LAB=$SOURCE/exercise/quiz\n", archive.read("settings.sh"))
            for name, text in example("scan").items():
                self.assertEqual(archive.read(f"exercise/quiz/{name}").decode(), text)


@needs_kit
class Built(GraderTest):
    def check(self, name, *words, **variables):
        command = [BUILD / "exercises" / name, "check", "--backend=sim", *words]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def test_floats_are_compared_within_the_tolerance(self):
        files = edited(example("vector_add"), ("absolute = 0", "absolute = 1e-9"))
        solution = edited({"opt_vector_add.cu": files["opt_vector_add.cu"]}, *SPOILING.items())
        make("lab", f"LAB={self.write('spoiled', files | solution)}")
        for how, (status, words) in {
            1: (1, "sum[5] was never written"),
            2: (1, "nan, but should be"),
            3: (1, "(the worst of 2 wrong elements)"),
            4: (0, "0 failed"),
        }.items():
            code, output = self.check("spoiled", "--case=whole-blocks", HOW=str(how))
            self.assertEqual(code, status, output)
            self.assertIn(words, output)
            self.assertEqual("sum[5] " in output, status == 1)

    def test_a_reference_is_blamed_for_an_unwritten_integer_but_not_for_one_like_poison(self):
        files = edited(example("scan"), ("1, largest", "largest, largest"), ("1000", "0xa5a5a5a5"))
        lazy = edited(
            {"ref_scan.cpp": files["ref_scan.cpp"]}, ("*total =", "if (size < 9) *total =")
        )
        make("lab", f"LAB={self.write('lazy', files | lazy)}")
        self.assertEqual(self.check("lazy", "--case=one")[0], 0)
        code, output = self.check("lazy", "--case=one-past-a-warp")
        self.assertEqual(code, 2, output)
        self.assertIn("the reference is at fault: total was never written", output)

    @slow
    def test_from_a_folder_to_grades(self):
        files = example("scan")
        folder = self.write("a course/week-2", files)
        make("handout", f"LAB={folder}", f"HANDOUT={self.folder}/made/week-2")
        self.assertTrue((self.folder / "made/week-2.ipynb").exists())
        kit = KITS / str(os.getpid()) / "week-2"
        make("kit", f"LAB={folder}", f"KIT={kit}")
        right = {"opt_scan.cu": files["opt_scan.cu"]}
        wrong = {
            "starter": ("total was never written", {"opt_scan.cu": files["starter.cu"]}),
            "inclusive": ("but should be 0", edited(right, ("sum - value", "sum"))),
            "early": ("before its start", edited(right, ("*total =", "total[-1] = *total ="))),
        }
        submissions = {"right": right} | {name: its for name, (_, its) in wrong.items()}
        paths = [self.write(name, its) for name, its in submissions.items()]
        self.grade(*paths, "--backend=sim", lab=folder, kit=kit)
        self.assert_passed("right")
        self.assertEqual(self.result("right")["extra_data"]["lab"], "week-2")
        self.assert_caught(wrong)

    @slow
    def test_a_handout_is_refused_unless_the_solution_passes_and_the_starter_fails(self):
        files = example("vector_add")
        for words, changed in {
            "opt_vector_add.cu does not pass": edited(files, ("if (i < size) sum", "sum")),
            "starter.cu does not fail": files | {"starter.cu": files["opt_vector_add.cu"]},
            "needs a .tolerance": edited(files, (".tolerance = Tolerance", "// ")),
            r"gives \(const double \*": edited(files, ("<float>(size", "<double>(size")),
            "cases.cpp: a case gives": edited(files, ("{size}},", "{size}}," + " size," * 6)),
            "the reference is at fault": edited(files, ("size_t i = 0", "size_t i = 1")),
        }.items():
            with self.subTest(words), self.assertRaisesRegex(AssertionError, words):
                make(
                    "handout", f"LAB={self.write('flawed', changed)}", f"HANDOUT={self.out}/flawed"
                )
        self.assertFalse(self.out.exists())

    @slow
    def test_each_examples_handout_fails_and_then_passes(self):
        for name in (folder.name for folder in EXAMPLES.iterdir()):
            given = self.folder / name
            make("handout", f"LAB={EXAMPLES / name}", f"HANDOUT={given}")
            for verdict in ("Test FAILED", "Test PASSED"):
                command = ["make", "-C", given, "run", "werror=1"]
                done = subprocess.run(
                    command, env=os.environ | NO_GPU, capture_output=True, text=True
                )
                self.assertIn(verdict, done.stdout, done.stderr)
                shutil.copy(EXAMPLES / name / f"opt_{name}.cu", given)


if __name__ == "__main__":
    unittest.main()
