"""The rules of docs/layout.md: what a folder shows, and what may use what."""

import ast
import re
import subprocess
import unittest

from support import LABS, ROOT, ProgramTest

ROLES = {"ladder", "library", "harness", "tool"}
EXERCISE = {"statement.md", "starter.cu"}
MOST_FILES = 22

# Each list runs from the ground up. A file may use its own layer and those before it.
LAB_LAYERS = [
    {"", "include", "numbers", "gpu", "cpu", "library"},
    {"cli", "io", "tool"},
    {"harness"},
]
SIMULATOR_LAYERS = [
    {""},
    {"ptx"},
    {"program"},
    {"machine"},
    {"instructions"},
    {"checks"},
    {"runtime"},
    {"views"},
    {"command"},
]
GRADER_LAYERS = [{"errors", "text", "labs", "ladder"}, {"rubric"}, {"intake"}, {"exam"}, {"report"}]


def sources(folder):
    return sorted((ROOT / "labs" / folder).rglob("*.[ch]*"))


def has_files(path):
    return path.is_file() or any(path.iterdir())


def includes(path):
    return re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)


def imports(path):
    """The modules' full names, as from the folder above the package."""
    package = path.relative_to(ROOT / "labs").parts[1:]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = [*package[: -node.level], *filter(None, [node.module])]
            yield from (".".join([*start, each.name]) for each in node.names)


def layer_of(role, layers):
    return next((number for number, layer in enumerate(layers) if role in layer), len(layers))


def owner_and_role(name):
    owner, *folders, _ = name.split("/") if "/" in name else ("histogram", name)
    return owner, folders[0] if folders else ""


def name_of(path):
    return str(path.relative_to(ROOT / "labs"))


class Layout(unittest.TestCase):
    def test_a_lab_shows_the_classic_files_and_its_roles(self):
        for lab in LABS:
            shown = {path.name for path in (ROOT / "labs" / lab).iterdir() if has_files(path)} - {
                lab
            }
            classic = {f"ref_{lab}.h", f"ref_{lab}.cpp", f"opt_{lab}.h", f"opt_{lab}.cu"}
            classic = set() if lab == "histogram" else {*classic, "test_harness.cpp"}
            self.assertEqual(shown, {*ROLES, *classic, "README.md", "Makefile", *EXERCISE})

    def test_a_folder_fits_on_a_screen(self):
        for folder in (ROOT / "labs").glob("**"):
            if folder.name != "__pycache__":
                self.assertLessEqual(len(list(folder.iterdir())), MOST_FILES, folder)

    def test_the_labs_run_one_way(self):
        for path in (path for folder in [*LABS, "common"] for path in sources(folder)):
            if re.search(
                "/(ladder|make|include|absent)/|test_harness|starter", name := name_of(path)
            ):
                continue
            owner, role = owner_and_role(name)
            layer = layer_of(role, LAB_LAYERS)
            for header in set(includes(path)) - {"util.h"}:
                other, other_role = owner_and_role(header)
                if other == "simulator":
                    self.assertTrue(layer > 0 and other_role == "", name)
                else:
                    self.assertIn(other, (owner, "common"), name)
                    self.assertLessEqual(layer_of(other_role, LAB_LAYERS), layer, name)

    def test_a_tool_has_no_kernel(self):
        self.assertEqual(list(ROOT.glob("labs/*/tool/**/*.cu*")), [])

    def test_the_simulator_stands_alone_and_runs_one_way(self):
        for path in sources("simulator"):
            layer = layer_of(owner_and_role(name_of(path))[1], SIMULATOR_LAYERS)
            for header in set(includes(path)) - {"all_calls.inc"}:
                other, role = owner_and_role(header)
                self.assertEqual(other, "simulator", path)
                self.assertLessEqual(layer_of(role, SIMULATOR_LAYERS), layer, (path, header))

    def test_the_grader_runs_one_way(self):
        for path in (ROOT / "labs/grading/grader").rglob("*.py"):
            layer = layer_of(name_of(path.with_suffix("")).split("/")[2], GRADER_LAYERS)
            for module in (name.split(".") for name in imports(path)):
                if module[0] == "grader":
                    self.assertLessEqual(layer_of(module[1], GRADER_LAYERS), layer, (path, module))
        for path in [*sources("grading/examiner"), *sources("grading/classic")]:
            for header in includes(path):
                self.assertNotRegex(header, r"^simulator/.*/|/(library|tool)/", path)

    def test_python_uses_the_library_alone(self):
        for path in sources("python/native"):
            for header in includes(path):
                owner, role = owner_and_role(header)
                self.assertTrue(
                    owner == "python" or layer_of(role, LAB_LAYERS) == 0, (path, header)
                )
                self.assertNotIn(owner, ("simulator", "grading"), path)
        for path in (ROOT / "labs/python/cudalabs").glob("*.py"):
            self.assertFalse({"grader", "handout"} & {it.split(".")[0] for it in imports(path)})

    def test_a_rung_is_a_whole_file(self):
        for path in ROOT.glob("labs/*/ladder/*.cu"):
            self.assertRegex(" ".join(includes(path)), r"\Aopt_\w+\.h( ref_\w+\.h)?\Z", path)

    def test_the_histogram_kernel_needs_two_helpers(self):
        helpers = set(includes(ROOT / "opt_2dhisto.cu")) - {"opt_2dhisto.h", "ref_2dhisto.h"}
        self.assertLessEqual(len(helpers), 2)
        self.assertEqual([name for each in helpers for name in includes(ROOT / "labs" / each)], [])

    def test_every_module_of_tests_runs_by_itself(self):
        for path in ROOT.glob("tests/*/test_*.py"):
            self.assertTrue(path.read_text().endswith("    unittest.main()\n"), path)


class JoinedBuild(ProgramTest):
    def test_files_whose_local_names_clash_are_compiled_alone(self):
        texts = {
            "a.cpp": "namespace {\nconstexpr int limit = 1;\n}  // namespace\nvoid f(int) {}\n",
            "b.cpp": "static std::pair<int, int> limit(int x) { return {}; }\n",
            "c.cpp": "void f(long) {}\n",
            "d.cpp": "namespace {\ntemplate <class T>\nstruct f {};\n}  // namespace\n",
        }
        paths = [self.write(text, name) for name, text in texts.items()]
        command = ["awk", "-f", ROOT / "labs/common/make/clashes.awk", *paths]
        alone = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        self.assertEqual([name[-5:] for name in alone], ["b.cpp", "d.cpp"])


if __name__ == "__main__":
    unittest.main()
