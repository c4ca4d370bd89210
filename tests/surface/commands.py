"""Commands, their other names, their flags and their arguments."""

import click

from akw.cli.main import cli
from surface import released

# No listing shows an alias, so each group is asked for these.
ALIASES = "session sessions list ls show get read create new add rm remove delete".split()


def gather(home):
    owners = set(map(released.owner, released.load()))
    for context in contexts(owners):
        for detail in _details(context):
            yield f"cli {context.command_path}: {detail}"
    if "Usage: akw search" in home.akw("help", "search").stdout:
        yield "cli akw help: exists"


def with_json_flag():
    """The commands that take `--json`, such as `akw memory ls`."""
    return {each.command_path for each in contexts() if any("--json" in flag.opts for flag in each.command.params)}


def contexts(owners=(), context=None):
    """Every command. One that is among `owners` is looked for even if its group no longer lists it."""
    context = context or click.Context(cli, info_name="akw", **cli.context_settings)
    yield context
    if not isinstance(context.command, click.Group):
        return
    prefix = f"cli {context.command_path} "
    names = {owner.removeprefix(prefix).split()[0] for owner in owners if owner.startswith(prefix)}
    for name in names.union(context.command.list_commands(context)) - {"help"}:
        command = _resolve(context, name)
        if command:
            yield from contexts(owners, click.Context(command, context, name))


def _resolve(group, name):
    try:
        return group.command.resolve_command(group, [name])[1]
    except click.UsageError:
        return None


def _details(context):
    yield "exists"
    for alias in ALIASES if context.parent else ():
        if alias != context.info_name and _resolve(context.parent, alias) is context.command:
            yield f"also called {alias}"
    parameters = context.command.get_params(context)
    for flag in parameters:
        if isinstance(flag, click.Option):
            yield from _flag(flag)
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    for position, argument in enumerate(arguments, 1):
        yield from _argument(argument, f"argument {position}")


def _flag(flag):
    values = 0 if flag.is_flag or flag.count else flag.nargs
    takes = {0: "no value", 1: "a value"}.get(values, f"{values} values")
    for spelling in flag.opts + flag.secondary_opts:
        yield f"{spelling} takes {takes}"
        yield from _choices(flag, spelling)
        if flag.multiple:
            yield f"{spelling} may be repeated"
    if flag.required:
        yield f"requires {flag.opts[0]}"


def _argument(argument, name):
    """It goes by its position, since a user never types its name."""
    yield f"{name} takes a value"
    yield from _choices(argument, name)
    if argument.nargs == -1:
        yield f"{name} may be repeated"
    if argument.required:
        yield f"requires {name}"


def _choices(parameter, name):
    return [f"{name} may be {choice}" for choice in getattr(parameter.type, "choices", ())]
