"""The open index, and keeping it up with the vault by difference."""

from __future__ import annotations

import bisect
import functools
import itertools
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from akw.base.locations import Locations
from akw.index import entry, part_files, parts
from akw.index.entry import Entry
from akw.index.filter import PageFilter
from akw.index.parts import Part
from akw.index.row import Stored, parse_stored
from akw.markdown.page import Page, parse_page
from akw.vault import tiers
from akw.vault.scan import Scan

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from akw.index.row import Row

Result = TypeVar("Result")
Progress = Callable[[Sequence[str]], Iterable[str]]
"""Wraps the paths that are about to be indexed, to show how far the work is."""

_SMALL_PART = 100_000  # Terms. Rewriting a part this small costs less than opening one more on every search.
_LARGE_BUILD = 300  # Pages. Processes take turns at a build this large, so that it is done once.
_LONG_PAGE = 50_000  # Terms.
_PART_PAGES = 33_000  # A larger part would be sorted on disk, and take more than its share of time.


@dataclass(frozen=True)
class Totals:
    pages: int
    terms: int
    passages: int


class Index:
    """A view of the index's parts. After `refresh`, its rows are exactly the vault's pages."""

    def __init__(self, locations: Locations, db: DuckDBPyConnection | None = None) -> None:
        self.db = db or parts.connect(locations.index)
        self.root = locations.vault
        self.totals = Totals(0, 0, 0)
        self.unsaved: Mapping[str, str] = {}
        self.paths: Collection[str] = ()
        """Every page in the vault, indexed or not."""
        self.remembered: dict[str, Any] = {}
        """What a reader worked out from the rows. It is emptied whenever they may have changed."""
        self._settled: tuple[int, list[str]] | None = None
        self._locations = locations
        self._parts: list[Part] = []
        self._ignored: set[str] = set()
        self._refill: Callable[[], object] | None = None

    def close(self) -> None:
        self.db.close()

    def rows(self, table: str, condition: str = "true") -> str:
        """SQL for a table's rows, across the parts. Ask only an index that has pages."""
        return "(" + " UNION ALL ".join(part.rows(table, condition) for part in self._parts) + ")"

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.db.execute(query).fetchall()

    def select(self, columns: str, wanted: PageFilter, ending: str = "") -> list[tuple[Any, ...]]:
        """These SQL columns of the wanted pages. An empty index gives no row, even for a count."""
        return self._select(columns, f"problem = '' AND {wanted.sql()}", ending)

    def entries(self, wanted: PageFilter) -> list[Entry]:
        columns = ", ".join(f'"{name}"' for name in entry.COLUMNS)
        return [Entry(*values) for values in self.select(columns, wanted)]

    def unreadable(self) -> dict[str, str]:
        """The reason, by path, for each file that could not be read as a page."""
        return dict(self._select("path, problem", "problem <> ''"))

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
            try:
                return reader()
            except (engine.Error, UnicodeDecodeError):
                self._reconnect()
                self.discard()
                refill()
                return reader()
        finally:
            self._refill = refill

    def stored(self, page_ids: list[int]) -> dict[int, Stored]:
        found: dict[int, Stored] = {}
        for part in self._parts:
            own = [page - part.offset for page in page_ids if part.ids and 0 <= page - part.offset <= part.ids[-1]]
            # DuckDB holds several copies of what it returns, so long pages are fetched one by one.
            long = [page for page in own if part.sizes[bisect.bisect_left(part.ids, page)] > _LONG_PAGE]
            for pages_at_once in filter(None, [set(own) - set(long), *([page] for page in long)]):
                rows = f"{part.alias}.records WHERE page IN ({','.join(map(str, pages_at_once))})"
                for page, record in self.fetch(f"SELECT page, encode(record) FROM {rows}"):
                    found[page + part.offset] = parse_stored(record)
        return found

    def words(self, start: str, among: Collection[str]) -> list[str]:
        """The vocabulary's terms that start so or are among these. Some may belong to pages that are gone."""
        # As a list of literals beside an OR, hundreds of terms would each be compared with every word.
        listed = f"SELECT unnest(string_split({parts.quoted(' '.join(among))}, ' '))"
        tests = (f"starts_with(word, {parts.quoted(start)})", f"word IN ({listed})")
        selects = " UNION ".join(f"FROM {part.alias}.words WHERE {test}" for part in self._parts for test in tests)
        return [word for (word,) in self.fetch(f"FROM ({selects}) ORDER BY length(word), word LIMIT 200")]

    def page(self, stored: Stored) -> Page:
        """The page that a record is of. Raises `FileNotFoundError` or `Unreadable` if it changed in the last moment."""
        path = stored.entry.path
        return parse_page(path, self.unsaved[path]) if path in self.unsaved else stored.page(self.root)

    def compare(self, found: Scan) -> list[str]:
        """Count only the rows that match a scan. Returns the paths that have none."""
        self._attach_listed()
        self._settled = None
        self.remembered.clear()
        self.paths = found.stamps
        unseen = set(found.stamps.values())
        page_count = term_count = passage_count = offset = 0
        for part in self._parts:
            own = set(part.stamps)
            gone = own - unseen
            unseen -= own
            part.dead = [position for position, held in enumerate(part.stamps) if held in gone] if gone else []
            part.offset, offset = offset, offset + (part.ids[-1] + 1 if part.ids else 0)
            page_count += len(part.ids) - len(part.dead)
            term_count += sum(part.sizes) - sum(part.sizes[position] for position in part.dead)
            passage_count += sum(part.passages) - sum(part.passages[position] for position in part.dead)
        self.totals = Totals(page_count, term_count, passage_count)
        if not unseen:
            return []
        return [path for path, held in found.stamps.items() if held in unseen and tiers.tier_of(path)]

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
        state = found.revision, part_files.listed(self._locations.index)
        if found.revision and state == self._settled:
            return 0
        missing = self.compare(found)
        for part in [part for part in self._parts if not part.name and len(part.dead) == len(part.ids)]:
            self._detach(part)
        if not missing and not any(part.name and _is_mostly_dead(part) for part in self._parts):
            self._settled = state
            return 0
        if not self.unsaved and self._is_writable():
            try:
                return self._build_in_turn(found, missing, deadline, progress)
            except (OSError, engine.IOException):
                missing = self.compare(found)  # A full disk.
        return self._build(found, missing, None, deadline, progress) if missing else 0

    def discard(self) -> None:
        """Drop every part, so that the next refresh starts again."""
        for part in list(self._parts):
            self._detach(part)
        for name in part_files.listed(self._locations.index):
            part_files.remove(self._locations.index, name)
            self._ignored.add(name)  # Where it cannot be deleted.

    def _select(self, columns: str, condition: str, ending: str = "") -> list[tuple[Any, ...]]:
        def fetch() -> list[tuple[Any, ...]]:
            return self.fetch(f"SELECT {columns} FROM {self.rows('pages', condition)} {ending}") if self._parts else []

        return self.read(fetch)

    def _reconnect(self) -> None:
        """After some errors, DuckDB refuses every further query on the connection."""
        self.db.close()
        self.db = parts.connect(self._locations.index)
        self._parts = []
        self._settled = None

    def _build_in_turn(self, found: Scan, missing: list[str], deadline: float | None, progress: Progress) -> int:
        folder = self._locations.index
        if len(missing) < _LARGE_BUILD:
            return self._build(found, missing, folder, deadline, progress)
        from akw.base.locks import locked

        wait = 3600 if deadline is None else 0
        with locked(os.path.join(folder, "build.lock"), wait=wait, what="the index"):
            missing = self.compare(found)
            return self._build(found, missing, folder, deadline, progress) if missing else 0

    def _build(
        self, found: Scan, missing: list[str], folder: str | None, deadline: float | None, progress: Progress
    ) -> int:
        # Curated pages first, then the newest sessions, in case time runs out.
        missing = sorted(missing, key=lambda path: (not path.startswith("1_"), path), reverse=True)
        shown, added = iter(progress(missing)), 0
        for at in range(0, len(missing) or 1, _PART_PAGES):
            if at and deadline is not None and time.monotonic() > deadline:
                break
            added += self._build_part(found, missing[at : at + _PART_PAGES], folder, deadline, shown, merge=not at)
        return added

    def _build_part(
        self,
        found: Scan,
        missing: list[str],
        folder: str | None,
        deadline: float | None,
        shown: Iterator[str],
        *,
        merge: bool,
    ) -> int:
        from akw.index.builder import Builder

        builder, added = Builder(self.db, folder, len(missing)), 0
        try:
            for row, _ in zip(self._read(missing, found, deadline), shown, strict=False):
                found.stamps[row.path] = row.stamp
                builder.add(row)
                added += 1
            replaced = self._worth_merging(builder.weight, hurry=deadline is not None) if folder and merge else []
            name, alias = builder.finish(replaced)
        finally:
            builder.close()
        if folder:
            for part in replaced:
                self._detach(part)
                part_files.remove(folder, part.name)
            part_files.sweep(folder)
        else:
            self._parts.append(parts.read_listing(self.db, name, alias))
        self.compare(found)
        return added

    def _read(self, paths: list[str], found: Scan, deadline: float | None) -> Iterator[Row]:
        from akw.index.row import read_row, row_of

        for path in self.unsaved.keys() & set(paths):
            yield row_of(parse_page(path, self.unsaved[path]), found.stamps[path], time.time())
        paths = [path for path in paths if path not in self.unsaved]
        if deadline is not None or len(paths) < _LARGE_BUILD:
            in_time = itertools.takewhile(lambda _: deadline is None or time.monotonic() < deadline, paths)
            yield from filter(None, (read_row(self.root, path) for path in in_time))
            return
        from akw.base import parallel

        yield from filter(None, parallel.over_files(functools.partial(read_row, self.root), paths))

    def _worth_merging(self, weight: int, *, hurry: bool) -> list[Part]:
        """The parts to fold into a new one. Sizes stay a factor apart, so there are few, and large ones rarely move."""
        chosen = []
        for part in sorted((part for part in self._parts if part.name), key=lambda part: part.weight):
            if part.weight <= max(_SMALL_PART, weight * (2 if hurry else 4)) or (_is_mostly_dead(part) and not hurry):
                if hurry and part.weight > 10 * _SMALL_PART:
                    break
                chosen.append(part)
                weight += part.weight
        return chosen

    def _attach_listed(self) -> None:
        from akw.index import engine

        folder = self._locations.index
        for _ in range(5):  # A part may be merged into a newer one between the listing and the opening.
            names, complete = [name for name in part_files.listed(folder) if name not in self._ignored], True
            for part in [part for part in self._parts if part.name and part.name not in names]:
                self._detach(part)
            for name in names:
                if all(part.name != name for part in self._parts):
                    try:
                        self._parts.append(parts.attach(self.db, folder, name))
                    except (engine.Error, ValueError, IndexError):
                        complete = False
                        part_files.remove(folder, name)
                        self._ignored.add(name)
            if complete:
                break
        self._parts.sort(key=lambda part: (-len(part.ids), part.name))

    def _detach(self, part: Part) -> None:
        self._parts.remove(part)
        self._settled = None
        self.db.execute(f"DETACH {part.alias}")

    def _is_writable(self) -> bool:
        try:
            self._locations.make(self._locations.index)
        except OSError:
            return False
        return os.access(self._locations.index, os.W_OK)


def _is_mostly_dead(part: Part) -> bool:
    return len(part.dead) * 3 > len(part.ids)
