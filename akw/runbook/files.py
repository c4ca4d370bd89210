"""The files that a runbook names. Each must be inside its folder, and is read once."""

import hashlib
import os
import posixpath
import re

from akw.base.errors import Invalid, NotFound
from akw.base.locations import is_inside
from akw.base.text import clean
from akw.runbook import yaml_fields
from akw.runbook.model import Runbook

MAX_BYTES = 4 << 20
NAME = "runbook.yaml"
"""What a runbook's copy is called in a bundle."""

_TAKEN = (NAME, "skill.md", "bundle.json", "scripts/validate_schema.py", "scripts/checkpoint.py")
_SCRIPT = re.compile(
    r"(?<![\w./-])(?:\./)?((?:[\w-][\w.-]*/)*[\w.-]+\.(?:py|sh|js|mjs|ts|rb|pl)|scripts/[\w./-]+)(?![\w./-])"
)


def read_file(path: str) -> bytes:
    if not os.path.isfile(path):
        raise NotFound(f"{clean(path)} is not a file.", hint="Give a runbook's YAML file.")
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Invalid(f"it is larger than {MAX_BYTES >> 20} MiB")
    return data


def normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def leaves_folder(path: str) -> bool:
    return re.match(r"/|~|[A-Za-z]:|\.\.(?:/|$)", normal(path)) is not None


def take(book: Runbook, path: str, line: int, what: str, *, file: str = "") -> bytes | None:
    """Its content, which joins the runbook's files; or None, with a fault."""
    if (name := normal(path)) in book.files:
        return book.files[name]
    full = os.path.join(book.folder, name)
    if "\0" in name or leaves_folder(name) or not is_inside(full, book.folder):
        problem, suggestion = "is outside the runbook's folder", "Copy it into that folder."
    elif name.lower() in _TAKEN or "/." in f"/{name}" or name.lower().endswith("/skill.md"):
        problem, suggestion = "is hidden, or has a name that the bundle needs", "Rename it."
    elif not os.path.isfile(full):
        beside = os.listdir(folder) if os.path.isdir(folder := os.path.dirname(full)) else []
        problem, suggestion = (
            "does not exist",
            yaml_fields.nearest(os.path.basename(name), beside, "Create it, or correct the path."),
        )
    else:
        try:
            book.files[name] = read_file(full)
            return book.files[name]
        except (Invalid, OSError) as error:
            problem, suggestion = f"cannot be read: {getattr(error, 'strerror', error)}", "Check the file."
    book.fault(line, f"The {what} {path[:200]} {problem}.", suggestion, file=file)
    return None


def scripts_in(command: str) -> list[re.Match[str]]:
    return list(_SCRIPT.finditer(command))


def take_scripts(book: Runbook, command: str) -> None:
    """A script that a command names goes with the runbook if it is in its folder. Any other is the user's own."""
    for name in (normal(match[1]) for match in scripts_in(command)):
        full = os.path.join(book.folder, name)
        if os.path.isfile(full) and is_inside(full, book.folder) and name.lower() not in _TAKEN:
            take(book, name, 1, "script")


def source_hash(book: Runbook) -> str:
    every = sorted({NAME: book.source, **book.files}.items())
    return hash_of(b"\0".join(name.encode() + b"\0" + data for name, data in every))


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
