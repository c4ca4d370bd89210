"""Groups of commands that take one another's verbs. Each group keeps the verbs of the tool that it comes from."""

import click

_ALIKE = (("list", "ls"), ("show", "get", "read"), ("create", "new", "add"), ("rm", "remove", "delete"))


class Verbs(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        alike = next((verbs for verbs in _ALIKE if cmd_name in verbs), ())
        return next((self.commands[verb] for verb in (cmd_name, *alike) if verb in self.commands), None)
