"""`akw import`: from transcripts to turns and drafts, by the same path as live ones."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from akw.base.checkout import Checkout
from akw.base.errors import Refused
from akw.base.text import clean
from akw.capture import drafts, privacy, recorder
from akw.hosts import history_files, transcript
from akw.hosts.history_files import Source
from akw.hosts.transcript import Session, Step
from akw.importer import scrub
from akw.importer.merge import Merger
from akw.index.filter import PageFilter
from akw.journal import database, imports, projects, sessions
from akw.pages import archive
from akw.search import refresh
from akw.vault import tiers, tombstones
from akw.workspace import Workspace

Progress = Callable[[Sequence[str], str], Iterable[str]]
"""Wraps the paths about to be worked through, with a word for the work."""

_COMMIT_SECONDS = 0.25  # Hooks wait 0.4 s for the journal before they spool.
_NAMED_PER_FILE = 5


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass
class Imported:
    dry_run: bool
    files: int = 0
    unchanged_files: int = 0
    sessions: int = 0
    """New ones."""
    updated_sessions: int = 0
    turns: int = 0
    left_out: int = 0
    """Sessions that are opted out, purged, forgotten or deleted."""
    by_host: dict[str, int] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)


def run(
    space: Workspace,
    paths: list[str],
    *,
    host: str | None = None,
    since: str = "",
    project: str = "",
    dry_run: bool = False,
    progress: Progress = lambda paths, _: paths,
) -> Imported:
    """Only turns from `since` on, and only sessions of `project`, where those are given. It is safe to interrupt."""
    if privacy.is_disabled():
        raise Refused("AKW_DISABLE is set, so nothing is recorded.", hint="Unset it to import.")
    result = Imported(dry_run)
    changed = _changed(space, history_files.find(paths, host), host, result)
    if not changed:
        return result
    importer = _Importer(space, result, since, project)
    try:
        readings = scrub.read_all([source for source, _ in changed.values()], importer.tombstones)
        for path, read in zip(progress(list(changed), "Importing"), readings, strict=True):
            importer.store(*changed[path], read)
        importer.commit()
    finally:
        importer.db.rollback()
        if dry_run:
            importer.db.close()
    if not dry_run:
        with refresh.index_of_disk(space, progress=lambda paths: progress(paths, "Indexing")):
            pass  # So that the first search does not wait for it.
    return result


def _changed(
    space: Workspace, found: list[Source], only: str | None, result: Imported
) -> dict[str, tuple[Source, str]]:
    """By path and in the order to read them, the sources that are new or have changed, with their stamps."""
    known, changed = imports.read_sources(space.reader), []
    for source in found:
        try:
            stamp = source.stamp
            if known.get(imports.key(source.path)) == imports.key(stamp):
                result.unchanged_files += 1
            elif source.host != "claude" or source.path.lower().endswith(".jsonl"):
                host, order = history_files.identify(source)
                if host and only in (None, host):
                    changed.append((order, Source(source.path, host), stamp))
        except Exception as error:
            result.skipped.append(Skipped(clean(source.path), scrub.reason(error)))
    result.files = result.unchanged_files + len(changed)
    return {source.path: (source, stamp) for _, source, stamp in sorted(changed, key=lambda each: each[0])}


class _Importer:
    def __init__(self, space: Workspace, result: Imported, since: str, project: str) -> None:
        self._space, self._result, self._since, self._only_project = space, result, since, project
        self._paged: set[str] = set()
        if result.dry_run:
            self.db = database.trial_copy(space.reader)
        else:
            recorder.drain(space.journal, space.locations, space.settings)
            archive.reconcile(space)
            self.db = space.journal
        if os.path.isdir(space.locations.vault):
            with refresh.index_of_disk(space) as index:
                self._paged = {each.session_id for each in index.entries(PageFilter(tiers=tiers.SESSION_TIERS))}
        self.tombstones = tombstones.load(space.locations.vault)
        self._projects: dict[str, tuple[bool, str | None]] = {}
        self._read: list[tuple[str, str]] = []
        self._counted: set[str] = set()
        self._is_whole = True
        self._began = 0.0

    def store(self, source: Source, stamp: str, read: scrub.Reading) -> None:
        mergers: dict[str, Merger | None] = {}
        self._is_whole = True
        self._begin()
        for turn in transcript.turns(filter(self._is_original, read.steps)):
            if turn.session.id not in mergers:
                mergers[turn.session.id] = self._merger(turn.session, turn.at)
            merger = mergers[turn.session.id]
            self._is_whole = self._is_whole and turn.at >= self._since
            if merger and turn.at >= self._since and not self.tombstones.purged(turn.session.id, turn.at):
                merger.add(turn)
            if time.monotonic() - self._began > 4 * _COMMIT_SECONDS:
                self.commit()
                self._begin()
        for session_id, merger in mergers.items():
            if merger:
                merger.finish(self.tombstones.scrub)
                self._count(source.host, session_id, merger)
        faults = read.faults
        more = [f"{len(faults) - _NAMED_PER_FILE} more lines cannot be read"] if len(faults) > _NAMED_PER_FILE else []
        self._result.skipped += [Skipped(clean(source.path), fault) for fault in faults[:_NAMED_PER_FILE] + more]
        if self._is_whole and read.is_whole:
            self._read.append((source.path, stamp))
        if time.monotonic() - self._began > _COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        """A file counts as read only once its drafts are written, so a run that is interrupted takes it up again."""
        self.db.commit()
        if self._result.dry_run:
            return
        open_ones = {segment.id for segment in sessions.still_open(self.db)}
        drafts.write(
            self.db, self._space.vault, [each for each in sessions.undrafted(self.db) if each not in open_ones]
        )
        with database.transaction(self.db):
            while self._read:
                imports.note_source(self.db, *self._read.pop())

    def _begin(self) -> None:
        if not self.db.in_transaction:
            self.db.execute("BEGIN IMMEDIATE")
            self._began = time.monotonic()

    def _is_original(self, step: Step) -> bool:
        """False for one that was copied from another session."""
        return not step.row_key or imports.claim_row(self.db, step.row_key, step.session.id)

    def _merger(self, session: Session, at: str) -> Merger | None:
        is_wanted, project_id = self._project(session.folder)
        group_id = privacy.scrub_id(session.id)
        if not is_wanted:
            self._is_whole = False  # Other options or settings may want it.
            self._result.left_out += not self._only_project
            return None
        merger = Merger(self.db, self._space.vault, session, group_id, project_id)
        if self.tombstones.forgotten(group_id, project_id, at) or merger.is_deleted:
            self._result.left_out += 1
            return None
        # A page with no turns behind it came from another machine, or from before the journal was lost.
        return None if merger.is_new and group_id in self._paged else merger

    def _project(self, folder: str) -> tuple[bool, str | None]:
        """Whether sessions from this folder are wanted, and their project's id."""
        if folder not in self._projects:
            space, wanted = self._space, self._only_project
            # A host may give only the folder's name, or a path from another system.
            name = "" if os.path.isabs(folder) else clean(folder).replace("\\", "/").rstrip("/").rpartition("/")[2]
            place = clean(folder) if os.path.isabs(folder) else os.path.join(os.sep, "unknown", name)
            checkout = Checkout(place)
            known = projects.find(self.db, checkout, name) if folder else None
            spellings = (
                projects.spellings(self.db, known) if known else {(checkout.named_project() or checkout.name).lower()}
            )
            is_wanted = (
                not wanted
                or wanted.lower() in spellings
                or os.path.realpath(wanted) in (checkout.folder, checkout.root)
            )
            is_wanted = is_wanted and not privacy.is_opted_out(space.locations, space.settings, self.db, place, name)
            self._projects[folder] = (
                is_wanted,
                projects.register(self.db, checkout, name).id if is_wanted and folder else None,
            )
        return self._projects[folder]

    def _count(self, host: str, session_id: str, merger: Merger) -> None:
        result = self._result
        result.turns += merger.added
        if (merger.added or merger.completed) and session_id not in self._counted:
            self._counted.add(session_id)
            result.sessions += merger.is_new
            result.updated_sessions += not merger.is_new
            result.by_host[host] = result.by_host.get(host, 0) + 1
