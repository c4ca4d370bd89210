"""`akw analyze`."""

import signal
import sys

import click

from akw.base.text import clean, count
from akw.blackboard import analyze, board, run_log
from akw.blackboard.board import Board
from akw.blackboard.run_log import Record
from akw.cli import output
from akw.cli.commands.blackboard import show_board
from akw.cli.model_options import model_options
from akw.cli.options import json_option, pass_space, path_option
from akw.providers.client import Choice, Model
from akw.workspace import Workspace

_WITHOUT_A_MODEL = (
    "have your own agent fill the board with `akw blackboard write`, by the map-codebase skill. That needs no key."
)


@click.command("analyze")
@path_option
@model_options
@click.option("--refresh", is_flag=True, help="Revisit only what changed since the recorded commit.")
@click.option("--show", "showing", is_flag=True, help="Only show the map. It needs no key.")
@click.option("--max-iterations", type=click.IntRange(1), default=analyze.Limits.iterations, show_default=True)
@click.option(
    "--max-tokens", type=click.IntRange(1), default=analyze.Limits.tokens, show_default=True, help="Sent and received."
)
@json_option
@pass_space
def command(
    space: Workspace,
    choice: Choice,
    refresh: bool,
    showing: bool,
    max_iterations: int,
    max_tokens: int,
    as_json: bool,
) -> None:
    """Have a model map this project onto its blackboard. The code that it reads goes to the provider, redacted.

    Stop it at any time; the next run carries on.

    \b
    Example:
      akw analyze --provider anthropic --max-tokens 200000
    """
    if showing:
        show_board(board.show(space), as_json)
        return
    model, last = Model(space.settings, choice, otherwise=_WITHOUT_A_MODEL), [0]

    def report(record: Record, current: Board) -> None:
        line = (
            f"Iteration {record.iterations}: {record.tokens['total']:,} tokens, "
            f"{count(len(record.tool_calls), 'tool call')}, "
        )
        line += f"board {current.total_tokens} of {current.max_tokens}"
        if sys.stderr.isatty():
            click.echo(f"\r{line}\x1b[K", nl=record.stop_reason != run_log.RUNNING, err=True)
        elif record.iterations > last[0]:
            output.remark(line)
        last[0] = record.iterations

    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        done = analyze.analyse(space, model, analyze.Limits(max_iterations, max_tokens), refresh=refresh, report=report)
    finally:
        signal.signal(signal.SIGTERM, earlier)
    result = done.metadata() | {"summary": done.summary, "blackboard": board.show(space)}
    if done.stop_reason == analyze.UNCHANGED:
        output.emit(
            result | {"success": True}, as_json, "Nothing has changed since the map was made, so no model was called."
        )
        return
    is_complete = done.stop_reason == run_log.COMPLETED
    ending = (
        "`akw blackboard show` prints the map." if is_complete else "The map is not finished. Run it again to carry on."
    )
    lines = ([f"{done.summary}\n"] if is_complete else []) + [
        f"Stopped: {done.stop_reason}. {ending}",
        f"The run is kept in {done.folder}",
    ]
    output.emit(result, as_json, lines)
    if done.error:
        output.remark(f"Error: {clean(done.error)}")
    if done.stop_reason not in (run_log.COMPLETED, analyze.ITERATION_LIMIT, analyze.TOKEN_LIMIT, analyze.INCOMPLETE):
        raise click.exceptions.Exit(1)
