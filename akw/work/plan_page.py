"""A plan: a folder with its page, spec and working document. Finding plans, and reading them."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property

from akw.base import files
from akw.base.errors import Invalid, NotFound
from akw.base.text import clean
from akw.current_project import is_in_no_project, project_here
from akw.markdown.page import read_page_bytes
from akw.vault import filenames, tiers
from akw.work import fields
from akw.work.fields import Fields
from akw.workspace import Workspace

DRAFT, DISCOVERY, NEEDS_APPROVAL, ACTIVE, PAUSED = "draft", "discovery", "needs_spec_approval", "active", "paused"
COMPLETED, CANCELLED, ARCHIVED = "completed", "cancelled", "archived"
NEXT = {
    DRAFT: (DISCOVERY, NEEDS_APPROVAL, CANCELLED, ARCHIVED),
    DISCOVERY: (NEEDS_APPROVAL, CANCELLED, ARCHIVED),
    NEEDS_APPROVAL: (DISCOVERY, ACTIVE, CANCELLED, ARCHIVED),
    ACTIVE: (NEEDS_APPROVAL, PAUSED, COMPLETED, CANCELLED, ARCHIVED),
    PAUSED: (ACTIVE, NEEDS_APPROVAL, CANCELLED, ARCHIVED),
    COMPLETED: (CANCELLED, ARCHIVED),
    CANCELLED: (ARCHIVED,),
    ARCHIVED: (),
}
"""Each status, and those that may follow it."""

PLAN, SPEC, DOCUMENT = "plan.md", "spec.md", "document.md"


@dataclass
class Plan:
    root: str
    folder: str
    id: str
    name: str
    title: str
    description: str
    stated_status: str
    project: str
    project_id: str
    created_by: str
    created_at: str
    updated_at: str
    approved_spec: str
    rejected_spec: str
    """Hashes of the spec as it was when a person decided."""
    approved_by: str
    reason: str

    @property
    def path(self) -> str:
        return f"{self.folder}/{PLAN}"

    @cached_property
    def spec(self) -> str:
        return self._text(SPEC)

    @property
    def document(self) -> str:
        return self._text(DOCUMENT)

    @property
    def is_approved(self) -> bool:
        return self.approved_spec == spec_hash(self.spec)

    @property
    def status(self) -> str:
        """A plan is active only while its spec is the one that was approved, whatever its page says."""
        if self.stated_status == ACTIVE and not self.is_approved:
            return NEEDS_APPROVAL
        return self.stated_status

    @property
    def is_live(self) -> bool:
        return self.stated_status not in (COMPLETED, CANCELLED, ARCHIVED)

    @property
    def awaits_approval(self) -> bool:
        is_decided = self.is_live and spec_hash(self.spec) in (self.approved_spec, self.rejected_spec)
        return self.is_live and bool(self.spec.strip()) and not is_decided

    def row(self) -> dict[str, object]:
        """With agentbook's keys."""
        names = ("id", "project_id", "name", "title", "description", "status", "spec", "document", "created_by")
        return {name: getattr(self, name) for name in names} | {
            "created_at": fields.milliseconds(self.created_at),
            "updated_at": fields.milliseconds(self.updated_at),
            "project": self.project,
            "path": self.path,
            "approved": self.is_approved,
            "approved_by": self.approved_by if self.is_approved else None,
            "rejection": self.reason if self.rejected_spec == spec_hash(self.spec) else None,
        }

    def _text(self, name: str) -> str:
        try:
            return files.decode(read_page_bytes(self.root, f"{self.folder}/{name}")).text.replace("\r\n", "\n")
        except FileNotFoundError:
            return ""


def spec_hash(spec: str) -> str:
    """Line ends, and blank space at the end, are not content: git and editors change them."""
    return hashlib.sha256(spec.replace("\r\n", "\n").rstrip().encode(errors="replace")).hexdigest()[:16]


def load(root: str, folder: str) -> Plan:
    held = Fields(root, f"{folder}/{PLAN}")
    _, project, name = folder.split("/")
    return Plan(
        root,
        folder,
        held.text("id", required=True),
        held.text("name") or name,
        held.text("title") or name,
        held.page.body.strip("\n"),
        held.choice("status", NEXT),
        held.text("project") or project,
        held.text("project_id"),
        held.text("created_by"),
        held.time("created_at"),
        held.time("updated_at"),
        *map(held.text, ("approved_spec", "rejected_spec", "approved_by", "reason")),
    )


def folders(space: Workspace, *, everywhere: bool = False) -> list[str]:
    """Of this project's plans. The vault itself is no project, so from there all are in reach."""
    root = space.locations.vault
    if not (projects := subfolders(root, tiers.WORK)):
        return []
    if not everywhere and not is_in_no_project(space):
        here = project_here(space)
        projects = [folder for folder in projects if here.holds(folder.rpartition("/")[2])]
    found = (folder for project in projects for folder in subfolders(root, project))
    return [folder for folder in found if os.path.exists(f"{root}/{folder}/{PLAN}")]


def subfolders(root: str, folder: str) -> list[str]:
    try:
        with os.scandir(os.path.join(root, folder)) as entries:
            return sorted(
                f"{folder}/{each.name}"
                for each in entries
                if each.name[0] != "." and each.is_dir(follow_symlinks=False)
            )
    except (FileNotFoundError, NotADirectoryError):
        return []


def pages_in(root: str, folder: str, ending: str = ".md") -> list[str]:
    """A sync's conflict copy is not a second task or item."""
    try:
        listed = sorted(os.listdir(os.path.join(root, folder)))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [
        f"{folder}/{name}"
        for name in listed
        if name.endswith(ending) and name[0] != "." and not filenames.is_conflict_copy(name)
    ]


def every(space: Workspace, *, everywhere: bool = False) -> list[Plan]:
    """Newest first. A broken one is named in a remark."""
    found = []
    for folder in folders(space, everywhere=everywhere):
        try:
            found.append(load(space.locations.vault, folder))
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")
    return sorted(found, key=lambda plan: fields.milliseconds(plan.created_at), reverse=True)


def named(space: Workspace, wanted: str) -> Plan | None:
    """By name, id or `project/name`."""
    root, slug = space.locations.vault, filenames.slug(wanted)
    own = [folder for folder in folders(space) if folder.rpartition("/")[2] in (wanted, slug)]
    if "/" in wanted and not own:
        own = [each for each in folders(space, everywhere=True) if wanted in (each, each.partition("/")[2])]
    matching = [load(root, folder) for folder in own] or [
        plan
        for plan in every(space)
        if wanted in (plan.name, plan.id)
        or (len(wanted) >= 6 and (plan.id.startswith(wanted) or plan.id.endswith(wanted)))
    ]
    if len(matching) > 1:
        listed = ", ".join(plan.folder.partition("/")[2] for plan in matching)
        raise Invalid(f"Several plans match {clean(wanted)!r}: {listed}.", hint="Give one of those.")
    return matching[0] if matching else None


def find(space: Workspace, wanted: str | None) -> Plan:
    """With no name, the project's one live plan, or else its only one."""
    if wanted:
        if plan := named(space, wanted):
            return plan
        raise NotFound(f"There is no plan {clean(wanted)!r} in this project.", hint="`akw plan list` shows them.")
    known = every(space)
    if len(live := [plan for plan in known if plan.is_live]) > 1:
        listed = ", ".join(plan.name for plan in live[:8]) + (", …" if len(live) > 8 else "")
        raise Invalid(f"This project has {len(live)} live plans: {listed}.", hint="Name one with --plan.")
    if not live and len(known) == 1 and known[0].status != ARCHIVED:
        return known[0]
    if not live:
        hint = "Name another with --plan." if known else "Make one with `akw plan create` or `akw ledger init`."
        raise NotFound("This project has no live plan.", hint=hint)
    return live[0]
