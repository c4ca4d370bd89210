"""`akw embed`: switch ranking by meaning on or off, and embed new pages."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import json_option, pass_space
from akw.workspace import Workspace


@click.command("embed")
@click.option("--model", metavar="NAME_OR_FOLDER", help="An ONNX model on Hugging Face, or a folder that holds one.")
@click.option("--off", is_flag=True, help="Go back to ranking by keywords alone.")
@json_option
@pass_space
def command(space: Workspace, model: str | None, off: bool, as_json: bool) -> None:
    """Switch on ranking by meaning, and embed the pages that are new.

    The first run downloads Xenova/all-MiniLM-L6-v2 (23 MB). Stop it at any time; the next run carries on.

    \b
    Example:
      akw embed
    """
    from akw.search.semantic import embed

    if off:
        embed.set_model(space, "")
        output.emit({"model": None}, as_json, "Searches now rank by keywords alone.")
        return
    done = embed.embed(space, model, lambda items, label: output.progress(items, label, at_least=10))
    made = f"Embedded {count(done.new_passages, 'passage')} of {count(done.new_pages, 'page')} with {done.model}."
    output.emit(done, as_json, f"{made} All {count(done.pages, 'page')} now also rank by meaning.")
