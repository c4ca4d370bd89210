"""Reading, creating, replacing and removing a page."""

import re
from dataclasses import dataclass

from akw.base import files
from akw.base.errors import Invalid, NotFound, Refused
from akw.base.text import clean
from akw.markdown import canvas, drawing, frontmatter, sections, syntax
from akw.markdown.page import BINARY, Page, Unreadable, is_binary, parse_page, with_line_feeds
from akw.pages import source_note
from akw.pages.find import find_page_or_note
from akw.vault import approval, guard, tiers
from akw.workspace import Workspace

_PREFERENCES = f"{tiers.KNOWLEDGE}/preferences/"


@dataclass(frozen=True)
class Content:
    """A page's text, or part of it. Lines are numbered from 1."""

    path: str
    content: str
    first_line: int
    last_line: int


@dataclass(frozen=True)
class Removed:
    path: str
    archived_to: str | None


def read_page(space: Workspace, reference: str, lines: str | None = None) -> Content:
    """Read a page, or the part of it that `PATH#heading`, `PATH#^block` or a range of lines names."""
    path, anchor = _split_anchor(space, reference)
    if "/" not in path or path.startswith("[["):
        path = find_page_or_note(space, path)
    if in_source := source_note.path_in_source(space, path):
        note = source_note.read_note(space, in_source)
        path, saved = note.page.path, note.page.text
        space.remarks.append(f"This note is {note.label}.")
    else:
        saved = with_line_feeds(_text(space, path))
        path = space.vault.resolve(path)
    text = _without_json(path, saved)
    all_lines = text.removesuffix("\n").split("\n")
    if anchor and lines is not None:
        raise Invalid("A heading or block and --lines were both given.", hint="Give one of them.")
    if anchor:
        page = Page(path, saved, {}, 0) if path.endswith(canvas.ENDING) else parse_page(path, saved)
        first, last = sections.anchored(page, anchor)
    elif lines is not None:
        first, last = sections.line_range(lines, len(all_lines))
    else:
        return Content(path, text, 1, len(all_lines))
    part = "\n".join(all_lines[first - 1 : last]).rstrip("\n")
    return Content(path, part, first, last)


def create_page(
    space: Workspace, path: str, title: str, content: str, *, tags: list[str], summary: str = "", group_id: str = ""
) -> str:
    """Add a draft, and return its path. Frontmatter in the content is kept, and the other values are merged into it."""
    path = space.vault.resolve(path)
    guard.check_draft(path)
    if not path.endswith(".md"):
        raise Invalid(f"{clean(path)} is not a page's name.", hint="End it with .md.")
    title = _vetted_line(space, title)
    summary = _vetted_line(space, summary)
    if not title:
        raise Invalid("The title is empty.", hint="Give one with --title.")
    given = parse_page(path, space.vault.vetted(clean(content), where="the content"))

    reserved = [str(key) for key in given.properties if approval.claims_in({key: given.properties[key]})]
    if reserved:
        space.remarks.append(f"Left out {', '.join(reserved)}: a new draft cannot say that of itself.")
    changes: dict[str, object] = dict.fromkeys(reserved)  # None removes a property.
    if tags:
        changes["tags"] = _merged_tags(space, given, tags)
    if summary:
        changes["summary"] = summary
    if given.get("title"):
        changes["title"] = title

    head = _frontmatter_with(given, changes)
    body = _body_below(title, given)
    if space.actor.is_agent and approval.claims_in({}, body):
        space.remarks.append("A quotation that is typed in is no evidence. `akw propose --quote` checks one.")
        body = approval.with_quotations_escaped(body)
    text = f"{head}\n# {title}\n\n{body}".strip("\n") + "\n"
    with space.vault.change(summary or f"Created {title}") as change:
        change.group_id = clean(group_id) or change.group_id
        return change.create(path, text)


def update_page(space: Workspace, path: str, content: str, *, summary: str = "") -> str:
    """Replace a whole page, in any tier."""
    _require_curator(space, path, "change a page")
    text = space.vault.vetted(content, where="the content")
    with space.vault.change(summary or "Updated") as change:
        return change.replace(path, text)


def remove_page(space: Workspace, path: str, *, reason: str = "") -> Removed:
    """Delete a curated page. A preference is archived instead."""
    from akw.pages import move  # It loads the index, which reading or writing a page does not need.

    path = _require_curator(space, path, "remove a page")
    if path.startswith("1_drafts/"):
        raise Refused(
            f"{path} is a draft, and `memory rm` removes curated pages.", hint="Use `akw archive` for a session."
        )
    with space.vault.change(reason or "Removed") as change:
        if path.startswith(_PREFERENCES):
            target = f"{tiers.KNOWLEDGE}/_archived/preferences/{path.removeprefix(_PREFERENCES)}"
            move.move(space, change, {path: target}, action="archive")
            return Removed(path, target)
        return Removed(change.delete(path), None)


def _require_curator(space: Workspace, path: str, act: str) -> str:
    """Refuse anyone but the curator, naming the tier if it is a curated one. Returns the resolved path."""
    path = space.vault.resolve(path)
    if not space.actor.is_curator and not path.startswith(tiers.WORK):
        try:
            guard.check_draft(path)
        except Refused as refusal:
            raise Refused(
                refusal.message, hint="Ask the person to do it. If they asked you to, add --as-curator."
            ) from None
    space.actor.require_curator(act)
    return path


def _split_anchor(space: Workspace, reference: str) -> tuple[str, str]:
    """Split `PAGE#anchor` or `[[PAGE#anchor]]` into the page and the anchor, unless all of it is a file's name."""
    if reference.startswith("[["):
        target, _, anchor = reference[2:].removesuffix("]]").partition("|")[0].partition("#")
        return f"[[{target}]]", anchor.strip()
    if "#" not in reference or space.vault.exists(reference.replace("\0", "")) or source_note.exists(space, reference):
        return reference, ""
    if ending := re.search(r"(?i)\.(?:md|canvas)#", reference):  # The file's name may have a `#` of its own.
        return reference[: ending.end() - 1], reference[ending.end() :]
    name, _, anchor = reference.partition("#")
    return find_page_or_note(space, name), anchor


def _text(space: Workspace, path: str) -> str:
    try:
        text = files.decode(space.vault.read_bytes(path)).text
    except NotFound:
        from akw.capture.catch_up import catch_up  # Reading a page that exists does not wait for this.

        # Where nothing can be written, search shows drafts that are only in memory.
        if path.startswith(tiers.SESSIONS):
            unsaved = catch_up(space, include_own=True).unsaved
            if path in unsaved:
                return unsaved[path]
        raise
    if is_binary(text):
        raise Unreadable(path, BINARY)
    return parse_page(path, text).text if path.endswith(canvas.ENDING) else text


def _without_json(path: str, saved: str) -> str:
    """A page's text as it is saved, except that a drawing has only what it says."""
    if not path.lower().endswith(drawing.ENDING) and drawing.PROPERTY not in saved:
        return saved  # Parsing is slow, and a page whose properties are past a limit can still be read.
    page = parse_page(path, saved)
    return page.as_read.text.rstrip("\n") + "\n" if page.is_drawing else saved


def _vetted_line(space: Workspace, text: str) -> str:
    return " ".join(space.vault.vetted(clean(text), where="the page").split())


def _merged_tags(space: Workspace, given: Page, added: list[str]) -> list[str]:
    """The page's own tags and then the added ones, each once."""
    tags = []
    for value in given.get_list("tags"):
        tags += [tag.strip() for tag in value.split(",")]
    tags += [space.vault.vetted(clean(tag), where="the tags").lstrip("#") for tag in added]
    return list(dict.fromkeys(tags))


def _body_below(title: str, given: Page) -> str:
    """The page's body, without an opening heading that repeats the title."""
    body = given.body.strip("\n")
    heading = syntax.HEADING.match(body)
    if heading and heading[1] == "#" and heading[2] == title:
        return body[heading.end() :].strip("\n")
    return body


def _frontmatter_with(given: Page, changes: dict[str, object]) -> str:
    """A page's frontmatter with changes. It keeps its layout if it is sound, and is otherwise written afresh."""
    if not given.fault:
        try:
            head = frontmatter.set_properties(given.text[: given.body_start], changes).lstrip("\n")
            if not approval.has_claiming_line(head):
                return head if not head or head.endswith("\n") else head + "\n"
        except Invalid:
            pass
    return frontmatter.render(given.properties | changes)
