"""Text as it is read from people's files and written to ours."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterable
from pathlib import Path

from .errors import BadUsage

MAX_TABLE_BYTES = 16 << 20
SHOWN_CHARACTERS = 6000
# Controls, the marks that turn text around, and the bytes of a name that is not UTF-8.
UNPRINTABLE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def read_text(path: Path, errors: str = "strict") -> str:
    data = path.read_bytes()
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors)


def with_unix_lines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def read_table(path: Path) -> tuple[str, list[list[str]]]:
    """The delimiter, and the rows that are not blank."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise BadUsage(f"{path}: a table may have up to 16 MiB")
        text = re.sub(r"\Asep=.\s*", "", read_text(path).lstrip())  # That line is for Excel.
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        return delimiter, [[cell.strip() for cell in row] for row in reader if "".join(row).strip()]
    except OSError as error:
        raise BadUsage(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise BadUsage(f"{path} is not UTF-8 text; save it again, as CSV in UTF-8") from error
    except csv.Error as error:
        raise BadUsage(f"{path} is not CSV: {error}") from error


def rows_by_heading(path: Path, headings: list[str], rows: list[list[str]]) -> list[dict[str, str]]:
    for cells in rows:
        if any(cells[len(headings) :]):
            raise BadUsage(
                f"{path}: the row of {cells[0]} has more cells than there are columns; "
                "text with a comma needs quotes"
            )
    return [dict(zip(headings, cells + [""] * len(headings))) for cells in rows]


def write_whole(path: Path, contents: str | bytes) -> None:
    """An interrupted run leaves the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    draft.replace(path)


def printable(text: str) -> str:
    if len(text) > SHOWN_CHARACTERS:
        text = text[:SHOWN_CHARACTERS] + "\n[The rest is left out.]"
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def as_text(cell: str) -> str:
    """A spreadsheet would take some text for a formula."""
    cell = one_line(cell)
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_csv(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()
