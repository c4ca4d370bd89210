"""The project registry. Projects register themselves, and are recognised again by their marks."""

import json
import os
import sqlite3

from akw.base import clock
from akw.base.checkout import Checkout
from akw.base.text import clean, shorten
from akw.journal.database import Database
from akw.redaction.redact import redact


class Project:
    """A repository, with all its worktrees and clones. Its name is unique."""

    def __init__(self, row: sqlite3.Row) -> None:
        self.id: str = row["id"]
        self.name: str = row["name"]
        self.path: str = row["path"]
        self.tags: list[str] = json.loads(row["tags"])
        self.created_at: str = row["created_at"]
        self.metadata: dict[str, object] = json.loads(row["metadata"])


def named(db: Database, name_or_id: str) -> Project | None:
    row = db.execute("SELECT * FROM projects WHERE id = ? OR name = ?", (name_or_id, _tidy(name_or_id))).fetchone()
    return Project(row) if row else _marked(db, f"alias:{_tidy(name_or_id).lower()}")


def every(db: Database) -> list[Project]:
    """Newest first."""
    return [Project(row) for row in db.execute("SELECT * FROM projects ORDER BY created_at DESC, rowid DESC")]


def find(db: Database, checkout: Checkout, name: str = "") -> Project | None:
    """The registered project of a folder, or the one that `name` or the folder's `.env` names."""
    if name := name or checkout.named_project():
        return named(db, name)
    return _recognise(db, checkout, checkout.marks())


def register(db: Database, checkout: Checkout, name: str = "") -> Project:
    """As `find`, but a project that is new is added, and one that moved is followed."""
    name = name or checkout.named_project()
    marks = checkout.marks()
    project = named(db, name) if name else _recognise(db, checkout, marks)
    if name and project:
        return project
    if name and _recognise(db, checkout, marks):
        return add(db, name, checkout.root, seed=f"name:{name.lower()}")  # The folder stays its own project's.
    if not any(mark.startswith("commit:") for mark in (marks_of(db, project) if project else marks)):
        marks += filter(None, [checkout.first_commit()])
    marks.append(_path_mark(checkout.root))
    if project is None:
        # Marks that every machine sees give every machine the same id.
        seed = min(marks, key=lambda mark: ("remote", "commit", "folder", "path").index(mark.partition(":")[0]))
        project = add(db, name or checkout.name, checkout.root, seed=f"name:{name.lower()}" if name else seed)
    elif not os.path.isdir(project.path) and os.path.isdir(checkout.root):
        project.path = clean(checkout.root)
        db.execute("UPDATE projects SET path = ? WHERE id = ?", (project.path, project.id))
    for mark in marks:
        add_mark(db, project, mark, take_over=mark.startswith("path:"))
    return project


def add(db: Database, name: str, path: str, *, seed: str, project_id: str = "", created_at: str = "") -> Project:
    """Add a project. If another has the name, this one gets the start of its id as a suffix."""
    import hashlib

    project_id = project_id or hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:32]
    while named(db, project_id):
        project_id = hashlib.sha256(project_id.encode()).hexdigest()[:32]
    name = _tidy(name) or "project"
    while named(db, name):
        name = f"{name}-{project_id[:4]}"
    row = db.execute(
        "INSERT INTO projects (id, name, path, created_at) VALUES (?, ?, ?, ?) RETURNING *",
        (project_id, name, clean(path), created_at or clock.now()),
    ).fetchone()
    return Project(row)


def add_mark(db: Database, project: Project, mark: str, *, take_over: bool = False) -> None:
    verb = "REPLACE" if take_over else "IGNORE"
    db.execute(f"INSERT OR {verb} INTO project_marks VALUES (?, ?)", (clean(mark), project.id))


def _recognise(db: Database, checkout: Checkout, marks: list[str]) -> Project | None:
    for mark in marks:
        if project := _marked(db, mark):
            return project
    commit = checkout.first_commit()
    # Weaker marks. Two repositories made from one starter share a root commit, and a path can be used again.
    for mark in filter(None, [commit, _path_mark(checkout.root)]):
        if (project := _marked(db, mark)) and not _contradicts([*marks, commit], marks_of(db, project)):
            return project
    return None


def sharing_a_mark(db: Database, marks: list[str]) -> Project | None:
    """The project that another machine's marks lead to."""
    found = (_marked(db, mark) for mark in sorted(marks, reverse=True) if not mark.startswith("alias:"))
    return next((each for each in found if each and not _contradicts(marks, marks_of(db, each))), None)


def _contradicts(ours: list[str], theirs: list[str]) -> bool:
    """Whether both have a root commit, or both a remote, and these differ. A fork's remote keeps the name."""
    for kind in ("commit:", "remote:"):
        a, b = ({mark.rpartition("/")[2] for mark in marks if mark.startswith(kind)} for marks in (ours, theirs))
        if a and b and not a & b:
            return True
    return False


def _marked(db: Database, mark: str) -> Project | None:
    query = "SELECT projects.* FROM project_marks JOIN projects ON id = project_id WHERE mark = ?"
    row = db.execute(query, (clean(mark),)).fetchone()
    return Project(row) if row else None


def marks_of(db: Database, project: Project) -> list[str]:
    return [row[0] for row in db.execute("SELECT mark FROM project_marks WHERE project_id = ?", (project.id,))]


def _path_mark(path: str) -> str:
    return f"path:{path}"


def _tidy(name: str) -> str:
    return shorten(redact(clean(name)), 100)


def spellings(db: Database, project: Project) -> set[str]:
    """In lower case, each name and id that pages may know this project by, those from before a merge included."""
    aliases = {mark.removeprefix("alias:") for mark in marks_of(db, project) if mark.startswith("alias:")}
    return {project.name.lower(), project.id.lower(), *aliases}


def set_details(db: Database, project: Project, tags: list[str], metadata: dict[str, object]) -> None:
    project.tags, project.metadata = tags, metadata
    query = "UPDATE projects SET tags = ?, metadata = ? WHERE id = ?"
    db.execute(query, (json.dumps(tags), json.dumps(metadata), project.id))


def merge(db: Database, source: Project, target: Project) -> int:
    """Give `target` all that is `source`'s, its name and id included. Returns how many segments moved."""
    query = "UPDATE segments SET project_id = ?, revision = revision + 1 WHERE project_id = ?"
    moved = db.execute(query, (target.id, source.id)).rowcount
    db.execute("UPDATE project_marks SET project_id = ? WHERE project_id = ?", (target.id, source.id))
    db.execute("DELETE FROM projects WHERE id = ?", (source.id,))
    for alias in (source.name, source.id):
        add_mark(db, target, f"alias:{alias.lower()}", take_over=True)
    set_details(db, target, list(dict.fromkeys(target.tags + source.tags)), source.metadata | target.metadata)
    return moved


def rename(db: Database, project: Project, name: str) -> None:
    project.name = _tidy(name)
    db.execute("UPDATE projects SET name = ? WHERE id = ?", (project.name, project.id))
