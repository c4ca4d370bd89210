"""A source's note as the index takes it in. Its source alone decides its tier, its trust and its project."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from akw.base.source import Source, split
from akw.index import row
from akw.index.entry import note_entry
from akw.index.row import Row
from akw.markdown.page import Unreadable, read_page_bytes
from akw.vault import source_notes
from akw.vault.scan import stamp
from akw.vault.source_scan import mark_of


def read_row(sources: Sequence[Source], path: str) -> Row | None:
    """The row of a note, or None if it is gone."""
    source = source_notes.source_of(sources, path)
    _, inner = split(path)
    try:
        status = row.settled_status(source.folder, inner)
        file_stamp = stamp(inner, status)
        row.check_name(path)
        page, had_secrets = source_notes.without_secrets(path, read_page_bytes(source.folder, inner))
        # The record gets no stamp if the file must be redacted again, so that a search never takes it as it is.
        made = row.row_of(
            page, 0 if had_secrets else file_stamp, status.st_mtime, functools.partial(note_entry, source)
        )
    except Unreadable as error:
        made = row.unreadable_row(path, file_stamp, error.reason)
    except OSError:
        return None
    return replace(made, stamp=file_stamp ^ mark_of(source))
