"""The small programs in programs/: the right ones pass, and each wrong one gets its report."""

import re
import unittest

from simulator_support import HERE, ROOT, needs_nvcc, run

SOURCES = {path: path.read_text() for path in (HERE / "programs").glob("*.cu")}
WORDS = dict(re.findall(r"^PROGRAM\((\w+)\) \{(?:  // (.*))?", "".join(SOURCES.values()), re.M))
BUILDS = [("simulator_programs", 80), ("simulator_programs", 75), ("simulator_programs_debug", 80)]


def named(prefix):
    return [name for name in WORDS if name.startswith(prefix)]


def lines_marked(name):
    """As a report shows them: the place, and then the source."""
    for path, text in SOURCES.items():
        for number, line in enumerate(text.splitlines(), 1):
            if name in line.partition("//")[2].split():
                yield f"{path.relative_to(ROOT)}:{number}: block "
                yield f"\n      {line.strip()}\n"


def simulate(name, seed=0, build=BUILDS[0]):
    return run(build[0], name, build[1], seed, cwd=ROOT)


@needs_nvcc
class Programs(unittest.TestCase):
    def test_the_right_ones_pass_in_silence(self):
        for name in named("right"):
            for build in BUILDS:
                with self.subTest(name, build=build):
                    for seed in range(5):
                        done = simulate(name, seed, build)
                        self.assertEqual((done.returncode, done.err), (0, ""), done.out)

    def test_a_long_loop_is_no_hang(self):
        for name in named("slow"):
            with self.subTest(name):
                done = simulate(name)
                self.assertEqual((done.returncode, done.err), (0, ""), done.out)

    def test_a_harmless_racing_read_draws_one_warning(self):
        for name in named("warned"):
            for build in BUILDS:
                with self.subTest(name, build=build):
                    done = simulate(name, build=build)
                    self.assertEqual(done.returncode, 0, done.out)
                    self.assertEqual(done.err.count("warning: a read that races"), 1)

    def assert_reported(self, name, done):
        self.assertEqual(done.returncode, 1, done.err)
        for expected in (WORDS[name], *lines_marked(name)):
            self.assertIn(expected, done.out)
        self.assertLessEqual(done.out.count("\n"), 7)

    def test_the_wrong_ones_fail_on_every_seed(self):
        for name in named("wrong"):
            with self.subTest(name):
                for seed in range(1 if WORDS[name] == "a hang" else 20):
                    self.assert_reported(name, simulate(name, seed))

    def test_a_debug_build_gets_the_same_reports(self):
        for name in named("wrong"):
            with self.subTest(name):
                self.assert_reported(name, simulate(name, build=BUILDS[2]))

    def test_each_litmus_test_is_judged_rightly_on_every_seed(self):
        for program in ("litmus", "litmus_debug"):
            done = run(program, 20, cwd=ROOT)
            self.assertEqual(done.returncode, 0, done.out)

    def test_the_seed_decides_the_report(self):
        reports = [simulate("wrong_clearing", seed // 2).out for seed in range(16)]
        self.assertEqual(reports[0::2], reports[1::2])
        self.assertGreater(len(set(reports)), 1)

    def test_what_is_unsupported_is_named_and_no_fault(self):
        for name in named("unsupported"):
            done = simulate(name)
            self.assertEqual((done.returncode, done.out), (3, ""))
            self.assertIn(f"does not support {WORDS[name]}", done.err)

    def test_a_device_pointer_on_the_host_is_explained(self):
        done = simulate("crash_on_host")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("a device pointer on the host", done.err)

    def test_printf(self):
        self.assertEqual(simulate("right_printf").out, "33 is odd,  0.50% of 1099511627776\n")

    def test_bad_textures_and_arrays_get_cudas_errors(self):
        done = simulate("refused_textures")
        self.assertEqual((done.returncode, done.out), (0, ""))
        self.assertIn("linear filtering of integers needs", done.err)

    def test_a_null_pointer_for_a_result_gets_cudas_error(self):
        done = simulate("refused_null_pointers")
        self.assertEqual((done.returncode, done.out), (0, ""))
        self.assertIn("cudaMallocPitch: argument 2 is a null pointer", done.err)

    def test_it_refuses_what_a_gpu_refuses(self):
        done = simulate("refusals")
        self.assertIn("has gridDim.x = 0", done.err)
        recorded = (HERE / "recorded/refusals.txt").read_text()
        # Before CUDA 13, a bad shape had an error of its own.
        self.assertEqual(done.out.replace("InvalidConfiguration", "InvalidValue"), recorded)


if __name__ == "__main__":
    unittest.main()
