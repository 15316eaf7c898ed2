"""Gives a course's own exercise the shape of one of our labs, by adding the files that it lacks.

As a program, it writes that lab into a folder for make, and prints its name. With --as-it-is, it
copies only the exercise's own files.

Usage: own_exercise.py FOLDER PARENT [--as-it-is]
"""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from string import Template

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from grader.errors import BadUsage
from grader.labs import ROOT, Lab, find_lab
from grader.text import read_text, with_unix_lines

TEMPLATES = ROOT / "labs/grading/exercise"
CODE = (".h", ".hpp", ".cuh", ".cpp", ".cu")


def without_comments(text: str) -> str:
    tokens = r"""("(?:\\.|[^"\\\n])*")|//.*|/\*(?s:.*?)\*/"""
    return re.sub(tokens, lambda found: found[1] or " ", text)


def includes_in(text: str) -> list[str]:
    """The names that are included in quotes."""
    return re.findall(r'^\s*#\s*include\s*"(.+?)"', without_comments(text), re.MULTILINE)


def check_headers(lab: Lab, files: dict[str, str]) -> None:
    """The files are built from a copy, and handed out beside ours."""
    if "util.h" in files:
        raise BadUsage(f"{lab.folder / 'util.h'}: rename it, since a handout has its own util.h")
    copied = {(lab.folder / name).resolve() for name in files}
    code = {lab.folder / name: text for name, text in files.items() if name.endswith(CODE)}
    for file, text in code.items():
        for name in includes_in(text):
            found = [path for path in (file.parent / name, lab.folder / name) if path.is_file()]
            if found and found[0].resolve() not in copied:
                raise BadUsage(
                    f"{file}: it includes {name}, which is no part of the exercise. A header must "
                    f"be in {lab.folder} itself, and end in .h, .hpp or .cuh"
                )


def own_files(lab: Lab) -> dict[str, str]:
    """The text of each of the instructor's files, by its name in the folder."""
    patterns = ["statement.md", "cases.cpp", f"ref_{lab.suffix}.cpp", "starter.cu", lab.solution]
    patterns += ["*.h", "*.hpp", "*.cuh", "ladder/*.cu", "ladder/rungs.ini"]
    paths = [path for pattern in patterns for path in sorted(lab.folder.glob(pattern))]
    files = {}
    for path in (path for path in paths if not path.name.startswith(".")):
        try:
            text = read_text(path)
        except UnicodeError as error:
            raise BadUsage(f"{path}: save it as UTF-8; {error}") from error
        files[str(path.relative_to(lab.folder))] = with_unix_lines(text)
    check_headers(lab, files)
    return files


def has_function(text: str, name: str) -> bool:
    return re.search(rf"\b{name}\s*\(", without_comments(text)) is not None


def require_functions(lab: Lab, files: dict[str, str]) -> list[str]:
    """Returns the functions that a solution defines."""
    opt, ref = f"opt_{lab.suffix}", f"ref_{lab.suffix}"
    defined = [opt]
    if re.search(rf"\b{opt}\s*\([^)]*\bvoid\s*\*", without_comments(files[f"{opt}.h"])):
        defined.append(f"{opt}_workspace_bytes")
    needs = {f"{ref}.h": [ref], f"{ref}.cpp": [ref], "cases.cpp": ["this_exercise"]}
    solutions = [name for name in files if name.endswith(".cu")]
    needs |= dict.fromkeys([f"{opt}.h", *solutions], defined)
    for file, functions in needs.items():
        for function in functions:
            if not has_function(files[file], function):
                raise BadUsage(f"{lab.folder / file}: the function {function} is missing")
    return defined


def rung_files(lab: Lab, files: dict[str, str]) -> dict[str, str]:
    """The stem of each rung's file, by the rung's name. ladder/1_two_passes.cu is `two-passes`."""
    stems = [Path(name).stem for name in files if re.match(r"ladder/.*\.cu", name)]
    for stem in stems:
        if not re.fullmatch(r"\d+_[a-z0-9_]+", stem):
            raise BadUsage(f"{lab.folder}/ladder/{stem}.cu: name a rung as in 1_two_passes.cu")
    stems.sort(key=lambda stem: int(stem.partition("_")[0]))
    names = [stem.partition("_")[2].replace("_", "-") for stem in stems]
    if [rung.name for rung in lab.rungs] != [*names, "opt"] or {"ref", "read"} & {*names}:
        sections = ", ".join(f"[{name}]" for name in [*names, "opt"])
        raise BadUsage(
            f"{lab.folder}/ladder/rungs.ini needs the sections {sections}, in that order. "
            "No rung may be called ref, read or opt"
        )
    return dict(zip(names, stems))


def added_files(lab: Lab, files: dict[str, str]) -> dict[str, str]:
    opt, *helpers = functions = require_functions(lab, files)
    declarations, variants = [], ""
    for name, stem in rung_files(lab, files).items():
        renamed = [each.replace(opt, f"own_{stem}", 1) for each in functions]
        declarations += [f"decltype({old}) {new};" for old, new in zip(functions, renamed)]
        variants += f'on_gpu("{name}", {", ".join([*renamed, "no_workspace"][:2])}), '
    values = {
        "name": lab.name,
        "x": lab.suffix,
        "helpers": [*helpers, "no_workspace"][0],
        "declarations": "\n".join(declarations),
        "rungs": variants,
    }
    names = ["test_harness.cpp", "harness/lab.h", "harness/exercise.cpp", "harness/variants.cpp"]
    templates = {name: TEMPLATES / f"{Path(name).name}.in" for name in names}
    return {name: Template(path.read_text()).substitute(values) for name, path in templates.items()}


def files_for_make(lab: Lab) -> dict[str, str]:
    """With #line, errors and reports name the instructor's file instead of its copy."""
    own = own_files(lab)
    marked = {
        name: f"#line 1 {json.dumps(str(lab.folder / name), ensure_ascii=False)}\n{text}"
        for name, text in own.items()
        if name.endswith(CODE)
    }
    [only] = lab.rungs[-1:]
    ladder = f"[opt]\nidea = {only.idea}\nhint =\ngain = {only.gain}\n"
    return {"ladder/rungs.ini": ladder} | own | marked | added_files(lab, own)


def bring_up_to_date(folder: Path, files: dict[str, str]) -> None:
    """A file that has not changed keeps its time, so that make does not build it again."""
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        if str(path.relative_to(folder)) not in files:
            path.unlink()
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_bytes() != text.encode():
            path.write_bytes(text.encode())


def main() -> None:
    try:
        lab = find_lab(sys.argv[1])
        files = own_files(lab) if "--as-it-is" in sys.argv else files_for_make(lab)
        bring_up_to_date(Path(sys.argv[2], lab.name), files)
        print(lab.name)
    except (BadUsage, OSError) as mistake:
        sys.exit(str(mistake))


if __name__ == "__main__":
    main()
