"""`akw project`: list, register, merge and ignore projects."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import Verbs, comma_list, curator_option, json_option, pass_space
from akw.projects import registry
from akw.workspace import Workspace


@click.group("project", cls=Verbs)
def command() -> None:
    """List, merge and ignore projects. They register themselves."""


@command.command()
@click.option("--name", required=True, help="Its name.")
@click.option("--path", required=True, help="Its folder.")
@click.option("--tags", help="Separated by commas. They pick the skills that `group start` recommends.")
@json_option
@pass_space
def new_command(space: Workspace, name: str, path: str, tags: str | None, as_json: bool) -> None:
    """Register a project by hand, and print its id.

    \b
    Example:
      akw project new --name shop --path ~/code/shop --tags python,web
    """
    added = registry.add(space, name, path, comma_list(tags))
    output.emit(added, as_json, added.id)


@command.command()
@json_option
@pass_space
def ls_command(space: Workspace, as_json: bool) -> None:
    """List projects, newest first.

    \b
    Example:
      akw project ls
    """
    rows = []
    lines = []
    for project in registry.every(space):
        is_ignored = registry.is_ignored(space, project)
        rows.append(vars(project) | {"ignored": is_ignored})
        line = f"  {output.dim(project.id[:8])}  {output.bold(project.name)}  {project.path}"
        if project.tags:
            line += f"  [{', '.join(project.tags)}]"
        if is_ignored:
            line += "  (ignored)"
        lines.append(line)
    output.emit(rows, as_json, lines or "No projects registered.")


@command.command()
@click.argument("source")
@click.argument("target")
@curator_option
@json_option
@pass_space
def merge_command(space: Workspace, source: str, target: str, as_json: bool) -> None:
    """Make SOURCE part of TARGET. Its name and folders lead there from now on. The curator's.

    \b
    Example:
      akw project merge shop-3f2a shop
    """
    merged, moved = registry.merge(space, source, target)
    text = f"Merged {source} into {merged.name}, with {count(moved, 'segment')}."
    output.emit(vars(merged) | {"moved": moved}, as_json, text)


@command.command()
@click.argument("name", metavar="[NAME_OR_FOLDER]", required=False)
@click.option("--undo", is_flag=True, help="Record it again.")
@curator_option
@json_option
@pass_space
def ignore_command(space: Workspace, name: str | None, undo: bool, as_json: bool) -> None:
    """Stop recording a project or a folder; by default, this one. What is stored stays. The curator's.

    \b
    Example:
      akw project ignore ~/clients
    """
    entry, listed = registry.ignore(space, name, undo=undo)
    text = f"{entry} is recorded again." if undo else f"{entry} is no longer recorded."
    output.emit({"ignore": listed}, as_json, text)
