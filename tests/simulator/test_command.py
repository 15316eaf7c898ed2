"""cudalabs-sim and cudalabs-nvcc, on programs and projects that know nothing of the simulator."""

import os
import pty
import re
import shutil
import signal
import subprocess
import unittest

from simulator_support import BIN, HERE, ROOT, ProgramTest, needs_nvcc

SIM, NVCC = (ROOT / "labs/simulator" / name for name in ("cudalabs-sim", "cudalabs-nvcc"))
ALONE = HERE / "alone"
HAS_BLAS = (BIN.parent / "tests/simulator/alone/blas.cu.alone.o").exists()
SOURCES = {p.name: p.read_text() for p in ALONE.glob("*.cu") if HAS_BLAS or p.stem != "blas"}
WORDS = dict(re.findall(r"^PROGRAM\((\w+)\) \{(?:  // (.*))?", "".join(SOURCES.values()), re.M))

KERNEL = """
#include <cstdio>
__global__ void square(int *x) { *x *= *x; }
int squared(int value) {
  int *x;
  if (cudaMalloc(&x, 4) != cudaSuccess) return -1;
  cudaMemcpy(x, &value, 4, cudaMemcpyHostToDevice);
  square<<<1, 1>>>(x);
  cudaMemcpy(&value, x, 4, cudaMemcpyDeviceToHost);
  return value;
}
"""
MAIN = """
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
int squared(int);
int main(int count, char **words) {
  int cards = 0;
  cudaGetDeviceCount(&cards);
  printf("%d %d\\n", cards, squared(count > 1 ? atoi(words[1]) : getchar() - '0'));
  return count > 2 ? 7 : 0;
}
"""

# It takes a letter, so that one build serves for several cases.
SEVERAL = """
__global__ void nested(int n) { if (n) nested<<<1, 1>>>(0); }
__global__ void rotate(cudaSurfaceObject_t row) {
  surf1Dwrite(surf1Dread<int>(row, (threadIdx.x + 1) % 32 * 4) + 1, row, threadIdx.x * 4);
}
__global__ void set(volatile int *flag) { *flag = 1; }
int main(int, char **words) {
  int *flag;
  const char letter = words[1][0];
  if (letter == 'n') nested<<<1, 1>>>(1);
  if (letter == 'f') cudaMallocManaged(&flag, 4), cudaFree(flag), set<<<1, 1>>>(flag);
  if (letter == 'p') {
    cudaMallocHost(&flag, 4), *flag = 0, set<<<1, 1>>>(flag);
    while (!*(volatile int *)flag && cudaGetLastError() == cudaSuccess) {}
  }
  if (letter == 's') {
    const int zeros[32] = {};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaResourceDesc resource{cudaResourceTypeArray};
    cudaArray_t &array = resource.res.array.array;
    cudaMallocArray(&array, &format, 32, 0, cudaArraySurfaceLoadStore);
    cudaMemcpy2DToArray(array, 0, 0, zeros, 128, 128, 1, cudaMemcpyHostToDevice);
    cudaSurfaceObject_t row;
    cudaCreateSurfaceObject(&row, &resource);
    rotate<<<1, 32>>>(row);
  }
}
"""


def call(*command, **settings):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **settings)


def simulate(name, *options):
    return call(SIM, *options, BIN / "alone", name, cwd=ALONE)


def lines_marked(name):
    for file, text in SOURCES.items():
        for number, line in enumerate(text.splitlines(), 1):
            if name in line.partition("//")[2].split():
                yield f"\n  {file}:{number}: "
                yield f"\n      {line.strip()}\n"


@needs_nvcc
class Programs(unittest.TestCase):
    def assert_shows(self, done, code, *parts):
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        for part in parts:
            self.assertIn(part, done.stderr)

    def test_the_right_ones_pass_in_silence(self):
        for name in (name for name in WORDS if name.startswith("right")):
            with self.subTest(name):
                done = simulate(name)
                self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_the_wrong_ones_are_named_by_their_lines(self):
        for name in (name for name in WORDS if name.startswith("wrong")):
            with self.subTest(name):
                self.assert_shows(simulate(name), 1, WORDS[name], *lines_marked(name))
                for seed in range(1, 5 if "race" in WORDS[name] else 0):
                    self.assert_shows(simulate(name, f"--seed={seed}"), 1, WORDS[name])

    def test_a_copy_of_unwritten_results_draws_one_warning(self):
        for name in (name for name in WORDS if name.startswith("warned")):
            with self.subTest(name):
                done = simulate(name)
                self.assert_shows(done, 0, WORDS[name], *lines_marked(name))
                self.assertEqual(done.stderr.count("warning: "), 1)

    def test_refused_calls_get_errors_and_warnings(self):
        for name in ("refusals", "refused_captures"):
            self.assert_shows(simulate(name), 0, "warning: CUDA refuses", *lines_marked(name))

    def test_each_error_has_cudas_description(self):
        def errors_in(pattern):
            texts = (path.read_text() for path in (ROOT / "labs/simulator").glob(pattern))
            return set(re.findall(r"\bcudaError[A-Z]\w+", "".join(texts)))

        self.assertLessEqual(errors_in("runtime/*"), errors_in("command/error_text.cpp"))

    def test_what_is_lacking_is_named(self):
        for name, function in [("unsupported", "cudaIpc"), ("unsupported_blas", "cublasSasum")]:
            if name in WORDS:
                self.assert_shows(simulate(name), 3, f"the call {function}", *lines_marked(name))

    def test_it_keeps_going_and_reports_each_line_once(self):
        done = simulate("keeps_going", "--keep-going")
        self.assert_shows(done, 1, "2 faults in all", *lines_marked("keeps_going"))
        self.assertEqual((done.stdout, done.stderr.count("out of bounds")), ("1\n", 2))
        turned_off = os.environ | {"CUDALABS_SIM_KEEP_GOING": "0"}
        for done in (simulate("keeps_going"), call(BIN / "alone", "keeps_going", env=turned_off)):
            self.assertEqual(done.stderr.count("out of bounds"), 1)

    def test_work_is_run_at_exit_and_the_code_is_the_programs(self):
        done = call(BIN / "alone", "leaves_work_and_exits")
        self.assertEqual((done.returncode, done.stdout), (42, "hello\n"))

    def test_the_hosts_own_crash_is_not_blamed_on_cuda(self):
        done = simulate("crashes")
        self.assertIn(-done.returncode, (signal.SIGSEGV, signal.SIGBUS))
        self.assertEqual(done.stderr, "")

    def test_times_are_said_once_to_mean_nothing(self):
        self.assertEqual(simulate("times_itself").stderr.count("use --counts"), 1)

    def test_a_long_run_shows_progress_on_a_terminal(self):
        terminal, end = pty.openpty()
        subprocess.run([BIN / "alone", "takes_long"], stderr=end, check=True, timeout=60)
        self.assertRegex(os.read(terminal, 4096), rb"3 s, launch 1, `fill`, block \d+ of 1")
        os.close(terminal), os.close(end)

    def test_bad_usage_names_its_cause(self):
        for arguments, cause in [
            ([], "give it a source file"),
            (["absent.cu"], "no file absent.cu"),
            ([ALONE / "calls.cu", "1000"], "own arguments come after --"),
            (["--seed"], "--seed needs a value"),
            (["--seed", "x", BIN / "alone"], 'must be an integer, not "x"'),
            (["--sim-arch=90", BIN / "alone"], "must be 75 or 80"),
            ([BIN / "simulator_programs"], "was built for a real GPU"),
        ]:
            self.assert_shows(call(SIM, *arguments), 2, cause)


@needs_nvcc
class Projects(ProgramTest):
    def setUp(self):
        super().setUp()
        self.here = self.write(KERNEL, "my kernel.cu").parent
        self.write(MAIN, "main.cpp")

    def succeeds(self, *command, **settings):
        done = call(*command, cwd=self.here, **settings)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_sources_options_and_arguments(self):
        words = ["--seed", "3", "my kernel.cu", "main.cpp", "-O2", "-arch", "sm_35", "--", "5", ""]
        before = set(self.here.iterdir())
        done = call(SIM, *words, cwd=self.here, env=os.environ | {"TMPDIR": str(self.here)})
        self.assertEqual((done.returncode, done.stdout, done.stderr), (7, "1 25\n", ""))
        self.assertEqual(set(self.here.iterdir()), before)

    def test_the_manuals_report_is_real(self):
        manual = (ROOT / "docs/simulator.md").read_text()
        source, report = re.search(r"```cuda\n(.*?)```\s*```\n(.*?)```", manual, re.S).groups()
        done = call(SIM, self.write(source, "squares.cu").name, cwd=self.here)
        self.assertEqual((done.returncode, done.stderr), (1, report))
        self.assertIn(report, (ROOT / "README.md").read_text())

    def test_a_compilers_error_is_exit_2(self):
        done = call(SIM, self.write("int main() { oops }", "bad.cpp"))
        self.assertEqual(done.returncode, 2)
        self.assertIn("oops", done.stderr)

    def test_separate_compilation(self):
        own = "static __device__ __noinline__ int own(int x) { return x + %d; }\n"
        self.write(own % 1 + "__device__ int base = 30;\n"
                   '__device__ int far(int x) { printf("a"); return own(x); }', "a.cu")  # fmt: skip
        self.write(own % 10 + "extern __device__ int base, far(int);\n"
                   '__global__ void k() { printf("b%d", own(far(base))); }\n'
                   "int main() { k<<<1, 1>>>(); }", "b.cu")  # fmt: skip
        options = ["-rdc=true", "-arch=sm_90", "-include", "cstdio"]
        self.succeeds(NVCC, "-c", "a.cu", "b.cu", *options)
        self.succeeds(NVCC, "-dlink", "a.o", "b.o", "-o", "linked.o")
        self.succeeds("g++", "a.o", "b.o", "linked.o", "-ldl")
        self.assertEqual(self.succeeds("./a.out"), "ab41")

    def test_rarer_programs_get_their_verdicts(self):
        self.succeeds(NVCC, self.write(SEVERAL, "several.cu").name, "-rdc=true")
        for letter, code, words in [
            ("n", 3, "does not support dynamic parallelism"),
            ("s", 1, "a race on byte"),
            ("f", 1, "a use of freed memory"),
            ("p", 0, ""),
        ]:
            with self.subTest(letter):
                done = call(SIM, "a.out", letter, cwd=self.here)
                self.assertEqual(done.returncode, code, done.stderr)
                self.assertIn(words, done.stderr)

    def test_a_program_that_needs_the_driver_is_named(self):
        self.write("int cuInit(int flags) { return flags; }", "driver.c")
        self.write("int cuInit(int); int main() { return cuInit(0); }", "user.c")
        self.succeeds("cc", "-shared", "-Wl,-soname,libcuda.so.1", "driver.c", "-o", "libcuda.so")
        done = call(SIM, "user.c", "-L.", "-lcuda", cwd=self.here)
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertRegex(done.stderr, "does not support the (driver API|call cuInit)")

    @unittest.skipUnless(shutil.which("cmake"), "needs CMake")
    def test_cmake_with_a_shared_library_and_nvidias_runtime(self):
        self.write(
            "cmake_minimum_required(VERSION 3.18)\nproject(own CXX CUDA)\n"
            'find_package(CUDAToolkit REQUIRED)\nadd_library(kernel SHARED "my kernel.cu")\n'
            "add_executable(own main.cpp)\ntarget_link_libraries(own kernel CUDA::cudart_static)\n",
            "CMakeLists.txt",
        )
        self.succeeds("cmake", "-B", "build", f"-DCMAKE_CUDA_COMPILER={NVCC}")
        self.succeeds("cmake", "--build", "build")
        self.assertEqual(self.succeeds("build/own", input="3"), "1 9\n")


if __name__ == "__main__":
    unittest.main()
