"""`akw watch`."""

import contextlib
import os
import signal

import click

from akw.base.errors import Conflict, Unavailable
from akw.base.locks import locked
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
    from akw.watch.loop import Watcher

    space.require_initialised()
    space.close()
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(os.path.join(space.locations.data, "watch.lock"), wait=0.5, what="the socket"))
        except Unavailable:
            raise Conflict("akw watch is already running for this data folder.", hint="One is enough.") from None
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.enter_context(contextlib.suppress(KeyboardInterrupt))
        stack.enter_context(contextlib.closing(Watcher(space))).run()
