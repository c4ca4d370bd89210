"""`akw demo`: show what akw does, on a made-up conversation in a scratch folder."""

import textwrap

import click

from akw.cli import output
from akw.cli.options import json_option


@click.command("demo")
@json_option
def command(as_json: bool) -> None:
    """Run a short conversation through the real hooks, in a scratch folder.

    It shows the draft, the search hit, a plan's handoff and the next briefing, and changes nothing of yours.

    \b
    Example:
      akw demo
    """
    from akw.install import demo

    shown = demo.run()
    steps = [
        (f"A conversation ended, and the hook wrote {shown.draft_path}", shown.draft),
        (f'akw search "{shown.query}"', shown.hits),
        ("A plan was approved, and `akw handoff` says where it stands", shown.handoff),
        ("The next conversation starts with this briefing", shown.briefing),
    ]
    lines = []
    for number, (title, text) in enumerate(steps, 1):
        lines += [output.bold(f"{number}. {title}"), "", textwrap.indent(text.rstrip(), "    "), ""]
    output.emit(shown, as_json, lines[:-1])
