"""The `akw` command: its table of subcommands, each loaded when it is used, and the one error boundary."""

import importlib
import os
import sys

import click

from akw import __version__
from akw.base.text import closest
from akw.cli import output

SECTIONS = {
    "Find": ("search", "errors", "lessons", "recall", "context", "guide"),
    "Curate": ("remember", "propose", "review", "promote", "reject", "rules", "export", "links", "lint"),
    "Work": ("plan", "task", "ledger", "handoff", "runbook"),
    "Map and distil": ("blackboard", "analyze", "distill"),
    "Other doors": ("ui", "mcp"),
    "Pages": ("memory", "source", "skill", "agent"),
    "Capture": ("group", "groups", "project", "import", "forget"),
    "Upkeep": ("status", "archive", "recover", "reindex", "maintain", "embed", "watch"),
    "Keep safe": ("sync", "backup", "restore"),
    "Set up": ("init", "install", "uninstall", "doctor", "demo", "completion"),
}
"""The commands in each section of the help."""
_ALSO_CALLED = {"session": "group", "sessions": "groups"}
_NAMES = [name for names in SECTIONS.values() for name in names]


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
        if args[0] not in _NAMES and not args[0].startswith("-") and not ctx.resilient_parsing:
            message = f"No such command {args[0]!r}."
            if meant := closest(args[0], _NAMES):
                message += f" Did you mean {meant!r}?"
            ctx.fail(message)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _NAMES))
        for title, names in SECTIONS.items():
            rows = [(name.ljust(width), _load(name).get_short_help_str(90)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> object:
        """Run the command, print its remarks, and turn any failure into a message with a hint."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                output.flush_remarks(ctx)
                sys.stdout.flush()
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
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit codes: 0 done, also when nothing was found; 1 refused or failed; 2 wrong usage.",
)
@click.version_option(__version__, "-V", "--version", prog_name="akw")
def cli() -> None:
    """A file-first memory for coding agents.

    \b
    Examples:
      akw search why do workers crash after a deploy
      akw context
    """
    output.prepare()
