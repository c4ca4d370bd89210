"""Finding and reading the note in a source that a caller means."""

import os
import unicodedata
from dataclasses import dataclass

from akw.base.errors import NotFound, Unavailable
from akw.base.locations import is_inside
from akw.base.source import Source, is_in_source, source_label, split
from akw.base.text import clean
from akw.markdown import links
from akw.markdown.page import Page
from akw.vault import filenames, obsidian_vault, source_notes, source_scan
from akw.workspace import Workspace


@dataclass(frozen=True)
class Note:
    source: Source
    page: Page
    """It is redacted."""

    @property
    def label(self) -> str:
        return source_label(self.source.name, is_trusted=self.source.is_trusted)

    @property
    def file(self) -> str:
        return source_notes.file_of(self.source, self.page.path)


def path_in_source(space: Workspace, given: str) -> str | None:
    """The path that a hit would give, for such a path or for that of a file in a source. Otherwise None."""
    if is_in_source(given):
        return given
    file = os.path.expanduser(given) if "\0" not in given else ""
    if not os.path.isabs(file) or is_inside(file, space.locations.vault):
        return None
    holding = [source for source in space.sources() if is_inside(file, source.folder)]
    if not holding:
        return None
    innermost = max(holding, key=lambda source: len(source.folder))
    return innermost.prefix + os.path.relpath(os.path.realpath(file), innermost.folder).replace(os.sep, "/")


def exists(space: Workspace, given: str) -> bool:
    """Whether a path is that of a file in a source."""
    path = path_in_source(space, given)
    return bool(path and attached_file(space, path))


def read_note(space: Workspace, path: str) -> Note:
    """Read a note. Only what a scan lists is given, and no other file of the folder."""
    source = source_holding(space, path)
    notes = space.stores.scan_sources(space.sources()).stamps
    spellings = [path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD")), f"{path}.md"]
    try:
        for spelling in spellings:
            if spelling in notes:
                return Note(source, source_notes.load_note(source, spelling))
    except FileNotFoundError:
        pass  # It went in the last moment.
    raise NotFound(f"Page not found: {clean(path)}", hint="Find its path with `akw search`.")


def attachments(space: Workspace, source: Source) -> list[str]:
    """The path of every file in a source, for the links that lead to images and the like."""
    found = source_scan.scan_source(space.locations, source, space.sources(), endings=("",))
    return [source.prefix + path for path in found.stamps]


def attached_file(space: Workspace, path: str) -> str:
    """Where one of a source's `attachments` is on disk, or "" if it has none at this path."""
    source = source_holding(space, path)
    return (
        source_notes.file_of(source, path)
        if source_scan.has_file(space.locations, source, space.sources(), split(path)[1])
        else ""
    )


def obsidian_address(space: Workspace, path: str, anchor: str = "") -> str:
    """The URL that opens in Obsidian a page of the vault or a note of a source."""
    if is_in_source(path):
        return filenames.obsidian_address(source_holding(space, path).folder, split(path)[1], anchor)
    return filenames.obsidian_address(space.locations.vault, path, anchor)


def source_holding(space: Workspace, path: str) -> Source:
    """The source that a path names. Raises if there is none, or if it cannot be read."""
    try:
        source = source_notes.source_of(space.sources(), path)
    except FileNotFoundError:
        raise NotFound(f"No source is named {clean(split(path)[0])}.", hint="`akw source list` names them.") from None
    if fault := source_scan.fault_of(space.locations, source):
        raise Unavailable(
            f"The source {source.name} is left out: {clean(source.path)} {fault}.",
            hint="Bring the folder back, or run `akw source remove`.",
        )
    return source


def note_linked(space: Workspace, link: str) -> str | None:
    """The note that a link or a bare name leads to, in the first source that has one."""
    sources = space.sources()
    target = links.target_of(link)
    if not sources or not target:
        return None
    name = links.name_of(target)
    alike = [path for path in space.stores.scan_sources(sources).stamps if links.name_of(path) == name]
    found = (SourceResolver(source, alike).resolve(target, source.prefix) for source in sources)
    return next(filter(None, found), None)


class SourceResolver(links.Resolver):
    """Follows links as Obsidian would in one source's folder. They never lead to the vault or to another source."""

    def __init__(self, source: Source, paths: list[str]) -> None:
        self._prefix = source.prefix
        own = (path.removeprefix(self._prefix) for path in paths if path.startswith(self._prefix))
        super().__init__(own, obsidian_vault.prefix_of(source.folder))

    def resolve(self, target: str, source: str) -> str | None:
        found = super().resolve(target, source.removeprefix(self._prefix))
        return self._prefix + found if found else None
