"""How make gets nvcc and calls it, with stand-ins for pip, conda, nvcc and the driver."""

import os
import shutil
import subprocess
import sys
import unittest
from unittest import skipIf

from support import BIN, ROOT, ProgramTest

MAKEFILE = """
all run test: ; @echo "nvcc: [$(NVCC)], on PATH: <$$(command -v nvcc)>"
include labs/common/make/toolchain.mk
include labs/common/make/options.mk
"""
# It compiles only for the versions in $SUITS.
NVCC = """#!/bin/sh
case "$SUITS " in *"VERSION "*) ;; *) echo 'math.h(1): error: no rsqrt' >&2; exit 1;; esac
"""
PACKAGES = f"""
import pathlib, re
def unpack(folder, package):
    nvcc = pathlib.Path(folder, "bin/nvcc")
    nvcc.parent.mkdir(parents=True)
    nvcc.write_text({NVCC!r}.replace("VERSION", re.search(r"\\d+\\.\\d+", package)[0]))
    nvcc.chmod(0o755)
"""
PIP = """
import os, sys, packages
if "--version" not in sys.argv and "OFFLINE" in os.environ:
    sys.exit("Temporary failure in name resolution")
if "index" in sys.argv:
    print("Available versions: 13.10.0, 13.2.1, 13.2.0, 13.1.2.0, 13.0.3.0, 12.9.1, 11.8.0")
if sys.argv[-1].startswith("cuda-toolkit["):
    packages.unpack(sys.argv[-2] + "/nvidia/cu13", sys.argv[-1])
"""
RATTLER = """
import packages
class VirtualPackage:
    detect = list
async def solve(channels, wanted, **_): return wanted
async def install(records, folder, **_): packages.unpack(folder, records[0])
"""
ANY = "12.4 12.6 12.8 12.9 13.0 13.1 13.2"


class WithDriver(ProgramTest):
    def library(self, name, source="", *flags):
        command = ["cc", "-shared", "-fPIC", "-xc", "-", *flags, "-o", self.folder / name]
        subprocess.run(command, input=source, text=True, check=True)

    def driver(self, version):
        self.library(
            "libcuda.so.1", f"int cuDriverGetVersion(int *v) {{ return !(*v = {version}); }}"
        )


class GettingNvcc(WithDriver):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "labs/common/make", self.folder / "labs/common/make")
        self.write(MAKEFILE, "Makefile")
        for name, text in {"pip": PIP, "packages": PACKAGES, "rattler": RATTLER}.items():
            self.write(text, f"{name}.py")
        for tool in ("make", "echo", "ls", "nproc", "rm", "sed", "tr", "true"):
            (self.folder / tool).symlink_to(shutil.which(tool))
        self.driver(0)

    def make(self, *words, status=0, **variables):
        variables |= dict.fromkeys(("PATH", "PYTHONPATH", "LD_LIBRARY_PATH"), str(self.folder))
        done = subprocess.run(
            ["make", f"PYTHON={sys.executable}", "CXX=true", "CUDA_HOMES=", *words],
            cwd=self.folder,
            env={"SUITS": ANY} | variables,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def installed(self):
        return [path.parents[1].name for path in self.folder.glob("build/**/nvcc")]

    def test_the_version_suits_the_compiler_and_the_driver(self):
        for driver, suits, version, advice in [
            (0, ANY, "13.0", ""),
            (0, "13.2 13.10", "13.2", ""),
            (13020, ANY, "13.0", ""),
            (13000, "13.1", "13.1", "not this nvcc's PTX"),
            (12080, ANY, "12.8", ""),
            (12070, ANY, "12.6", ""),
            (12020, ANY, "12.4", "is for CUDA 12.2, and this nvcc is CUDA 12.4"),
            (12090, "13.0", "13.0", "580"),
            (11080, ANY, "13.0", "--backend sim"),
        ]:
            with self.subTest(driver=driver, suits=suits):
                self.driver(driver)
                said = self.make("toolkit", SUITS=suits)
                self.assertEqual(self.installed(), [f"cuda-{version}"])
                self.assertIn(advice, said)
                self.assertEqual("driver" in said, bool(advice))

    def test_a_version_can_be_named_and_a_failure_keeps_it(self):
        self.make("toolkit", "CUDA=12.6")
        self.assertIn("such as 12.4", self.make("toolkit", "CUDA=new", status=2))
        said = self.make("toolkit", SUITS="", status=2)
        self.assertIn("no rsqrt", said)
        self.assertIn("CXX=", said)
        self.assertEqual(self.installed(), ["cuda-12.6"])

    def test_without_a_compiler_nothing_is_downloaded(self):
        self.assertNotIn("Getting", self.make("toolkit", "CXX=missing", status=2))

    def test_running_and_testing_get_it_once(self):
        for goal in ("run", "test"):
            shutil.rmtree(self.folder / "build", ignore_errors=True)
            said = self.make("clean", goal)
            self.assertIn("NVCC= declines", said)
            self.assertIn("cuda-13.0/bin/nvcc]", said)
            self.assertEqual(self.installed(), ["cuda-13.0"])
        self.assertIn("cuda-13.0/bin/nvcc>", said)
        self.assertNotIn("Getting", self.make("run"))

    def test_nothing_else_gets_it(self):
        for words in ([], ["clean"], ["run", "NVCC="], ["-n", "run"]):
            self.assertNotIn("Getting", self.make(*words))
        self.assertNotIn("Getting", self.make("run", NVCC=""))

    def test_a_failed_download_says_why_and_leaves_the_cpu_path(self):
        said = self.make("run", OFFLINE="1")
        for words in ("name resolution", "building the CPU paths alone", "nvcc: []"):
            self.assertIn(words, said)
        self.assertEqual(list(self.folder.glob("build/*")), [])


class WithoutNvcc(ProgramTest):
    def test_the_classic_run_passes_on_the_cpu(self):
        done = subprocess.run(
            ["make", "run", "NVCC=", f"BUILD={self.folder}", "OPTIMIZE=-O0", "ARGS=--iterations=1"],
            cwd=ROOT,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
        )
        self.assertIn("Test PASSED", done.stdout, done.stderr)


class SimulatorsPtx(ProgramTest):
    UNDEFINED = 'a.cu(3): error: identifier "__reduce_or_sync" is undefined'
    KILLED = "nvcc error   : 'cicc' died due to signal 9 (Kill signal)"

    def compile(self, fails_for, error, source=""):
        """With an nvcc that fails if an argument matches the pattern, and else lists them."""
        self.write(source, "a.cu")
        nvcc = f'case "$*" in {fails_for}) echo "$ERROR" >&2; exit 2;; esac; echo "$*" > a.o'
        script = ROOT / "labs/common/make/with_ptx.sh"
        command = ["sh", script, "compute_75 compute_80", "a.cu", "log", "sh", "-c", nvcc, "nvcc"]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | {"ERROR": error},
            capture_output=True,
            text=True,
        )
        self.assertIn(error, done.stderr)
        return done

    def test_a_kernel_for_a_newer_gpu_builds_with_a_warning(self):
        done = self.compile("*_75*", self.UNDEFINED)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "warning: a.cu needs a newer GPU.* sm_75")
        built = (self.folder / "a.o").read_text()
        self.assertEqual(built, "-gencode arch=compute_80,code=compute_80\n")

    def test_any_other_error_stops_the_build(self):
        self.write("#if __CUDA_ARCH__ == 750", "b.cuh")
        for fails_for, error, source in [
            ("*", self.UNDEFINED, ""),
            ("*_75*", self.UNDEFINED, "#if __CUDA_ARCH__ == 750"),
            ("*_75*", 'b.cuh(2): error: expected a ";"', ""),
            ("*_75*", self.KILLED, ""),
        ]:
            with self.subTest(error=error, source=source):
                done = self.compile(fails_for, error, source)
                self.assertEqual((done.returncode, done.stderr.count(error)), (1, 1))


@skipIf(BIN.parent.name.endswith("-cpu"), "needs a build with nvcc")
class BadDrivers(WithDriver):
    program = "histogram"

    def refused_with(self, *words):
        env = {"LD_LIBRARY_PATH": str(self.folder)}
        self.refused(["--width=9", "--height=9"], *words, "--backend sim", status=3, env=env)
        self.call("check", "--backend=sim", "--variant=opt", "--case=empty", env=env)

    def test_one_that_is_too_old(self):
        self.driver(11080)
        built = self.report("bench", "--backend=cpu", "--case=padding", "--iterations=1")["toolkit"]
        self.refused_with("is for CUDA 11.8", f"program's CUDA {built}", "Update the driver")

    def test_one_that_does_not_load(self):
        self.write("junk", "libcuda.so.1")
        self.refused_with("libcuda.so.1: file too short")
        self.library("libgone.so")
        self.library("libcuda.so.1", "", "-Wl,--no-as-needed", f"-L{self.folder}", "-lgone")
        (self.folder / "libgone.so").unlink()
        self.refused_with("libgone.so: cannot open")
        self.library("libcuda.so.1")
        self.refused_with("not a driver")


if __name__ == "__main__":
    unittest.main()
