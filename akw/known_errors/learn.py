"""Bringing the cache of errors and lessons up to date with the vault's pages, by difference."""

import contextlib
import functools
import itertools
import json
import os
import sqlite3
import time
from collections.abc import Callable, Container, Iterator

from akw.base.text import clean
from akw.index.entry import Entry
from akw.journal.database import is_busy, transaction
from akw.known_errors import cache, page_facts
from akw.known_errors.cache import Cache
from akw.known_errors.page_facts import Facts
from akw.lessons import rows
from akw.vault import filenames, tiers
from akw.vault.scan import Scan
from akw.workspace import Workspace

_WAIT = 0.3
_BATCH = 100
_ALWAYS_READ = 5  # A scan that uses up the time must not keep the newest pages out.
_LONG_BACKLOG = 600
_BACKLOG_SECONDS = 0.08
_MAX_FOLDERS = 300
_LONG_AGO = "0001-01-01"


@contextlib.contextmanager
def fresh(space: Workspace, scanned: Scan | None = None, *, deadline: float | None = None) -> Iterator[Cache]:
    """The cache, with the newest pages read first until the deadline. Where it cannot be written, it is in memory."""
    try:
        opened = _on_disk(space, scanned, deadline)
    except (sqlite3.DatabaseError, OSError):  # It is busy, or the folder is read-only.
        opened = _updated(space, ":memory:", scanned, deadline)
    with contextlib.closing(opened):
        yield opened


def update(space: Workspace, *, deadline: float | None = None, anew: bool = False) -> None:
    """Bring the cache up to date, so that hooks know of pages that have just been written. `anew` starts from nothing.

    If it is busy or cannot be written, the next session's start does it.
    """
    if anew:
        cache.remove(space.locations)
    if space.is_initialised and space.settings.errors:
        with contextlib.suppress(sqlite3.DatabaseError, OSError):
            _on_disk(space, None, deadline).close()


def is_whole(opened: Cache) -> bool:
    """Whether there was time to read every page."""
    return opened.execute("SELECT 1 FROM folder_marks").fetchone() is not None


def _on_disk(space: Workspace, scanned: Scan | None, deadline: float | None) -> Cache:
    path = cache.path_of(space.locations)
    space.locations.make(space.locations.index)
    cache.remove(space.locations, only_outdated=True)
    try:
        return _updated(space, path, scanned, deadline)
    except sqlite3.DatabaseError as error:
        if is_busy(error):
            raise
    cache.remove(space.locations)  # It is damaged.
    return _updated(space, path, scanned, deadline)


def _updated(space: Workspace, path: str, scanned: Scan | None, deadline: float | None) -> Cache:
    if path != ":memory:":
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    root = space.locations.vault
    opened = cache.connect(path, wait=_WAIT)
    try:
        cache.prepare(opened)
        folder_marks = _folder_marks(root)  # Before the scan, so that a page added during it shows as a change.
        scanned = scanned or space.stores.scan()
        has_read_all = _catch_up(opened, root, scanned, deadline)
        _replace(opened, "superseded", [(older,) for older in _superseded(opened, root, scanned)])
        _replace(opened, "folder_marks", folder_marks if has_read_all else [])
    except BaseException:
        opened.close()
        raise
    return opened


def _folder_marks(root: str) -> list[tuple[object, ...]]:
    """The marks of the curated folders, the nearest to the top first. A hook has no time to look at very many."""
    folders = [*tiers.CURATED_FOLDERS, tiers.REJECTIONS.rstrip("/")]
    marks: list[tuple[object, ...]] = []
    for folder in itertools.islice(folders, _MAX_FOLDERS):
        marks.append((folder, cache.mark_of(root, folder)))
        with contextlib.suppress(OSError), os.scandir(os.path.join(root, folder)) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
            folders += [f"{folder}/{name}" for name in sorted(names) if name[0] != "." and clean(name) == name]
    return marks


def _superseded(opened: Cache, root: str, scanned: Scan) -> list[str]:
    successors = opened.execute("SELECT path, supersedes FROM successors JOIN pages ON id = page_id").fetchall()
    if not successors:
        return []
    from akw.search import trust

    newer = [Entry(path, "", supersedes=targets) for path, targets in successors]
    return [older for older in trust.successors(root, newer, scanned.stamps) if clean(older) == older]


def _replace(opened: Cache, table: str, wanted: list[tuple[object, ...]]) -> None:
    """Give a small table these rows. A cache that is up to date is not written to."""
    if set(map(tuple, opened.execute(f"SELECT * FROM {table}"))) != set(wanted):
        with transaction(opened):
            opened.execute(f"DELETE FROM {table}")
            for row in wanted:
                opened.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _catch_up(opened: Cache, root: str, scanned: Scan, deadline: float | None) -> bool:
    """Read the pages that have changed. Returns whether there was time for all."""
    known = dict(opened.execute("SELECT path, stamp FROM pages").fetchall())
    outdated = [(path,) for path, stamp in known.items() if scanned.stamps.get(path) != stamp]
    due = [path for path, stamp in scanned.stamps.items() if known.get(path) != stamp and _is_read(path)]
    if outdated or due:
        with transaction(opened):
            opened.execute("DELETE FROM folder_marks")
            opened.executemany("DELETE FROM pages WHERE path = ?", outdated)
    due = _most_wanted_first(due, known)
    if deadline is not None and len(due) > _LONG_BACKLOG:  # A hook cannot finish it, so it reads only the newest.
        deadline = min(deadline, time.monotonic() + _BACKLOG_SECONDS)
    read = functools.partial(page_facts.read, root)
    found = _until(deadline, map(read, due)) if deadline is not None else _read_by_workers(read, due)
    added = 0
    while batch := list(itertools.islice(found, _BATCH)):
        with transaction(opened):
            for facts in batch:
                add(opened, facts, scanned.stamps[facts.entry.path])
        added += len(batch)
    return added == len(due)


def _until(deadline: float, found: Iterator[Facts]) -> Iterator[Facts]:
    for count, facts in enumerate(found, 1):
        yield facts
        if count >= _ALWAYS_READ and time.monotonic() > deadline:
            return


def _read_by_workers(read: Callable[[str], Facts], paths: list[str]) -> Iterator[Facts]:
    from akw.base import parallel  # A hook never gets here, and has no time to load it.

    return parallel.over_files(read, paths)


def _most_wanted_first(paths: list[str], known: Container[str]) -> list[str]:
    """Curated pages and the newest sessions take turns, so that neither kind waits for all of the other."""
    curated: list[str] = []
    sessions: list[str] = []
    for path in paths:
        (curated if tiers.is_curated(path) else sessions).append(path)
    sessions.sort(key=lambda path: (path in known, path.rpartition("/")[2]), reverse=True)  # Names start with a day.
    return [path for pair in itertools.zip_longest(curated, sessions) for path in pair if path]


def _is_read(path: str) -> bool:
    is_wanted = tiers.tier_of(path) in (*tiers.SESSION_TIERS, *tiers.CURATED) or path.startswith(tiers.REJECTIONS)
    return is_wanted and not filenames.is_conflict_copy(path) and clean(path) == path


def add(opened: Cache, facts: Facts, stamp: int = 0) -> None:
    """Put what a page says in the cache, in place of what it said before."""
    entry = facts.entry
    values = (
        *(entry.path, stamp, entry.session_id, entry.project_id.lower(), json.dumps(entry.projects), entry.time),
        _LONG_AGO if entry.superseded_by else entry.expires,
        facts.gist,
    )
    page_id = opened.execute("INSERT OR REPLACE INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
    opened.execute("INSERT INTO page_marks VALUES (?, ?)", (page_id, facts.mark))
    if facts.supersedes:
        opened.execute("INSERT INTO successors VALUES (?, ?)", (page_id, facts.supersedes))
    for mention in facts.mentions:
        row = (page_id, mention.text, mention.words, mention.is_quotation)
        mention_id = opened.execute("INSERT INTO mentions VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        opened.executemany("INSERT INTO mention_keys VALUES (?, ?)", [(key, mention_id) for key in mention.keys])
    opened.executemany("INSERT INTO rejected VALUES (?, ?)", [(page_id, known_as) for known_as in facts.rejected])
    opened.executemany("INSERT INTO met VALUES (?, ?, ?, ?)", [(page_id, *row) for row in facts.met])
    opened.executemany("INSERT INTO checks VALUES (?, ?, ?, ?)", [(page_id, *row) for row in facts.checks])
    rows.add(opened, page_id, facts.said)
