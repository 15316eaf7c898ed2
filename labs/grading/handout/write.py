"""Writes a lab's handout from the lab's own sources, with its starter in the solution's place.

Usage: write.py LAB FOLDER VERSION LIBS HISTO
"""

import math
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
sys.path.insert(0, str(HERE.parent))

from grader.errors import BadUsage  # noqa: E402
from grader.labs import Lab, find_lab  # noqa: E402

from handout.own_exercise import added_files, includes_in, own_files  # noqa: E402

SOLUTIONS = re.compile(r"/(ladder|counting|library)/|/(cub_|opt_.*\.cu)")
FAILURE = "opt on CASE: OUTPUT[3] is 0, but should be 7; to reproduce: ./{} check 0 ..."
TOOLCHAIN = ["toolchain.mk", "clashes.awk", "toolkit.py", "with_ptx.sh"]


class LabFiles:
    """The files of this tree. A course's own exercise is seen as if it were in labs/ too."""

    def __init__(self, lab: Lab) -> None:
        self.lab, self.folder = lab, ROOT / "labs" / lab.name
        self.home = lab.home if lab.is_ours else self.folder
        own = {} if lab.is_ours else own_files(lab)
        own |= added_files(lab, own) if own else {}
        self.own = {self.folder / name: text for name, text in own.items()}

    def exists(self, file: Path) -> bool:
        return file in self.own or file.exists()

    def read(self, file: Path) -> str:
        return self.own[file] if file in self.own else file.read_text()

    def included(self, file: Path) -> Iterator[Path]:
        for name in includes_in(self.read(file)):
            places = (file.parent, self.home, ROOT, ROOT / "labs")
            paths = (Path(os.path.normpath(folder / name)) for folder in places)
            if found := next(filter(self.exists, paths), None):
                yield found

    def needed_by(self, sources: list[Path]) -> set[Path]:
        """These files, the headers that they include, and the source beside each header."""
        found: set[Path] = set()
        waiting = list(sources)
        while waiting:
            file = waiting.pop()
            if file not in found and self.exists(file):
                found.add(file)
                waiting += self.included(file)
                beside = (file.with_suffix(suffix) for suffix in (".c", ".cpp", ".cu"))
                waiting += [each for each in beside if each.name != self.lab.solution]
        return found

    def starter(self) -> str:
        return self.read(self.folder / "starter.cu")

    def statement(self, histo: str) -> str:
        """HISTO is a width, a height and the width's logarithm."""
        bins = math.prod(map(int, histo.split()[:2])) if histo.strip() else 1024
        text = self.read(self.folder / "statement.md")
        return text.replace("${bins}", str(bins)) if self.lab.is_ours else text


def ideas(lab: Lab) -> str:
    if len(lab.rungs) == 1:
        return "It is timed against the instructor's solution."
    rungs = "\n".join(
        f"{number}. **{rung.idea}.** {rung.hint} What it gains: {rung.gain}."
        for number, rung in enumerate(lab.rungs, 1)
    )
    return f"It is timed against a solution for each of these ideas. Try them in order.\n\n{rungs}"


def handout(argument: str, version: str = "", libs: str = "", histo: str = "") -> dict[str, str]:
    """The text of each file, by its name in the handout."""
    lab = find_lab(argument)
    tree = LabFiles(lab)
    folder, home = tree.folder, tree.home
    harness = ROOT / "labs/common/harness"
    starts = [harness / "lab_main.cpp", harness / "kernels.cu", *harness.glob("commands/*.cpp")]
    starts += [folder / f"harness/{name}.cpp" for name in ("exercise", "cases", "cublas_floor")]
    starts += [] if lab.is_ours else [*ROOT.glob("labs/grading/exercise/*.cpp")]

    # What a student reads first goes to the top. A one-line header stays where the rest expect it.
    classic = [home / f"opt_{lab.suffix}.h", home / f"ref_{lab.suffix}.h"]
    first = tree.needed_by(classic) | {home / "test_harness.cpp"}
    sources = tree.needed_by([*first, *starts, home / "cases.cpp", folder / "starter.cu"])
    sources -= {folder / "starter.cu"}
    first |= {file for file in sources if file in tree.own and file.parent == home}
    if leaks := [
        str(file)
        for file in sources
        if SOLUTIONS.search(f"/{file.relative_to(folder if file in tree.own else ROOT)}")
    ]:
        raise BadUsage(f"The exercise includes a solution: {', '.join(leaks)}")
    files = {}
    for file in sources | {ROOT / "labs/common/make" / name for name in TOOLCHAIN}:
        path = file.relative_to(ROOT)
        if file in first and file.suffix == ".h" and path.name != str(path):
            files[str(path)] = f'#include "{"../" * len(path.parent.parts)}{file.name}"\n'
        files[file.name if file in first else str(path)] = tree.read(file)

    def filled(template: str, **values: str) -> str:
        text = Template((HERE / template).read_text())
        return text.substitute(
            lab=lab.name, solution=lab.solution, header=classic[0].name, **values
        )

    joined = sorted(name for name in files if name.startswith("labs/") and name.endswith(".cpp"))
    # The simulator has a makefile of its own.
    simulator = ROOT / "labs/simulator"
    its_own = {simulator / "simulator.mk", *simulator.glob("command/*")}
    for file in tree.needed_by(list(simulator.glob("*/**/*.cpp"))) | its_own:
        files[str(file.relative_to(ROOT))] = file.read_text()
    includes = "\n".join(f'#include "{name}"' for name in joined)
    namespace = lab.name if lab.is_ours else "own"
    files["labs/harness.cpp"] = filled("harness.cpp.in", includes=includes, namespace=namespace)
    files["Makefile"] = filled("Makefile.in", version=version, libs=libs, histo=histo)
    failure = folder / "harness/failure.txt"
    files["README.md"] = filled(
        "README.md.in",
        statement=tree.statement(histo).strip(),
        failure=failure.read_text().strip() if lab.is_ours else FAILURE.format(lab.name),
        cases=next(name for name in files if Path(name).name == "cases.cpp"),
        ideas=ideas(lab),
    )
    files[lab.solution] = tree.starter()
    files[".gitignore"] = f"/build/\n/{lab.name}\n/submission.tar.gz\n"
    return files


def main() -> None:
    lab, folder, version, libs, histo = sys.argv[1:]
    try:
        files = handout(lab, version, libs, histo)
    except BadUsage as mistake:
        sys.exit(str(mistake))
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
