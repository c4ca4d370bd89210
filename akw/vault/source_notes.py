"""Reading a source's notes. People wrote them with no agent in mind, so each is redacted whenever it is read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from akw.base.source import Source, split
from akw.markdown.page import Page, Unreadable, page_from_bytes, parse_page, read_page_bytes
from akw.redaction.redact import redact_by_line


def source_of(sources: Sequence[Source], path: str) -> Source:
    """The source that a note's path names. Raises `FileNotFoundError` if there is none of that name."""
    name, _ = split(path)
    for source in sources:
        if source.name == name:
            return source
    raise FileNotFoundError(path)


def file_of(source: Source, path: str) -> str:
    """A note's real, absolute path."""
    return os.path.join(source.folder, *split(path)[1].split("/"))


def load_note(source: Source, path: str) -> Page:
    """Read a note by a path that a scan gave. Raises `FileNotFoundError` or `Unreadable`."""
    return without_secrets(path, read_page_bytes(source.folder, split(path)[1]))[0]


def load_notes(source: Source, paths: Iterable[str]) -> Iterator[Page]:
    """Read several notes, passing over those that are gone or cannot be read."""
    for path in paths:
        try:
            yield load_note(source, path)
        except (Unreadable, FileNotFoundError):
            continue


def without_secrets(path: str, data: bytes) -> tuple[Page, bool]:
    """Parse a note's content with its secrets and private parts replaced. Also returns whether it had any."""
    page = page_from_bytes(path, data)
    text = page.as_read.text if page.is_drawing else page.text  # A drawing's labels may be saved compressed.
    redacted = redact_by_line(text)
    if redacted == text:
        return page, False
    return parse_page(path, redacted) if page.body_start else replace(page, text=redacted), True
