"""`akw analyze`: a model explores the project, and keeps what it finds on the blackboard."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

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
from akw.providers.messages import Reply, Request
from akw.vault import citations
from akw.workspace import Workspace

UNCHANGED, INCOMPLETE, INTERRUPTED, ERROR = "unchanged", "incomplete", "interrupted", "error"
ITERATION_LIMIT, TOKEN_LIMIT = "iteration_limit", "token_limit"

_MAX_NUDGES = 3
_MAX_CALLS, _ROUND_BYTES = 12, 30_000
_MIN_OUTPUT = 200


@dataclass(frozen=True)
class Limits:
    iterations: int = 100
    tokens: int = 500_000


def analyse(
    space: Workspace, model: Model, limits: Limits, *, refresh: bool, report: Callable[[Record, Board], None]
) -> Record:
    """The target is the workspace's folder. A run that did not complete is carried on."""
    space.require_initialised()
    project, current = project_here(space, register=True), board.show(space)
    with closing(Tree(space.folder)) as tree:
        earlier = run_log.earlier(space.locations, project, tree.target)
        record = Record("", tree.target, model.provider, model.name)
        if Checkout(tree.target).is_git:
            record.commit = git.head(tree.target)
            record.uncommitted = {
                path: citations.hash_of(tree.target, path) for path in _differing(tree, record.commit) or ()
            }
        if refresh and current.sections:
            complete = next((run for run in earlier if run.get("success")), {})
            record.refreshing = _changed(
                tree, current, complete.get("commit") or current.commit, complete.get("uncommitted", {})
            )
            if record.refreshing == []:
                return replace(record, stop_reason=UNCHANGED)
        if earlier and not earlier[0].get("success") and current.sections:
            record.looked_at = earlier[0].get("looked_at", [])
            space.remarks.append(f"Carried on from the run of {clock.to_minute(earlier[0]['started_at'])} UTC.")
        record.folder = run_log.new_folder(space.locations, project)
        _Run(space, model, limits, record, Tools(space, tree), report).finish()
    return record


def _differing(tree: Tree, commit: str | None) -> list[str] | None:
    """The files that differ from a commit, or None if git cannot tell."""
    if not commit or not commit.isalnum() or git.run(tree.target, "cat-file", "-e", f"{commit}^{{commit}}").returncode:
        return None
    changed = git.paths(
        tree.target, "diff", "-z", "--name-only", "--relative", "--no-renames", "--no-ext-diff", commit, "--"
    )
    return [
        path
        for path in changed + git.paths(tree.target, "ls-files", "-z", "-o", "--exclude-standard")
        if tree.may_name(path)
    ]


def _changed(tree: Tree, current: Board, commit: str | None, uncommitted: dict[str, str]) -> list[str] | None:
    """None if nothing is known, so that all is looked at again."""
    stale = [path for section in current.sections.values() for path in section.changed_files]
    if (differing := _differing(tree, commit)) is None:
        return sorted(set(stale)) or None
    return sorted(
        {*stale, *(x for x in (*differing, *uncommitted) if uncommitted.get(x) != citations.hash_of(tree.target, x))}
    )


class _Run:
    def __init__(
        self,
        space: Workspace,
        model: Model,
        limits: Limits,
        record: Record,
        own: Tools,
        report: Callable[[Record, Board], None],
    ) -> None:
        self._space, self._model, self._limits, self._record = space, model, limits, record
        self._tools, self._report, self._board = own, report, board.show(space)

    def finish(self) -> None:
        record = self._record
        record.conversation.append({"role": "system", "content": prompts.SYSTEM})
        try:
            record.stop_reason = self._explore()
            if record.stop_reason == run_log.COMPLETED:
                record.summary = self._summary()
        except KeyboardInterrupt:
            record.stop_reason = INTERRUPTED
        except AkwError as error:
            record.stop_reason, record.error = ERROR, f"{error.message} {error.hint}"
        record.summary = (
            record.summary or f"The run ended as `{record.stop_reason}`, with no summary.\n\n{self._board.markdown()}"
        )
        self._save()

    def _explore(self) -> str:
        record, previous, nudge, nudges = self._record, None, "", 0
        self._save()
        while record.iterations < self._limits.iterations:
            prompt = prompts.progress(record, self._board, nudge, self._limits.iterations - record.iterations)
            if not (reply := self._ask(Request(prompts.SYSTEM, prompt, model_tools.TOOLS, previous))):
                return TOKEN_LIMIT
            record.iterations += 1
            if reply.stop == messages.REFUSED:
                return messages.REFUSED
            if reply.stop == messages.TRUNCATED:
                reply.calls = reply.calls[:-1]  # Its arguments may be cut short.
            self._call_tools(reply)
            previous = replace(reply, text=shorten(reply.text, 2000)) if reply.calls else None
            empty = [name for name in board.SECTIONS if name not in self._board.sections and record.refreshing is None]
            nudge = "Your last reply was cut off. Write less at a time." if reply.stop == messages.TRUNCATED else ""
            self._save()
            if not reply.calls:
                if not nudge and not empty:
                    return run_log.COMPLETED
                if (nudges := nudges + 1) > _MAX_NUDGES:
                    return messages.TRUNCATED if nudge else INCOMPLETE
                nudge = (
                    nudge
                    or f"Not yet. Call {model_tools.WRITE} for {', '.join(empty)}; "
                    "if there is nothing to say, say so there."
                )
        return ITERATION_LIMIT

    def _ask(self, request: Request) -> Reply | None:
        """None if the request would pass the limit on tokens."""
        room = self._limits.tokens - self._model.usage.total - request.estimate
        if room < _MIN_OUTPUT:
            return None
        reply = self._model.ask(replace(request, max_output=min(request.max_output, room)))
        calls = [{"id": call.id, "name": call.name, "input": call.arguments} for call in reply.calls]
        said = {
            "role": "assistant",
            "content": reply.text,
            "tool_calls": calls,
            "stop": reply.stop,
            "tokens": vars(reply.usage),
        }
        self._record.conversation += self._model.scrub([{"role": "user", "content": request.prompt}, said])
        return reply

    def _call_tools(self, reply: Reply) -> None:
        record, room = self._record, _ROUND_BYTES
        reply.calls = reply.calls[:_MAX_CALLS]
        for call in reply.calls:
            started, call.arguments = time.monotonic(), self._model.scrub(call.arguments)
            if room > 0 or call.name == model_tools.WRITE:
                self._tools.run(call)
            else:
                call.result, call.failed = "Error: that is too much output for one round. Ask again next time.", True
            call.result = self._model.scrub(call.result)
            room -= byte_size(call.result)
            is_saved = call.name == model_tools.WRITE and not call.failed
            facts = {
                "timestamp": clock.now(),
                "iteration": record.iterations,
                "name": self._model.scrub(call.name),
                "input": call.arguments,
            }
            facts |= {"success": not call.failed, "saved": is_saved, "output": call.result}
            record.tool_calls.append(facts | {"duration_ms": round((time.monotonic() - started) * 1000)})
            record.conversation.append({"role": "tool", "tool_call_id": call.id, "content": call.result})
            if call.name in ("file_read", "list_dir") and not call.failed:
                record.looked_at = list(dict.fromkeys([*record.looked_at, call.arguments.get("path") or "."]))
            if is_saved:
                self._board = board.show(self._space)
                self._save()

    def _summary(self) -> str:
        """The board is what matters, so a failure here does not undo the run."""
        try:
            reply = self._ask(Request(prompts.SUMMARY, self._board.markdown(), max_output=1500))
        except AkwError as error:
            self._space.remarks.append(f"No summary was made: {error.message}")
            return ""
        return str(self._model.scrub(reply.text)) if reply else ""

    def _save(self) -> None:
        self._record.tokens = vars(self._model.usage) | {"total": self._model.usage.total}
        self._record.save(self._board)
        self._report(self._record, self._board)
