"""A checkout that akw sees for the first time takes over the sessions that were imported from its other folders."""

from akw.base.checkout import Checkout
from akw.journal import projects
from akw.journal.database import Database
from akw.journal.projects import Project


def register(db: Database, checkout: Checkout, name: str = "") -> Project:
    """Register a checkout as `projects.register` does, and give its project the sessions that belong to it."""
    before = projects.find(db, checkout, name)
    is_known = before is not None and projects.is_fixed(db, before)
    project = projects.register(db, checkout, name)
    if is_known or not checkout.is_git or not _has_unfixed(db, but=project.id):
        return project
    from akw.journal import regroup  # A hook loads this only once for each repository.

    regroup.settle(db)
    return projects.named(db, project.id) or project


def find(db: Database, checkout: Checkout, name: str = "") -> Project | None:
    """Find a project as `projects.find` does, or else the one that registering the checkout would take over."""
    project = projects.find(db, checkout, name)
    if project or name or checkout.named_project() or not checkout.is_git:
        return project
    # Every search asks this, so the sessions are weighed only if a name gives reason to.
    alike = [each for each in projects.every(db) if checkout.name.lower() in f"{each.name} {each.path}".lower()]
    if all(projects.is_fixed(db, each) for each in alike):
        return None
    from akw.journal import regroup

    return regroup.project_of(db, checkout)


def _has_unfixed(db: Database, *, but: str) -> bool:
    return any(project.id != but and not projects.is_fixed(db, project) for project in projects.every(db))
