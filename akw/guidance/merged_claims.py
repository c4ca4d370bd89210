"""The claims that the curator merged into other pages. Each is briefed as surely as on a page of its own."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from akw.index.entry import Entry, entry_of
from akw.markdown import syntax
from akw.pages import merged


@dataclass(frozen=True)
class MergedClaims:
    """The claims in one page that hold in a project."""

    titles: list[str]
    alone: bool
    """Whether the rest of the page is no guidance there."""


def by_page(root: str, paths: Collection[str]) -> dict[str, list[Entry]]:
    """The entries of the merged drafts, by the path of the page that took them in. Each has its section's title."""
    return {path: list(map(_entry_of, claims)) for path, claims in merged.by_page(root, paths).items()}


def _entry_of(claim: merged.Merged) -> Entry:
    entry = entry_of(claim.draft, modified=0)
    return replace(entry, title=claim.section.title, pinned=claim.draft.is_global)


def split(lines: list[str], titles: list[str]) -> tuple[list[str], list[str]]:
    """A page's own lines, and the text of each merged claim, the latest first."""
    own: list[str] = []
    sections: list[list[str]] = []
    is_merged = False
    for line, is_code in syntax.lines_with_code(lines):
        heading = None if is_code else syntax.HEADING.match(line)
        if heading and len(heading[1]) <= 2:
            is_merged = len(heading[1]) == 2 and syntax.readable(heading[2]) in titles
            if is_merged:
                sections.append([])
        (sections[-1] if is_merged else own).append(line)
    return own, [_as_text(section) for section in reversed(sections)]


def _as_text(section: list[str]) -> str:
    """A section without blank lines, and without a heading that its first line repeats."""
    heading, *lines = [line for line in section if line.strip()]
    title = syntax.readable(heading.lstrip("# ")).rstrip("…")
    is_repeated = bool(lines) and syntax.readable(lines[0]).replace("`", "").startswith(title)
    return "\n".join(lines if is_repeated else [heading, *lines])
