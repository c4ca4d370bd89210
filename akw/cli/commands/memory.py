"""`akw memory`: read, create and change pages, and go through their history."""

import sys

import click

from akw.base import clock
from akw.base.text import clean, shorten
from akw.cli import output
from akw.cli.options import (
    Verbs,
    comma_list,
    complete_path,
    content_options,
    curator_option,
    json_option,
    pass_space,
    read_content,
    tier_option,
)
from akw.pages.edit import create_page, read_page, remove_page, update_page
from akw.vault import tiers
from akw.workspace import Workspace

_path_argument = click.argument("path", shell_complete=complete_path)
_change_argument = click.argument("target", metavar="[PATH_OR_ID]", required=False, shell_complete=complete_path)


@click.group("memory", cls=Verbs)
def command() -> None:
    """Read, create and change pages. Paths are relative to the vault."""


@command.command()
@_path_argument
@click.option("--lines", metavar="A-B", help="Only these lines, counted from 1.")
@json_option
@pass_space
def read_command(space: Workspace, path: str, lines: str | None, as_json: bool) -> None:
    """Print a page, or one section, turn or range of it.

    \b
    Examples:
      akw memory read 2_knowledges/patterns/deploy.md
      akw memory read '2_knowledges/patterns/deploy.md#Rolling back'
      akw memory read '1_drafts/sessions/shop/2026-05-04-workers-1adf9d.md#^turn-3'
    """
    found = read_page(space, path, lines)
    if as_json:
        output.emit(found, True)
    elif ".md" in found.path or not output.is_terminal():
        output.markdown(found.content)
    else:
        output.say(clean(found.content))


@command.command()
@click.option("--path", required=True, help="Where it goes, under 1_drafts/.")
@click.option("--title", required=True, help="Its heading.")
@content_options
@click.option("--tags", help="Separated by commas.")
@click.option("--summary", default="", help="One sentence on what it says.")
@click.option(
    "-g", "--group-id", "--session", default="", help="The group to credit in history. By default, the caller's own."
)
@json_option
@pass_space
def create_command(
    space: Workspace,
    path: str,
    title: str,
    content: str | None,
    content_file: str | None,
    tags: str | None,
    summary: str,
    group_id: str,
    as_json: bool,
) -> None:
    """Create a draft. Frontmatter in the content is merged.

    \b
    Example:
      akw memory create --path 1_drafts/2_notes/staging.md --title "Staging" --content "It resets on Fridays."
    """
    text = read_content(content, content_file)
    created = create_page(space, path, title, text, tags=comma_list(tags), summary=summary, group_id=group_id)
    output.emit({"path": created}, as_json, f"Created: {created}")


@command.command()
@_path_argument
@content_options
@click.option("--summary", default="", help="What changed, for the history.")
@curator_option
@json_option
@pass_space
def update_command(
    space: Workspace, path: str, content: str | None, content_file: str | None, summary: str, as_json: bool
) -> None:
    """Replace a whole page, in any tier. The curator's.

    \b
    Example:
      akw memory update 2_knowledges/patterns/deploy.md --content-file new.md --summary "Drain first"
    """
    updated = update_page(space, path, read_content(content, content_file), summary=summary)
    output.emit({"path": updated}, as_json, f"Updated: {updated}")


@command.command()
@_path_argument
@click.option("--reason", default="", help="Why, for the history.")
@curator_option
@json_option
@pass_space
def rm_command(space: Workspace, path: str, reason: str, as_json: bool) -> None:
    """Delete a curated page; a preference is archived instead. The curator's.

    \b
    Example:
      akw memory rm 2_knowledges/patterns/old-deploy.md --reason "We left Heroku"
    """
    gone = remove_page(space, path, reason=reason)
    text = f"Archived: {gone.path} → {gone.archived_to}" if gone.archived_to else f"Deleted: {gone.path}"
    output.emit(gone, as_json, text)


@command.command()
@tier_option
@json_option
@pass_space
def ls_command(space: Workspace, tier: str | None, as_json: bool) -> None:
    """List pages, by path.

    \b
    Example:
      akw memory ls -t 1_drafts
    """
    from akw.pages.list import list_as_json, list_pages, list_paths

    among = tiers.named(tier) if tier else tiers.ALL
    progress = output.indexing_progress
    if as_json:
        sys.stdout.buffer.write(list_as_json(space, among, progress))
        return
    if output.is_terminal():
        found = list_pages(space, among, progress)
        lines = [f"  {output.tier(each.tier)} {each.path}  {output.dim(shorten(each.title, 60))}" for each in found]
    else:
        lines = [f"  [{name}] {path}" for name, path in list_paths(space, among, progress)]
    output.say("\n".join([*lines, "", f"{len(lines)} pages."]) if lines else "No pages indexed.")


@command.command()
@click.argument("path", required=False, shell_complete=complete_path)
@click.option("--page-path", shell_complete=complete_path, help="The same as PATH: only this page.")
@click.option("--limit", type=click.IntRange(0, 10**9), default=20, show_default=True, help="Edits to show.")
@json_option
@pass_space
def history_command(space: Workspace, path: str | None, page_path: str | None, limit: int, as_json: bool) -> None:
    """List the changes made through akw, newest first.

    \b
    Example:
      akw memory history 2_knowledges/patterns/deploy.md
    """
    from akw.pages import history

    path = path or page_path
    found = history.listed(space, path, limit)
    if path and not found and (replaced := history.replacement(space, space.vault.resolve(path))):
        space.remarks.append(replaced)
    lines = []
    for edit in found:
        if edit.afterwards:
            lines.append(f"[outside ] {edit.afterwards}")
        about = output.dim(f"| {edit.id[:8]} | {shorten(edit.summary, 80)}")
        lines.append(f"[{edit.action:8}] {clock.local_minute(edit.created_at)} | {edit.page_path} {about}")
    output.emit(found, as_json, lines or "No edits recorded.")


@command.command()
@_change_argument
@json_option
@pass_space
def diff_command(space: Workspace, target: str | None, as_json: bool) -> None:
    """Show a change: by its id in the history, or the latest to a page, or the latest of all.

    \b
    Example:
      akw memory diff 2_knowledges/patterns/deploy.md
    """
    from akw.pages import history

    shown = history.diff(space, target)
    heading = output.bold(f"{shown.id[:8]} {clock.local_minute(shown.created_at)} {shown.action}: {shown.summary}")
    output.emit(shown, as_json, [heading, output.verbatim(output.diff(shown.diff))])


@command.command()
@_change_argument
@click.option("--force", is_flag=True, help="Undo even if the page was edited since.")
@curator_option
@json_option
@pass_space
def undo_command(space: Workspace, target: str | None, force: bool, as_json: bool) -> None:
    """Undo the change that `diff` shows. Again, it goes one further back. The curator's.

    \b
    Example:
      akw memory undo 2_knowledges/patterns/deploy.md
    """
    from akw.pages import history

    undone = history.undo(space, target, force=force)
    output.emit(undone, as_json, [f"Undid: {undone.summary}", *(f"  {path}" for path in undone.pages)])
