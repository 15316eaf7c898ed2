"""Runs every test and prints one total: the unit tests, each lab's `check`, and the Python suites.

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

TESTS = Path(__file__).resolve().parent
SUITES = {
    "grader": "grading",
    "command line": "cli",
    "release 795c806": "release",
    "installation": "install",
}


def run_unit_tests(binaries: Path) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = [str(binaries / "unit_tests"), "--gtest_brief=1", f"--gtest_output=json:{report}"]
        status = subprocess.run(command, check=False).returncode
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


def run_check(program: Path) -> Counter[str]:
    done = subprocess.run([str(program), "check", "--json"], stdout=subprocess.PIPE, check=False)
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


def summary(tally: Counter[str]) -> str:
    return f"{tally['passed']} passed, {tally['failed']} failed, {tally['skipped']} skipped"


def main() -> int:
    sys.dont_write_bytecode = True
    os.environ.pop("CUDALABS_BACKEND", None)
    binaries = Path(sys.argv[1]).resolve()
    os.environ.update(CUDALABS_BIN=str(binaries), OMP_WAIT_POLICY="passive")
    # Two parts at a time. The longest go first.
    with ProcessPoolExecutor(2) as pool:
        runs = {name: pool.submit(run_suite, TESTS / folder) for name, folder in SUITES.items()}
        for lab in sys.argv[2:]:
            runs[f"{lab} check"] = pool.submit(run_check, binaries / lab)
        runs["unit tests"] = pool.submit(run_unit_tests, binaries)
        parts = {name: run.result() for name, run in runs.items()}

    print()
    for name, tally in parts.items():
        print(f"{name} ({summary(tally)})")
    total = sum(parts.values(), Counter[str]())
    print(summary(total))
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
