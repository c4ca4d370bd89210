"""The `akw` command: its table of subcommands, each loaded when it is used, and the one error boundary."""

import importlib
import io
import os
import sys

import click

from akw import __version__
from akw.base.text import closest
from akw.cli import output
from akw.cli.help import HelpFormatter

DAILY = {
    "search": "Find anything in your pages and past sessions.",
    "review": "Approve or reject what waits, with one key each.",
    "remember": "Make one claim guidance for every later session.",
    "errors": "List the errors that come back, with what worked.",
    "lessons": "List what you said that may be meant to last.",
    "rules": "List the rules that act on an agent's commands and edits.",
    "context": "Print the briefing that a session in this folder gets.",
    "handoff": "Print where a plan stands, for a fresh agent.",
    "ui": "Browse, search and review in a web page.",
    "doctor": "Check the set-up, and say how to mend a fault.",
}
"""The commands that the help leads with."""
SECTIONS = {
    "Curate": ("propose", "promote", "reject", "archive", "distill", "export", "lint"),
    "Pages": ("memory", "links", "source", "skill", "agent", "guide", "recall"),
    "Work": ("plan", "task", "ledger", "runbook", "blackboard", "analyze"),
    "Sessions": ("import", "groups", "group", "project", "forget", "recover"),
    "Upkeep": ("status", "sync", "backup", "restore", "reindex", "maintain", "embed", "watch"),
    "Set up": ("setup", "init", "install", "uninstall", "demo", "completion", "mcp"),
}
"""The other commands, which the help only names."""
_EXIT_CODES = "Exit codes: 0 done or nothing found; 1 refused or failed; 2 wrong usage."
_LIST_VERBS = ("list", "ls")
_ALSO_CALLED = {"session": "group", "sessions": "groups"}
_ONLY_LIST = ("rules", "lessons", "groups")
"""The commands that take no words, so that a verb for listing after them can mean nothing else."""
_WHAT_LISTS = "`akw memory list` lists pages, `akw groups` sessions, and `akw --help` the commands."
_NAMES = [*DAILY, *(name for names in SECTIONS.values() for name in names)]

click.Context.formatter_class = HelpFormatter  # Every command makes a context of its own.


def _load(name: str) -> click.Command:
    module_name = "import_" if name == "import" else name  # A keyword cannot name a module.
    command: click.Command = importlib.import_module(f"akw.cli.commands.{module_name}").command
    return command


class Root(click.Group):
    """The `akw` group. It loads a command's module only when that command is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _NAMES else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Also take `akw help COMMAND` and a command's other name, and suggest one for a mistyped name."""
        if args[0] == "help":
            self.main([*args[1:], "--help"], "akw")  # It exits.
        args = [_ALSO_CALLED.get(args[0], args[0]), *args[1:]]
        if args[0] in _ONLY_LIST and args[1:] and args[1] in _LIST_VERBS:
            del args[1]
        if args[0] not in _NAMES and not args[0].startswith("-") and not ctx.resilient_parsing:
            message = f"No such command {args[0]!r}."
            if args[0] in _LIST_VERBS:
                message += f" {_WHAT_LISTS}"
            elif meant := closest(args[0], _NAMES):
                message += f" Did you mean {meant!r}?"
            ctx.fail(message)
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command, a terminal gets the overview. Anything else gets the help, as a wrong usage."""
        if not args and not ctx.resilient_parsing and not sys.stdout.isatty():
            raise click.exceptions.NoArgsIsHelpError(ctx)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands in one screen, without loading any."""
        with formatter.section("Every day"):
            formatter.write_dl(DAILY.items())
        with formatter.section("More (`akw COMMAND --help` gives options and examples)"):
            formatter.write_dl([(title, ", ".join(names)) for title, names in SECTIONS.items()])
        formatter.write_text(_EXIT_CODES)

    def invoke(self, ctx: click.Context) -> object:
        """Run the command, print its remarks, and turn any failure into a message with a hint."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                output.flush_remarks(ctx)
                sys.stdout.flush()
        except click.UsageError as misuse:
            message = io.StringIO()
            misuse.show(message)
            output.remark(message.getvalue().rstrip("\n"))  # Click would leave its long lines to the terminal.
            ctx.exit(misuse.exit_code)
        except (click.ClickException, click.exceptions.Exit, click.Abort, EOFError):
            raise
        except BrokenPipeError:  # The reader has left, as `head` does. Python's last flush must not fail too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except Exception as error:
            if os.environ.get("AKW_DEBUG"):
                raise
            from akw.base.errors import explain

            output.error(explain(error, ctx.obj.sandbox_hint if ctx.obj else ""))
            ctx.exit(1)


@click.group(
    cls=Root,
    invoke_without_command=True,
    options_metavar="[--help] [--version]",
    subcommand_metavar="[COMMAND] [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, "-V", "--version", prog_name="akw")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """A file-first memory for coding agents. `akw` alone shows this project."""
    output.prepare()
    if ctx.invoked_subcommand is None:
        from akw.cli import overview

        overview.show()
