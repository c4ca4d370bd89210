"""The `akw` executable. Hooks and searches are told apart before click is imported, since their start-up counts."""

import os
import sys

_READ_THE_INDEX = ("search ", "propose ", "review ", "memory ls ")
_NOT_ONE_READ = {"--batch", "--open", "--help", "-h"}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"]:
        from akw import hook

        hook.main(arguments[1:])
    elif " ".join([*arguments[:2], ""]).startswith(_READ_THE_INDEX) and _NOT_ONE_READ.isdisjoint(arguments):
        _read_index(arguments)
    else:
        from akw.cli.main import cli

        cli(prog_name="akw")


def _read_index(arguments: list[str]) -> None:
    from akw.base.locations import Locations
    from akw.watch import client

    locations = Locations.find()
    if arguments[0] == "search" and (answer := client.ask(locations.socket, arguments)):
        _leave(*answer)
    import gc

    gc.disable()
    from akw.search import warmup

    scanner = warmup.scan_ahead(locations)
    connect = warmup.connect_ahead(locations)
    from akw.cli.main import cli
    from akw.workspace import Stores, Workspace

    stores = Stores(locations, scanner=scanner, connect=connect)  # Never closed: by the end they are only read.
    try:
        with Workspace(locations, stores=stores) as space:
            cli(prog_name="akw", obj=space)
    except SystemExit as end:
        _leave(int(end.code or 0))


def _leave(code: int, out: bytes = b"", err: bytes = b"") -> None:
    """Tearing down the interpreter would only add time."""
    try:
        for stream, data in ((sys.stdout, out), (sys.stderr, err)):
            stream.buffer.write(data)
            stream.flush()
    except BrokenPipeError:
        pass
    os._exit(code)


if __name__ == "__main__":
    main()
