"""Reading and finding plans. A plan is a folder with its own page, a spec and a working document."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from akw.base import files
from akw.base.errors import Invalid, NotFound
from akw.base.text import clean
from akw.current_project import is_in_no_project, project_here
from akw.markdown.page import read_page_bytes
from akw.vault import filenames, tiers
from akw.work import fields
from akw.work.fields import Faults, Fields
from akw.workspace import Workspace

Part = TypeVar("Part")

DRAFT = "draft"
DISCOVERY = "discovery"
NEEDS_APPROVAL = "needs_spec_approval"
ACTIVE = "active"
PAUSED = "paused"
COMPLETED = "completed"
CANCELLED = "cancelled"
ARCHIVED = "archived"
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

PLAN = "plan.md"
SPEC = "spec.md"
DOCUMENT = "document.md"

_MIN_PARTIAL_ID_CHARS = 6
_MAX_NAMES_LISTED = 8


@dataclass
class Plan:
    root: str
    folder: str
    """Its path in the vault: `work/PROJECT/NAME`."""
    id: str
    name: str
    title: str
    description: str
    stated_status: str
    """What the page says. `status` also takes the spec into account."""
    project: str
    project_id: str
    created_by: str
    created_at: str
    updated_at: str
    approved_spec: str
    """The hash of the spec that a person approved, or ""."""
    rejected_spec: str
    """The hash of the spec that a person sent back, or ""."""
    approved_by: str
    reason: str
    """Why the spec was sent back."""
    remarks: list[str] = field(default_factory=list, compare=False)
    """Where its readers name the stray files that they leave out."""

    @property
    def path(self) -> str:
        return f"{self.folder}/{PLAN}"

    @property
    def spec_path(self) -> str:
        return f"{self.folder}/{SPEC}"

    @property
    def document_path(self) -> str:
        return f"{self.folder}/{DOCUMENT}"

    @cached_property
    def spec(self) -> str:
        return self._read(self.spec_path)

    @property
    def document(self) -> str:
        return self._read(self.document_path)

    @property
    def is_approved(self) -> bool:
        """Whether a person approved the spec as it reads now."""
        return self.approved_spec == spec_hash(self.spec)

    @property
    def is_rejected(self) -> bool:
        """Whether a person sent back the spec as it reads now."""
        return self.rejected_spec == spec_hash(self.spec)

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
        if not self.is_live or not self.spec.strip():
            return False
        return spec_hash(self.spec) not in (self.approved_spec, self.rejected_spec)

    def row(self) -> dict[str, object]:
        """The plan for JSON output, with agentbook's keys and then akw's."""
        return {
            "id": self.id,
            "project_id": self.project_id,
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "status": self.status,
            "spec": self.spec,
            "document": self.document,
            "created_by": self.created_by,
            "created_at": fields.milliseconds(self.created_at),
            "updated_at": fields.milliseconds(self.updated_at),
            "project": self.project,
            "path": self.path,
            "approved": self.is_approved,
            "approved_by": self.approved_by if self.is_approved else None,
            "rejection": self.reason if self.is_rejected else None,
        }

    def parts(self, folder: str, read: Callable[[Fields], Part], mark: str, faults: Faults = None) -> list[Part]:
        """Read each page in one of its folders, such as `tasks`. `mark` is a property that akw gives them all.

        A bad page with that property raises `Broken`, since work must not go on without it. Any other bad file is a
        stray, and is left out with a remark.
        """
        found = []
        for path in pages_in(self.root, f"{self.folder}/{folder}"):
            is_ours = False
            try:
                stated = Fields(self.root, path)
                is_ours = mark in stated.page.properties
                found.append(read(stated))
            except FileNotFoundError:
                continue  # It was moved in the last moment.
            except Invalid as error:
                if is_ours or faults is not None:
                    fields.report([error], faults)
                elif f"Left out {error.message}" not in self.remarks:
                    self.remarks.append(f"Left out {error.message}")
        return found

    def _read(self, path: str) -> str:
        try:
            data = read_page_bytes(self.root, path)
        except FileNotFoundError:
            return ""
        return files.decode(data).text.replace("\r\n", "\n")


def spec_hash(spec: str) -> str:
    """The hash that ties a decision to a spec. It ignores line ends and final blanks, which git and editors change."""
    content = spec.replace("\r\n", "\n").rstrip()
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]


def load(root: str, folder: str, remarks: list[str] | None = None) -> Plan:
    """Read the plan in this folder of the vault. Raises `Broken` for a bad field."""
    stated = Fields(root, f"{folder}/{PLAN}")
    _, project, name = folder.split("/")
    return Plan(
        root=root,
        folder=folder,
        id=stated.text("id", required=True),
        name=stated.text("name") or name,
        title=stated.text("title") or name,
        description=stated.page.body.strip("\n"),
        stated_status=stated.choice("status", NEXT),
        project=stated.text("project") or project,
        project_id=stated.text("project_id"),
        created_by=stated.text("created_by"),
        created_at=stated.time("created_at"),
        updated_at=stated.time("updated_at"),
        approved_spec=stated.text("approved_spec"),
        rejected_spec=stated.text("rejected_spec"),
        approved_by=stated.text("approved_by"),
        reason=stated.text("reason"),
        remarks=[] if remarks is None else remarks,
    )


def folders(space: Workspace, *, everywhere: bool = False) -> list[str]:
    """The folders of this project's plans. The vault itself is no project, so from there all plans are in reach."""
    root = space.locations.vault
    projects = subfolders(root, tiers.WORK)
    if not projects:
        return []
    if not everywhere and not is_in_no_project(space):
        here = project_here(space)
        projects = [folder for folder in projects if here.holds(folder_name(folder))]
    found = (folder for project in projects for folder in subfolders(root, project))
    return [folder for folder in found if os.path.exists(f"{root}/{folder}/{PLAN}")]


def folder_name(folder: str) -> str:
    """The last part of a folder's path."""
    return folder.rpartition("/")[2]


def subfolders(root: str, folder: str) -> list[str]:
    """The paths of the folders in a folder of the vault, in order. It leaves out hidden ones, links and copies."""
    try:
        with os.scandir(os.path.join(root, folder)) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [
        f"{folder}/{name}"
        for name in sorted(names)
        if not name.startswith(".") and not filenames.is_conflict_copy(name)
    ]


def pages_in(root: str, folder: str, ending: str = ".md") -> list[str]:
    """The paths of the pages in a folder, in order. A sync's conflict copy is left out: it is not a second task."""
    try:
        names = sorted(os.listdir(os.path.join(root, folder)))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [
        f"{folder}/{name}"
        for name in names
        if name.endswith(ending) and not name.startswith(".") and not filenames.is_conflict_copy(name)
    ]


def require_utf8(space: Workspace, paths: Iterable[str]) -> None:
    """Raise `Invalid` if one of these pages is there and is not UTF-8.

    The vault never edits such a page. An operation that makes several writes asks first, so as not to be half done.
    """
    for path in paths:
        if space.vault.exists(path):
            space.vault.read_to_edit(path)


def every(space: Workspace, *, everywhere: bool = False) -> list[Plan]:
    """This project's plans, newest first. A broken one is left out, and named in a remark."""
    found = []
    for folder in folders(space, everywhere=everywhere):
        try:
            found.append(load(space.locations.vault, folder, space.remarks))
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")
    return sorted(found, key=lambda plan: fields.milliseconds(plan.created_at), reverse=True)


def named(space: Workspace, wanted: str) -> Plan | None:
    """The plan that has this name, id or `project/name`, if there is one."""
    matching = [load(space.locations.vault, folder, space.remarks) for folder in _folders_named(space, wanted)]
    if not matching:
        matching = [plan for plan in every(space) if _answers_to(plan, wanted)]
    if len(matching) > 1:
        listed = ", ".join(_project_and_name(plan.folder) for plan in matching)
        raise Invalid(f"Several plans match {clean(wanted)!r}: {listed}.", hint="Give one of those.")
    return matching[0] if matching else None


def find(space: Workspace, wanted: str | None) -> Plan:
    """The plan that a command means. With no name, that is the project's one live plan, or else its only plan."""
    if not wanted:
        return _default(space)
    if plan := named(space, wanted):
        return plan
    raise NotFound(f"There is no plan {clean(wanted)!r} in this project.", hint="`akw plan list` shows them.")


def _default(space: Workspace) -> Plan:
    known = every(space)
    live = [plan for plan in known if plan.is_live]
    if len(live) > 1:
        listed = ", ".join(plan.name for plan in live[:_MAX_NAMES_LISTED])
        if len(live) > _MAX_NAMES_LISTED:
            listed += ", …"
        raise Invalid(f"This project has {len(live)} live plans: {listed}.", hint="Name one with --plan.")
    if live:
        return live[0]
    if len(known) == 1 and known[0].status != ARCHIVED:
        return known[0]
    hint = "Name another with --plan." if known else "Make one with `akw plan create` or `akw ledger init`."
    raise NotFound("This project has no live plan.", hint=hint)


def _folders_named(space: Workspace, wanted: str) -> list[str]:
    """The plans' folders that match by their path alone, so that no page need be read."""
    names = (wanted, filenames.slug(wanted))
    own = [folder for folder in folders(space) if folder_name(folder) in names]
    if own or "/" not in wanted:
        return own
    return [folder for folder in folders(space, everywhere=True) if wanted in (folder, _project_and_name(folder))]


def _answers_to(plan: Plan, wanted: str) -> bool:
    if wanted in (plan.name, plan.id):
        return True
    return len(wanted) >= _MIN_PARTIAL_ID_CHARS and (plan.id.startswith(wanted) or plan.id.endswith(wanted))


def _project_and_name(folder: str) -> str:
    return folder.partition("/")[2]
