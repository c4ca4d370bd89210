"""Finding transcripts, and telling which host wrote one."""

import functools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from akw import hosts
from akw.base.errors import Invalid, NotFound
from akw.hosts import json_lines
from akw.hosts.contract import History, TranscriptFiles

_TIMESTAMP = re.compile(r'"timestamp": ?"([^"]+)"')
_DATABASE_SUFFIXES = (".db", ".vscdb", ".sqlite")


@dataclass(frozen=True)
class Source:
    """A file that may be a transcript."""

    path: str
    host: str = ""
    """The host's name, or "" where only the content can tell."""
    is_named: bool = False
    """Whether the person gave this very file, so that not recognising it is worth saying."""

    @property
    def is_database(self) -> bool:
        return self.path.lower().endswith(_DATABASE_SUFFIXES)

    @property
    def stamp(self) -> str:
        """Text that changes when the file does. A database's write-ahead log counts as part of it."""
        paths = [self.path]
        log = f"{self.path}-wal"
        if self.is_database and os.path.exists(log):
            paths.append(log)
        stamps = [f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" for status in map(os.stat, paths)]
        titles = [reader.FILES.title_of(self.path) for reader in _readers().values() if reader.FILES.title_of]
        return " ".join(filter(None, stamps + titles))


class ReadingOrder(NamedTuple):
    """A sort key that puts an original before the forks that copy it.

    Databases come first, since a host that also writes a conversation to a plain file leaves more out of that.
    """

    is_plain_file: bool
    first_time: str
    is_fork: bool
    modified: float


class Identified(NamedTuple):
    host: str
    order: ReadingOrder


def find(paths: list[str], host: str | None) -> list[Source]:
    """The files at these paths that may be transcripts. With no path, the history of `host`, or of every host."""
    if not paths:
        return _own_history(host)
    of_any_host = _files_of_any_host()
    found = []
    for path in map(os.path.abspath, paths):
        if not os.path.exists(path):
            raise NotFound(f"There is nothing at {path}.", hint="Give a transcript, or a folder of them.")
        if os.path.isdir(path):
            found += [Source(each) for each in _walk(path, of_any_host)]
        else:
            found.append(Source(path, is_named=True))
    return list(dict.fromkeys(found))


def identify(source: Source) -> Identified | None:
    """Tell which host wrote a file, and when to read it.

    A file that no host recognises gives None. It raises Invalid instead if the person would expect it to be read.
    """
    if not os.path.isfile(source.path):
        raise Invalid("it is not a plain file")
    head = json_lines.head(source.path)
    host = source.host or _recognising_host(source.path, head)
    if not host:
        is_expected = source.is_named or source.path.lower().endswith(".jsonl")
        if is_expected and head.strip():
            raise Invalid("it is not a transcript of a host that akw knows")
        return None
    fork_mark = hosts.load_history(host).FILES.fork_mark
    order = ReadingOrder(
        is_plain_file=not source.is_database,
        first_time=min(_TIMESTAMP.findall(head), default=""),
        is_fork=bool(fork_mark) and fork_mark in head,
        modified=os.path.getmtime(source.path),
    )
    return Identified(host, order)


@functools.cache
def _readers() -> dict[str, History]:
    """Every history reader by its host's name."""
    return {name: hosts.load_history(name) for name in hosts.names_with(hosts.HISTORY)}


def _recognising_host(path: str, head: str) -> str:
    """The host that wrote a file, or "". Later hosts are asked first, since they copy the formats of earlier ones."""
    for name, reader in reversed(_readers().items()):
        if reader.recognises(path, head):
            return name
    return ""


def _own_history(only_host: str | None) -> list[Source]:
    found = []
    for name, reader in _readers().items():
        if not only_host or name == only_host:
            for place in reader.places():
                found += [Source(path, name) for path in _walk(place, reader.FILES)]
    return found


def _files_of_any_host() -> TranscriptFiles:
    every = [reader.FILES for reader in _readers().values()]
    return TranscriptFiles(
        suffixes=tuple(suffix for each in every for suffix in each.suffixes),
        skipped_folders=tuple(folder for each in every for folder in each.skipped_folders),
        skipped_files=tuple(name for each in every for name in each.skipped_files),
    )


def _walk(place: str, wanted: TranscriptFiles) -> Iterator[str]:
    """The place itself if it is a file, or else the wanted files under it."""
    if os.path.isfile(place):
        yield place
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = sorted(name for name in subfolders if name not in wanted.skipped_folders)
        for name in sorted(names):
            if name.lower().endswith(wanted.suffixes) and name not in wanted.skipped_files:
                yield os.path.join(folder, name)
