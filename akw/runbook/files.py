"""The files that a runbook names. Each must be inside its folder, and is read once."""

import hashlib
import os
import posixpath
import re

from akw.base import files
from akw.base.errors import Invalid, NotFound
from akw.base.locations import is_inside
from akw.base.text import clean
from akw.runbook import yaml_fields
from akw.runbook.model import Runbook

MAX_BYTES = 4 << 20
RUNBOOK_FILE = "runbook.yaml"
"""What a runbook's copy is called in a bundle."""

_RESERVED = (RUNBOOK_FILE, "skill.md", "bundle.json", "scripts/validate_schema.py", "scripts/checkpoint.py")
_SCRIPT = re.compile(
    r"""
    (?<![\w./-]) (?:\./)?
    (
        (?:[\w-][\w.-]*/)* [\w.-]+ \.(?:py|sh|js|mjs|ts|rb|pl)  # a relative path with a script's extension
        | scripts/[\w./-]+                                      # or anything under scripts/
    )
    (?![\w./-])
    """,
    re.VERBOSE,
)


def read_within_limit(path: str) -> bytes:
    """A file's content. Raises `NotFound`, or `Invalid` with a clause that says it is too large."""
    if not os.path.isfile(path):
        raise NotFound(f"{clean(path)} is not a file.", hint="Give a runbook's YAML file.")
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Invalid(f"it is larger than {MAX_BYTES >> 20} MiB")
    return data


def normal_path(path: str) -> str:
    """A path with forward slashes and no needless parts, as it is kept among a runbook's files."""
    return posixpath.normpath(path.replace("\\", "/"))


def leaves_folder(path: str) -> bool:
    """Whether a path is absolute, on any system, or starts at home or above its folder."""
    return re.match(r"/|~|[A-Za-z]:|\.\.(?:/|$)", normal_path(path)) is not None


def shown_path(book: Runbook, name: str) -> str:
    """The path by which a fault names one of the runbook's files."""
    return os.path.join(os.path.dirname(book.path), name)


def include_file(book: Runbook, path: str, line: int, what: str, *, named_in: str = "") -> bytes | None:
    """Add a file to the runbook's files, and return its content.

    If it cannot be included, this returns None and records a fault at `line` of the runbook, or of the file `named_in`.
    """
    name = normal_path(path)
    if name not in book.files:
        try:
            book.files[name] = _read_from_folder(book.folder, name)
        except Invalid as error:
            book.fault(line, f"The {what} {path[:200]} {error.message}.", error.hint, file=named_in)
            return None
    return book.files[name]


def decode_source(book: Runbook, data: bytes, what: str, *, file: str = "") -> str | None:
    """The text of the runbook, or of another `file` of it. If that is not UTF-8, this is None, with a fault."""
    decoded = files.decode(data)
    # UTF-16 with no byte-order mark can pass for UTF-8, but it is full of NULs, which no real text has.
    if decoded.is_valid and "\0" not in decoded.text:
        return decoded.text
    line = files.first_invalid_line(decoded.text.replace("\0", "\ufffd"))
    book.fault(line, f"The {what} is not UTF-8.", files.UTF8_HINT, file=file)
    return None


def scripts_in(command: str) -> list[re.Match[str]]:
    """The words of a command that look like a script's path. Group 1 of each is the path without any `./`."""
    return list(_SCRIPT.finditer(command))


def include_scripts(book: Runbook, command: str) -> None:
    """Include the scripts that a command names, if they are in the runbook's folder. Any other is the user's own."""
    for match in scripts_in(command):
        name = normal_path(match[1])
        full = os.path.join(book.folder, name)
        if os.path.isfile(full) and is_inside(full, book.folder) and name.lower() not in _RESERVED:
            include_file(book, name, 1, "script")


def source_files(book: Runbook) -> dict[str, bytes]:
    """The runbook itself and the files that it names, by their paths in a copy of it."""
    return {RUNBOOK_FILE: book.source, **book.files}


def source_hash(book: Runbook) -> str:
    """A hash that changes when the runbook does, or any file that it names."""
    named = [name.encode() + b"\0" + data for name, data in sorted(source_files(book).items())]
    return content_hash(b"\0".join(named))


def content_hash(data: bytes) -> str:
    """A hash of a file that is the same with either kind of line end."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _read_from_folder(folder: str, name: str) -> bytes:
    """The content of a file that may go into a bundle. Raises `Invalid` with words that follow the file's name."""
    full = os.path.join(folder, name)
    if "\0" in name or leaves_folder(name) or not is_inside(full, folder):
        raise Invalid("is outside the runbook's folder", hint="Copy it into that folder.")
    is_hidden = "/." in f"/{name}"
    if is_hidden or name.lower() in _RESERVED or name.lower().endswith("/skill.md"):
        raise Invalid("is hidden, or has a name that the bundle needs", hint="Rename it.")
    if not os.path.isfile(full):
        parent = os.path.dirname(full)
        beside = os.listdir(parent) if os.path.isdir(parent) else []
        hint = yaml_fields.did_you_mean(os.path.basename(name), beside, "Create it, or correct the path.")
        raise Invalid("does not exist", hint=hint)
    try:
        return read_within_limit(full)
    except (Invalid, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.message
        raise Invalid(f"cannot be read: {cause}", hint="Check the file.") from None
