"""`akw analyze`: have a model map the project's code onto its blackboard."""

import signal
import sys
from collections.abc import Iterator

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
_NOT_FAILURES = (run_log.COMPLETED, analyze.ITERATION_LIMIT, analyze.TOKEN_LIMIT, analyze.INCOMPLETE)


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
    model = Model(space.settings, choice, otherwise=_WITHOUT_A_MODEL, report=output.remark, needs_tools=True)
    limits = analyze.Limits(max_iterations, max_tokens)
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        done = analyze.analyze(space, model, limits, refresh=refresh, report=_Progress().show)
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
    result = done.metadata() | {"summary": done.summary, "blackboard": board.show(space)}
    if done.stop_reason == analyze.UNCHANGED:
        text = "Nothing has changed since the map was made, so no model was called."
        output.emit(result | {"success": True}, as_json, text)
        return
    output.emit(result, as_json, _report(done))
    if done.error:
        output.remark(f"Error: {clean(done.error)}")
    if done.stop_reason not in _NOT_FAILURES:
        raise click.exceptions.Exit(1)


class _Progress:
    """Shows how far a run is on stderr: as one line that is rewritten on a terminal, or else as a line an iteration."""

    def __init__(self) -> None:
        self._iterations_shown = 0

    def show(self, record: Record, current: Board) -> None:
        line = (
            f"Iteration {record.iterations}: {record.tokens['total']:,} tokens, "
            f"{count(len(record.tool_calls), 'tool call')}, board {current.total_tokens} of {current.max_tokens}"
        )
        if sys.stderr.isatty():
            click.echo(f"\r{line}\x1b[K", nl=record.stop_reason != run_log.RUNNING, err=True)
        elif record.iterations > self._iterations_shown:
            output.remark(line)
        self._iterations_shown = record.iterations


def _report(done: Record) -> Iterator[str]:
    if done.stop_reason == run_log.COMPLETED:
        yield f"{done.summary}\n"
        yield f"Stopped: {done.stop_reason}. `akw blackboard show` prints the map."
    else:
        yield f"Stopped: {done.stop_reason}. The map is not finished. Run it again to carry on."
    yield f"The run is kept in {done.folder}"
