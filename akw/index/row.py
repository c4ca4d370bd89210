"""A page as the index takes it in: one row of named columns. Making one is pure work, so processes can share it.

A row travels as one delimited string, which is the quickest way to hand text to DuckDB.
"""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from akw.base.text import clean
from akw.index import analyser, english, passages, postings, record
from akw.index.columns import FACETS, TEXT_FIELDS, Source
from akw.index.entry import Entry, as_columns, entry_of
from akw.index.postings import TERM_COLUMNS
from akw.markdown.page import Page, Unreadable, load_page
from akw.vault import claim_text, session_page, tiers
from akw.vault.scan import stamp

COLUMNS = (*FACETS, "size", *TERM_COLUMNS.values(), *record.COLUMNS)

_CLOCK_TICK = 0.02  # Seconds. Two writes this close together can leave a file with the same times.


@dataclass(slots=True)
class Row:
    path: str
    stamp: int
    size: int
    """How many terms its body has."""
    passages: int
    text: str
    """The value of each of `COLUMNS`, joined by `record.FIELD`."""


def read_shared(read: Callable[[str], Row | None], paths: list[str]) -> Iterator[Row]:
    """Read the rows of many files, on several cores if that pays."""
    from akw.base import parallel

    return filter(None, parallel.over_files(read, paths))


def read_until(read: Callable[[str], Row | None], paths: list[str], deadline: float | None) -> Iterator[Row]:
    """Read the rows of files in this process, for as long as the deadline allows."""
    for path in paths:
        if deadline is not None and time.monotonic() >= deadline:
            return
        if row := read(path):
            yield row


def read_row(root: str, path: str) -> Row | None:
    """The row of a file, or None if it is gone. A file that is no page gets a row that says why."""
    try:
        status = settled_status(root, path)
        check_name(path)
        return row_of(load_page(root, path), stamp(path, status), status.st_mtime)
    except Unreadable as error:
        return unreadable_row(path, stamp(path, status), error.reason)
    except OSError:
        return None


def settled_status(root: str, path: str) -> os.stat_result:
    """A file's status. Any write after this returns gives the file another."""
    status = os.stat(os.path.join(root, path))
    if 0 <= time.time() - status.st_ctime < _CLOCK_TICK:
        time.sleep(_CLOCK_TICK)
    return status


def check_name(path: str) -> None:
    """Raise `Unreadable` for a path that the index could not store."""
    if not path.isprintable() and clean(path) != path:
        raise Unreadable(path, "its name is not valid text")


def row_of(page: Page, file_stamp: int, modified: float, describe: Callable[[Page, float], Entry] = entry_of) -> Row:
    """The row of a page. `modified` dates a page that does not give its own date."""
    meant = claim_text.as_meant(page).as_read
    source = Source(meant, describe(meant, modified), passages.split(meant), session_page.is_captured(page))
    passage_terms = [analyser.joined_terms(passage.text) for passage in source.passages]
    size = sum([terms.count(" ") for terms in passage_terms])
    values = as_columns(source.entry)
    values["size"] = str(size)
    values["head"] = record.format_head(page, file_stamp)
    values["places"] = record.format_places(source.passages)
    values["details"] = record.format_details(source.passages)
    values["body"] = record.format_body(passage_terms)
    for name, facet in FACETS.items():
        values[name] = str(facet.value(source))
    for field, text_of in TEXT_FIELDS.items():
        values[TERM_COLUMNS[field]] = postings.capped(analyser.joined_terms(text_of(source)))
    is_english = english.is_in("".join(passage_terms), is_ascii=page.text.isascii())
    if size and (not is_english or english.has_other_letters(source.entry.title)):
        values[TERM_COLUMNS["context"]] += f"{english.OTHER_LANGUAGE} "
    return Row(page.path, file_stamp, size, len(source.passages), _joined(values))


def unreadable_row(path: str, file_stamp: int, reason: str) -> Row:
    """The row of a file that is no page, which says why."""
    values = dict.fromkeys(COLUMNS, "")
    values |= {name: "0" for name, facet in FACETS.items() if facet.sql_type != "VARCHAR"}
    values["size"] = "0"
    values |= as_columns(Entry(clean(path), tiers.tier_of(path) or "", problem=reason))
    return Row(path, file_stamp, 0, 0, _joined(values))


def _joined(values: dict[str, str]) -> str:
    return record.FIELD.join([values[name] for name in COLUMNS])
