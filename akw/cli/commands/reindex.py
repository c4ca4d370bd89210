"""`akw reindex`: bring the search index up to date."""

import click

from akw.cli import output
from akw.cli.options import is_ready, json_option, pass_space
from akw.pages import archive
from akw.workspace import Workspace


@click.command("reindex")
@click.option("--force", is_flag=True, help="Build the index again from nothing.")
@json_option
@pass_space
def command(space: Workspace, force: bool, as_json: bool) -> None:
    """Bring the index up to date, and notice drafts that were moved by hand.

    Every search refreshes the index anyway.

    \b
    Example:
      akw reindex --force
    """
    from akw.base import parallel
    from akw.known_errors import learn
    from akw.search import refresh, source_index

    if not is_ready(space, as_json, {"pages": 0, "skipped": {}, "reconciled": 0, "rebuilt": 0}):
        return
    reconciled = archive.reconcile(space)
    with parallel.one_pool():
        done = refresh.reindex(space, force=force, progress=output.indexing_progress)
        source_index.index_notes(space, output.indexing_progress, force=force)
        learn.update(space, anew=force)
    lines = [f"Search index: {done.pages} pages.", f"draft_state: {done.rebuilt} rebuilt, {reconciled} reconciled."]
    output.emit(vars(done) | {"reconciled": reconciled}, as_json, lines)
