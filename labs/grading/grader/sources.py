"""Reads a submission's source files into memory. No archive is ever unpacked onto the disk."""

from __future__ import annotations

import io
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from .errors import MachineFault, Rejected

Sources = dict[PurePosixPath, bytes]
Member = tuple[str, Callable[[], "IO[bytes] | None"]]  # A name, and how to open it.

SOURCE_SUFFIXES = (".cu", ".cuh", ".cpp", ".cc", ".c", ".h", ".hpp", ".hh", ".inl", ".inc", ".tpp")
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
MAX_KEPT_BYTES = 64 << 20
MAX_PASSED_BYTES = 4 << 30
MAX_MEMBERS = 100_000
COMMENT = re.compile(rb"//.*|#include.*")
STUB = re.compile(rb"([^{}]*\{\s*return \w+;\s*\}){2,3}\s*")
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)
UNSUPPORTED = (RuntimeError, ValueError)  # Such as a password.


def open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def in_folder(folder: Path, skipped: Path) -> Iterator[Member]:
    def fail(error: OSError) -> None:
        raise error

    for parent, children, names in os.walk(folder, onerror=fail):
        children[:] = [
            name for name in children if name != ".git" and Path(parent, name) != skipped
        ]
        for path in (Path(parent, name) for name in names):
            if stat.S_ISREG(path.lstat().st_mode):  # A link could lead to someone else's work.
                yield str(path.relative_to(folder)), partial(open_binary, path)


def in_archive(file: IO[bytes]) -> Iterator[Member]:
    is_zip = file.read(2) == b"PK" and zipfile.is_zipfile(file)
    file.seek(0)
    if is_zip:
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if not entry.is_dir() and not stat.S_ISLNK(entry.external_attr >> 16):
                    yield entry.filename.replace("\\", "/"), partial(archive.open, entry)
        return
    with tarfile.open(fileobj=file) as tar:
        for member in tar:
            if member.offset_data + member.size > MAX_PASSED_BYTES:
                raise Rejected("The archive unpacks to more than 4 GiB.")
            if member.isfile():
                yield member.name, partial(tar.extractfile, member)


def keep(members: Iterator[Member], suffixes: tuple[str, ...]) -> Sources:
    kept: Sources = {}
    bytes_left = MAX_KEPT_BYTES
    for count, (name, open_member) in enumerate(members):
        path = PurePosixPath(name)
        if count == MAX_MEMBERS:
            raise Rejected(f"The submission has more than {MAX_MEMBERS:,} files.")
        if not name.lower().endswith(suffixes) or path.name.startswith(
            "._"
        ):  # The last is macOS's.
            continue
        if path.is_absolute() or ".." in path.parts:
            raise Rejected(f"The archive names a file outside its own folder: {name}")
        with open_member() or io.BytesIO() as file:
            kept[path] = file.read(bytes_left + 1)
        bytes_left -= len(kept[path])
        if bytes_left < 0:
            raise Rejected("The submission's source files take more than 64 MiB.")
    return kept


def unpack(file: IO[bytes], name: str, suffixes: tuple[str, ...]) -> Sources:
    file.seek(0)
    try:
        return keep(in_archive(file), suffixes)
    except DAMAGE + UNSUPPORTED as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise Rejected(f"{name} cannot be read as a zip or tar archive: {cause}") from error


def gather(path: Path, solution: str, skipped: Path) -> Sources:
    def read(suffixes: tuple[str, ...]) -> Sources:
        if path.is_dir():
            return keep(in_folder(path, skipped), suffixes)
        with path.open("rb") as file:
            return unpack(file, path.name, suffixes)

    if path.suffix == ".cu" and not path.is_dir():
        return keep(iter([(solution, partial(open_binary, path))]), SOURCE_SUFFIXES)
    sources = read(SOURCE_SUFFIXES)
    if not candidates(sources, solution):  # It may hold the archive that was uploaded.
        for name, data in read(ARCHIVE_SUFFIXES).items():
            for inner, text in unpack(io.BytesIO(data), name.name, SOURCE_SUFFIXES).items():
                sources[name / inner] = text
            if sum(map(len, sources.values())) > MAX_KEPT_BYTES:
                raise Rejected("The submission's source files take more than 64 MiB.")
    return sources


def candidates(sources: Sources, solution: str) -> list[PurePosixPath]:
    """From the top down. Course sites add to a file's name, and a stub may lie beside the work."""
    pattern = "*" + solution.replace(".", "*.")
    found = [name for name in sources if name.name == solution]
    found = found or [name for name in sources if fnmatch(name.name.lower(), pattern)]
    worked_on = [name for name in found if not STUB.fullmatch(COMMENT.sub(b"", sources[name]))]
    return sorted(worked_on or found, key=lambda name: len(name.parts))


def read_sources(path: Path, solution: str, skipped: Path) -> Sources:
    """The file named `solution`, and the sources beside and below it, named as from there."""
    try:
        sources = gather(path, solution, skipped)
    except OSError as error:
        raise MachineFault(f"cannot read {error.filename or path}: {error.strerror}") from error
    found = candidates(sources, solution)
    if not found:
        names = ", ".join(sorted(map(str, sources))[:10]) or "none"
        raise Rejected(f"There is no {solution}; links are not followed. Source files: {names}.")
    for other in found[1:]:
        if len(other.parts) == len(found[0].parts) and sources[other] != sources[found[0]]:
            raise Rejected(f"It is unclear which to grade: {found[0]} or {other}.")
    home = found[0].parent
    sources[home / solution] = sources.pop(found[0])
    return {name.relative_to(home): text for name, text in sources.items() if home in name.parents}
