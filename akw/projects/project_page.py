"""Projects as pages, so that another machine knows a clone of a repository under the same name and id."""

from collections.abc import Collection

from akw.base import files
from akw.journal import database, projects
from akw.journal.database import Database
from akw.journal.projects import Project
from akw.markdown import frontmatter
from akw.markdown.page import load_pages
from akw.vault import filenames, found_page, tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

_ALIAS = "alias:"
_PORTABLE_MARKS = ("remote:", "commit:", _ALIAS)  # Other marks, such as a path, mean nothing on another machine.
_PROJECT_PROPERTIES = ("project", "project_id", "origin")


def publish(space: Workspace, *, with_sessions: bool, withheld: Collection[str] = ()) -> bool:
    """Write the project pages that are missing or out of date. Returns whether there were any."""
    with space.vault.change("Project identities", by_rule=True) as change:
        pages = unpublished(space, with_sessions=with_sessions, withheld=withheld)
        for path, content in pages.items():
            change.write_derived(path, content)
    return bool(pages)


def unpublished(space: Workspace, *, with_sessions: bool, withheld: Collection[str] = ()) -> dict[str, bytes]:
    """The content, by path, of the project pages that are missing or lack a mark.

    Only a project that a shared page is about gets a page: the others are private. `with_sessions` says whether session
    pages are shared, and `withheld` which other pages are not.
    """
    shared_names = _names_on_shared_pages(space, withheld, with_sessions=with_sessions)
    pages = {}
    for project in projects.every(space.reader):
        marks = sorted(_portable(projects.marks_of(space.reader, project)))
        if not marks or shared_names.isdisjoint(projects.spellings(space.reader, project)):
            continue
        path = _path_of(project)
        if not space.vault.exists(path):
            pages[path] = _new_page(project, marks).encode()
            continue
        page = space.vault.read(path)
        listed = page.get_list("marks")
        if set(marks).issubset(listed):
            continue
        stored = files.decode(space.vault.read_bytes(path))
        if not stored.is_valid:
            space.remarks.append(f"{path} is not UTF-8, so it was not brought up to date. {files.UTF8_HINT}")
            continue
        all_marks = list(dict.fromkeys(listed + marks))
        pages[path] = stored.encode(frontmatter.set_properties(stored.text, {"marks": all_marks}, stored.newline))
    return pages


def adopt(space: Workspace) -> None:
    """Teach the journal the projects in the vault. One that it knows by another name gains an alias."""
    root = space.locations.vault
    for page in load_pages(root, sorted(scan(root, tiers.PROJECTS).stamps)):
        name = page.get("name")
        project_id = page.get("id")
        marks = _portable(page.get_list("marks"))
        identifies_a_repository = any(not mark.startswith(_ALIAS) for mark in marks)
        if name and project_id and identifies_a_repository:
            with database.transaction(space.journal):
                _adopt_one(space.journal, name, project_id, marks)


def _adopt_one(db: Database, name: str, project_id: str, marks: list[str]) -> None:
    project = projects.named(db, project_id) or projects.sharing_a_mark(db, marks)
    if project is None:
        project = projects.add(db, name, "", seed="", project_id=project_id)
    aliases = [_ALIAS + spelling.lower() for spelling in (name, project_id) if not projects.named(db, spelling)]
    for mark in marks + aliases:
        projects.add_mark(db, project, mark)


def _names_on_shared_pages(space: Workspace, withheld: Collection[str], *, with_sessions: bool) -> set[str]:
    """In lower case, the project names and ids that the shared pages give."""
    root = space.locations.vault
    paths = [path for path in scan(root).stamps if not path.startswith("0_configs/") and path not in withheld]
    if not with_sessions:
        paths = [path for path in paths if not tiers.is_session(path)]
    shared = (page for page in load_pages(root, paths) if not found_page.stays_here(page))
    return {page.get(key).lower() for page in shared for key in _PROJECT_PROPERTIES}


def _portable(marks: list[str]) -> list[str]:
    return [mark for mark in marks if mark.startswith(_PORTABLE_MARKS)]


def _path_of(project: Project) -> str:
    name = filenames.slug(project.name) or "project"
    return f"{tiers.PROJECTS}/{name}-{filenames.slug(project.id)[:8]}.md"


def _new_page(project: Project, marks: list[str]) -> str:
    head = frontmatter.render({"id": project.id, "name": project.name, "marks": marks})
    return f"{head}How another machine knows a clone of this project.\n"
