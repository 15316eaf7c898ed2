"""What students are given, and what Gradescope is."""

import json
import re
import shutil
import subprocess
import unittest
import zipfile

from grading_support import (
    BUILD,
    NO_GPU,
    ROOT,
    GraderTest,
    gpu_architecture,
    has_gpu,
    kit_of,
    make,
    needs_kit,
    slow,
)

# isort: split
from grader.labs import find_lab, lab_names
from grader.ladder import read_ladder
from handout.write import handout as handout_files


class Handouts(GraderTest):
    def unpack(self, lab):
        make("handout", f"LAB={lab}", f"HANDOUT={self.folder}/made/{lab}")
        shutil.unpack_archive(self.folder / f"made/{lab}.tar.gz", self.folder)
        return self.folder / lab

    def test_they_hold_no_solution_and_little_else(self):
        for lab in lab_names():
            handout = self.unpack(lab)
            texts = {path: path.read_text() for path in handout.rglob("*") if path.is_file()}
            kernels = [path.name for path, text in texts.items() if "__global__ void" in text]
            self.assertCountEqual(kernels, ["kernels.cu", "toolkit.py"])  # Its probe is empty.
            self.assertEqual(list(handout.rglob("cpu_*")), [])
            to_read = [texts[path] for path in texts if not {"simulator", "make"} & {*path.parts}]
            self.assertLess(sum(text.count("\n") for text in to_read), 3000)
            readme = texts[handout / "README.md"]
            for rung in read_ladder(ROOT / f"labs/{lab}/ladder/rungs.ini"):
                self.assertIn(rung.hint, readme)
            for link in re.findall(r"\]\((.+?)\)", readme):
                self.assertTrue((handout / link).exists(), link)

    def test_they_hold_every_header_of_ours_that_they_include(self):
        for lab in lab_names():
            handout = self.unpack(lab)
            for path in (file for kind in ("c*", "h") for file in handout.rglob(f"*.{kind}")):
                for name in re.findall(r'^#include "(.+?\.(?:h|cuh))"', path.read_text(), re.M):
                    places = (folder / name for folder in (path.parent, handout, handout / "labs"))
                    self.assertTrue(any(place.exists() for place in places), (path, name))

    def program(self, lab, *arguments, **options):
        command = [self.folder / lab / lab, *arguments]
        return subprocess.run(command, capture_output=True, text=True, **options)

    def climb(self, lab):
        """The stub builds and fails. Each rung, copied over it, builds and passes."""
        handout = self.unpack(lab)
        # To save time, it borrows this tree's simulator. test_students.py builds a handout's own.
        objects = (BUILD / "build/joined/labs/simulator").glob("*.cpp.o")
        objects = (path for path in objects if path.name != "views.cpp.o")  # It is linked anyway.
        built_simulator = f"SIMULATOR_OBJECTS={' '.join(map(str, objects))}"
        make("build/release/runtime_calls.inc", folder=handout)
        make("werror=1", built_simulator, folder=handout)
        for command in ([], ["check"], ["bench"]):
            done = self.program(lab, *command, env=NO_GPU)
            self.assertEqual((done.returncode, done.stdout), (77, ""))
        run = ["--iterations=1"] + ["--backend=sim", "--case=random-1"] * (not has_gpu())
        done = self.program(lab, *run)
        self.assertEqual((done.returncode, done.stdout[-16:]), (1, "    Test FAILED\n"))

        for rung in sorted(ROOT.glob(f"labs/{lab}/ladder/*.cu")):
            with self.subTest(rung.name):
                (handout / find_lab(lab).solution).write_bytes(rung.read_bytes())
                make("werror=1", built_simulator, folder=handout)
                done = self.program(lab, *run)
                if "wgmma" in rung.name and gpu_architecture() != 90:
                    self.assertIn("not supported", done.stderr)
                else:
                    self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @slow
    @needs_kit
    def test_histogram_rungs(self):
        self.climb("histogram")

    @slow
    @needs_kit
    def test_charcount_rungs(self):
        self.climb("charcount")

    @slow
    @needs_kit
    def test_search_rungs(self):
        self.climb("search")

    @slow
    @needs_kit
    def test_matmul_rungs(self):
        self.climb("matmul")

    @slow
    @needs_kit
    def test_mode_rungs(self):
        self.climb("mode")


class Gradescope(GraderTest):
    @needs_kit
    def test_the_autograder_writes_its_results(self):
        rubric = self.write("own", {"rubric.ini": "[points]\nsanitizers = 7"}) / "rubric.ini"
        make("gradescope", "LAB=histogram", f"RUBRIC={rubric}", "BACKEND=sim")
        # Lays it out as Gradescope does, with the kit that setup.sh would build.
        source = self.folder / "source"
        with zipfile.ZipFile(ROOT / "build/gradescope/histogram.zip") as archive:
            archive.extractall(source)
        self.assertTrue((source / "setup.sh").exists())
        shutil.copy(source / "run_autograder", self.folder)
        shutil.copytree(kit_of("histogram"), source / "kit")
        self.write("submission", {"opt_2dhisto.cu": "#error unfinished"})

        subprocess.run(["bash", self.folder / "run_autograder"], check=True, capture_output=True)
        result = json.loads((self.folder / "results/results.json").read_text())
        self.assertEqual((result["score"], result["tests"][-1]["max_score"]), (0, 7))
        self.assertIn("#error unfinished", result["output"])
        seed = (ROOT / "build/gradescope/histogram.seed").read_text()
        self.assertEqual((self.folder / "results/reports/.seed").read_text(), seed)

        # What is ungraded must show as the autograder's error.
        shutil.rmtree(self.folder / "results")
        (self.folder / "submission/opt_2dhisto.cu").rename(self.folder / "submission/work.rar")
        done = subprocess.run(["bash", self.folder / "run_autograder"], capture_output=True)
        self.assertIn(b"work.rar is not a zip", done.stdout)
        self.assertFalse((self.folder / "results/results.json").exists())

    def test_the_number_of_bins_goes_into_the_zip_and_the_handout(self):
        self.assertIn("4096 bins", handout_files("histogram", histo="64 64 6")["README.md"])
        make("gradescope", "HISTO=64 64 6")
        settings = (ROOT / "build/gradescope/histogram/settings.sh").read_text()
        self.assertIn('HISTO="64 64 6"', settings)
        make("handout", "HISTO=64 64 6", f"HANDOUT={self.folder}/histogram")
        self.assertIn("HISTO := 64 64 6\n", (self.folder / "histogram/Makefile").read_text())


if __name__ == "__main__":
    unittest.main()
