"""The curator's decision on a draft: promote it, merge it into a page, or reject it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from akw.base import clock
from akw.base.errors import Conflict, Invalid, Refused
from akw.base.text import clean
from akw.current_project import project_given, root_of
from akw.journal import append, edits
from akw.markdown import frontmatter, links
from akw.markdown.page import Page
from akw.pages import archive, move
from akw.pages.find import find_page
from akw.review import inbox_conflicts, proposal_page, similar
from akw.search import refresh
from akw.vault import citations, filenames, tiers
from akw.vault.scan import every_file
from akw.vault.store import digest
from akw.workspace import Workspace

_FOLDER_OF_KIND = {"preference": "preferences", "pitfall": "patterns", "howto": "patterns"}
_SKILL_DRAFTS = tiers.FOLDER_OF["skill_draft"]


@dataclass(frozen=True)
class Decided:
    action: str
    source: str
    path: str
    superseded: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Promotion:
    """What promoting a draft would do."""

    draft: Page
    moves: dict[str, str]
    properties: Mapping[str, object]
    superseded: str | None
    superseded_changed: bool
    """The page that it replaces was edited after the proposal was made."""

    @property
    def target(self) -> str:
        return self.moves[self.draft.path]


def plan(
    space: Workspace, path: str, *, to: str = "", project: str = "", is_global: bool = False, supersedes: str = ""
) -> Promotion:
    draft = _draft(space, path)
    moves = _moves(space, draft, _target(space, draft, to))
    named = "" if is_global else project or _project_of(space, draft)
    properties = _approval(space, draft)
    if is_global:
        properties |= {
            "scope": "global",
            "project": None,
            "project_id": None,
            "origin": _project_of(space, draft) or None,
        }
    elif named and (project or not draft.get("project")) and tiers.tier_of(moves[draft.path]) == "knowledge":
        scope = project_given(space, named)
        properties |= {"project": scope.name, "project_id": scope.id or None, "scope": None}
    if draft.path.startswith(_SKILL_DRAFTS + "/"):  # A skill may have only the properties that its format names.
        properties = {}
    if not supersedes:
        return Promotion(draft, moves, properties, *_superseded(space, draft))
    _check_curated(replaced := find_page(space, supersedes))
    return Promotion(draft, moves, properties and properties | {"supersedes": links.to(replaced)}, replaced, False)


def promote(
    space: Workspace,
    path: str,
    *,
    to: str = "",
    project: str = "",
    is_global: bool = False,
    supersedes: str = "",
    force: bool = False,
) -> Decided:
    space.actor.require_curator("promote a draft")
    if conflict := inbox_conflicts.named(space, path):
        inbox_conflicts.accept(space, conflict)
        return Decided("promoted", conflict.path, conflict.id)
    with space.vault.change(f"Promoted {clean(path)}") as change:
        planned = plan(space, path, to=to, project=project, is_global=is_global, supersedes=supersedes)
        _warn_of_opposites(space, planned)
        _check_unchanged(planned.superseded if planned.superseded_changed and not force else None)
        _try_edit(space, planned.draft.path, planned.properties)
        if planned.superseded:
            _try_edit(space, planned.superseded, {"superseded_by": links.to(planned.target)})
        move.move(space, change, planned.moves, action="promote")
        change.set_properties(planned.target, planned.properties)
        if planned.superseded:
            change.set_properties(planned.superseded, {"superseded_by": links.to(planned.target)})
    return Decided("promoted", planned.draft.path, planned.target, planned.superseded)


def merge(space: Workspace, path: str, into: str) -> Decided:
    """Add a draft to the end of a curated page, as that page is now."""
    space.actor.require_curator("promote a draft")
    with space.vault.change(f"Merged {clean(path)}") as change:
        draft, target = _draft(space, path), find_page(space, into)
        _check_curated(target)
        superseded, _ = _superseded(space, draft)
        # Every edit is tried first, so that a refusal leaves nothing half done.
        merged(space, draft, space.vault.read(target), space.vault.read_to_edit(target).text, "\n")
        _try_edit(space, draft.path, {"status": proposal_page.ACCEPTED})
        if superseded:
            _try_edit(space, superseded, {"superseded_by": links.to(target)})
        kept = _unused(space, f"{tiers.MERGED}/{draft.stem}")
        move.relink(space, change, {draft.path: target}, merging=True)
        change.edit(target, lambda text, newline: merged(space, draft, space.vault.read(target), text, newline))
        change.move(draft.path, kept, action="merge")
        change.set_properties(kept, {"status": proposal_page.ACCEPTED, "merged_into": links.to(target)})
        if superseded := (superseded if superseded != target else None):
            change.set_properties(superseded, {"superseded_by": links.to(target)})
    return Decided("merged", draft.path, target, superseded)


def merged(space: Workspace, draft: Page, target: Page, text: str, newline: str) -> str:
    body = draft.body.strip("\n")
    body = re.sub(r"\A# ", "## ", body) if body.startswith("# ") else f"## {draft.title}\n\n{body}"
    body = body.replace(f"\n{proposal_page.EVIDENCE}\n", f"\n#{proposal_page.EVIDENCE}\n")
    text += (("\n" if not text.endswith(("\n", "\r")) else "") + f"\n{body}\n").replace("\n", newline)
    hashes = citations.noted(_root_of(space, draft), draft.get_list(citations.FILES))
    added = {
        "sources": draft.get_list("sources"),
        citations.FILES: draft.get_list(citations.FILES),
        citations.HASHES: hashes,
    }
    changes: dict[str, object] = {
        key: list(dict.fromkeys(target.get_list(key) + items)) for key, items in added.items() if items
    }
    return frontmatter.set_properties(text, changes | {"updated": clock.today()}, newline)


def reject(space: Workspace, path: str, reason: str = "") -> Decided:
    """The page is kept with its reason, so that the same claim is not queued again."""
    space.actor.require_curator("reject a draft")
    if conflict := inbox_conflicts.named(space, path):
        inbox_conflicts.reject(space, conflict, reason)
        return Decided("rejected", conflict.path, conflict.id)
    reason = " ".join(space.vault.vetted(clean(reason), where="the reason").split())
    with space.vault.change(f"Rejected {clean(path)}") as change:
        draft = _draft(space, path)
        decision = {
            "status": proposal_page.REJECTED,
            "reason": reason or draft.get("reason") or None,
            "rejected_at": clock.today(),
        }
        _try_edit(space, draft.path, decision)
        if tiers.tier_of(draft.path) == "session_draft":
            target = archive.archive(space, draft.path).target
        else:
            is_skill = draft.path.endswith("/SKILL.md")
            target = _unused(space, f"{tiers.REJECTIONS}/{draft.stem}", "/SKILL.md" if is_skill else ".md")
            move.move(space, change, _moves(space, draft, target), action="reject")
        change.set_properties(target, decision)
    return Decided("rejected", draft.path, target, reason=decision["reason"])


def _try_edit(space: Workspace, path: str, properties: Mapping[str, object]) -> None:
    """Raise now if these properties could not be set, before any page has been moved or changed."""
    decoded = space.vault.read_to_edit(path)
    frontmatter.set_properties(decoded.text, properties, decoded.newline)


def _draft(space: Workspace, given: str) -> Page:
    path = find_page(space, given)
    if path.startswith(tiers.WORK + "/"):
        raise Refused(f"{path} is part of a plan.", hint="Use `akw plan approve`, `akw ledger lock` or `akw review`.")
    if filenames.is_conflict_copy(path):
        raise Refused(
            f"{path} is a sync's copy of another page.", hint="Settle it in `akw review`, or merge it by hand."
        )
    if not path.startswith("1_drafts/") or (path.startswith(tiers.ARCHIVE) and tiers.tier_of(path) != tiers.REJECTED):
        raise Refused(f"{path} is not a waiting draft.", hint="`akw review` lists those.")
    return space.vault.read(path)


def _target(space: Workspace, draft: Page, to: str) -> str:
    is_skill = draft.path.startswith(_SKILL_DRAFTS + "/") or draft.path.endswith("/SKILL.md")
    target = space.vault.resolve(_skill_target(draft, to) if is_skill else _page_target(space, draft, to))
    _check_curated(target)
    if space.vault.exists(target):
        raise Conflict(f"Page already exists: {target}", hint="Choose another with --to, or add to it with --into.")
    return target


def _page_target(space: Workspace, draft: Page, to: str) -> str:
    name = re.sub(r"-[0-9a-f]{4}$", "", draft.stem) if draft.get("proposed_by") else draft.stem
    if not to:
        return _unused(space, f"{tiers.KNOWLEDGE}/{_FOLDER_OF_KIND.get(draft.get('kind'), 'concepts')}/{name}")
    to = to if re.match(r"\d_|work/|[/.~]", to) else f"{tiers.KNOWLEDGE}/{to}"
    is_folder = to.endswith("/") or os.path.isdir(os.path.join(space.vault.root, to))
    return f"{to.rstrip('/')}/{name}.md" if is_folder else to.removesuffix(".md") + ".md"


def _skill_target(draft: Page, to: str) -> str:
    """`to` is a domain, a domain and a slug, or a whole path."""
    within = draft.path.removeprefix(_SKILL_DRAFTS + "/").split("/")
    folder = to.strip("/").removesuffix("/SKILL.md") or (within[0] if len(within) == 3 else "general")
    folder = folder if folder.startswith("3_intelligences/") else f"{tiers.SKILLS}/{folder}"
    slug = "" if folder.count("/") > 2 else f"/{filenames.slug(draft.get('name')) or draft.stem}"
    return f"{folder}{slug}/SKILL.md"


def _moves(space: Workspace, draft: Page, target: str) -> dict[str, str]:
    """A skill takes its folder with it."""
    folder = draft.path.removesuffix("/SKILL.md")
    if folder in (draft.path, _SKILL_DRAFTS):
        return {draft.path: target}
    every = every_file(space.vault.root, folder)
    return {path: target.removesuffix("/SKILL.md") + path.removeprefix(folder) for path in every}


def _approval(space: Workspace, draft: Page) -> dict[str, object]:
    hashes = citations.noted(_root_of(space, draft), draft.get_list(citations.FILES))
    return {
        "status": proposal_page.ACCEPTED,
        "approved_at": clock.today(),
        "approved_by": space.actor.name,
        "promoted_from": draft.path,
        **({citations.HASHES: hashes} if hashes else {}),
        **dict.fromkeys(("supersedes_hash", "reason", "rejected_at")),
    }


def _project_of(space: Workspace, draft: Page) -> str:
    """The project that it names, else that of the session that wrote it."""
    if (named := draft.get("project_id", "project")) or draft.get("scope") == "global":
        return named
    groups = (edit.group_id for edit in edits.listed(space.reader, path=draft.path) if edit.group_id)
    segment = append.latest_segment(space.reader, next(groups, ""))
    return segment["project_id"] or "" if segment else ""


def _root_of(space: Workspace, draft: Page) -> str:
    return root_of(space, draft.get("project_id", "project", "origin")) if draft.get_list(citations.FILES) else ""


def _superseded(space: Workspace, draft: Page) -> tuple[str | None, bool]:
    path = links.target_of(draft.get("supersedes")).removesuffix(".md") + ".md"
    if tiers.tier_of(path) != "knowledge" or not space.vault.exists(path):
        return None, False
    noted = draft.get("supersedes_hash")
    return path, bool(noted) and noted != digest(space.vault.read_bytes(path))[:12]


def _warn_of_opposites(space: Workspace, planned: Promotion) -> None:
    claim = proposal_page.claim_of(planned.draft)
    scope = similar.scope_of(space, planned.draft.get("project_id", "project"))
    with refresh.index_of_disk(space) as index:
        near = similar.similar(index, claim, scope, without=planned.draft.path)
    space.remarks += [
        f"It may say the opposite of {path}. To replace that, run `akw memory undo` and promote with --supersedes."
        for path in similar.opposed(near, claim)
        if path != planned.superseded
    ]


def _check_unchanged(changed: str | None) -> None:
    if changed:
        raise Conflict(
            f"{changed}, which this would supersede, was edited after it was proposed.",
            hint="Read it first. Then promote with --force, or add to it with --into.",
        )


def _check_curated(path: str) -> None:
    if tiers.tier_of(path) not in tiers.CURATED:
        raise Invalid(
            f"{path} is not the place of a curated page.", hint="Give one in 2_knowledges/ or 3_intelligences/."
        )


def _unused(space: Workspace, stem: str, ending: str = ".md") -> str:
    paths = (f"{stem}{f'-{number}' if number > 1 else ''}{ending}" for number in range(1, 10_000))
    return next(path for path in paths if not space.vault.exists(path))
