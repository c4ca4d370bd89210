"""The part of a briefing that points to the trusted sources of its project. It gets only the room that is left."""

import time
from collections.abc import Iterator

from akw.base.source import Source
from akw.base.text import Budget, clip, count
from akw.current_project import Scope
from akw.index.entry import note_entry
from akw.pages.quote import quoted
from akw.search import trust
from akw.vault import source_scan
from akw.vault.source_notes import load_notes
from akw.workspace import Workspace

_HEADING = "\n## This project's trusted sources\nA person trusts these notes as guidance. Search finds them all."
_MAX_NOTES = 5  # Of each source.
_MAX_NOTE_BYTES = 200


def lines(space: Workspace, project: Scope) -> list[str]:
    """A line for each source that is trusted and belongs to this project, and then lines for its topmost notes."""
    sources = space.sources()
    named = []
    notes: list[str] = []
    for source in sources:
        if not source.is_trusted or not project.holds(source.project):
            continue
        if fault := source_scan.fault_of(space.locations, source):
            named.append(quoted(f"- {source.name}: {source.path} {fault}"))
            continue
        paths = source_scan.searched_notes(space.locations, source, sources)
        named.append(quoted(f"- {source.name}: {count(len(paths), 'note')} in {source.path}"))
        topmost = sorted(filter(str.isprintable, paths), key=lambda path: (path.count("/"), path.casefold()))[
            :_MAX_NOTES
        ]
        notes += _note_lines(source, topmost)
    return named + notes


def fitted(wanted: list[str], budget: Budget) -> list[str]:
    """The section, with as many of its lines as fit. With none there is no heading."""
    if not wanted or not budget.take(f"{_HEADING}\n{wanted[0]}"):
        return []
    return [_HEADING, wanted[0], *filter(budget.take, wanted[1:])]


def _note_lines(source: Source, paths: list[str]) -> Iterator[str]:
    """A line for each of these notes that can be read and has not withdrawn itself."""
    for page in load_notes(source, (source.prefix + path for path in paths)):
        entry = note_entry(source, page, time.time())
        if trust.level_of(entry) == trust.CURATED and not trust.is_expired(entry):
            about = ": ".join(filter(None, [entry.title, entry.summary]))
            yield quoted(f"- [curated] {entry.path} ({clip(about, _MAX_NOTE_BYTES)})")
