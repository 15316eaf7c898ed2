"""Runs every test and prints one total: the unit tests, each lab's `check`, and the Python suites.

With nvcc, the first two also run on the simulator, where every kernel must then have been launched.

Usage: run_tests.py BIN_FOLDER LAB...
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from kernel_coverage import never_launched

TESTS = Path(__file__).resolve().parent
SUITES = {
    "grader": "grading",
    "simulator": "simulator",
    "command line": "cli",
    "release 795c806": "release",
    "installation": "install",
}


def run_unit_tests(binaries: Path, backend: str, chosen: str) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = [str(binaries / "unit_tests"), "--gtest_brief=1", f"--gtest_output=json:{report}"]
        command.append(f"--gtest_filter={chosen}")
        environment = {**os.environ, "CUDALABS_BACKEND": backend}
        status = subprocess.run(command, check=False, env=environment).returncode
        suites = json.loads(report.read_text())["testsuites"] if report.exists() else []
    tally: Counter[str] = Counter()
    for test in (test for suite in suites for test in suite["testsuite"]):
        if "failures" in test:
            tally["failed"] += 1
        else:
            tally["skipped" if test["result"] == "SKIPPED" else "passed"] += 1
    if status != 0 and not tally["failed"]:
        tally["failed"] = 1
    return tally


def run_check(program: Path, *options: str) -> Counter[str]:
    command = [str(program), "check", "--json", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    for line in done.stderr.splitlines():
        print(f"{' '.join([program.name, *options])}: {line}")
    if "warning: " in done.stderr:
        return Counter(failed=1)
    if done.returncode not in (0, 1) or not done.stdout:
        print(f"{program.name} check ended with status {done.returncode}")
        return Counter(failed=1)
    report = json.loads(done.stdout)
    for failure in report["failures"]:
        print("FAILED", failure)
    return Counter({outcome: report[outcome] for outcome in ("passed", "failed", "skipped")})


def run_suite(folder: Path) -> Counter[str]:
    os.environ["CUDALABS_SUITE"] = folder.name
    result = unittest.TextTestRunner().run(unittest.TestLoader().discover(str(folder)))
    # A test may fail or skip in several of its subtests, and still counts once.
    failed = {test.id().split()[0] for test, _ in result.failures + result.errors}
    skipped = {test.id().split()[0] for test, _ in result.skipped} - failed
    passed = result.testsRun - len(failed) - len(skipped)
    return Counter(passed=passed, failed=len(failed), skipped=len(skipped))


def run_coverage(log: Path) -> Counter[str]:
    missed = never_launched(log)
    for kernel in missed:
        print("NEVER LAUNCHED", kernel)
    return Counter(failed=1) if missed else Counter(passed=1)


def has_gpu(binaries: Path) -> bool:
    command = [str(binaries / "histogram"), "check", "--backend=cuda", "--case=empty"]
    return subprocess.run(command, capture_output=True, check=False).returncode != 77


def summary(tally: Counter[str]) -> str:
    return f"{tally['passed']} passed, {tally['failed']} failed, {tally['skipped']} skipped"


def main() -> int:
    sys.dont_write_bytecode = True
    os.environ.pop("CUDALABS_BACKEND", None)
    binaries = Path(sys.argv[1]).resolve()
    os.environ.update(CUDALABS_BIN=str(binaries), OMP_WAIT_POLICY="passive")
    has_nvcc = not binaries.parent.name.endswith("-cpu")
    log = binaries.parent / "launches.txt"
    log.write_text("")
    os.environ["CUDALABS_LAUNCH_LOG"] = str(log)
    # What the simulator runs is not also counted as skipped for lack of a GPU.
    native = ["--backend=cpu"] if has_nvcc and not has_gpu(binaries) else []
    # Two parts at a time. The longest go first.
    with ProcessPoolExecutor(2) as pool:
        runs = {name: pool.submit(run_suite, TESTS / folder) for name, folder in SUITES.items()}
        for lab in sys.argv[2:]:
            checks = {f"{lab} check": native}
            if has_nvcc:
                checks[f"{lab} check, simulated"] = ["--backend=sim"]
                checks[f"{lab} check, simulated sm_75"] = [
                    "--backend=sim",
                    "--sim-arch=75",
                    "--sanitizer",
                ]
            for name, options in checks.items():
                runs[name] = pool.submit(run_check, binaries / lab, *options)
        if has_nvcc:
            runs["unit tests, simulated"] = pool.submit(
                run_unit_tests, binaries, "sim", "-*WithoutGpu*"
            )
        runs["unit tests"] = pool.submit(
            run_unit_tests, binaries, "auto", "*WithoutGpu*" if native else "*"
        )
        parts = {name: run.result() for name, run in runs.items()}
    if has_nvcc:
        parts["every kernel launched"] = run_coverage(log)

    print()
    for name, tally in parts.items():
        print(f"{name} ({summary(tally)})")
    total = sum(parts.values(), Counter[str]())
    print(summary(total))
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
