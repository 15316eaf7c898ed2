"""What the simulator's tests share."""

import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / "cli"), str(HERE.parent / "grading")]

from support import BIN, LABS, NO_GPU, ROOT, ProgramTest, run  # noqa: E402

__all__ = ["BIN", "HERE", "LABS", "NO_GPU", "ROOT", "ProgramTest", "needs_nvcc", "run"]

needs_nvcc = unittest.skipIf(BIN.parent.name.endswith("-cpu"), "needs a build with nvcc")
