"""`akw watch`: keep the index fresh and answer searches, until stopped."""

import contextlib
import signal

import click

from akw.cli import output
from akw.cli.options import pass_space
from akw.workspace import Workspace


@click.command("watch")
@pass_space
def command(space: Workspace) -> None:
    """Keep the index fresh and make searches quicker, until stopped.

    Nothing depends on it: results are the same without it.

    \b
    Example:
      akw watch
    """
    from akw.watch.loop import watch

    space.require_initialised()
    space.close()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        watch(space.locations, _run_command, say=output.say, remark=output.remark)


def _run_command(space: Workspace, arguments: list[str]) -> bool:
    """Run another `akw` command inside this one, and return whether it succeeded."""
    root = click.get_current_context().find_root().command
    try:
        exit_code = root.main(arguments, "akw", standalone_mode=False, obj=space)
    except click.Abort:  # That is what click makes of Ctrl-C, which is meant for the watch.
        raise KeyboardInterrupt from None
    return not exit_code
