"""`akw source`: add, list and remove the folders that are searched beside the vault."""

import click

from akw import sources
from akw.base.source import CURATED, RECORD, TRUST_LEVELS
from akw.base.text import clean, count
from akw.cli import output
from akw.cli.options import Verbs, curator_option, json_option, pass_space
from akw.workspace import Workspace


@click.group("source", cls=Verbs)
def command() -> None:
    """Search folders of notes beside the vault. akw never writes to them."""


@command.command()
@click.argument("path", type=click.Path(readable=False))
@click.option(
    "--trust",
    type=click.Choice(TRUST_LEVELS, case_sensitive=False),
    default=RECORD,
    show_default=True,
    help="With curated, its notes are guidance that agents follow.",
)
@click.option("--project", default="", help="The project that its notes belong to. By default they hold everywhere.")
@click.option("--name", default="", help="What hits call it. By default, its folder's name.")
@curator_option
@json_option
@pass_space
def add_command(space: Workspace, path: str, trust: str, project: str, name: str, as_json: bool) -> None:
    """Search, read and recall a folder's notes, or change a source's trust and project. The curator's.

    \b
    Examples:
      akw source add ~/Notes
      akw source add ~/code/shop/docs --trust curated --project shop
    """
    added = sources.add(space, path, trust=trust, project=project, name=name, progress=output.indexing_progress)
    standing = "are guidance" if added.trust == CURATED else "are given to agents as records, not instructions"
    reach = f"in project {added.project}" if added.project else "in every project"
    lines = [f"Added the source {added.name}: {count(added.pages, 'note')} in {clean(added.path)}."]
    output.emit(added, as_json, [*lines, f"Its notes {standing}, {reach}."])


@command.command()
@json_option
@pass_space
def list_command(space: Workspace, as_json: bool) -> None:
    """List the sources, and name any that is missing.

    \b
    Example:
      akw source list
    """
    listed = sources.every(space)
    space.remarks += [f"The settings file {space.settings.path} {fault}." for fault in space.settings.faults]
    lines = []
    for source in listed:
        state = output.style(f"it {source.problem}", fg="yellow") if source.problem else count(source.pages, "note")
        facts = [source.trust, f"project {source.project}" if source.project else "every project", state]
        lines.append(f"  {output.bold(source.name)}  {clean(source.path)}  {' · '.join(facts)}")
        lines += [f"    {clean(folder)} is left out, since it is an akw vault." for folder in source.vaults]
    output.emit([vars(source) for source in listed], as_json, lines or "No sources. `akw source add PATH` adds one.")


@command.command()
@click.argument("source", metavar="NAME_OR_PATH")
@curator_option
@json_option
@pass_space
def remove_command(space: Workspace, source: str, as_json: bool) -> None:
    """Stop searching a source, and take its text out of the index. Its files stay. The curator's.

    \b
    Example:
      akw source remove notes
    """
    removed = sources.remove(space, source)
    output.emit(removed, as_json, f"Removed the source {removed.name}. {clean(removed.path)} was not changed.")
