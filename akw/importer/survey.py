"""A first, quick reading of transcripts, for where their sessions ran.

A session's last command may be what tells its repository, and one session may tell another's. So all are surveyed
before any is stored.
"""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from akw import hosts
from akw.base import parallel
from akw.base.text import clean
from akw.hosts import history_files, transcript
from akw.hosts.event import FILE
from akw.hosts.history_files import Source
from akw.hosts.transcript import Session, Step

_FILES_PER_BATCH = 20
_BYTES_WORTH_WORKERS = 4_000_000  # The same workers go on to scrub.


@dataclass
class Sighting:
    """What a transcript shows of where one session ran. Nothing in it is scrubbed."""

    session_id: str
    folder: str
    branch: str
    remotes: list[str]
    started_at: str
    files: set[str] = field(default_factory=set)


def sightings(sources: list[Source]) -> list[Sighting]:
    """One sighting for each session that has a turn."""
    is_worth_sharing = parallel.CORES > 1 and sum(map(_size, sources)) > _BYTES_WORTH_WORKERS
    workers = parallel.WORKERS if is_worth_sharing else 0
    batches = [sources[at : at + _FILES_PER_BATCH] for at in range(0, len(sources), _FILES_PER_BATCH)]
    found: dict[str, Sighting] = {}
    for batch in parallel.in_order(_read_batch, batches, workers):
        for sighting in batch:
            first = found.setdefault(sighting.session_id, sighting)
            first.folder = first.folder or sighting.folder
            first.remotes = first.remotes or sighting.remotes
            first.files |= sighting.files
    return list(found.values())


def sighting_of(session: Session, started_at: str) -> Sighting:
    """What is known of a session so far, without its files."""
    remotes = session.clues.remotes(session.remote)
    return Sighting(session.id, clean(session.folder), clean(session.branch), list(map(clean, remotes)), started_at)


def _read_batch(sources: list[Source]) -> list[Sighting]:
    return [sighting for source in sources for sighting in _read(source)]


def _read(source: Source) -> list[Sighting]:
    seen: dict[str, tuple[Session, str, set[str]]] = {}
    with contextlib.suppress(Exception):  # The reading that stores the file meets the same fault, and reports it.
        for turn in transcript.turns(_steps(source)):
            _, _, files = seen.setdefault(turn.session.id, (turn.session, turn.at, set()))
            files.update(clean(entry.text) for entry in turn.entries if entry.kind == FILE)
    found = []
    for session, started_at, files in seen.values():
        found.append(sighting_of(session, started_at))
        found[-1].files = files
    return found


def _steps(source: Source) -> Iterable[Step]:
    if source.host:
        return hosts.load_history(source.host).read(source.path, lambda _: None)
    identified = history_files.identify(source)
    return _steps(Source(source.path, identified.host)) if identified else ()


def _size(source: Source) -> int:
    try:
        return os.path.getsize(source.path)
    except OSError:
        return 0
