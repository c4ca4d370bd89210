"""Which project a caller means: the one that it works in, or one that it names."""

from dataclasses import dataclass

from akw.base.checkout import Checkout
from akw.base.errors import Invalid
from akw.base.locations import is_inside, named_project
from akw.base.text import clean, closest
from akw.journal import append, arrival, database, projects
from akw.vault import filenames
from akw.workspace import Workspace


@dataclass(frozen=True)
class Scope:
    """A project, as pages know it."""

    name: str
    id: str
    """Empty if the project is not registered."""
    spellings: frozenset[str]
    """In lower case, every name and id by which a page may refer to it."""

    def holds(self, *names_or_ids: str) -> bool:
        """Whether any of these refers to this project."""
        return any(name.lower() in self.spellings for name in names_or_ids)


def project_here(space: Workspace, *, register: bool = False) -> Scope:
    """The project that the caller works in. With `register`, one that is new is added to the journal."""
    named = space.project or named_project()
    checkout = Checkout(space.folder)
    segment = append.latest_segment(space.reader, space.actor.group_id) if space.actor.group_id else None
    if segment and segment["project_id"] and not named and is_inside(space.folder, segment["folder"]):
        project = projects.named(space.reader, segment["project_id"])
    elif register and not is_inside(space.folder, space.locations.vault):
        with database.transaction(space.journal):
            project = arrival.register(space.journal, checkout, named)
    else:
        project = arrival.find(space.reader, checkout, named)
    return _scope(space, project, named or checkout.named_project() or checkout.name)


def own_project(space: Workspace, otherwise: str = "set AKW_PROJECT") -> Scope:
    """The caller's project, for something that is to be written under it. `otherwise` ends the hint of a refusal."""
    if is_in_no_project(space):
        raise Invalid("The vault is no project.", hint=f"Run this in the project's folder, or {otherwise}.")
    return project_here(space, register=True)


def is_in_no_project(space: Workspace) -> bool:
    """Whether the caller stands in the vault, which is not a project, and names none."""
    return is_inside(space.folder, space.locations.vault) and not (space.project or named_project())


def project_named(space: Workspace, name: str) -> Scope:
    """The project of this name or id. It need not be registered on this machine, since pages may still name it."""
    return _scope(space, projects.named(space.reader, name), name)


def project_given(space: Workspace, name: str) -> Scope:
    """As `project_named`, for a name that a person typed. A likely slip draws a remark."""
    if question := likely_slip(space, name):
        space.remarks.append(question)
    return project_named(space, name)


def likely_slip(space: Workspace, name: str) -> str:
    """The question to ask of a name that is close to a project's, or ""."""
    meant = project_meant(space, name)
    return f"No project is named {clean(name)}. Did you mean {meant}?" if meant else ""


def project_meant(space: Workspace, name: str) -> str:
    """For a name that no project has, the registered name that it is close to, or ""."""
    if projects.named(space.reader, name):
        return ""
    return closest(name, [project.name for project in projects.every(space.reader)])


def root_of(space: Workspace, project: str) -> str:
    """The folder that holds a project's files, or "" if that is not known. The caller's own worktree comes first."""
    if project not in space.project_roots:
        if project_here(space).holds(project):
            root = Checkout(space.folder).top
        else:
            known = projects.named(space.reader, project)
            root = known.path if known else ""
        space.project_roots[project] = root
    return space.project_roots[project]


def _scope(space: Workspace, project: projects.Project | None, name: str) -> Scope:
    known = projects.spellings(space.reader, project) if project else {name.lower()}
    slugs = {filenames.slug(spelling) for spelling in known}
    spellings = frozenset(known | slugs) - {""}
    return Scope(project.name, project.id, spellings) if project else Scope(name, "", spellings)
