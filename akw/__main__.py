"""The `akw` executable. Hooks and searches are told apart before click is imported, since their start-up counts."""

import os
import sys

from akw.base import utf8_mode

_INDEX_READERS = (["search"], ["propose"], ["review"], ["memory", "ls"], ["memory", "list"])
_NOT_ONE_READ = {"--batch", "--open", "--help", "-h"}


def main() -> None:
    utf8_mode.enter()
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"]:
        import gc

        gc.disable()  # The process is short, and most of what it makes is modules.
        _give_watch_a_head_start(arguments[1:])
        from akw.hook.main import main as run_hook

        run_hook(arguments[1:])
    elif _reads_index_once(arguments):
        _run_quickly(arguments)
    else:
        from akw.cli.main import cli

        cli(prog_name="akw")


def _give_watch_a_head_start(arguments: list[str]) -> None:
    """`arguments` are a hook's. With any other than a host and a data folder, no payload need come."""
    from akw.base.locations import Locations

    has_folder = len(arguments) == 3 and arguments[1] == "--data-dir"
    if has_folder or (len(arguments) == 1 and not arguments[0].startswith("-")):
        locations = Locations.find(arguments[2] if has_folder else "")
        if os.path.exists(locations.socket):
            from akw.hook import head_start

            head_start.give(locations, arguments[0])


def _reads_index_once(arguments: list[str]) -> bool:
    is_reader = any(arguments[: len(command)] == command for command in _INDEX_READERS)
    return is_reader and _NOT_ONE_READ.isdisjoint(arguments)


def _run_quickly(arguments: list[str]) -> None:
    """Have a running `akw watch` do a search. Otherwise open the index while the command's code still loads."""
    from akw.base.locations import Locations

    locations = Locations.find()  # A guess that costs nothing. A watch, or the check below, corrects it.
    _exit_if_watch_answers(locations.socket, arguments)
    import gc

    gc.disable()
    from akw.search import warmup

    scanner = warmup.scan_ahead(locations)
    source_scanner = warmup.scan_sources_ahead(locations) if arguments[0] == "search" else None
    connect = warmup.connect_ahead(locations)
    from akw.cli.main import cli
    from akw.data_folder import find_locations
    from akw.workspace import Stores, Workspace

    # They are never closed: by the end they are only read.
    stores = Stores(locations, scanner=scanner, source_scanner=source_scanner, connect=connect)
    chosen = find_locations()
    if chosen.data != locations.data:
        _exit_if_watch_answers(chosen.socket, arguments)
        locations = chosen
        stores = Stores(chosen)
    try:
        with Workspace(locations, stores=stores) as space:
            cli(prog_name="akw", obj=space)
    except SystemExit as end:
        _exit_now(int(end.code or 0))


def _exit_if_watch_answers(socket: str, arguments: list[str]) -> None:
    from akw.watch import client

    if arguments[0] == "search":
        printed = client.search(socket, arguments[1:])
        if printed is not None:
            _exit_now(0, *printed)


def _exit_now(code: int, out: bytes = b"", err: bytes = b"") -> None:
    """Print the last of the output and end the process. Tearing down the interpreter would only add time."""
    try:
        for stream, data in ((sys.stdout, out), (sys.stderr, err)):
            stream.buffer.write(data)
            stream.flush()
    except BrokenPipeError:
        pass
    os._exit(code)


if __name__ == "__main__":
    main()
