"""What many commands share in taking their input: the workspace, common options, and long texts."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec, TypeVar

import click

from akw import hosts
from akw.base import dates, files
from akw.base.errors import Invalid
from akw.base.text import closest
from akw.cli import output
from akw.data_folder import find_locations, vault_elsewhere
from akw.install import init
from akw.markdown.page import MAX_PAGE_BYTES
from akw.rules.triggers import ACTIONS
from akw.vault import tiers
from akw.workspace import Workspace

Arguments = ParamSpec("Arguments")
Command = TypeVar("Command", bound=Callable[..., Any])

NOT_INITIALISED = "akw is not initialized here. Run `akw init`."

_ALIKE_VERBS = (("list", "ls"), ("show", "get", "read"), ("create", "new", "add"), ("rm", "remove", "delete"))
_VERBS_THAT_LOOK = ("list", "show", "get", "read", "status", "log", "graph")
_OTHER_WORDS_FOR_LOOKING = ("ls", "view", "info", "cat", "print", "describe")
_MAX_COMPLETIONS = 500


class Verbs(click.Group):
    """A group whose subcommands also answer to verbs of the same meaning, such as `ls` for `list`."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        spellings = [cmd_name]
        for verbs in _ALIKE_VERBS:
            if cmd_name in verbs:
                spellings += verbs
        for verb in spellings:
            if verb in self.commands:
                return self.commands[verb]
        return None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.exceptions.NoSuchCommand:
            ctx.fail(f"No such command {args[0]!r}. {self._hint_for(args[0], self.list_commands(ctx))}")

    @staticmethod
    def _hint_for(word: str, names: list[str]) -> str:
        """Name the subcommands that are nearest in meaning or in spelling, or else all of them."""
        if word in (*_VERBS_THAT_LOOK, *_OTHER_WORDS_FOR_LOOKING):
            nearest = [verb for verb in _VERBS_THAT_LOOK if verb in names]
        else:
            nearest = list(filter(None, [closest(word, names)]))
        if not nearest:
            return f"Its commands are {', '.join(names)}."
        *others, last = map(repr, nearest)
        return f"Did you mean {', '.join(others)} or {last}?" if others else f"Did you mean {last}?"


# The workspace


def pass_space(
    command: Callable[Concatenate[Workspace, Arguments], None], *, upgrade: bool = True
) -> Callable[Arguments, None]:
    """Give the command a workspace as its first argument. With `upgrade`, older data is brought up to date first."""

    @functools.wraps(command)
    def with_space(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        root = click.get_current_context().find_root()
        if root.obj is None:  # A caller that keeps stores open brings its own.
            root.obj = root.with_resource(Workspace(find_locations()))
        space: Workspace = root.obj
        if root.meta.get("as_curator"):
            space = root.with_resource(space.derive(actor=replace(space.actor, is_curator=True)))
        if root.meta.get("path"):
            space = root.with_resource(space.derive(folder=os.path.abspath(root.meta["path"])))
        if upgrade:
            init.bring_up_to_date(space)
        command(space, *arguments, **options)

    return with_space


def not_initialised(space: Workspace) -> str:
    """What to say where there is no vault. If the hooks have one elsewhere, `akw init` is the wrong advice."""
    return "akw is not initialized here." if vault_elsewhere(space.locations) else NOT_INITIALISED


def in_other_projects(command_name: str) -> str:
    """What an empty list adds where other projects have entries."""
    return f"Other projects have some. See `akw {command_name} --all-projects`."


def is_ready(space: Workspace, as_json: bool, empty: object) -> bool:
    """Whether `akw init` has been run. If not, this says so, or prints `empty` as the JSON result."""
    if not space.is_initialised:
        output.emit(empty, as_json, not_initialised(space))
    return space.is_initialised


def _note_for_workspace(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    """Keep an option's value for `pass_space`, which makes the workspace from it."""
    ctx.meta[str(parameter.name)] = value


curator_option = click.option(
    "--as-curator",
    is_flag=True,
    expose_value=False,
    callback=_note_for_workspace,
    help="Allow this from an agent's shell, because the person asked for it.",
)
path_option = click.option(
    "-p",
    "--path",
    type=click.Path(exists=True, file_okay=False),
    expose_value=False,
    callback=_note_for_workspace,
    help="The project's folder, if not this one.",
)


# Common options


class _Day(click.ParamType[str]):
    """A date. A period such as a month stands for its first day, or with `last` for its last."""

    name = "date"

    def __init__(self, *, last: bool) -> None:
        self._last = last

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        day = dates.parse_option(value, last=self._last)
        if not day:
            self.fail(f"{value!r} is not a date such as 2026-05-04, 2026-05, 30d or yesterday.")
        return day


DAY = _Day(last=False)
LAST_DAY = _Day(last=True)
FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
global_option = click.option("--global", "is_global", is_flag=True, help="It holds in every project.")
personal_option = click.option("--personal", is_flag=True, help="Keep it out of exports and team sync.")
plan_option = click.option("--plan", help="Its name or id. Not needed if the project has one live plan.")
tier_option = click.option(
    "-t",
    "--tier",
    help="Only this tier or folder, such as knowledge, session_draft or 1_drafts.",
    shell_complete=lambda _ctx, _parameter, start: [tier for tier in tiers.searched("all") if tier.startswith(start)],
)
host_option = click.option(
    "--host",
    "names",
    multiple=True,
    type=click.Choice(hosts.names_with(hosts.SETUP)),
    help="Only this host. It may be repeated.",
)


def rule_options(command: Command) -> Command:
    """Add the options that make a claim a rule."""
    triggers = {
        "--when-command": ("WORDS", "Act on a command that starts with these words; * is allowed."),
        "--when-path": ("GLOB", "Act on a write to these files, from the project's root."),
        "--when-text": ("TEXT", "Act on a write of this text."),
    }
    meaning = "Add a note to the result, refuse once in a session, or always refuse. By default, note."
    command = click.option("--action", type=click.Choice(ACTIONS), help=meaning)(command)
    for name, (metavar, meaning) in reversed(triggers.items()):
        command = click.option(name, multiple=True, metavar=metavar, help=f"{meaning} It may be repeated.")(command)
    return command


def plan_argument(command: Command) -> Command:
    """Take a plan either as an argument, which the command gets as `name`, or as `--plan`, which it gets as `named`."""
    argument = click.argument("name", metavar="[PLAN]", required=False)
    option = click.option("--plan", "named", help="The same as PLAN. Not needed if the project has one live plan.")
    return argument(option(command))


def complete_path(_ctx: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    """Complete a page's path in the shell."""
    from akw.vault.scan import scan

    folder = start.rpartition("/")[0]
    paths = scan(find_locations().vault, folder).stamps
    return sorted(path for path in paths if path.startswith(start))[:_MAX_COMPLETIONS]


def comma_list(text: str | None) -> list[str]:
    """The items of a value such as "python, web"."""
    return [item.strip() for item in (text or "").split(",") if item.strip()]


# Long texts, given on the command line, in a file or on stdin


def content_options(command: Command) -> Command:
    """Add `--content` and `--content-file`, which `read_content` reads."""
    inline = click.option("--content", help="The text; - reads it from stdin.")
    from_file = click.option("--content-file", type=FILE, help="Read the text from this file; - is stdin.")
    return inline(from_file(command))


def read_content(content: str | None, content_file: str | None) -> str:
    """The text that `content_options` took. One of the two is required, and if both are given the file wins."""
    if content_file is not None:
        return read_file(content_file)
    if content is None:
        raise click.UsageError("Give --content or --content-file.")
    return text_or_stdin(content)


def long_text_option(name: str, meaning: str) -> Callable[[Command], Command]:
    """Add `--NAME` and `--NAME-file`, which `long_text` reads."""
    inline = click.option(f"--{name}", help=f"{meaning}; - is stdin.")
    from_file = click.option(f"--{name}-file", type=FILE, help=f"Read the {name} from this file.")
    return lambda command: inline(from_file(command))


def long_text(options: dict[str, Any], name: str) -> str | None:
    """The text that `long_text_option` took, or None if neither option was given."""
    text = options[name]
    file = options[f"{name}_file"]
    if text is None and file is None:
        return None
    return read_content(text, file)


def text_or_stdin(text: str) -> str:
    """The text itself, or what is on stdin if the text is "-"."""
    return read_file("-") if text == "-" else text


def read_file(path: str) -> str:
    """The text of a file, or of stdin for "-". It may be no larger than a page."""
    if path == "-":
        data = sys.stdin.buffer.read(MAX_PAGE_BYTES + 1)
    else:
        with open(path, "rb") as file:
            data = file.read(MAX_PAGE_BYTES + 1)
    if len(data) > MAX_PAGE_BYTES:
        raise Invalid(f"The text is larger than the limit of {MAX_PAGE_BYTES >> 20} MiB.", hint="Split it.")
    return files.decode_whole(data, "The input" if path == "-" else path).text
