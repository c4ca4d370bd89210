"""A first reading of transcripts, for where their sessions ran.

A session's last command may be what tells its repository, and one session may tell another's. So all are surveyed
before any is stored.
"""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from akw import hosts
from akw.base import parallel
from akw.base.text import clean
from akw.hosts import history_files, transcript
from akw.hosts.event import FILE
from akw.hosts.history_files import Source
from akw.hosts.json_lines import Skip
from akw.hosts.transcript import Session, Step
from akw.importer import kept_steps, scrub
from akw.importer.kept_steps import KeptSteps

_FILES_PER_BATCH = 20


@dataclass
class Sighting:
    """What a transcript shows of where one session ran. Nothing in it is scrubbed."""

    session_id: str
    folder: str
    branch: str
    remotes: list[str]
    started_at: str
    files: set[str] = field(default_factory=set)


def sightings(sources: list[Source], kept: KeptSteps | None = None) -> list[Sighting]:
    """One sighting for each session that has a turn. The steps of small files go into `kept`."""
    workers = scrub.workers_for(sum(map(_size, sources)))
    batches = [sources[at : at + _FILES_PER_BATCH] for at in range(0, len(sources), _FILES_PER_BATCH)]
    found: dict[str, Sighting] = {}
    results = itertools.chain.from_iterable(parallel.in_order(_read_batch, batches, workers))
    for source, (its_sightings, packed) in zip(sources, results, strict=True):
        if kept and packed:
            kept.add(source.path, packed)
        for sighting in its_sightings:
            first = found.setdefault(sighting.session_id, sighting)
            first.folder = first.folder or sighting.folder
            first.remotes = first.remotes or sighting.remotes
            first.files |= sighting.files
    return list(found.values())


def sighting_of(session: Session, started_at: str) -> Sighting:
    """What is known of a session so far, without its files."""
    remotes = session.clues.remotes(session.remote)
    return Sighting(session.id, clean(session.folder), clean(session.branch), list(map(clean, remotes)), started_at)


def _read_batch(sources: list[Source]) -> list[tuple[list[Sighting], bytes]]:
    return list(map(_read, sources))


def _read(source: Source) -> tuple[list[Sighting], bytes]:
    """A file's sightings, and its packed steps if it is small and could be read to its end."""
    faults: list[str] = []
    if scrub.is_small(source.path):
        with contextlib.suppress(Exception):
            steps = list(_steps(source, faults.append))
            return _sightings_in(steps), kept_steps.pack(steps, faults)
    return _sightings_in(_steps(source, lambda _: None)), b""


def _sightings_in(steps: Iterable[Step]) -> list[Sighting]:
    seen: dict[str, tuple[Session, str, set[str]]] = {}
    with contextlib.suppress(Exception):  # The reading that stores the file meets the same fault, and reports it.
        for turn in transcript.turns(steps):
            _, _, files = seen.setdefault(turn.session.id, (turn.session, turn.at, set()))
            files.update(clean(entry.text) for entry in turn.entries if entry.kind == FILE)
    found = []
    for session, started_at, files in seen.values():
        found.append(sighting_of(session, started_at))
        found[-1].files = files
    return found


def _steps(source: Source, skip: Skip) -> Iterator[Step]:
    host = source.host
    if not host and (identified := history_files.identify(source)):
        host = identified.host
    if host:
        yield from hosts.load_history(host).read(source.path, skip)


def _size(source: Source) -> int:
    try:
        return os.path.getsize(source.path)
    except OSError:
        return 0
