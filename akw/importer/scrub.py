"""Reading transcripts and scrubbing their steps, ahead of the importer and in other processes where that pays."""

import functools
import itertools
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from akw import hosts
from akw.base import parallel
from akw.base.errors import Invalid
from akw.capture import privacy
from akw.hosts.event import COMMANDS, OF_AN_ERROR, PROMPT
from akw.hosts.history_files import Source
from akw.hosts.transcript import Session, Step
from akw.importer import kept_steps
from akw.importer.kept_steps import KeptSteps
from akw.journal import imports
from akw.redaction import known_secrets
from akw.vault.tombstones import Tombstones

_BATCH_BYTES = 500_000
_BYTES_WORTH_WORKERS = 4_000_000
_STREAMED_FROM_BYTES = 16_000_000  # A file of this size is never held whole.
_KEYED_CHARS = 200


@dataclass
class Reading:
    """The scrubbed steps of one file. `faults` and `is_whole` are known once the steps are used up."""

    steps: Iterable[Step] = ()
    faults: list[str] = field(default_factory=list)
    is_whole: bool = True


def read_all(sources: list[Source], tombstones: Tombstones, kept: KeptSteps) -> Iterator[Reading]:
    """Yield one reading for each source, in order. Small files are read ahead, and large ones as they are used."""
    sizes = {source.path: _size(source.path) for source in sources}
    small = [source for source in sources if sizes[source.path] < _STREAMED_FROM_BYTES]
    workers = workers_for(sum(sizes[source.path] for source in small))
    batches = ([(source, kept.take(source.path)) for source in batch] for batch in _in_batches(small, sizes))
    read_batches = parallel.in_order(functools.partial(_read_batch, tombstones), batches, workers)
    read_ahead = itertools.chain.from_iterable(read_batches)
    for source in sources:
        if sizes[source.path] < _STREAMED_FROM_BYTES:
            yield next(read_ahead)
        else:
            yield _start_reading(source, tombstones)


def workers_for(transcript_bytes: int) -> int:
    """How many other processes should share the reading of this much."""
    return parallel.WORKERS if parallel.CORES > 1 and transcript_bytes > _BYTES_WORTH_WORKERS else 0


def is_small(path: str) -> bool:
    """Whether a file's steps may be held in memory all at once."""
    return _size(path) < _STREAMED_FROM_BYTES


def reason(error: Exception) -> str:
    """Say why a file could not be read. This never quotes the transcript, which is not redacted."""
    if isinstance(error, Invalid):
        return error.message
    if isinstance(error, OSError | sqlite3.Error):
        return str(getattr(error, "strerror", None) or error).lower()
    return f"it is damaged, or in a form that akw does not know ({type(error).__name__})"


def _size(path: str) -> int:
    """How much text a file holds. One that is compressed, or is a database, may hold any amount and counts as large."""
    if not path.lower().endswith((".jsonl", ".json")):
        return _STREAMED_FROM_BYTES
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def _in_batches(sources: list[Source], sizes: dict[str, int]) -> list[list[Source]]:
    batches: list[list[Source]] = []
    batch_bytes = 0
    for source in sources:
        if not batches or batch_bytes >= _BATCH_BYTES:
            batches.append([])
            batch_bytes = 0
        batches[-1].append(source)
        batch_bytes += sizes[source.path]
    return batches


def _read_batch(tombstones: Tombstones, batch: list[tuple[Source, bytes]]) -> list[Reading]:
    readings = [_start_reading(source, tombstones, packed) for source, packed in batch]
    for reading in readings:
        reading.steps = list(reading.steps)
    return readings


def _start_reading(source: Source, tombstones: Tombstones, packed: bytes = b"") -> Reading:
    reading = Reading()
    reading.steps = _scrubbed_steps(_steps(source, packed, reading.faults), tombstones, reading)
    return reading


def _steps(source: Source, packed: bytes, faults: list[str]) -> Iterator[Step]:
    if packed:
        steps, faults[:] = kept_steps.unpack(packed)
        yield from steps
    else:
        yield from hosts.load_history(source.host).read(source.path, faults.append)


def _scrubbed_steps(steps: Iterable[Step], tombstones: Tombstones, reading: Reading) -> Iterator[Step]:
    """Yield a file's steps, and note its faults in `reading`. What the file gave before a fault is kept."""
    marks_by_session: defaultdict[str, set[str]] = defaultdict(set)
    read_sessions: dict[int, Session] = {}
    is_command_kept = True  # A command's error follows it at once.
    try:
        for step in steps:
            # The key is taken before scrubbing, so that forgetting a word does not make a copied row look new.
            if step.row_id and step.text:
                step.row_key = imports.key(step.row_id + step.text[:_KEYED_CHARS])
            if step.turn_id:
                step.turn_id = privacy.scrub_id(step.turn_id)
            step.call_id = privacy.short_id(step.call_id)
            text = privacy.scrub_text(step.kind, step.text) if step.text else ""
            secret_marks = marks_by_session[step.session.id]
            if "[REDACTED:" in text:
                secret_marks.update(known_secrets.marks_in(step.text))
            # Forgetting comes last, since a forgotten word such as "password" may be what gives a secret away.
            step.text = privacy.refitted(step.kind, tombstones.scrub(known_secrets.without(text, secret_marks)))
            if step.kind in COMMANDS:
                is_command_kept = bool(step.text)
            elif step.kind in OF_AN_ERROR and not is_command_kept:
                step.text = ""
            step.session.branch = tombstones.scrub(step.session.branch)
            read_sessions[id(step.session)] = step.session
            yield step
    except Exception as error:
        reading.faults.insert(0, reason(error))
        reading.is_whole = False
    for session in read_sessions.values():  # A title is known only at the end.
        title = privacy.scrub_text(PROMPT, session.title)
        session.title = known_secrets.without(title, marks_by_session[session.id])
