"""Options and arguments that many commands share."""

import functools
import sys
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import click

from akw.base import files
from akw.base.errors import Invalid
from akw.base.locations import Locations
from akw.vault.page import MAX_BYTES
from akw.workspace import Workspace

Arguments = ParamSpec("Arguments")
Command = TypeVar("Command", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


def pass_space(command: Callable[Concatenate[Workspace, Arguments], None]) -> Callable[Arguments, None]:
    """Give the command a workspace as its first argument."""

    @functools.wraps(command)
    def with_space(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        root = click.get_current_context().find_root()
        root.obj = root.with_resource(Workspace(Locations.find(), as_curator=root.meta.get("as_curator", False)))
        command(root.obj, *arguments, **options)

    return with_space


def content_options(command: Command) -> Command:
    from_file = click.option(
        "--content-file",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True),
        help="Read the text from this file; - is stdin.",
    )
    return click.option("--content", help="The text; - reads it from stdin.")(from_file(command))


def read_content(content: str | None, content_file: str | None) -> str:
    """Given both, the file wins."""
    if content is None and content_file is None:
        raise click.UsageError("Give --content or --content-file.")
    return read_file(content_file) if content_file is not None else text_or_stdin(content or "")


def text_or_stdin(text: str) -> str:
    return read_file("-") if text == "-" else text


def read_file(path: str) -> str:
    if path == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Invalid(f"The text is larger than the limit of {MAX_BYTES >> 20} MiB.", hint="Split it.")
    return files.decode(data).text
