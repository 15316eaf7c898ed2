"""What the command-line tests share."""

import functools
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("CUDALABS_BIN", ROOT / "build/release/bin"))
LABS = [ladder.parent.name for ladder in ROOT.glob("labs/*/ladder")]
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def run(program, *arguments, stdin=b"", env=None, **options):
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [BIN / program, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        stderr=subprocess.PIPE,
        env={**os.environ, **(env or {})},
        timeout=300,
        check=False,
        **options,
    )
    done.out = (done.stdout or b"").decode(errors="surrogateescape")
    done.err = done.stderr.decode()
    return done


@functools.cache
def has_gpu():
    return run("histogram", "check", "--backend=cuda", "--case=empty").returncode != 77


def npy(values, descr="<i4", shape=None, fortran=False, version=1):
    """The bytes of a .npy file, written without NumPy."""
    codes = dict(b1="?", i1="b", u1="B", i2="h", u2="H", i4="i", u4="I", i8="q", u8="Q")
    codes.update(f2="e", f4="f", f8="d")
    shape = (len(values),) if shape is None else shape
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    order = descr[0].replace("|", "<")
    data = struct.pack(f"{order}{len(values)}{codes[descr[1:]]}", *values)
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + data


class ProgramTest(unittest.TestCase):
    """Tests of one program, each with a folder of its own."""

    program = None
    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, contents, name="input"):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def call(self, *arguments, status=0, **options):
        done = run(self.program, *arguments, **options)
        self.assertEqual(done.returncode, status, done.out[-2000:] + done.err)
        return done

    def report(self, *arguments, **options):
        return json.loads(self.call("--json", *arguments, **options).out)

    def refused(self, arguments, *words, status=2, **options):
        done = self.call(*arguments, status=status, **options)
        self.assertEqual(done.out, "")
        for word in words:
            self.assertIn(word, done.err)


def without_note(errors):
    return re.sub(r"\Anote: the kernels run on the simulator .*\n", "", errors)


class OnCpu(ProgramTest):
    """Tests of `run` that a subclass repeats on the GPU, by mixing in OnGpu."""

    backend = "cpu"

    def call(self, *arguments, env=None, **options):
        env = {"CUDALABS_BACKEND": self.backend, **(env or {})}
        done = super().call(*arguments, env=env, **options)
        done.err = without_note(done.err)
        return done


class OnGpu:
    """Or, where there is none, on the simulator."""

    def setUp(self):
        self.backend = "cuda" if has_gpu() else "sim"
        if BIN.parent.name.endswith("-cpu"):
            self.skipTest("needs a build with nvcc")
        if self.backend == "sim" and self.id().endswith(("4_gib", "memory_is_bounded")):
            self.skipTest("too large to simulate")
        super().setUp()


def sparse_file(path, size, pieces):
    """A file of zeros that takes no room, with `pieces` (offset: bytes) written over it."""
    with open(path, "wb") as file:
        file.truncate(size)
        for offset, piece in pieces.items():
            file.seek(offset)
            file.write(piece)
    return path


def peak_mebibytes(program, *arguments):
    """The most memory that a run holds. A fresh Python starts it, so that ours does not count."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", script, BIN / program, *map(str, arguments)]
    return int(subprocess.run(command, capture_output=True, check=True).stdout) / 1024


# Tests of memory, and those of gigabytes, mean little or take long under the sanitizers.
release_only = unittest.skipUnless("release" in BIN.parent.name, "needs a release build")
