"""Reading transcripts and scrubbing their steps, ahead of the importer and in other processes where that pays."""

import functools
import os
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from akw.base import parallel
from akw.base.errors import Invalid
from akw.capture import privacy
from akw.hosts import history_files
from akw.hosts.history_files import Source
from akw.hosts.transcript import Step
from akw.journal import imports
from akw.redaction import known_secrets
from akw.vault.tombstones import Tombstones

_WORTH_WORKERS = 4_000_000
_BATCH_BYTES = 500_000
_STREAMED_FROM = 16_000_000  # A larger file is never held whole.


@dataclass
class Reading:
    """`faults` and `is_whole` are known once the steps are used up."""

    steps: Iterable[Step] = ()
    faults: list[str] = field(default_factory=list)
    is_whole: bool = True


def read_all(found: list[Source], tombstones: Tombstones) -> Iterator[Reading]:
    """One for each source, in order."""
    sizes = {source.path: _size(source.path) for source in found}
    small = [source for source in found if sizes[source.path] < _STREAMED_FROM]
    batches, held = list[list[Source]](), _BATCH_BYTES
    for source in small:
        if held >= _BATCH_BYTES:
            batches.append([])
            held = 0
        batches[-1].append(source)
        held += sizes[source.path]
    count = min(parallel.CORES - 1, 3) if sum(sizes[source.path] for source in small) > _WORTH_WORKERS else 0
    done = parallel.in_order(functools.partial(_read_whole, tombstones), batches, count)
    ahead = (reading for batch in done for reading in batch)
    for source in found:
        yield next(ahead) if sizes[source.path] < _STREAMED_FROM else _open(source, tombstones)


def reason(error: Exception) -> str:
    """It never quotes the transcript, which is not redacted."""
    if isinstance(error, Invalid):
        return error.message
    if isinstance(error, OSError | sqlite3.Error):
        return str(getattr(error, "strerror", None) or error).lower()
    return f"it is damaged, or in a form that akw does not know ({type(error).__name__})"


def _read_whole(tombstones: Tombstones, batch: list[Source]) -> list[Reading]:
    readings = [_open(source, tombstones) for source in batch]
    for reading in readings:
        reading.steps = list(reading.steps)
    return readings


def _open(source: Source, tombstones: Tombstones) -> Reading:
    """What a file gives before a fault is kept."""
    reading, secrets = Reading(), dict[str, set[str]]()

    def scrubbed() -> Iterator[Step]:
        try:
            for step in history_files.READERS[source.host].read(source.path, reading.faults.append):
                # Keyed before scrubbing, so that forgetting a word does not make a copied row look new.
                step.row_key = imports.key(step.row_id + step.text[:200]) if step.row_id and step.text else 0
                step.turn_id = step.turn_id and privacy.scrub_id(step.turn_id)
                step.call_id = privacy.short_id(step.call_id)
                text = step.text and privacy.scrub_text(step.kind, tombstones.scrub(step.text))
                marks = secrets.setdefault(step.session.id, set())
                marks.update(known_secrets.marks_in(step.text) if "[REDACTED:" in text else ())
                step.text = known_secrets.without(text, marks)
                yield step
        except Exception as error:
            reading.faults.insert(0, reason(error))
            reading.is_whole = False

    reading.steps = scrubbed()
    return reading


def _size(path: str) -> int:
    """A file that is compressed, or is a database or a folder, may hold any amount."""
    try:
        return os.path.getsize(path) if path.lower().endswith((".jsonl", ".json")) else _STREAMED_FROM
    except OSError:
        return 0
