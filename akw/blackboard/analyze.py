"""`akw analyze`: a model explores the project, and keeps what it finds on the blackboard."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from akw.base import clock, git
from akw.base.checkout import Checkout
from akw.base.errors import AkwError
from akw.base.text import byte_size, shorten
from akw.blackboard import board, model_tools, prompts, run_log
from akw.blackboard.board import Board
from akw.blackboard.model_tools import Tools
from akw.blackboard.run_log import Record
from akw.blackboard.visible_files import Tree
from akw.current_project import project_here
from akw.providers import messages
from akw.providers.client import Model
from akw.providers.messages import Call, Reply, Request
from akw.vault import citations
from akw.workspace import Workspace

# Why a run stopped, beside the reasons in `run_log` and `messages`.
UNCHANGED = "unchanged"
INCOMPLETE = "incomplete"
INTERRUPTED = "interrupted"
ERROR = "error"
ITERATION_LIMIT = "iteration_limit"
TOKEN_LIMIT = "token_limit"

_MAX_NUDGES = 3  # How often a model that stops too soon is told to go on.
_CALLS_PER_ROUND = 12
_RESULT_BYTES_PER_ROUND = 30_000
_REMEMBERED_REPLY_CHARS = 2_000
_MIN_OUTPUT_TOKENS = 200
_SUMMARY_TOKENS = 1_500

Report = Callable[[Record, Board], None]
"""Told of a run's progress, each time that its record is saved."""


@dataclass(frozen=True)
class Limits:
    iterations: int = 100
    tokens: int = 500_000


def analyze(space: Workspace, model: Model, limits: Limits, *, refresh: bool, report: Report) -> Record:
    """Have a model map the workspace's folder, carrying on from the last run if that did not complete.

    With `refresh`, it revisits only the files that have changed, and calls no model if there are none.
    """
    space.require_initialised()
    project = project_here(space, register=True)
    current = board.show(space)
    with closing(Tree(space.folder)) as tree:
        earlier = run_log.earlier(space.locations, project, tree.target)
        record = _new_record(tree, model)
        if refresh and current.sections:
            record.refreshing = _changed_files(tree, current, _last_complete(earlier))
            if record.refreshing == []:
                return replace(record, stop_reason=UNCHANGED)
        if earlier and not earlier[0].get("success") and current.sections:
            unfinished = earlier[0]
            record.looked_at = unfinished.get("looked_at", [])
            space.remarks.append(f"Carried on from the run of {clock.local_minute(unfinished['started_at'])}.")
        record.folder = run_log.new_folder(space.locations, project)
        _Run(space, model, limits, record, Tools(space, tree), report).run()
    return record


def _new_record(tree: Tree, model: Model) -> Record:
    """A run's record, with the state of the target that a later refresh will compare with."""
    record = Record(folder="", target=tree.target, provider=model.provider, model=model.name)
    if Checkout(tree.target).is_git:
        record.commit = git.head(tree.target)
        for path in _differing(tree, record.commit) or ():
            record.uncommitted[path] = citations.hash_of(tree.target, path)
    return record


def _last_complete(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """The metadata of the latest run that completed, or {} if none did."""
    for run in runs:
        if run.get("success"):
            return run
    return {}


def _changed_files(tree: Tree, current: Board, last_run: dict[str, Any]) -> list[str] | None:
    """The files that changed since the map was made, or None if nothing is known and all must be looked at again."""
    changed = {path for section in current.sections.values() for path in section.changed_files}
    differing = _differing(tree, last_run.get("commit") or current.commit)
    if differing is None:
        return sorted(changed) or None
    uncommitted = last_run.get("uncommitted", {})
    for path in (*differing, *uncommitted):
        if uncommitted.get(path) != citations.hash_of(tree.target, path):
            changed.add(path)
    return sorted(changed)


def _differing(tree: Tree, commit: str | None) -> list[str] | None:
    """The files that differ from a commit, or None if git cannot tell."""
    if not commit or not commit.isalnum():
        return None
    if git.run(tree.target, "cat-file", "-e", f"{commit}^{{commit}}").returncode:
        return None
    changed = git.paths(
        tree.target, "diff", "-z", "--name-only", "--relative", "--no-renames", "--no-ext-diff", commit, "--"
    )
    untracked = git.paths(tree.target, "ls-files", "-z", "-o", "--exclude-standard")
    return [path for path in changed + untracked if tree.may_name(path)]


class _Run:
    """One conversation with the model. Its record is saved after every round, so that a kill loses little."""

    def __init__(
        self, space: Workspace, model: Model, limits: Limits, record: Record, tools: Tools, report: Report
    ) -> None:
        self._space = space
        self._model = model
        self._limits = limits
        self._record = record
        self._tools = tools
        self._report = report
        self._board = board.show(space)

    def run(self) -> None:
        """Explore, and then summarise. An interrupt or a provider's failure ends up in the record."""
        record = self._record
        record.conversation.append({"role": "system", "content": prompts.SYSTEM})
        try:
            record.stop_reason = self._explore()
            if record.stop_reason == run_log.COMPLETED:
                record.summary = self._summary()
        except KeyboardInterrupt:
            record.stop_reason = INTERRUPTED
        except AkwError as error:
            record.stop_reason = ERROR
            record.error = f"{error.message} {error.hint}"
        if not record.summary:
            record.summary = f"The run ended as `{record.stop_reason}`, with no summary.\n\n{self._board.markdown()}"
        self._save()

    def _explore(self) -> str:
        """Go on asking the model and running its tools. Returns the reason for stopping."""
        record = self._record
        previous: Reply | None = None
        nudge = ""
        early_stops = 0
        self._save()
        while record.iterations < self._limits.iterations:
            prompt = prompts.progress(record, self._board, nudge, self._limits.iterations - record.iterations)
            reply = self._ask(Request(prompts.SYSTEM, prompt, model_tools.TOOLS, previous))
            if reply is None:
                return TOKEN_LIMIT
            record.iterations += 1
            if reply.stop == messages.REFUSED:
                return messages.REFUSED
            was_cut_off = reply.stop == messages.TRUNCATED
            if was_cut_off:
                reply.calls = reply.calls[:-1]  # The last call's arguments may be cut short.
            self._call_tools(reply)
            self._save()
            nudge = prompts.CUT_OFF if was_cut_off else ""
            if reply.calls:
                previous = replace(reply, text=shorten(reply.text, _REMEMBERED_REPLY_CHARS))
                continue

            # The model called no tool, which is how it says that it is done.
            previous = None
            if not was_cut_off:
                if record.refreshing is not None or not self._board.empty_sections():
                    return run_log.COMPLETED
                nudge = prompts.not_yet(self._board)
            early_stops += 1
            if early_stops > _MAX_NUDGES:
                return messages.TRUNCATED if was_cut_off else INCOMPLETE
        return ITERATION_LIMIT

    def _ask(self, request: Request) -> Reply | None:
        """Ask the model, and record the exchange. Returns None if the request would pass the limit on tokens."""
        room = self._limits.tokens - self._model.usage.total - request.estimate
        if room < _MIN_OUTPUT_TOKENS:
            return None
        reply = self._model.ask(replace(request, max_output=min(request.max_output, room)))
        asked = {"role": "user", "content": request.prompt}
        answered = {
            "role": "assistant",
            "content": reply.text,
            "tool_calls": [{"id": call.id, "name": call.name, "input": call.arguments} for call in reply.calls],
            "stop": reply.stop,
            "tokens": vars(reply.usage),
        }
        self._record.conversation += self._model.scrub([asked, answered])
        return reply

    def _call_tools(self, reply: Reply) -> None:
        """Give each of a reply's calls its result. Once the round's output is spent, only writes are still run."""
        room = _RESULT_BYTES_PER_ROUND
        reply.calls = reply.calls[:_CALLS_PER_ROUND]
        for call in reply.calls:
            started = time.monotonic()
            call.arguments = self._model.scrub(call.arguments)
            if room > 0 or call.name == model_tools.WRITE:
                self._tools.run(call)
            else:
                call.fail("Error: that is too much output for one round. Ask again next time.")
            call.result = self._model.scrub(call.result)
            room -= byte_size(call.result)
            self._record_call(call, seconds=time.monotonic() - started)
            if _wrote_on_the_board(call):
                self._board = board.show(self._space)
                self._save()

    def _record_call(self, call: Call, *, seconds: float) -> None:
        record = self._record
        record.tool_calls.append(
            {
                "timestamp": clock.now(),
                "iteration": record.iterations,
                "name": self._model.scrub(call.name),
                "input": call.arguments,
                "success": not call.failed,
                "saved": _wrote_on_the_board(call),
                "output": call.result,
                "duration_ms": round(seconds * 1000),
            }
        )
        record.conversation.append({"role": "tool", "tool_call_id": call.id, "content": call.result})
        if call.name in ("file_read", "list_dir") and not call.failed:
            path = call.arguments.get("path") or "."
            if path not in record.looked_at:
                record.looked_at.append(path)

    def _summary(self) -> str:
        """The model's summary of the board, or "". The board is what matters, so a failure does not undo the run."""
        try:
            reply = self._ask(Request(prompts.SUMMARY, self._board.markdown(), max_output=_SUMMARY_TOKENS))
        except AkwError as error:
            self._space.remarks.append(f"No summary was made: {error.message}")
            return ""
        return str(self._model.scrub(reply.text)) if reply else ""

    def _save(self) -> None:
        self._record.tokens = vars(self._model.usage) | {"total": self._model.usage.total}
        self._record.save(self._board)
        self._report(self._record, self._board)


def _wrote_on_the_board(call: Call) -> bool:
    return call.name == model_tools.WRITE and not call.failed
