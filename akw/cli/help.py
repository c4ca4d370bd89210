"""Laying out `--help`."""

import re
from collections.abc import Iterable

import click

from akw.cli import line_wrap

_HYPHEN = "\N{NON-BREAKING HYPHEN}"
_MARGIN = 2  # What click leaves free of the terminal's width.
_EXAMPLE = "    akw "
_ARGUMENT = r"""(?:--[\w-]+ (?!-))?(?:"[^"]*"|'[^']*'|[^ ])+"""  # An option stays with its value.
_CONTINUED = " \\"


class HelpFormatter(click.HelpFormatter):
    """As click's, but it ends no line inside a hyphenated word, such as an option or a path."""

    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args.replace("-", _HYPHEN), prefix)

    def write_text(self, text: str) -> None:
        super().write_text(text.replace("-", _HYPHEN))

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2) -> None:
        super().write_dl([(term, text.replace("-", _HYPHEN)) for term, text in rows], col_max, col_spacing)

    def getvalue(self) -> str:
        """The help, with the lines folded that click leaves whole: examples, and long lists of choices."""
        width = self.width + _MARGIN
        lines = super().getvalue().replace(_HYPHEN, "-").split("\n")
        return "\n".join(
            _example(line, width) if line.startswith(_EXAMPLE) else line_wrap.fold(line, width) for line in lines
        )


def _example(line: str, width: int) -> str:
    """An example that is too long for a line, continued with backslashes so that it can still be pasted."""
    if len(line) <= width:
        return line
    lines = [_EXAMPLE.rstrip()]
    for argument in re.findall(_ARGUMENT, line.removeprefix(_EXAMPLE)):
        if len(f"{lines[-1]} {argument}{_CONTINUED}") <= width:
            lines[-1] += f" {argument}"
        else:
            lines.append(f"      {argument}")
    return f"{_CONTINUED}\n".join(lines)
