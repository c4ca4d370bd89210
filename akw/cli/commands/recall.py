"""`akw recall`: show the pointers that the prompt hook would add to a prompt."""

import click

from akw.cli import output
from akw.cli.options import is_ready, json_option, pass_space, text_or_stdin
from akw.workspace import Workspace, agent_actor


@click.command("recall")
@click.argument("prompt", nargs=-1, required=True)
@click.option("--session", nargs=2, hidden=True, help="The host and session whose hook is asking.")
@json_option
@pass_space
def command(space: Workspace, prompt: tuple[str, ...], session: tuple[str, str] | None, as_json: bool) -> None:
    """Show what the prompt hook would add to a prompt; - reads it from stdin.

    \b
    Example:
      akw recall "the workers crash again after each deploy"
    """
    from akw.briefing import recall

    if session:
        with space.derive(actor=agent_actor(*session)) as in_session:
            output.say(recall.recall(in_session, prompt[0], in_session=True).text)
    elif is_ready(space, as_json, recall.Recalled()):
        recalled = recall.recall(space, text_or_stdin(" ".join(prompt)))
        result = {"text": recalled.text, "pointers": [hit.as_json() for hit in recalled.pointers]}
        output.emit(result, as_json, recalled.text or "Nothing matches strongly enough.")
