"""`akw demo`: show what akw does, on a made-up conversation in a scratch folder."""

import click

from akw.cli import demo_text, output
from akw.cli.options import json_option
from akw.install import demo


@click.command("demo")
@json_option
def command(as_json: bool) -> None:
    """Run a short conversation through the real hooks, in a scratch folder.

    It shows a lesson said once, approved and kept, and an error met again. It changes nothing of yours. The JSON
    also has the draft, a search hit, the briefing and a plan's handoff.

    \b
    Example:
      akw demo
    """
    shown = demo.run()
    output.emit(shown, as_json, demo_text.lines(shown)[:-1])
