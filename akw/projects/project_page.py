"""Projects as pages, so that another machine knows a clone of a repository under the same name and id."""

from akw.journal import database, projects
from akw.markdown import frontmatter
from akw.markdown.page import load_pages
from akw.vault import filenames, tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

_PORTABLE = ("remote:", "commit:", "alias:")


def publish(space: Workspace, *, with_sessions: bool) -> None:
    with space.vault.change("Project identities", by_rule=True) as change:
        for path, content in unpublished(space, with_sessions=with_sessions).items():
            change.write_derived(path, content)


def unpublished(space: Workspace, *, with_sessions: bool) -> dict[str, bytes]:
    """The pages to write. Only a project that a shared page is about gets one: the others are private."""
    root = space.locations.vault
    paths = (path for path in scan(root).stamps if not path.startswith("0_configs/"))
    shared = load_pages(root, (path for path in paths if with_sessions or not tiers.is_session(path)))
    named = {page.get(key).lower() for page in shared for key in ("project", "project_id", "origin")}
    wanted = {}
    for project in projects.every(space.reader):
        marks = sorted(mark for mark in projects.marks_of(space.reader, project) if mark.startswith(_PORTABLE))
        path = f"{tiers.PROJECTS}/{filenames.slug(project.name) or 'project'}-{filenames.slug(project.id)[:8]}.md"
        if not marks or not named & projects.spellings(space.reader, project):
            continue
        if not space.vault.exists(path):
            head = frontmatter.render({"id": project.id, "name": project.name, "marks": marks})
            wanted[path] = f"{head}How another machine knows a clone of this project.\n".encode()
        elif not {*marks} <= {*(listed := (held := space.vault.read(path)).get_list("marks"))}:
            wanted[path] = frontmatter.set_properties(
                held.text, {"marks": list(dict.fromkeys(listed + marks))}
            ).encode()
    return wanted


def adopt(space: Workspace) -> None:
    """Teach the journal the projects in the vault. One that it knows by another name gains an alias."""
    root = space.locations.vault
    for page in load_pages(root, sorted(scan(root, tiers.PROJECTS).stamps)):
        marks = [mark for mark in page.get_list("marks") if mark.startswith(_PORTABLE)]
        name, project_id = page.get("name"), page.get("id")
        if not (name and project_id and any(not mark.startswith("alias:") for mark in marks)):
            continue
        with database.transaction(db := space.journal):
            known = projects.named(db, project_id) or projects.sharing_a_mark(db, marks)
            known = known or projects.add(db, name, "", seed="", project_id=project_id)
            aliases = [f"alias:{each.lower()}" for each in (name, project_id) if not projects.named(db, each)]
            for mark in (*marks, *aliases):
                projects.add_mark(db, known, mark)
