"""The open index: reading its parts as one, and keeping them up with the vault by difference."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.index import entry, part_files, parts, record
from akw.index.entry import Entry
from akw.index.filter import PageFilter
from akw.index.parts import Part
from akw.index.record import Record
from akw.markdown.page import Page, parse_page
from akw.vault import tiers
from akw.vault.scan import Scan

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from akw.index.row import Row

Result = TypeVar("Result")
Progress = Callable[[Sequence[str]], Iterable[str]]
"""Wraps the paths that are about to be indexed, to show how far the work is."""

_LARGE_BUILD = 300  # Pages. Processes take turns at a build this large, so that it is done once.
_BUILD_WAIT = 3600  # Seconds to wait for that turn.
_PART_PAGES = 33_000  # A larger part would be sorted on disk, and take more than its share of time.
_MAX_WORDS = 200
_FEW_STARTS = 12
_LAST_CHAR = "\U0010ffff"
_ATTACH_ATTEMPTS = 5


@dataclass(frozen=True)
class Totals:
    pages: int
    terms: int
    passages: int


def totals_of(counted: list[Part]) -> Totals:
    """Add up the rows that count in some parts."""
    return Totals(
        pages=sum(len(part.ids) - len(part.dead) for part in counted),
        terms=sum(part.live_sum(part.sizes) for part in counted),
        passages=sum(part.live_sum(part.passages) for part in counted),
    )


class Index:
    """A view of the index's parts. After `refresh`, its rows are exactly the vault's pages."""

    _FIRST_ID = 0

    def __init__(self, locations: Locations, db: DuckDBPyConnection | None = None) -> None:
        self.db = db or parts.connect(locations.index)
        self.totals = Totals(0, 0, 0)
        self.unsaved: Mapping[str, str] = {}
        """The text, by path, of the pages that are not on disk."""
        self.paths: Collection[str] = ()
        """Every page in the vault, indexed or not."""
        self.excluded: Collection[str] = ()
        """Those that Obsidian's settings exclude. They are indexed, since links and review need them."""
        self.remembered: dict[str, Any] = {}
        """What a reader worked out from the rows. It is emptied whenever they may have changed."""
        self._settled: tuple[int, list[str]] | None = None
        """The scan's revision and the parts' names when a refresh last found nothing to do."""
        self._stamps: Mapping[str, int] = {}
        self._excluded_stamps: set[int] = set()
        self._hides_excluded = False
        self._locations = locations
        self._folder = locations.page_index
        self._parts: list[Part] = []
        self._ignored: set[str] = set()
        self._refill: Callable[[], object] | None = None

    @property
    def root(self) -> str:
        return self._locations.vault

    def close(self) -> None:
        parts.release(self.db)
        del self.db  # It may be another index's from now on.

    def rows(self, table: str, condition: str = "true") -> str:
        """SQL for a table's rows, across the parts. Ask only an index that has pages."""
        hidden = self._excluded_stamps if self._hides_excluded and table == "pages" else ()
        return "(" + " UNION ALL ".join(part.rows(table, condition, hidden) for part in self._parts_read) + ")"

    def exclude(self, paths: Iterable[str]) -> None:
        """Note which of the pages that the last `refresh` saw are excluded."""
        self.excluded = set(paths)
        self._excluded_stamps = {self._stamps[path] for path in self.excluded}

    @contextmanager
    def hiding_excluded(self, is_hiding: bool = True) -> Iterator[None]:
        """Inside this context, no query finds an excluded page."""
        outer = self._hides_excluded
        self._hides_excluded = is_hiding
        try:
            yield
        finally:
            self._hides_excluded = outer

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.db.execute(query).fetchall()

    def select(self, columns: str, wanted: PageFilter, ending: str = "") -> list[tuple[Any, ...]]:
        """Fetch these SQL columns of the wanted pages. An empty index gives no row, even for a count."""
        return self._select(columns, f"problem = '' AND {wanted.sql()}", ending)

    def entries(self, wanted: PageFilter) -> list[Entry]:
        columns = ", ".join(f'"{name}"' for name in entry.COLUMNS)
        return [Entry(*values) for values in self.select(columns, wanted)]

    def unreadable(self) -> dict[str, str]:
        """The reason, by path, for each file that could not be read as a page."""
        return dict(self._select("path, problem", "problem <> ''"))

    def records(self, page_ids: list[int]) -> dict[int, Record]:
        """The records of these pages, by id."""
        found = {}
        for part in self._parts_read:
            for query in part.record_queries(page_ids):
                for page_id, data in self.fetch(query):
                    found[page_id] = record.parse(data)
        return found

    def words(self, start: str, among: Collection[str]) -> list[str]:
        """The shortest terms that start so or are among these. Some may belong to pages that are gone."""
        # As a list of literals beside an OR, hundreds of terms would each be compared with every word.
        listed = f"SELECT unnest(string_split({parts.quoted(' '.join(among))}, ' '))"
        tests = (f"starts_with(word, {parts.quoted(start)})", f"word IN ({listed})")
        selects = " UNION ".join(f"FROM {part.alias}.words WHERE {test}" for part in self._parts_read for test in tests)
        return [word for (word,) in self.fetch(f"FROM ({selects}) ORDER BY length(word), word LIMIT {_MAX_WORDS}")]

    def words_beginning(self, starts: Collection[str]) -> list[str]:
        """The terms that start in one of these ways, shortest first. Some may belong to pages that are gone."""
        if len(starts) <= _FEW_STARTS:  # Comparing a word is far quicker than cutting it.
            tests = [f"word BETWEEN {parts.quoted(start)} AND {parts.quoted(start + _LAST_CHAR)}" for start in starts]
        else:
            tests = [f"left(word, {length}) IN {parts.among(starts)}" for length in set(map(len, starts))]
        test = " OR ".join(tests) or "false"
        selects = " UNION ".join(f"FROM {part.alias}.words WHERE {test}" for part in self._parts_read)
        return [word for (word,) in self.fetch(f"FROM ({selects}) ORDER BY length(word), word")]

    def page(self, stored: Record) -> Page:
        """The page that a record is of. Raises `FileNotFoundError` or `Unreadable` if it changed in the last moment."""
        path = stored.entry.path
        if path in self.unsaved:
            return parse_page(path, self.unsaved[path])
        page = stored.page(self.root)
        if not page.get("proposed_by") and not page.get_list("heading_hashes"):
            return page.as_read
        from akw.vault import claim_text  # Most searches meet no proposed claim.

        return claim_text.as_meant(page).as_read

    @contextmanager
    def healing(self, refill: Callable[[], object]) -> Iterator[None]:
        """Inside this context, a read that meets a damaged part drops every part, calls `refill` and tries again."""
        outer = self._refill
        self._refill = refill
        try:
            yield
        finally:
            self._refill = outer

    def read(self, reader: Callable[[], Result]) -> Result:
        """Call `reader`, which may run twice. Page ids change when the index heals, so it must not be given any."""
        from akw.index import engine

        refill = self._refill
        if refill is None:
            return reader()
        self._refill = None  # Only the outermost read starts again.
        try:
            return reader()
        except (engine.Error, UnicodeDecodeError):
            self._reconnect()
            self.discard()
            refill()
            return reader()
        finally:
            self._refill = refill

    def compare(self, found: Scan) -> list[str]:
        """Make only the rows that match a scan count. Returns the paths that have no such row."""
        self._attach_listed()
        self._settled = None
        self.remembered.clear()
        self.paths = found.stamps
        unseen = set(found.stamps.values())
        offset = self._FIRST_ID
        for part in self._parts:
            unseen -= part.keep_only(unseen)  # Where parts overlap, the first one's row counts.
            part.offset = offset
            offset += part.id_span
        self.totals = totals_of(self._parts)
        if not unseen:
            return []
        return [path for path, stamp in found.stamps.items() if stamp in unseen and tiers.tier_of(path)]

    def refresh(
        self,
        found: Scan,
        *,
        unsaved: Mapping[str, str] | None = None,
        deadline: float | None = None,
        progress: Progress = iter,
    ) -> int:
        """Index what changed, as far as the deadline allows. Returns how many pages that was.

        `unsaved` holds pages that are not on disk. They stay in memory, as all does if nothing can be written.
        """
        from akw.index import engine

        self.unsaved = unsaved or {}
        if self.unsaved:
            found = Scan(found.stamps | {path: hash((path, text)) for path, text in self.unsaved.items()})
        self._stamps = found.stamps
        state = (found.revision, part_files.listed(self._folder))
        if found.revision and state == self._settled:
            return 0
        missing = self.compare(found)
        for part in list(self._parts):
            if not part.is_on_disk and len(part.dead) == len(part.ids):
                self._detach(part)
        if not missing and not any(part.is_mostly_dead for part in self._parts_on_disk()):
            self._settled = state
            return 0
        if not self.unsaved and self._is_writable():
            try:
                return self._build_on_disk(found, missing, deadline, progress)
            except (OSError, engine.IOException):  # The disk is full.
                missing = self.compare(found)
        return self._build(found, missing, None, deadline, progress) if missing else 0

    def discard(self) -> None:
        """Drop every part, so that the next refresh starts again."""
        for part in list(self._parts):
            self._detach(part)
        for name in part_files.listed(self._folder):
            self._remove(name)

    @property
    def _parts_read(self) -> list[Part]:
        """The parts that queries read."""
        return self._parts

    def _select(self, columns: str, condition: str, ending: str = "") -> list[tuple[Any, ...]]:
        def fetch() -> list[tuple[Any, ...]]:
            if not self._parts_read:
                return []
            return self.fetch(f"SELECT {columns} FROM {self.rows('pages', condition)} {ending}")

        return self.read(fetch)

    def _reconnect(self) -> None:
        """Start again with a new connection. After some errors, DuckDB refuses every further query on the old one."""
        self.db.close()
        self._start_on(parts.connect(self._folder))

    def _start_on(self, db: DuckDBPyConnection) -> None:
        self.db = db
        self._parts = []
        self._settled = None

    def _build_on_disk(self, found: Scan, missing: list[str], deadline: float | None, progress: Progress) -> int:
        folder = self._folder
        if len(missing) < _LARGE_BUILD:
            return self._build(found, missing, folder, deadline, progress)
        from akw.base.locks import locked

        wait = _BUILD_WAIT if deadline is None else 0
        with ExitStack() as turn:
            try:
                turn.enter_context(locked(os.path.join(folder, "build.lock"), wait=wait, what="the index"))
            except Unavailable:
                if deadline is None:
                    raise
                return 0  # A hook makes do with what is indexed, as it does when its time runs out.
            missing = self.compare(found)  # Another process may have done the work meanwhile.
            return self._build(found, missing, folder, deadline, progress) if missing else 0

    def _build(
        self, found: Scan, missing: list[str], folder: str | None, deadline: float | None, progress: Progress
    ) -> int:
        """Index the missing pages, as parts in a folder or else in memory. Returns how many there was time for."""
        # Curated pages first, then the newest sessions, in case time runs out.
        missing = sorted(missing, key=lambda path: (not path.startswith("1_"), path), reverse=True)
        shown = iter(progress(missing))
        # The first part is written even with no new page, since merging clears out the rows of pages that are gone.
        added = self._build_part(found, missing[:_PART_PAGES], folder, deadline, shown, merge=True)
        for start in range(_PART_PAGES, len(missing), _PART_PAGES):
            if deadline is not None and time.monotonic() > deadline:
                break
            added += self._build_part(found, missing[start : start + _PART_PAGES], folder, deadline, shown, merge=False)
        return added

    def _build_part(
        self,
        found: Scan,
        paths: list[str],
        folder: str | None,
        deadline: float | None,
        shown: Iterator[str],
        *,
        merge: bool,
    ) -> int:
        from akw.index.builder import Builder

        builder = Builder(self.db, folder, len(paths))
        added = 0
        replaced = []
        try:
            for row, _ in zip(self._read_rows(paths, found, deadline), shown, strict=False):
                found.stamps[row.path] = row.stamp  # The file may have changed since the scan.
                builder.add(row)
                added += 1
            if folder and merge:
                replaced = builder.worth_merging(self._parts_on_disk(), hurry=deadline is not None)
            alias = builder.finish(replaced)
        finally:
            builder.close()
        if folder:
            self._drop(replaced)
        else:
            self._parts.append(parts.read_listing(self.db, "", alias))
        self.compare(found)
        return added

    def _drop(self, replaced: list[Part]) -> None:
        """Delete the parts that a new one replaces, and whatever else in the folder is out of use."""
        for part in replaced:
            self._detach(part)
            part_files.remove(self._folder, part.name)
        part_files.sweep(self._folder)
        part_files.sweep_older(self._locations)

    def _read_rows(self, paths: list[str], found: Scan, deadline: float | None) -> Iterator[Row]:
        from akw.index import row

        for path in self.unsaved.keys() & set(paths):
            yield row.row_of(parse_page(path, self.unsaved[path]), found.stamps[path], time.time())
        on_disk = [path for path in paths if path not in self.unsaved]
        if deadline is None and len(on_disk) >= _LARGE_BUILD:
            yield from row.read_shared(self._row_reader(), on_disk)
        else:
            yield from row.read_until(self._row_reader(), on_disk, deadline)

    def _row_reader(self) -> Callable[[str], Row | None]:
        """The function that reads a path's row. It may be sent to other processes."""
        from akw.index import row

        return functools.partial(row.read_row, self.root)

    def _parts_on_disk(self) -> list[Part]:
        return [part for part in self._parts if part.is_on_disk]

    def _attach_listed(self) -> None:
        """Make the attached parts those that the folder holds now, the largest first."""
        # A part may be merged into a newer one between the listing and the opening.
        for _ in range(_ATTACH_ATTEMPTS):
            names = [name for name in part_files.listed(self._folder) if name not in self._ignored]
            for part in self._parts_on_disk():
                if part.name not in names:
                    self._detach(part)
            attached = {part.name for part in self._parts}
            opened = [self._attach(name) for name in names if name not in attached]
            if all(opened):
                break
        self._parts.sort(key=lambda part: (-len(part.ids), part.name))

    def _attach(self, name: str) -> bool:
        """Attach a part, and return whether that worked. One that cannot be opened is deleted."""
        from akw.index import engine

        try:
            self._parts.append(parts.attach(self.db, self._folder, name))
        except (engine.Error, ValueError, IndexError):
            self._remove(name)
            return False
        return True

    def _detach(self, part: Part) -> None:
        self._parts.remove(part)
        self._settled = None
        self.db.execute(f"DETACH {part.alias}")

    def _remove(self, name: str) -> None:
        """Delete a part's file, and ignore it from now on in case it cannot be deleted."""
        part_files.remove(self._folder, name)
        self._ignored.add(name)

    def _is_writable(self) -> bool:
        try:
            self._locations.make(self._folder)
        except OSError:
            return False
        return os.access(self._folder, os.W_OK)
