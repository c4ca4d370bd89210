"""Finding the files that `akw forget` does not rewrite, and that still hold or cite what is to go."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from akw.base import git
from akw.base.locations import Locations, is_inside
from akw.base.old_encodings import decode_stored
from akw.base.text import clean
from akw.forget import wipe
from akw.markdown import canvas, drawing
from akw.markdown.page import load_texts, with_line_feeds
from akw.vault import source_notes, source_scan, tiers
from akw.vault.scan import READ_ENDINGS, scan
from akw.workspace import Workspace

Test = Callable[[str], bool]
"""Whether a text holds what is sought."""

_CHUNK_BYTES = 4 << 20
_OVERLAP_BYTES = 16 << 10  # Kept from the chunk before, so that a match across the two is found.
_AGENT_KNOWLEDGE_FILES = ("db/sessions.db", "turn_buffer.jsonl", "pending_prompt.txt")


@dataclass(frozen=True)
class Trace:
    path: str
    """Relative to the vault for a file inside it, and absolute for any other."""
    what: str
    """The kind of file, in words for a person."""


def find(space: Workspace, test: Test, *, except_for: set[str], in_binary: Test | None = None) -> list[Trace]:
    """The data folder's files whose name or content matches, and the git histories, which are not searched."""
    skipped = _not_searched(space.locations)
    vault_prefix = space.locations.vault + os.sep
    found = []
    for folder, subfolders, names in _walk(space.locations):
        if ".git" in subfolders:
            subfolders.remove(".git")
            found.append(Trace(os.path.join(folder, ".git"), "git history, which keeps whatever was committed"))
        subfolders[:] = sorted(name for name in subfolders if os.path.join(folder, name) not in skipped)
        for name in sorted(names):
            path = os.path.join(folder, name)
            from_vault = path.removeprefix(vault_prefix).replace(os.sep, "/")
            if path in skipped or path in except_for or from_vault in except_for:
                continue
            if test(name) or holds(path, test, in_binary):
                if not path.startswith(vault_prefix):
                    found.append(Trace(clean(path), _kind_of_data(os.path.relpath(path, space.locations.data))))
                else:
                    found.append(Trace(clean(from_vault), _kind_of_page(from_vault)))
    around = git.repository_around(space.locations.vault)
    if around and not is_inside(around, space.locations.data):
        what = "the git history around the vault, which keeps it if it was ever committed there"
        found.append(Trace(clean(os.path.join(around, ".git")), what))
    return found


def in_sources(space: Workspace, test: Test) -> list[Trace]:
    """The notes in the sources whose name or content matches, and the copies of a vault there that have such a page."""
    sources = space.sources()
    notes = space.stores.scan_sources(sources)
    found = []
    for path in sorted(notes.stamps):
        source = source_notes.source_of(sources, path)
        file = source_notes.file_of(source, path)
        if _note_matches(file, test):
            found.append(Trace(clean(file), f"a note in the source {source.name}, which akw never changes"))
    for path in source_scan.vaults_in(notes):
        folder = source_notes.file_of(source_notes.source_of(sources, path), path)
        if any(_note_matches(os.path.join(folder, page), test) for page in scan(folder, endings=READ_ENDINGS).stamps):
            found.append(Trace(clean(folder), "another akw vault, or a copy of this one"))
    return found


def _note_matches(file: str, test: Test) -> bool:
    try:
        return test(os.path.basename(file)) or holds(file, test)
    except OSError:  # Search cannot read it either.
        return False


def holds(path: str, test: Test, in_binary: Test | None = None) -> bool:
    """Whether a file's content matches. It is read in chunks, so it may be of any size."""
    if not os.path.isfile(path):
        return False
    if path.endswith((canvas.ENDING, ".md")) and test(_drawn_text(path)):
        return True
    with open(path, "rb") as file:
        window = b""
        while chunk := file.read(_CHUNK_BYTES):
            window = window[-_OVERLAP_BYTES:] + chunk
            text = decode_stored(window).text if path.endswith(".md") else window.decode(errors="replace")
            chosen = in_binary if in_binary and "\0" in text else test
            if chosen(text):
                return True
    return False


def _drawn_text(path: str) -> str:
    """What a canvas or a drawing says, which its JSON may hold escaped or compressed. For another page it is ""."""
    for name, text in load_texts(os.path.dirname(path), [os.path.basename(path)]):
        with contextlib.suppress(ValueError):
            if name.endswith(canvas.ENDING):
                return canvas.as_markdown(text)
            return "\n".join(drawing.labels_in_json(with_line_feeds(text)))
    return ""


def _walk(locations: Locations) -> Iterator[tuple[str, list[str], list[str]]]:
    """Walk the data folder, and the vault too if it is elsewhere or is a link, which a walk does not follow."""
    yield from os.walk(locations.data)
    if locations.is_vault_elsewhere or os.path.islink(locations.vault):
        yield from os.walk(locations.vault)


def _not_searched(locations: Locations) -> set[str]:
    """The files and folders that forgetting cleans by itself, or that hold nothing of the user's."""
    return {
        locations.index,
        locations.models,
        locations.spool,
        locations.failures,
        locations.journal,
        f"{locations.journal}-wal",
        f"{locations.journal}-shm",
        *wipe.journal_copies(locations),
    }


def _kind_of_data(from_data: str) -> str:
    if from_data.replace(os.sep, "/").startswith(_AGENT_KNOWLEDGE_FILES):
        return "agent-knowledge's old file"
    return "a backup" if "backup" in from_data else "a file"


def _kind_of_page(path: str) -> str:
    if path.endswith(canvas.ENDING):
        return "a canvas"
    return "a curated page" if tiers.tier_of(path) in tiers.CURATED else "a page"
