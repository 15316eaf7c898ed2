"""Installs as a user would, then builds and runs the examples of docs/library.md."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUDALABS_BIN", ROOT / "build/release/bin")).parent
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
INSTALL, WITH_PKG_CONFIG, WITH_CMAKE = (text for kind, text in BLOCKS if kind == "sh")
LABS = sorted(path.parent.name for path in ROOT.glob("labs/*/ladder"))


@unittest.skipUnless(BUILD.name == "release", "needs a release build with nvcc")
class Install(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)

    def shell(self, script, folder=None, check=True):
        environment = {**os.environ, "HOME": str(self.home), "MAKEFLAGS": ""}
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=folder or self.home,
            env=environment,
            capture_output=True,
            text=True,
        )
        self.assertTrue(done.returncode == 0 or not check, done.stdout + done.stderr)
        return done

    def needs(self, program):
        if shutil.which(program) is None:
            self.skipTest(f"needs {program}")

    def lend_objects(self, tree):
        """This saves minutes. A source or a header that the tree lacks still fails the build."""
        if os.environ.get("CUDALABS_FRESH"):
            return
        self.shell(f"cd '{ROOT}'; cp -r --parents build/joined build/release/flags* '{tree}'")
        self.shell(f"cd '{ROOT}'; cp --parents $(find build/release -name '*.[od]') '{tree}'")

    def try_examples(self, commands, folder):
        for kind, text in BLOCKS:
            if kind != "sh":
                (self.home / text.split()[1]).write_text(text)
        self.shell(commands)
        self.assertEqual(self.shell(f"{folder}/host").stdout, "2 occurs 2 times\n")
        self.assertEqual(self.shell(f"{folder}/weights").stdout, "2, 25 and 99\n")
        self.assertEqual(self.shell(f"{folder}/columns").stdout, "4 and 2 win\n")
        self.assertEqual(self.shell(f"{folder}/keywords").stdout, "she at 1\nhers at 2\nhe at 2\n")
        probe = self.shell(".local/bin/cudalabs-mode check --backend=cuda --case=ties", check=False)
        if probe.returncode == 77:
            self.assertEqual(self.shell(f"{folder}/device", check=False).returncode, 1)
        else:
            self.assertEqual(self.shell(f"{folder}/device").stdout, "2 low and 3 high\n")

    def test_from_the_archive_with_pkg_config(self):
        self.needs("pkg-config")
        archive = self.shell("make --no-print-directory dist", ROOT).stdout.split()[-1]
        self.shell(f"tar xf '{ROOT / archive}'")
        [tree] = self.home.iterdir()
        self.assertEqual(
            [path for path in tree.rglob("*") if path.name in ("build", "__pycache__")], []
        )
        self.lend_objects(tree)
        self.shell(INSTALL, tree)
        self.shell('make install DESTDIR="$HOME/a stage" PREFIX=/opt/x', tree)
        stage = self.home / "a stage/opt/x"
        programs = {f"cudalabs-{name}" for name in [*LABS, "sim", "nvcc"]}
        self.assertEqual(set(os.listdir(stage / "bin")), programs)
        (stage / "lib/other").write_text("")
        self.shell('make uninstall DESTDIR="$HOME/a stage" PREFIX=/opt/x', tree)
        self.assertEqual([path.name for path in stage.rglob("*") if path.is_file()], ["other"])

        shutil.rmtree(tree)
        self.try_examples(WITH_PKG_CONFIG, ".")
        own = '__global__ void k() { printf("hello"); }\nint main() { k<<<1, 1>>>(); }'
        (self.home / "own.cu").write_text(f"#include <cstdio>\n{own}")
        self.assertEqual(self.shell(".local/bin/cudalabs-sim own.cu").stdout, "hello")
        # Each header stands alone, even without CUDA's, and they all go together.
        strict = "g++ -std=c++17 -Wall -Wextra -pedantic -Werror -fsyntax-only -xc++"
        for lab in LABS:
            self.shell(f"{strict} .local/include/cudalabs/{lab}.h")
        flags = "$(pkg-config --cflags .local/lib/pkgconfig/cudalabs.pc)"
        includes = " ".join(f"-include cudalabs/{lab}.h" for lab in LABS)
        self.shell(
            f"echo 'auto a = opt_2dhisto; auto b = opt_mode;' | {strict} {flags} {includes} -"
        )

        # A user may have these names too, but not other bins than the library's.
        own = "struct Mode; enum Product {}; int Keyword, Matches; cudalabs::Mode theirs;"
        self.shell(f"echo '{own}' | {strict} {flags} {includes} -DCUDALABS_NO_GLOBAL_NAMES -")
        for bins in ("HISTO_WIDTH=256", "HISTO_HEIGHT=2", "HISTO_LOG=8"):
            done = self.shell(f"{strict} {flags} {includes} -D{bins} /dev/null", check=False)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn("The library has HISTO_WIDTH 1024", done.stderr)

        symbols = self.shell("nm -C .local/lib/libcudalabs.a").stdout
        self.assertIn("opt_2dhisto", symbols)
        self.assertNotRegex(symbols, r"lab_main|::Trial|Options|read_floor|cublas|T [a-z]+_\d_")
        for header in (ROOT / "labs/common/include/cudalabs").iterdir():
            installed = self.home / ".local/include/cudalabs" / header.name
            self.assertEqual(installed.read_text(), header.read_text())

    def test_from_a_clone_with_cmake(self):
        self.needs("cmake")
        self.needs("git")
        # What is not yet committed goes into a repository of its own, so that it is tested too.
        files = self.shell(
            "git -c safe.directory='*' ls-files -co --exclude-standard", ROOT, check=False
        )
        if files.returncode != 0:
            self.skipTest("this is not a git checkout")
        for name in files.stdout.splitlines():
            if (ROOT / name).is_file():
                (self.home / "origin" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.home / "origin" / name)
        commit = "git -c user.name=test -c user.email=test@example.com commit -qm all"
        self.shell(f"cd origin; git init -q; git add .; {commit}")
        self.shell('git clone -q "file://$HOME/origin" clone')
        self.lend_objects(self.home / "clone")
        self.shell(INSTALL, self.home / "clone")
        self.shell("rm -rf origin clone")
        self.try_examples(WITH_CMAKE, "build")

        self.assertNotIn("libcudart.so", self.shell("readelf -d build/device").stdout)
        self.shell("cmake -B build -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared && cmake --build build")
        self.assertIn("libcudart.so", self.shell("readelf -d build/device").stdout)

        for versions, is_found in {
            "0.1...<9": True,
            "0.0.1...0.0.9": False,
            "0...<0.1": False,
        }.items():
            project = "cmake_minimum_required(VERSION 3.19)\n"
            project += f"project(range NONE)\nfind_package(cudalabs {versions} REQUIRED)"
            (self.home / "CMakeLists.txt").write_text(project)
            done = self.shell(
                "rm -r build; cmake -B build -DCMAKE_PREFIX_PATH=$HOME/.local", check=False
            )
            self.assertEqual(done.returncode == 0, is_found, versions)


if __name__ == "__main__":
    unittest.main()
