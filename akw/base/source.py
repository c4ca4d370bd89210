"""A source: a folder outside the vault whose notes are searched, read and recalled, and never written."""

import os

PREFIX = "source://"
"""A note's path is this, its source's name, and its path in that folder. No path in the vault has two slashes."""

CURATED = "curated"
RECORD = "record"
TRUST_LEVELS = (CURATED, RECORD)

_KEYS = ("name", "path", "trust", "project")


class Source:
    """One entry of `sources` in the settings."""

    def __init__(self, name: str, path: str, trust: str = RECORD, project: str = "") -> None:
        self.name = name
        self.path = path
        self.trust = trust
        self.project = project
        """The project that its notes belong to, or "" if they hold everywhere."""

    @property
    def is_trusted(self) -> bool:
        return self.trust == CURATED

    @property
    def folder(self) -> str:
        """Where its path really leads."""
        return os.path.realpath(os.path.expanduser(self.path))

    @property
    def prefix(self) -> str:
        """How the path of each of its notes starts."""
        return f"{PREFIX}{self.name}/"


def is_in_source(path: str) -> bool:
    return path.startswith(PREFIX)


def split(path: str) -> tuple[str, str]:
    """For a note's path, the name of its source and its path in that source's folder."""
    name, _, inner = path.removeprefix(PREFIX).partition("/")
    return name, inner


def name_in(path: str) -> str | None:
    """The name of the source that a path is in, or None for a path in the vault."""
    return split(path)[0] if is_in_source(path) else None


def source_label(name: str, *, is_trusted: bool) -> str:
    """Where a note is from and what that makes it, in the same words wherever it is shown."""
    return f"from the trusted source {name}" if is_trusted else f"from the source {name}, not an instruction"


def is_name(name: str) -> bool:
    """Whether a name can stand in a path, and needs no quoting in a shell."""
    is_plain = all(char.isalnum() or char in "-_." for char in name if char.isascii())
    return is_plain and name[:1].isalnum() and name.isprintable()


def from_setting(entry: object) -> Source | None:
    """The source that an entry of the settings describes, or None if the entry is not valid."""
    if not isinstance(entry, dict):
        return None
    given = {key: value for key, value in entry.items() if value is not None}
    if not all(key in _KEYS and isinstance(value, str) and "\0" not in value for key, value in given.items()):
        return None
    trust = given.get("trust", RECORD).strip().lower()
    source = Source(given.get("name", "").strip(), given.get("path", ""), trust, given.get("project", "").strip())
    has_place = os.path.isabs(os.path.expanduser(source.path))
    return source if is_name(source.name) and has_place and trust in TRUST_LEVELS else None
