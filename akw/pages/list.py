"""Listing the vault's pages from the index."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from akw.index import parts
from akw.index.index import Progress
from akw.search.refresh import with_index
from akw.vault import tiers
from akw.workspace import Workspace


@dataclass
class Listed:
    path: str
    title: str
    summary: str
    tier: str


def list_pages(space: Workspace, among: Collection[str] = tiers.ALL, progress: Progress = iter) -> list[Listed]:
    """By path. It lists what is on disk, so no draft that is due is written first."""
    return [Listed(*row) for row in _select(space, "path, title, summary, tier", among, progress)]


def list_as_json(space: Workspace, among: Collection[str], progress: Progress = iter) -> bytes:
    """The same as an indented JSON array. DuckDB writes it several times faster than Python."""
    fields = ", ',', ".join(f"""'\n    "{name}": ', to_json({name})""" for name in Listed.__annotations__)
    rows = _select(space, f"encode(concat('  {{', {fields}, '\n  }}'))", among, progress)
    return b"[\n%s\n]\n" % b",\n".join([text for (text,) in rows]) if rows else b"[]\n"


def list_paths(space: Workspace, among: Collection[str], progress: Progress = iter) -> list[tuple[str, str]]:
    """Only each page's tier and path."""
    return _select(space, "tier, path", among, progress)


def _select(space: Workspace, columns: str, among: Collection[str], progress: Progress) -> list[tuple[Any, ...]]:
    space.require_initialised()
    condition = f"problem = '' AND tier IN {parts.among(among)}"

    return with_index(space, lambda index: index.select(columns, condition, "ORDER BY path"), progress=progress)
