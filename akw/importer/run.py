"""`akw import`: from transcripts to turns and drafts, by the same path as live ones."""

import functools
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from akw import hosts
from akw.base import dates, parallel
from akw.base.errors import Refused
from akw.base.text import clean
from akw.capture import drafts, privacy, recorder, rollback
from akw.hosts import history_files, transcript
from akw.hosts.event import COMPACTION, UNDONE
from akw.hosts.history_files import ReadingOrder, Source
from akw.hosts.transcript import Session, Step, Turn
from akw.importer import memory_files, no_turns, own_history, scrub
from akw.importer.composer import Composer
from akw.importer.copies import Originals
from akw.importer.kept_steps import KeptSteps
from akw.importer.merge import Merger
from akw.importer.places import Choice, Places
from akw.index.filter import PageFilter
from akw.journal import database, imports, repair, schema, sessions
from akw.known_errors import learn
from akw.markdown.page import Page, load_pages
from akw.pages import archive
from akw.review import inbox
from akw.search import refresh
from akw.vault import session_page, tiers
from akw.workspace import Workspace

Progress = Callable[[Sequence[str], str], Iterable[str]]
"""A function that wraps the paths about to be worked through, with a word for the work."""

_COMMIT_SECONDS = 0.25  # Hooks wait 0.4 s for the journal before they spool.
_COMMIT_SECONDS_WITHIN_FILE = 1.0
_FAULTS_NAMED_PER_FILE = 5


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass
class Imported:
    """What an import did, or in a dry run would do."""

    dry_run: bool
    files: int = 0
    unchanged_files: int = 0
    sessions: int = 0
    """Sessions that are new."""
    updated_sessions: int = 0
    repaired_sessions: int = 0
    """Sessions that an earlier release stored, and that were read again. They do not count as updated."""
    turns: int = 0
    left_out: int = 0
    """Sessions that are opted out, purged, forgotten or deleted."""
    memory_files: int = 0
    proposals: int = 0
    """The items of those files that are new."""
    by_host: dict[str, int] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    files_without_turns: list[Skipped] = field(default_factory=list)


class _ChangedFile(NamedTuple):
    source: Source
    stamp: str
    order: ReadingOrder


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
    """Import the transcripts at these paths, or with none, the hosts' own history. It is safe to interrupt.

    `host` and `project` choose sessions, and `since` the first day from which turns are taken.
    """
    if hosts.is_disabled():
        raise Refused("AKW_DISABLE is set, so nothing is recorded.", hint="Unset it to import.")
    result = Imported(dry_run)
    histories = [path for path in paths if not memory_files.is_markdown(path)]
    if paths:
        sources = history_files.find(histories, host) if histories else []
    else:
        sources = own_history.transcripts(space.locations, host)
        space.remarks += own_history.remarks(space.locations, host)
    changed = _changed_files(space, sources, host, result)
    if changed:
        with parallel.one_pool():
            _Importer(space, result, since, project).store_all(changed, sources, progress)
            if not dry_run:
                _read_new_pages(space, progress)
    offered = memory_files.offer(space, paths, host=host, since=since, project=project, dry_run=dry_run)
    result.memory_files, result.proposals = offered.files, offered.proposals
    result.skipped += [Skipped(*each) for each in offered.skipped]
    if not (dry_run or paths or host or since or project) and repair.sessions_awaiting(space.reader):
        repair.note_whole_import(space.journal)
    return result


def _read_new_pages(space: Workspace, progress: Progress) -> None:
    """Find the errors and lessons, queue the best, and index it all, so that the first search does not wait."""
    learn.update(space)
    inbox.add_found(space)
    with refresh.index_of_disk(space, progress=lambda paths: progress(paths, "Indexing")):
        pass


def _changed_files(
    space: Workspace, sources: list[Source], only_host: str | None, result: Imported
) -> dict[str, _ChangedFile]:
    """The transcripts that are new or have changed, by path and in the order in which to read them."""
    known_stamps = imports.read_sources(space.reader)
    changed = []
    for source in sources:
        try:
            stamp = f"{source.stamp} {schema.READING}"  # New rules read every file once more.
            if known_stamps.get(imports.key(source.path)) == imports.key(stamp):
                result.unchanged_files += 1
                continue
            identified = history_files.identify(source)
            if identified and only_host in (None, identified.host):
                changed.append(_ChangedFile(replace(source, host=identified.host), stamp, identified.order))
            elif not identified and (source.is_named or source.path.lower().endswith(".jsonl")):
                result.files_without_turns.append(Skipped(clean(source.path), no_turns.EMPTY))
        except Exception as error:
            result.skipped.append(Skipped(clean(source.path), scrub.reason(error)))
    result.files = result.unchanged_files + len(changed)
    return {file.source.path: file for file in sorted(changed, key=lambda file: file.order)}


class _Importer:
    """Stores files one after another, in transactions that are short enough for hooks to get their turn."""

    def __init__(self, space: Workspace, result: Imported, since: str, project: str) -> None:
        if result.dry_run:
            self.db = database.trial_copy(space.reader)
        else:
            recorder.drain(space.journal, space.locations, space.settings)
            archive.reconcile(space)
            _take_stock(space)
            self.db = space.journal
        self._page_paths = _page_paths(space)
        self.tombstones = rollback.tombstones_in_force(self.db, space.locations.vault)
        self._space = space
        self._result = result
        self._since, _ = dates.span_of(since)
        self._only_project = project
        self.places = Places(space, self.db, project, self.tombstones)
        self._finished_files: list[_ChangedFile] = []
        self._counted_sessions: set[str] = set()
        self._outdated = repair.outdated_segments(self.db)  # These count as such in every file of their session.
        self._began = 0.0

    def store_all(self, changed: dict[str, _ChangedFile], found: list[Source], progress: Progress) -> None:
        """Store the files that have changed. `found` has the unchanged ones too."""
        sources = [file.source for file in changed.values()]
        try:
            kept = KeptSteps()
            self.places.survey(sources, found, kept)
            readings = scrub.read_all(sources, self.tombstones, kept)
            for path, reading in zip(progress(list(changed), "Importing"), readings, strict=True):
                self.store(changed[path], reading)
            self.commit()
        finally:
            self.db.rollback()
            if self._result.dry_run:
                self.db.close()

    def store(self, file: _ChangedFile, reading: scrub.Reading) -> None:
        """Merge one file's turns into the journal."""
        mergers: dict[str, Merger | None] = {}
        read_ahead = functools.cache(lambda: self._turns_with_pages(file.source))
        places: Counter[str] = Counter()
        has_left_turns = False  # Other options or settings may want them, so the file must be read again.
        self._begin()
        originals = Originals(self.db)
        has_turns = False
        for turn in transcript.turns(originals.among(self._wanted(reading.steps))):
            session = turn.session
            has_turns = has_turns or turn.entries[0].kind not in (COMPACTION, UNDONE)
            if session.id not in mergers:
                choice = self.places.choice_for(session, turn.at)
                mergers[session.id] = self._merger(session, choice, turn.at, read_ahead)
                has_left_turns = has_left_turns or not choice.is_wanted
            merger = mergers[session.id]
            if turn.at < self._since:
                has_left_turns = True
            elif merger:
                merger.add(turn, places[session.id])
            places[session.id] += 1
            if time.monotonic() - self._began > _COMMIT_SECONDS_WITHIN_FILE:
                self.commit(unfinished=privacy.scrub_id(session.id))
                self._begin()
        for session_id, merger in mergers.items():
            if merger:
                merger.finish(is_whole=reading.is_whole and not has_left_turns)
                self._count(file.source.host, session_id, merger)
        self._report_faults(file.source.path, reading.faults)
        may_be_empty = file.source.is_database and not file.source.is_named  # An editor has one for each workspace.
        if not (has_turns or originals.has_copies or reading.faults or may_be_empty):
            self._report_no_turns(file.source.path, has_steps=originals.step_count > 0)
            has_left_turns = file.source.is_named  # Whoever names it again is told again.
        if reading.is_whole and not has_left_turns:
            self._finished_files.append(file)
        if time.monotonic() - self._began > _COMMIT_SECONDS:
            self.commit()

    def commit(self, unfinished: str = "") -> None:
        """Commit the turns so far, and write their drafts. The `unfinished` session's name is not yet known.

        A file counts as read only once its drafts are written, so that the next run takes up an interrupted one.
        """
        self.db.commit()
        if self._result.dry_run:
            return
        still_open = {segment.id for segment in sessions.still_open(self.db) + sessions.of_group(self.db, unfinished)}
        due = [segment_id for segment_id in sessions.undrafted(self.db) if segment_id not in still_open]
        drafts.write(self.db, self._space.vault, due, compose=Composer(self.db, due).compose)
        with database.transaction(self.db):
            while self._finished_files:
                file = self._finished_files.pop()
                imports.note_source(self.db, file.source.path, file.stamp)

    def _wanted(self, steps: Iterable[Step]) -> Iterator[Step]:
        return (step for step in steps if privacy.is_kept(self._space.settings, step.kind))

    def _begin(self) -> None:
        if not self.db.in_transaction:
            self.db.execute("BEGIN IMMEDIATE")
            self._began = time.monotonic()

    def _merger(
        self, session: Session, choice: Choice, first_at: str, read_ahead: Callable[[], dict[str, list[Turn]]]
    ) -> Merger | None:
        """The merger for a session's turns, or None if they are not to be stored."""
        if not choice.is_wanted:
            if not self._only_project:
                self._result.left_out += 1
            return None
        group_id = privacy.scrub_id(session.id)
        merger = Merger(
            self.db, self._space.vault, session, group_id, choice.project_id, self.tombstones, self._outdated
        )
        if choice.is_forgotten or self.tombstones.forgotten(group_id, choice.project_id, first_at) or merger.is_deleted:
            self._result.left_out += 1
            return None
        pages = list(load_pages(self._space.locations.vault, self._page_paths.get(group_id, [])))
        if merger.is_new and _hide_their_turns(pages):
            return None
        merger.compare_pages(pages, lambda: read_ahead().get(session.id, []))
        return merger

    def _turns_with_pages(self, source: Source) -> dict[str, list[Turn]]:
        """By session, the turns of those that have pages. The file is read again, since its steps may be a stream."""
        found: dict[str, list[Turn]] = {}
        for reading in scrub.read_all([source], self.tombstones, KeptSteps()):
            for turn in transcript.turns(Originals(self.db).among(self._wanted(reading.steps))):
                if privacy.scrub_id(turn.session.id) in self._page_paths:
                    found.setdefault(turn.session.id, []).append(turn)
        return found

    def _report_faults(self, path: str, faults: list[str]) -> None:
        reasons = faults[:_FAULTS_NAMED_PER_FILE]
        if unnamed := len(faults) - len(reasons):
            reasons.append(f"{unnamed} more lines cannot be read")
        self._result.skipped += [Skipped(clean(path), reason) for reason in reasons]

    def _report_no_turns(self, path: str, *, has_steps: bool) -> None:
        if reason := no_turns.reason(path, has_steps=has_steps):
            self._result.files_without_turns.append(Skipped(clean(path), reason))

    def _count(self, host: str, session_id: str, merger: Merger) -> None:
        result = self._result
        result.turns += merger.added
        if not (merger.has_changed or merger.is_repaired) or session_id in self._counted_sessions:
            return
        self._counted_sessions.add(session_id)
        if merger.is_repaired:
            result.repaired_sessions += 1
            return
        if merger.is_new and privacy.scrub_id(session_id) not in self._page_paths:
            result.sessions += 1
        else:
            result.updated_sessions += 1
        result.by_host[host] = result.by_host.get(host, 0) + 1


def _take_stock(space: Workspace) -> None:
    with space.vault.change("Session draft"), database.transaction(space.journal):
        rollback.take_stock(space.journal, space.vault.root, thorough=True)


def _page_paths(space: Workspace) -> dict[str, list[str]]:
    """By its id, the paths of the pages that name a session, wherever they were moved."""
    found: dict[str, list[str]] = {}
    if os.path.isdir(space.locations.vault):
        with refresh.index_of_disk(space) as index:
            for entry in index.entries(PageFilter(tiers=tiers.ALL)):
                found.setdefault(entry.session_id, []).append(entry.path)
    return found


def _hide_their_turns(pages: list[Page]) -> bool:
    """Whether a session has drafts, but none in akw's layout. Then nothing tells which turns they hold."""
    has_drafts = any(tiers.is_session(page.path) for page in pages)
    return has_drafts and not any(map(session_page.is_captured, pages))
