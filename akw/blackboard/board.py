"""The blackboard: one draft page for each project, whose sections have budgets and cite files."""

import os
import re
from dataclasses import dataclass, field

from akw.base import clock
from akw.base.checkout import Checkout
from akw.base.errors import Invalid
from akw.base.locations import is_inside
from akw.base.text import clean, closest, estimate_tokens
from akw.current_project import Scope, own_project, project_here
from akw.index.filter import PageFilter
from akw.markdown import escape, frontmatter, links, syntax
from akw.markdown.page import SUMMARY_CHARS, Page, parse_page
from akw.search import refresh, trust
from akw.search.search import of_project
from akw.vault import citations, filenames, tiers
from akw.workspace import Workspace

SECTIONS = {
    "overview": "what the project is",
    "architecture": "its structure and main design choices",
    "entry_points": "where execution starts, and the key modules",
    "dependencies": "libraries and outside services",
    "patterns": "conventions in the code",
    "concerns": "risks and debt",
}
KIND = "blackboard"

_PATH = re.compile(r"[^\s`'\"()\[\]<>,;:*|!?]+")
_FOLDER = "-"  # In place of a hash.


@dataclass
class Section:
    name: str
    content: str
    tokens: int
    files: list[str]
    changed_files: list[str]
    stale: bool


@dataclass
class Board:
    project: str
    path: str | None
    max_tokens: int
    max_section_tokens: int
    commit: str | None = None
    total_tokens: int = 0
    sections: dict[str, Section] = field(default_factory=dict)
    """Those that have content."""

    def room_in(self, name: str) -> int:
        used = self.sections[name].tokens if name in self.sections else 0
        return max(min(self.max_section_tokens - used, self.max_tokens - self.total_tokens), 0)

    def markdown(self) -> str:
        parts = [
            f"# Map of {self.project}",
            f"{self.total_tokens} of {self.max_tokens} tokens"
            + (f", at commit {(self.commit or '')[:10]}" if self.commit else ""),
        ]
        for each in self.sections.values():
            stale = (
                [f"*Stale: {', '.join(map(escape.code_span, each.changed_files))} changed since.*"]
                if each.stale
                else []
            )
            parts += [f"## {title_of(each.name)}", *stale, each.content]
        return clean("\n\n".join(parts))


def title_of(section: str) -> str:
    return section.replace("_", " ").title()


def draft_path(project: Scope) -> str:
    return f"{tiers.FOLDER_OF['research_draft']}/{filenames.slug(project.name) or project.id}-blackboard.md"


def page_of(space: Workspace, project: Scope) -> Page | None:
    """The draft, else the page that it was promoted to."""
    if space.vault.exists(draft_path(project)):
        return space.vault.read(draft_path(project))
    if not space.is_initialised:
        return None
    promoted = PageFilter(tiers=["knowledge"], has_property=("kind", KIND), project=of_project(space, project))
    with refresh.index_of_disk(space) as index:
        current = [entry.path for entry in index.entries(promoted) if entry.path not in trust.successors_in(index)]
    return space.vault.read(current[0]) if current else None


def show(space: Workspace) -> Board:
    project = project_here(space)
    return of_page(space, project, page_of(space, project))


def of_page(space: Workspace, project: Scope, page: Page | None) -> Board:
    limits = space.settings.blackboard_tokens, space.settings.blackboard_section_tokens
    board, root = Board(project.name, page.path if page else None, *limits), Checkout(space.folder).top
    if page:
        board.commit, lines = page.get("commit") or None, page.text.split("\n")
        for name, (first, last) in _spans(page).items():
            if content := "\n".join(lines[first + 1 : last]).strip():
                changed = citations.changed(root, cited := _cited(page, name))
                board.sections[name] = Section(
                    name, content, estimate_tokens(content), list(cited), changed, bool(changed)
                )
        board.total_tokens = sum(each.tokens for each in board.sections.values())
    return board


def write(space: Workspace, section: str, text: str, *, replace: bool = False) -> Board:
    """Add to a section, or replace it. Over either budget, nothing changes."""
    space.require_initialised()
    name = section_named(section)
    text = space.vault.redacted(clean(text)).strip()
    if not text and not replace:
        raise Invalid("The text is empty.", hint="To clear a section, add --replace.")
    project = own_project(space, "give --path")
    with space.vault.change(f"Wrote {name} on the blackboard") as change:
        page, path = page_of(space, project), draft_path(project)
        board = of_page(space, project, page)
        earlier = board.sections[name].content if name in board.sections else ""
        content = f"{'' if replace else earlier}\n\n{escape.block(text)}".strip()
        _check_room(board, name, estimate_tokens(content), estimate_tokens(earlier), replace)
        draft = page if page and page.path == path else _new_draft(project, path, page)
        cited = _cite(space, text) | ({} if replace else _cited(draft, name))
        edited = _with_section(draft, name, content, cited, _head(space))
        (change.replace if draft is page else change.create)(path, edited)
        return of_page(space, project, space.vault.read(path))


def section_named(given: str) -> str:
    if (name := re.sub(r"[\s-]+", "_", given.strip().lower())) in SECTIONS:
        return name
    meant = closest(name, SECTIONS)
    close = f"Did you mean {meant}? " if meant else ""
    raise Invalid(f"There is no section {clean(given)[:60]!r}.", hint=f"{close}The sections are {', '.join(SECTIONS)}.")


def _check_room(board: Board, name: str, wanted: int, earlier: int, replace: bool) -> None:
    total = board.total_tokens - earlier + wanted
    if wanted > board.max_section_tokens or (total > board.max_tokens and wanted > earlier):
        room = (
            min(board.max_section_tokens, board.max_tokens - board.total_tokens + earlier)
            if replace
            else board.room_in(name)
        )
        raise Invalid(
            f"That would make {name} {wanted} of {board.max_section_tokens} tokens, and the board {total} of "
            f"{board.max_tokens}. There is room left for {max(room, 0)} tokens, of four bytes each.",
            hint="Shorten it, or replace the section with a tighter one.",
        )


def _new_draft(project: Scope, path: str, promoted: Page | None) -> Page:
    """A promoted board is the curator's, so a change to it starts a draft that would supersede it."""
    properties: dict[str, object] = {"kind": KIND, "project": project.name, "project_id": project.id or None}
    if promoted:
        kept = {f"{name}_files": promoted.get_list(f"{name}_files") or None for name in SECTIONS}
        properties |= kept | {"supersedes": links.to(promoted.path)}
    body = promoted.body if promoted else f"# Map of {escape.line(project.name)}\n"
    return parse_page(path, frontmatter.render(properties) + body)


def _spans(page: Page) -> dict[str, tuple[int, int]]:
    """For each section on the page, the index of its heading's line and of the line after its last."""
    lines = page.text.split("\n")
    starts = [
        at for at, (line, is_code) in enumerate(syntax.lines_with_code(lines)) if line.startswith("## ") and not is_code
    ]
    named = (
        (lines[at][3:].strip().lower().replace(" ", "_"), at, end)
        for at, end in zip(starts, [*starts[1:], len(lines)], strict=False)
    )
    return {name: (at, end) for name, at, end in named if name in SECTIONS}


def _with_section(page: Page, name: str, content: str, cited: dict[str, str], commit: str) -> str:
    lines, spans, order = page.text.split("\n"), _spans(page), list(SECTIONS)
    place = min((spans[later][0] for later in order[order.index(name) :] if later in spans), default=len(lines))
    first, last = spans.get(name, (place, place))
    parts = [
        "\n".join(lines[:first]).rstrip(),
        content and f"## {title_of(name)}\n\n{content}",
        "\n".join(lines[last:]).strip(),
    ]
    every = cited | {path: held for other in order if other != name for path, held in _cited(page, other).items()}
    changes: dict[str, object] = {
        "date": clock.today(),
        "commit": commit or None,
        f"{name}_files": [f"{held or _FOLDER} {path}" for path, held in cited.items()] or None,
        citations.FILES: sorted(every) or None,
        citations.HASHES: [f"{held} {path}" for path, held in sorted(every.items()) if held] or None,
    }
    changes |= {"summary": escape.plain(syntax.unescape(content), SUMMARY_CHARS) or None} if name == "overview" else {}
    return frontmatter.set_properties("\n\n".join(filter(None, parts)) + "\n", changes)


def _cited(page: Page, name: str) -> dict[str, str]:
    pairs = (item.partition(" ") for item in page.get_list(f"{name}_files"))
    return {path: "" if held == _FOLDER else held for held, _, path in pairs}


def _cite(space: Workspace, text: str) -> dict[str, str]:
    """Each word that is a path in the project, from its root or from the caller's folder, with the file's hash."""
    root, cited = Checkout(space.folder).top, {}
    for word in dict.fromkeys([*(span[1].strip() for span in syntax.CODE_SPAN.findall(text)), *_PATH.findall(text)]):
        word = word.partition("#")[0].rstrip(".")
        places = [os.path.join(folder, word) for folder in (space.folder, root)] if word.strip("./") else []
        full = next(
            (x for x in places if (os.path.isfile(x) or ("/" in word and os.path.isdir(x))) and is_inside(x, root)),
            None,
        )
        if full:
            path = os.path.relpath(os.path.realpath(full), root).replace(os.sep, "/")
            cited[path] = citations.hash_of(root, path)
    if text and not cited:
        space.remarks.append("That cites no file of the project, so akw cannot tell when it goes stale.")
    return cited


def _head(space: Workspace) -> str:
    from akw.base import git

    return git.head(space.folder) if Checkout(space.folder).is_git else ""
