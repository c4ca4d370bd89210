"""The text of a spec as it was last approved. A plan's page has only its hash."""

import itertools
import os
from collections.abc import Iterator

from akw.base import files, git
from akw.base.errors import Unavailable
from akw.journal import edits
from akw.markdown.page import page_from_bytes
from akw.vault import tiers
from akw.work import plan_page
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_MAX_COMMITS = 20


def keep(space: Workspace, plan: Plan) -> None:
    """Put a spec in history as it reads now, if it was written outside akw and so is not there yet."""
    wanted = plan_page.spec_hash(plan.spec)
    if any(plan_page.spec_hash(_text(data)) == wanted for data in _in_history(space, plan.spec_path)):
        return
    # With no content before it and no hash after it, this is not a change that an undo would pick.
    copy = edits.Edit(
        group_id=space.actor.group_id,
        page_path=plan.spec_path,
        tier=tiers.audit_tier(plan.spec_path),
        action="approve",
        summary="The spec as it was approved",
        actor=space.actor.name,
        change_id=edits.new_id(),
    )
    edits.add(space.journal, copy, after=plan.spec.encode(errors="replace"))


def last_hash(space: Workspace, plan: Plan) -> str:
    """The hash of the last spec that was approved, or "". Revising a spec takes it off the plan's page."""
    if plan.approved_spec:
        return plan.approved_spec
    hashes = (page_from_bytes(plan.path, data).get("approved_spec") for data in _versions(space, plan.path))
    return next(filter(None, hashes), "")


def with_hash(space: Workspace, plan: Plan, wanted: str) -> str | None:
    """The text of the spec that has this hash, if this machine has it."""
    texts = itertools.chain([plan.spec], map(_text, _versions(space, plan.spec_path)))
    return next((text for text in texts if plan_page.spec_hash(text) == wanted), None)


def _text(data: bytes) -> str:
    return files.decode(data).text


def _versions(space: Workspace, path: str) -> Iterator[bytes]:
    """A page's earlier contents: those written on this machine, then those that a sync brought. The newest lead."""
    yield from _in_history(space, path)
    yield from _in_git(space.locations.vault, path)


def _in_history(space: Workspace, path: str) -> Iterator[bytes]:
    for edit in edits.listed(space.reader, path=path):
        before, after = edits.contents(space.reader, edit)
        yield from filter(None, (after, before))


def _in_git(root: str, path: str) -> Iterator[bytes]:
    if not os.path.exists(os.path.join(root, ".git")):
        return
    try:
        commits = git.output(root, "rev-list", "--all", f"--max-count={_MAX_COMMITS}", "--", path)
        for commit in commits.split():
            yield git.run(root, "cat-file", "blob", f"{commit}:{path}").stdout
    except Unavailable:
        return
