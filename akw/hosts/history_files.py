"""Finding transcripts, and telling which host wrote one."""

import importlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from akw.base.errors import Invalid, NotFound
from akw.hosts import json_lines
from akw.hosts.json_lines import Skip
from akw.hosts.transcript import Step

_SUFFIXES = (".jsonl", ".jsonl.zst", ".json", ".db")


class Reader(Protocol):
    def places(self) -> list[str]:
        """The files and folders where the host keeps its history."""

    def recognises(self, path: str, head: str) -> bool: ...

    def read(self, path: str, skip: Skip) -> Iterator[Step]: ...


# The loosest test comes last.
READERS: dict[str, Reader] = {
    name: importlib.import_module(f"akw.hosts.{name}.history") for name in ("gemini", "codex", "opencode", "claude")
}


@dataclass(frozen=True)
class Source:
    path: str
    host: str
    """Empty where only the content can tell."""
    is_named: bool = False
    """The person gave this very file, so not recognising it is worth saying."""

    @property
    def stamp(self) -> str:
        """It changes when the file does, or a database's log."""
        paths = [
            self.path,
            *([f"{self.path}-wal"] if self.path.lower().endswith(".db") and os.path.exists(f"{self.path}-wal") else []),
        ]
        return " ".join(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" for status in map(os.stat, paths))


def find(paths: list[str], host: str | None) -> list[Source]:
    """What is at these paths; with none, each host's own history."""
    if not paths:
        names = [host] if host else READERS
        return [Source(path, name) for name in names for place in READERS[name].places() for path in _files(place)]
    found = []
    for path in map(os.path.abspath, paths):
        if not os.path.exists(path):
            raise NotFound(f"There is nothing at {path}.", hint="Give a transcript, or a folder of them.")
        found += [Source(each, "") for each in _files(path)] if os.path.isdir(path) else [Source(path, "", True)]
    return list(dict.fromkeys(found))


def identify(source: Source) -> tuple[str, tuple[str, bool, float]]:
    """Its host, or "", and a key by which an original sorts before the forks that copy it."""
    if not os.path.isfile(source.path):
        raise Invalid("it is not a plain file")
    head = json_lines.head(source.path)
    host = source.host or next((name for name, reader in READERS.items() if reader.recognises(source.path, head)), "")
    if not host and head.strip() and (source.is_named or source.path.lower().endswith(".jsonl")):
        raise Invalid("it is not a transcript of a host that akw knows")
    first_time = min(re.findall(r'"timestamp": ?"([^"]+)"', head), default="")
    return host, (first_time, "forkedFrom" in head or "forked_from_id" in head, os.path.getmtime(source.path))


def _files(place: str) -> Iterator[str]:
    if os.path.isfile(place):
        yield place
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = sorted(name for name in subfolders if name not in ("subagents", "tool-results"))
        yield from (os.path.join(folder, name) for name in sorted(names) if name.lower().endswith(_SUFFIXES))
