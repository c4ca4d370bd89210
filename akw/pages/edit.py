"""Reading, creating, replacing and removing a page."""

import os
from dataclasses import dataclass

from akw.base import files
from akw.base.errors import Invalid, NotFound, Refused
from akw.base.text import clean
from akw.markdown import frontmatter, sections, syntax
from akw.markdown.page import BINARY, Page, Unreadable, flatten, is_binary, parse_page
from akw.pages.find import find_page
from akw.vault import guard, tiers
from akw.workspace import Workspace

# Only the curator, or akw by its own checks, may say these things of a page.
_RESERVED = ("pinned", "locked", "approved", "accepted", "evidence", "seen", "trust", "session_id", "sessions", "scope")
_DECIDED = ("accepted", "approved", "locked", "rejected")
_PREFERENCES = f"{tiers.KNOWLEDGE}/preferences/"


@dataclass(frozen=True)
class Content:
    path: str
    content: str
    first_line: int
    last_line: int


@dataclass(frozen=True)
class Removed:
    path: str
    archived_to: str | None


def read_page(space: Workspace, reference: str, lines: str | None = None) -> Content:
    """A page, or with `PATH#heading`, `PATH#^block` or a range of lines, that part of it."""
    path, anchor = _split_anchor(space, reference)
    path = path if "/" in path and not path.startswith("[[") else find_page(space, path)
    text = _text(space, path).replace("\r\n", "\n").replace("\r", "\n")
    path, every = space.vault.resolve(path), text.removesuffix("\n").split("\n")
    if not anchor and lines is None:
        return Content(path, text, 1, len(every))
    if anchor and lines is not None:
        raise Invalid("A heading or block and --lines were both given.", hint="Give one of them.")
    first, last = (
        sections.anchored(parse_page(path, text), anchor) if anchor else sections.line_range(lines or "", len(every))
    )
    return Content(path, "\n".join(every[first - 1 : last]).rstrip("\n"), first, last)


def create_page(
    space: Workspace, path: str, title: str, content: str, *, tags: list[str], summary: str = "", group_id: str = ""
) -> str:
    """Add a draft. Frontmatter that is already in the content is kept, and these values are merged into it."""
    vault = space.vault
    guard.check_draft(path := vault.resolve(path))
    if not path.endswith(".md"):
        raise Invalid(f"{clean(path)} is not a page's name.", hint="End it with .md.")
    title, summary = (" ".join(vault.vetted(clean(text), where="the page").split()) for text in (title, summary))
    if not title:
        raise Invalid("The title is empty.", hint="Give one with --title.")
    given = parse_page(path, vault.vetted(clean(content), where="the content"))
    reserved = [str(key) for key in given.properties if _is_reserved(str(key), given)]
    if reserved:
        space.remarks.append(f"Left out {', '.join(reserved)}: a new draft cannot say that of itself.")
    changes: dict[str, object] = dict.fromkeys(reserved)
    if tags:
        added = [vault.vetted(clean(tag), where="the tags").lstrip("#") for tag in tags]
        changes["tags"] = list(
            dict.fromkeys([*(t.strip() for each in given.get_list("tags") for t in each.split(",")), *added])
        )
    changes |= {"summary": summary} if summary else {}
    changes |= {"title": title} if given.get("title") else {}
    body = given.body.strip("\n")
    if (heading := syntax.HEADING.match(body)) and heading[1] == "#" and heading[2] == title:
        body = body[heading.end() :].strip("\n")
    head = _merged(given, changes)
    with vault.change(summary or f"Created {title}") as change:
        change.group_id = clean(group_id) or change.group_id
        return change.create(path, f"{head}\n# {title}\n\n{body}".strip("\n") + "\n")


def update_page(space: Workspace, path: str, content: str, *, summary: str = "") -> str:
    """Replace a whole page, in any tier."""
    _require_curator(space, path, "change a page")
    text = space.vault.vetted(content, where="the content")
    with space.vault.change(summary or "Updated") as change:
        return change.replace(path, text)


def remove_page(space: Workspace, path: str, *, reason: str = "") -> Removed:
    """Delete a curated page. A preference is archived instead."""
    from akw.pages import move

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
    """A file's own name may hold a `#`."""
    at = reference.lower().find(".md#")
    if at < 0 or os.path.lexists(os.path.join(space.vault.root, reference.replace("\0", ""))):
        return reference, ""
    return reference[: at + 3], reference[at + 4 :]


def _text(space: Workspace, path: str) -> str:
    try:
        text = files.decode(space.vault.read_bytes(path)).text
    except NotFound:
        from akw.capture.catch_up import catch_up

        # Where nothing can be written, search shows drafts that are only in memory.
        if path.startswith(tiers.SESSIONS) and path in (unsaved := catch_up(space, include_own=True).unsaved):
            return unsaved[path]
        raise
    if is_binary(text):
        raise Unreadable(path, BINARY)
    return text


def _is_reserved(key: str, given: Page) -> bool:
    name = key.lower()
    if name == "status":
        return any(value.lower() in _DECIDED for value in flatten(given.properties[key]))
    return name in _RESERVED or name.startswith(("approved_", "locked_", "accepted_"))


def _merged(given: Page, changes: dict[str, object]) -> str:
    """The frontmatter as it was written where that is sound, and otherwise written afresh."""
    if not given.fault:
        try:
            head = frontmatter.set_properties(given.text[: given.body_start], changes).lstrip("\n")
            return head if not head or head.endswith("\n") else head + "\n"
        except Invalid:
            pass
    return frontmatter.render(given.properties | changes)
