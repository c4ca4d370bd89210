"""`akw watch`: keep the index fresh and answer searches, until stopped."""

import contextlib

import click

from akw.base import watch_state
from akw.cli import output
from akw.cli.options import pass_space
from akw.watch.launch import LOCK_OPTION
from akw.workspace import Workspace


@click.command("watch")
@click.option("--stop", is_flag=True, help="End the watch that is running, if one is.")
@click.option(LOCK_OPTION, "lock", type=int, hidden=True)
@pass_space
def command(space: Workspace, stop: bool, lock: int | None) -> None:
    """Keep the index fresh and make searches quicker, until stopped.

    Nothing depends on it: results are the same without it. After `akw install --watch`, sessions launch it for you.

    \b
    Examples:
      akw watch
      akw watch --stop
    """
    if stop:
        _stop(space)
        return
    from akw.watch import lifetime, loop

    space.require_initialised()
    space.close()
    lifetime.end_on_signals()
    with contextlib.suppress(KeyboardInterrupt):
        if lock is None:
            loop.watch(space.locations, _run_command, say=output.say, remark=output.remark)
        else:
            loop.watch_for_sessions(space.locations, _run_command, lock)


def _stop(space: Workspace) -> None:
    from akw.watch import control

    if not control.stop(space.locations):
        output.say("akw watch is not running.")
        return
    output.say("Stopped akw watch.")
    if watch_state.is_allowed(space.locations):
        output.say("The next session launches it again, unless you run `akw install --no-watch`.")


def _run_command(space: Workspace, arguments: list[str]) -> bool:
    """Run another `akw` command inside this one, and return whether it succeeded."""
    root = click.get_current_context().find_root().command
    try:
        exit_code = root.main(arguments, "akw", standalone_mode=False, obj=space)
    except click.Abort:  # That is what click makes of Ctrl-C, which is meant for the watch.
        raise KeyboardInterrupt from None
    return not exit_code
