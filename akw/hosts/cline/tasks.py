"""A task of Cline's editor extension: a folder with what the model was sent, and what the chat panel showed.

The model's record tells how each call ended, so that one is read. The panel's gives the times, and stands in for a
record that is lost.
"""

import functools
import json
import os
import re
import zlib
from collections.abc import Iterator

from akw.hosts import json_lines
from akw.hosts.cline import json_lists, panel, prompts
from akw.hosts.cline.conversation import Conversation
from akw.hosts.json_lines import Row, Skip
from akw.hosts.payloads import text
from akw.hosts.transcript import Session, Step

_RECORD = "api_conversation_history.json"
_PANELS = ("ui_messages.json", "claude_messages.json")
FILE_NAMES = (_RECORD, *_PANELS)

_KEYS = ('"role"', '"content"', '"ts"', '"say"')
_FOLDER = re.compile(r"# Current Work(?:ing|space) Directory \(((?:/|[A-Za-z]:|\\\\).*)\) Files")
_REMOTE = re.compile(r'"associatedRemoteUrls":\s*\[\s*"origin: ([^"\s]+)"')


def main_file(folder: str) -> str:
    """The file that stands for a task, or "" if the folder has none."""
    paths = [os.path.join(folder, name) for name in FILE_NAMES]
    return next((path for path in paths if os.path.isfile(path) and os.path.getsize(path)), "")


def recognises(path: str, head: str) -> bool:
    return path.lower().endswith(FILE_NAMES) and any(key in head for key in _KEYS)


def read(path: str, skip: Skip) -> Iterator[Step]:
    folder = os.path.dirname(path)
    name = os.path.basename(path)
    prefix = next((name[: -len(each)] for each in FILE_NAMES if name.lower().endswith(each)), "")
    record = json_lists.read(os.path.join(folder, prefix + _RECORD), skip)
    shown = [item for each in _PANELS for item in json_lists.read(os.path.join(folder, prefix + each), skip)]
    started = next((item["ts"] for item in shown + record if isinstance(item.get("ts"), int)), None)
    task_id = _task_id(folder, started, record)
    environment = _environment(record, shown)
    stated_folder = _FOLDER.search(environment)
    remote = _REMOTE.search(environment)
    session = Session("cline", task_id, _listed_folder(folder), remote=remote[1] if remote else "")
    if stated_folder and not session.folder:
        session.folder = stated_folder[1]
    if started is None and re.fullmatch(r"\d{13}", task_id):
        started = int(task_id)
    conversation = Conversation(session, json_lines.time_of(started, json_lines.modified(path)))
    return conversation.steps(panel.with_times(record, shown) if record else panel.as_record(shown))


def _task_id(folder: str, started: int | None, record: list[Row]) -> str:
    """The name of a task's folder. A copy in some other folder is known by its start, so that two never mix."""
    name = os.path.basename(folder)
    if os.path.basename(os.path.dirname(folder)) == "tasks" or re.fullmatch(r"\d{13}", name):
        return name
    return f"{name}-{started or zlib.crc32(json.dumps(record[:1]).encode())}"


def _environment(record: list[Row], shown: list[Row]) -> str:
    """What the model was told of the workspace in the first request."""
    requests = (text(json_lines.parse(item.get("text")), "request") for item in shown if panel.is_request(item))
    first = "\n".join(prompts.texts_of(record[0])) if record else next(requests, "")
    return first.rpartition("<environment_details>")[2]


def _listed_folder(task_folder: str) -> str:
    """The folder that the list of tasks gives for this one. Older versions kept that list inside the editor."""
    listing = os.path.join(os.path.dirname(os.path.dirname(task_folder)), "state", "taskHistory.json")
    if not os.path.isfile(listing):
        return ""
    return _folders_by_task(listing, os.path.getmtime(listing)).get(os.path.basename(task_folder), "")


@functools.lru_cache(maxsize=1)
def _folders_by_task(listing: str, modified: float) -> dict[str, str]:
    """The folder of each task in the list. `modified` makes the cache read a list again when it has changed."""
    return {
        str(item.get("id")): text(item, "cwdOnTaskInitialization") or text(item, "shadowGitConfigWorkTree")
        for item in json_lists.read(listing, lambda _: None)
    }
