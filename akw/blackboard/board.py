"""The blackboard: one draft page for each project, whose sections have budgets and cite files."""

import itertools
import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from akw.base import clock
from akw.base.checkout import Checkout
from akw.base.errors import Invalid
from akw.base.locations import is_inside
from akw.base.text import clean, closest, estimate_tokens
from akw.current_project import Scope, own_project, project_here
from akw.index.filter import PageFilter
from akw.markdown import escape, frontmatter, links, syntax
from akw.markdown.page import SUMMARY_CHARS, Page, parse_page
from akw.search import trust
from akw.vault import approval, citations, filenames, tiers
from akw.workspace import Workspace

SECTIONS = {
    "overview": "what the project is",
    "architecture": "its structure and main design choices",
    "entry_points": "where execution starts, and the key modules",
    "dependencies": "libraries and outside services",
    "patterns": "conventions in the code",
    "concerns": "risks and debt",
}
"""What belongs in each section, in the page's order."""
KIND = "blackboard"

_PATH = re.compile(r"[^\s`'\"()\[\]<>,;:*|!?]+")
_NO_HASH = "-"  # It stands in a list of cited files where a folder has no hash.


@dataclass
class Section:
    name: str
    content: str
    tokens: int
    files: list[str]
    """The files and folders that it cites."""
    changed_files: list[str]
    """Those of them that have changed since, which make it stale."""
    stale: bool


@dataclass
class Board:
    """A project's map, with its budgets. `path` is None until something is written on it."""

    project: str
    path: str | None
    max_tokens: int
    max_section_tokens: int
    commit: str | None = None
    total_tokens: int = 0
    sections: dict[str, Section] = field(default_factory=dict)
    """By name, the sections that have content."""

    def empty_sections(self) -> list[str]:
        return [name for name in SECTIONS if name not in self.sections]

    def tokens_in(self, name: str) -> int:
        return self.sections[name].tokens if name in self.sections else 0

    def room_in(self, name: str) -> int:
        """How many more tokens a section can take, within its own budget and the board's."""
        room = min(self.max_section_tokens - self.tokens_in(name), self.max_tokens - self.total_tokens)
        return max(room, 0)

    def markdown(self) -> str:
        """The board as a person or a model is shown it, with a note on each stale section."""
        status = f"{self.total_tokens} of {self.max_tokens} tokens"
        if self.commit:
            status += f", at commit {self.commit[:10]}"
        parts = [f"# Map of {self.project}", status]
        for section in self.sections.values():
            parts.append(f"## {title_of(section.name)}")
            if section.stale:
                parts.append(f"*Stale: {', '.join(map(escape.code_span, section.changed_files))} changed since.*")
            parts.append(section.content)
        return clean("\n\n".join(parts))


class _Span(NamedTuple):
    """Where a section is on its page: the index of its heading's line, and of the line after its last."""

    start: int
    end: int


def title_of(section: str) -> str:
    return section.replace("_", " ").title()


def section_named(given: str) -> str:
    """The section that a name or a title stands for. Raises `Invalid` if there is none."""
    name = re.sub(r"[\s-]+", "_", given.strip().lower())
    if name in SECTIONS:
        return name
    hint = f"The sections are {', '.join(SECTIONS)}."
    if meant := closest(name, SECTIONS):
        hint = f"Did you mean {meant}? {hint}"
    raise Invalid(f"There is no section {clean(given)[:60]!r}.", hint=hint)


def draft_path(project: Scope) -> str:
    return f"{tiers.FOLDER_OF['research_draft']}/{filenames.slug(project.name) or project.id}-blackboard.md"


def page_of(space: Workspace, project: Scope) -> Page | None:
    """The page that holds a project's board: the draft, or else the page that it was promoted to."""
    if space.vault.exists(draft_path(project)):
        return space.vault.read(draft_path(project))
    if not space.is_initialised:
        return None
    # The briefing uses this module, and has no other need of the search code.
    from akw.search import refresh
    from akw.search.search import of_project

    promoted = PageFilter(tiers=["knowledge"], has_property=("kind", KIND), project=of_project(space, project))
    with refresh.index_of_disk(space) as index:
        current = [entry.path for entry in index.entries(promoted) if entry.path not in trust.successors_in(index)]
    current = list(filter(tiers.is_curated, current))
    return space.vault.read(current[0]) if current else None


def show(space: Workspace) -> Board:
    """The board of the caller's project."""
    project = project_here(space)
    return of_page(space, project, page_of(space, project))


def of_page(space: Workspace, project: Scope, page: Page | None) -> Board:
    """The board that a page holds, with its cited files checked in the caller's checkout. No page is an empty board."""
    board = Board(
        project=project.name,
        path=page.path if page else None,
        max_tokens=space.settings.blackboard_tokens,
        max_section_tokens=space.settings.blackboard_section_tokens,
    )
    if page is None:
        return board
    board.commit = page.get("commit") or None
    root = Checkout(space.folder).top
    lines = page.text.split("\n")
    for name, span in _spans(lines).items():
        if content := "\n".join(lines[span.start + 1 : span.end]).strip():
            cited = _cited(page, name)
            changed = citations.changed(root, cited)
            board.sections[name] = Section(name, content, estimate_tokens(content), list(cited), changed, bool(changed))
    board.total_tokens = sum(section.tokens for section in board.sections.values())
    return board


def write(space: Workspace, section: str, text: str, *, replace: bool = False) -> Board:
    """Add to a section, or replace it. If that would pass either budget, it raises `Invalid` and changes nothing."""
    space.require_initialised()
    name = section_named(section)
    text = space.vault.redacted(clean(text)).strip()
    if not text and not replace:
        raise Invalid("The text is empty.", hint="To clear a section, add --replace.")
    project = own_project(space, "give --path")
    path = draft_path(project)
    with space.vault.change(f"Wrote {name} on the blackboard") as change:
        page = page_of(space, project)
        board = of_page(space, project, page)
        kept = board.sections[name].content if name in board.sections and not replace else ""
        content = f"{kept}\n\n{approval.with_quotations_escaped(escape.block(text))}".strip()
        _check_room(board, name, estimate_tokens(content), replace=replace)

        draft = page if page and page.path == path else _new_draft(project, path, page)
        cited = _files_named_in(space, text)
        if not replace:
            cited |= _cited(draft, name)  # The earlier hashes stay, so that adding to a section leaves it stale.
        properties = _properties(draft, name, content, cited, _current_commit(space))
        edited = frontmatter.set_properties(_with_section(draft, name, content), properties)
        if draft is page:
            change.replace(path, edited)
        else:
            change.create(path, edited)
        return of_page(space, project, space.vault.read(path))


def _check_room(board: Board, name: str, wanted: int, *, replace: bool) -> None:
    """Raise `Invalid` unless a section may come to `wanted` tokens. On an overfull board, it may still shrink."""
    present = board.tokens_in(name)
    in_others = board.total_tokens - present
    total = in_others + wanted
    if wanted <= board.max_section_tokens and (total <= board.max_tokens or wanted <= present):
        return
    room = min(board.max_section_tokens, board.max_tokens - in_others) if replace else board.room_in(name)
    raise Invalid(
        f"That would make {name} {wanted} of {board.max_section_tokens} tokens, and the board {total} of "
        f"{board.max_tokens}. There is room left for {max(room, 0)} tokens, of four bytes each.",
        hint="Shorten it, or replace the section with a tighter one.",
    )


def _new_draft(project: Scope, path: str, promoted: Page | None) -> Page:
    """A new draft of the board. A promoted board is the curator's, so its draft is a copy that would supersede it."""
    properties: dict[str, object] = {"kind": KIND, "project": project.name, "project_id": project.id or None}
    if promoted:
        for name in SECTIONS:
            properties[f"{name}_files"] = promoted.get_list(f"{name}_files") or None
        properties["supersedes"] = links.to(promoted.path)
    body = approval.with_quotations_escaped(promoted.body) if promoted else f"# Map of {escape.line(project.name)}\n"
    return parse_page(path, frontmatter.render(properties) + body)


def _spans(lines: list[str]) -> dict[str, _Span]:
    """By name, where each section is among a page's lines."""
    headings = []
    for number, (line, is_code) in enumerate(syntax.lines_with_code(lines)):
        if line.startswith("## ") and not is_code:
            headings.append(number)
    spans = {}
    for start, end in itertools.pairwise([*headings, len(lines)]):
        name = lines[start].removeprefix("## ").strip().lower().replace(" ", "_")
        if name in SECTIONS:
            spans[name] = _Span(start, end)
    return spans


def _with_section(page: Page, name: str, content: str) -> str:
    """A page's text with this content in a section. A new section goes in its order, and an empty one is removed."""
    lines = page.text.split("\n")
    spans = _spans(lines)
    if name in spans:
        start, end = spans[name]
    else:
        order = list(SECTIONS)
        later_starts = [spans[later].start for later in order[order.index(name) :] if later in spans]
        start = end = min(later_starts, default=len(lines))
    before = "\n".join(lines[:start]).rstrip()
    section = f"## {title_of(name)}\n\n{content}" if content else ""
    after = "\n".join(lines[end:]).strip()
    return "\n\n".join(filter(None, [before, section, after])) + "\n"


def _properties(page: Page, name: str, content: str, cited: dict[str, str], commit: str) -> dict[str, object]:
    """The properties that change when a section is written. None removes a property."""
    all_cited = dict(cited)
    for other in SECTIONS:
        if other != name:
            all_cited |= _cited(page, other)
    properties: dict[str, object] = {
        "date": clock.today(),
        "commit": commit or None,
        f"{name}_files": [f"{digest or _NO_HASH} {path}" for path, digest in cited.items()] or None,
        citations.FILES: sorted(all_cited) or None,
        citations.HASHES: [f"{digest} {path}" for path, digest in sorted(all_cited.items()) if digest] or None,
    }
    if name == "overview":
        properties["summary"] = escape.plain(syntax.unescape(content), SUMMARY_CHARS) or None
    return properties


def _cited(page: Page, name: str) -> dict[str, str]:
    """By path, the hash that each file had when a section cited it. A folder's is ""."""
    cited = {}
    for item in page.get_list(f"{name}_files"):
        digest, _, path = item.partition(" ")
        cited[path] = "" if digest == _NO_HASH else digest
    return cited


def _files_named_in(space: Workspace, text: str) -> dict[str, str]:
    """By path, the hash of each of the project's files that a text names. Naming none draws a remark."""
    root = Checkout(space.folder).top
    code_spans = [code.strip() for _, code in syntax.CODE_SPAN.findall(text)]
    cited = {}
    for word in dict.fromkeys(code_spans + _PATH.findall(text)):
        if path := _path_in_project(word, space.folder, root):
            cited[path] = citations.hash_of(root, path)
    if text and not cited:
        space.remarks.append("That cites no file of the project, so akw cannot tell when it goes stale.")
    return cited


def _path_in_project(word: str, folder: str, root: str) -> str:
    """The path from `root` of what a word names, from the caller's folder or from the root; or ""."""
    word = word.partition("#")[0].rstrip(".")
    if not word.strip("./"):
        return ""
    for start in (folder, root):
        full = os.path.join(start, word)
        # A folder needs a slash, since a plain word such as "tests" may only be a word.
        exists = os.path.isfile(full) or ("/" in word and os.path.isdir(full))
        if exists and is_inside(full, root):
            return os.path.relpath(os.path.realpath(full), root).replace(os.sep, "/")
    return ""


def _current_commit(space: Workspace) -> str:
    from akw.base import git  # A briefing reads the board, and need not load subprocess.

    return git.head(space.folder) if Checkout(space.folder).is_git else ""
