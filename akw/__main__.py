"""The `akw` executable. A hook, and a search that `akw watch` can answer, are told apart before click is imported."""

import os
import sys

_ONLY_HERE = {"--batch", "--open", "--help", "-h"}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"]:
        from akw import hook

        hook.main(arguments[1:])
    elif arguments[:1] == ["search"] and _ONLY_HERE.isdisjoint(arguments):
        _ask_watch(arguments)
    from akw.cli.main import cli

    try:
        cli(prog_name="akw")
    except SystemExit as end:
        if "duckdb" not in sys.modules or not isinstance(end.code, int):
            raise
        _leave(end.code)


def _ask_watch(arguments: list[str]) -> None:
    from akw.base import watch_client
    from akw.base.locations import Locations

    if answer := watch_client.ask(Locations.find().socket, arguments):
        _leave(*answer)


def _leave(code: int, out: bytes = b"", err: bytes = b"") -> None:
    """Every store is closed by now. Tearing down the interpreter would only add time."""
    try:
        for stream, data in ((sys.stdout, out), (sys.stderr, err)):
            stream.buffer.write(data)
            stream.flush()
    except BrokenPipeError:
        pass
    os._exit(code)


if __name__ == "__main__":
    main()
