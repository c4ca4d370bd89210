"""The pages that a skill was built from: how its `metadata` lists them, and what has become of each since."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from akw.index.entry import entry_of, is_promoted_session
from akw.journal import edits
from akw.markdown.page import Page, load_pages
from akw.search import trust
from akw.skills import words
from akw.vault import skill_page, tiers
from akw.workspace import Workspace

BODY_HASH = "body-hash"
"""The key in `metadata` by which a rebuild notices that a person has edited the skill."""

_PATH_KEY = r"source-\d+"
_HASH_CHARS = 16


@dataclass(frozen=True)
class Source:
    """A page as it was when a skill took its words."""

    path: str
    hash: str


@dataclass(frozen=True)
class Standing:
    """What has become of a source."""

    page: Page | None
    """It is None if the source is gone."""
    has_changed: bool = False
    successor: str = ""
    is_expired: bool = False


def hash_of(text: str) -> str:
    """A hash of a text's words. Spacing and line ends do not count."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:_HASH_CHARS]


def source_of(page: Page) -> Source:
    return Source(page.path, hash_of(f"{page.get('title')} {words.of_page(page)}"))


def listed_in(skill: Page) -> list[Source]:
    """A skill's sources, in order. One that was written by hand has none."""
    metadata = skill_page.metadata_of(skill)
    keys = [key for key in metadata if re.fullmatch(_PATH_KEY, key)]
    return [Source(metadata[key], metadata.get(f"{key}-hash", "")) for key in keys]


def in_metadata(metadata: Mapping[str, str], sources: list[Source]) -> dict[str, str]:
    """A skill's `metadata` with these sources in place of its own. It allows no list, so they are numbered."""
    entries = {key: value for key, value in metadata.items() if not re.fullmatch(f"{_PATH_KEY}(?:-hash)?", key)}
    for number, source in enumerate(sources, 1):
        entries[f"source-{number}"] = source.path
        entries[f"source-{number}-hash"] = source.hash
    return entries


def may_be_one(path: str) -> bool:
    """Whether a page is curated, and is no conversation."""
    return tiers.is_curated(path) and not is_promoted_session(path)


class Tracer:
    """Finds sources among the vault's pages. `successors` is as `trust.successors` gives it."""

    def __init__(self, space: Workspace, paths: Collection[str], successors: Mapping[str, str]) -> None:
        self._space = space
        self._root = space.locations.vault
        self._paths = paths
        self._successors = successors

    def standing(self, source: Source) -> Standing:
        """A source that is not at its path is followed through akw's moves, or else looked for by its words."""
        page = self._followed(source.path) or self._page_at(self._path_by_hash.get(source.hash, ""))
        if page is None:
            return Standing(None)
        return Standing(
            page,
            has_changed=source_of(page).hash != source.hash,
            successor=self._successors.get(page.path, ""),
            is_expired=trust.is_expired(entry_of(page, 0)),
        )

    def _followed(self, path: str) -> Page | None:
        seen = set()
        while path not in self._paths and path not in seen:
            seen.add(path)
            for latest in edits.listed(self._space.reader, path=path, limit=1):
                path = latest.page_path
        return self._page_at(path)

    def _page_at(self, path: str) -> Page | None:
        """The page at a path, if it can be a source."""
        if path not in self._paths or not may_be_one(path):
            return None
        return next(load_pages(self._root, [path]), None)

    @cached_property
    def _path_by_hash(self) -> dict[str, str]:
        pages = load_pages(self._root, sorted(filter(may_be_one, self._paths)))
        return {source_of(page).hash: page.path for page in pages}
