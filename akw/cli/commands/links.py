"""`akw links`: show how a page is connected to others."""

import click

from akw.base.text import shorten
from akw.cli import output
from akw.cli.options import complete_path, json_option, pass_space
from akw.pages.find import find_page_or_note
from akw.workspace import Workspace


@click.command("links")
@click.argument("page", shell_complete=complete_path)
@json_option
@pass_space
def command(space: Workspace, page: str, as_json: bool) -> None:
    """Show a page's links, its backlinks and related pages.

    \b
    Example:
      akw links 2_knowledges/patterns/drain-the-queue.md
    """
    from akw.pages import backlinks

    found = backlinks.around(space, find_page_or_note(space, page))
    links = []
    for link in found.links:
        target = link.path or f"{link.target} (broken)"
        links.append(f"{target}  {output.dim(f'line {link.line}')}")
    sections = {
        "Links": links,
        "Backlinks": [f"{each.path}  {output.dim(f'line {each.line}')}" for each in found.backlinks],
        "Related": [f"{each.path}  {output.dim(shorten(each.title, 60))}" for each in found.related],
    }
    output.emit(found, as_json, output.sections(sections))
