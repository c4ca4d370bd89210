"""The `akw` command: its table of subcommands, each loaded when it is used, and the one error boundary."""

import importlib
import os
import sys

import click

from akw import __version__
from akw.cli import output

SECTIONS = {
    "Find": dict.fromkeys(("search", "recall", "context", "guide"), "finding"),
    "Curate": dict.fromkeys(("propose", "review", "promote", "reject", "links", "lint"), "curating"),
    "Work": {"plan": "plans", "task": "tasks", "ledger": "ledger", "handoff": "handoff", "runbook": "runbooks"},
    "Map and distil": {"blackboard": "mapping", "analyze": "mapping", "distill": "reading"},
    "Other doors": {"ui": "doors", "mcp": "doors"},
    "Pages": {"memory": "memory", "skill": "library", "agent": "library"},
    "Capture": {
        "group": "groups",
        "groups": "groups",
        "project": "projects",
        "import": "importing",
        "forget": "importing",
    },
    "Upkeep": dict.fromkeys(("status", "archive", "recover", "reindex", "maintain"), "upkeep")
    | {"embed": "finding", "watch": "watching"},
    "Keep safe": dict.fromkeys(("sync", "backup", "restore"), "keeping"),
    "Set up": dict.fromkeys(("init", "install", "uninstall", "doctor", "demo", "completion"), "setup"),
}
"""By section of the help, each command and the module that has it."""

_ALSO_CALLED = {"session": "group", "sessions": "groups"}
_MODULES = {name: module for commands in SECTIONS.values() for name, module in commands.items()}


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found = vars(importlib.import_module(f"akw.cli.{_MODULES[cmd_name]}")).values()
        nested = [each for group in found if isinstance(group, click.Group) for each in group.commands.values()]
        return next(
            each for each in found if isinstance(each, click.Command) and each.name == cmd_name and each not in nested
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] == "help":
            self.main([*args[1:], "--help"], "akw")  # It exits.
        args = [_ALSO_CALLED.get(args[0], args[0]), *args[1:]]
        if args[0] not in _MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            import difflib

            close = difflib.get_close_matches(args[0], _MODULES, 1)
            ctx.fail(f"No such command {args[0]!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, names in SECTIONS.items():
            commands = [command for name in names if (command := self.get_command(ctx, name))]
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:{width}}", each.get_short_help_str(90)) for each in commands])

    def invoke(self, ctx: click.Context) -> object:
        try:
            try:
                return super().invoke(ctx)
            finally:
                output.flush_remarks(ctx)
                sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit, click.Abort, EOFError):
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except Exception as error:
            if os.environ.get("AKW_DEBUG"):
                raise
            from akw.base.explaining import explain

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
