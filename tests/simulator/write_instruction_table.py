"""Prints a CUDA file with a kernel for each form of instruction, and the table of them.

With --seeds FOLDER, it writes the kernels there as PTX instead, for the fuzzer to start from.
"""

import re
import sys
from pathlib import Path

from instruction_forms import Form, all_forms

TYPES = {"h": "b16", "r": "b32", "l": "b64", "p": "pred", "x": "b32"}
PLACES = {"WARP_IN": "%3", "WARP_OUT": "%4", "IN": "%0", "OUT": "%1", "SHARED": "%2"}


def whole_ptx(form: Form) -> str:
    """With its registers declared, loaded and stored."""
    before, after = [".reg .pred q; .reg .b32 z;"], []
    for letter, number in sorted(set(re.findall(r"(?<!\.)\b([hrlpxHRLP])(\d+)\b", form.ptx))):
        name, kind, offset = letter + number, TYPES[letter.lower()], 8 * int(number)
        before.append(f".reg .{kind} {name};")
        if letter == "p":
            before.append(f"ld.u8 z, [IN+{offset}]; and.b32 z, z, 1; setp.ne.u32 {name}, z, 0;")
        elif letter == "P":
            after.append(f"selp.b32 z, 1, 0, {name}; st.b32 [OUT+{offset}], z;")
        elif letter.isupper():
            after.append(f"st.{kind} [OUT+{offset}], {name};")
        elif letter != "x":
            before.append(f"ld.{kind} {name}, [IN+{offset}];")
    text = " ".join(["{", *before, form.ptx, *after, "}"]).replace("%", "%%")
    return re.sub(rf"\b({'|'.join(PLACES)})\b", lambda place: PLACES[place[1]], text)


def write_seeds(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, form in enumerate(all_forms()):
        body = re.sub(r"%(\d)", r"a\1", whole_ptx(form)).replace("%%", "%")
        kernel = f".entry k() {{ .reg .b64 a0, a1, a3, a4; .reg .b32 a2; {body} }}"
        (folder / f"form-{number}").write_text(kernel)


def main() -> None:
    if sys.argv[1:]:
        return write_seeds(Path(sys.argv[2]))
    print('#include "tests/simulator/instruction_table.h"')
    for number, form in enumerate(all_forms()):
        print(f'INSTRUCTION_KERNEL(form_{number}, "{whole_ptx(form)}")')
    print("std::vector<Form> all_forms() { return {")
    for number, form in enumerate(all_forms()):
        values = f"Values::{form.inputs}, Values::{form.outputs}, {int(form.is_approximate)}"
        print(f'{{"{form.ptx}", (const void *)form_{number}, {values}}},')
    print("}; }")


if __name__ == "__main__":
    main()
