"""Codex's history: a rollout for each thread, and one for each of its subagents."""

import glob
import os
import re
from collections.abc import Iterable, Iterator

from akw.hosts import json_lines, subagents
from akw.hosts.codex import calls, setup, threads
from akw.hosts.codex.rollout import Rollout
from akw.hosts.contract import TranscriptFiles
from akw.hosts.json_lines import Row, Skip, mapping
from akw.hosts.payloads import keyword, text
from akw.hosts.transcript import Step

FILES = TranscriptFiles(suffixes=(".jsonl", ".jsonl.zst"), fork_mark="forked_from_id", title_of=threads.name_of)

_ROLLOUT_MARK = re.compile(r'"type": ?"(?:session_meta|response_item|event_msg)"|"record_type": ?"state"')
_THREAD_ID = re.compile(r"[\w-]{8,64}")


def places() -> list[str]:
    return [os.path.join(setup.folder(), name) for name in ("sessions", "archived_sessions")]


def recognises(path: str, head: str) -> bool:
    if ".jsonl" not in path.lower():
        return False
    return os.path.basename(path).startswith("rollout-") or _ROLLOUT_MARK.search(head[:400]) is not None


def read(path: str, skip: Skip) -> Iterator[Step]:
    work = subagents.Work()
    return work.among(_own_steps(path, skip, work))


def read_rows(rows: Iterable[Row], path: str) -> Iterator[Step]:
    rollout = Rollout(path, has_events=True)
    for number, row in enumerate(rows):
        yield from rollout.steps_in(row, number)
    yield from rollout.loose_ends()


def _own_steps(path: str, skip: Skip, work: subagents.Work) -> Iterator[Step]:
    """A thread's steps. Those of each subagent that it starts are added to `work`."""
    has_events = any(_is_prompt_event(row) for row in json_lines.rows(path, skip=lambda _: None))
    rollout = Rollout(path, has_events=has_events)
    known_threads = {rollout.session.id}
    for number, row in enumerate(json_lines.rows(path, skip)):
        steps = rollout.steps_in(row, number)
        if rollout.is_subagent:
            return
        if started := list(_subagent_steps(row, path, known_threads, skip)):
            # A subagent may start with a copy of its parent's rows.
            work.add(step for step in started if step.call_id not in rollout.call_ids)
        yield from steps
    rollout.session.title = threads.name_of(path, rollout.session.id) or rollout.session.title
    yield from rollout.loose_ends()


def _subagent_steps(row: Row, parent: str, known_threads: set[str], skip: Skip) -> Iterator[Step]:
    """The steps of the subagent that this row starts, if it starts one, and of that one's own subagents."""
    thread_id = _started_thread(mapping(row, "payload"))
    if thread_id in known_threads or not _THREAD_ID.fullmatch(thread_id):
        return
    known_threads.add(thread_id)
    path = _rollout_of(thread_id, parent)
    if not path:
        return
    rollout = Rollout(path, has_events=True)
    for number, own_row in enumerate(json_lines.rows(path, lambda fault: skip(f"{os.path.basename(path)}: {fault}"))):
        steps = rollout.steps_in(own_row, number)
        if not rollout.is_subagent:
            return
        yield from steps
        started = _subagent_steps(own_row, path, known_threads, skip)
        yield from (step for step in started if step.call_id not in rollout.call_ids)
    yield from rollout.loose_ends()


def _started_thread(payload: Row) -> str:
    if keyword(payload) == "function_call_output" and calls.output_of(payload).startswith('{"agent_id"'):
        return text(json_lines.parse(calls.output_of(payload)), "agent_id")
    return text(payload.get("item"), "agent_thread_id") or text(payload, "new_thread_id")


def _rollout_of(thread_id: str, neighbour: str) -> str:
    """The path of a thread's rollout, in the folder of another rollout or in that of another day."""
    folder = glob.escape(os.path.dirname(neighbour))
    name = f"rollout-*{thread_id}.jsonl*"
    in_any_day = os.path.join(re.sub(r"\d{4}[/\\]\d\d[/\\]\d\d$", "*/*/*", folder), name)
    return min(glob.glob(os.path.join(folder, name)) or glob.glob(in_any_day), default="")


def _is_prompt_event(row: Row) -> bool:
    payload = mapping(row, "payload")
    return keyword(payload) == "user_message" or keyword(payload.get("item")) == "usermessage"
