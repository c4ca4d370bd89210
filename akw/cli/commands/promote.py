"""`akw promote`: accept a draft as knowledge or as a skill."""

from typing import Any

import click

from akw.cli import output
from akw.cli.options import complete_path, curator_option, global_option, json_option, pass_space, personal_option
from akw.workspace import Workspace


@click.command("promote")
@click.argument("path", shell_complete=complete_path)
@click.option("--to", default="", metavar="PAGE", help="Its new path or folder. By default, one that suits its kind.")
@click.option("--into", default="", metavar="PAGE", help="Add it to the end of this curated page instead.")
@click.option("-p", "--project", default="", help="The project whose briefing it joins, if not its own.")
@global_option
@personal_option
@click.option("--supersedes", default="", metavar="PAGE", help="The curated page that it replaces.")
@click.option("--everywhere", is_flag=True, help="Replace that page in every project that has it.")
@click.option("--force", is_flag=True, help="Go ahead though the page was edited since, or a project loses by it.")
@curator_option
@json_option
@pass_space
def command(space: Workspace, /, path: str, into: str, force: bool, as_json: bool, **options: Any) -> None:
    """Accept a draft as knowledge or as a skill. The curator's.

    Links to it keep working, and `akw memory undo` takes it back.

    \b
    Example:
      akw promote 1_drafts/2_knowledges/drain-the-queue-3fa9.md --to 2_knowledges/patterns/
    """
    from akw.review import merge, promote
    from akw.review.decision import Placement

    if into and any(options.values()):
        raise click.UsageError(
            "--into goes with none of --to, --project, --global, --personal, --supersedes and --everywhere."
        )
    if into:
        done = merge.merge(space, path, into, force=force)
    else:
        done = promote.promote(space, path, Placement(**options), force=force)
    lines = [f"{done.action.capitalize()}: {done.source} → {done.path}"]
    if done.superseded:
        lines.append(f"It supersedes {done.superseded}.")
    output.emit(done, as_json, lines + done.rules)
