"""What Codex notes about a thread as a whole: its name, and whether a script runs it."""

from __future__ import annotations

import functools
import os
import re

from akw.hosts import file_end
from akw.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ROLLOUT_FOLDER = r"(.*)[/\\](?:archived_)?sessions[/\\]"
_INDEX_BYTES = 8_000_000
_UUID_LENGTH = 36


def id_in(rollout: str) -> str:
    """The id of a thread, as its rollout's file name gives it."""
    return re.split(r"(?i)\.jsonl", os.path.basename(rollout))[0][-_UUID_LENGTH:]


def name_of(rollout: str, thread_id: str = "") -> str:
    """A thread's latest name. Codex lists names in a file beside the folders of rollouts."""
    folder = re.match(_ROLLOUT_FOLDER, rollout)
    if folder is None or not os.path.basename(rollout).startswith("rollout-"):
        return ""
    index = os.path.join(folder[1], "session_index.jsonl")
    try:
        status = os.stat(index)
    except (OSError, ValueError):
        return ""
    return _names(index, status.st_size, status.st_mtime_ns).get(thread_id or id_in(rollout), "")


def is_script(header: dict[str, Any]) -> bool:
    """Whether a program started the thread: with `codex exec`, through an SDK, or as an MCP server's client."""
    originator = text(header, "originator")
    return header.get("source") in ("exec", "mcp") or originator == "codex_exec" or "_sdk" in originator


def is_scripted_turn(start: dict[str, Any]) -> bool | None:
    """Whether a program started this turn. None where the event does not tell."""
    return {"exec": True, "user": False}.get(text(start.get("turn_attribution"), "turn_trigger"))


@functools.lru_cache(maxsize=1)
def _names(index: str, size: int, modified: int) -> dict[str, str]:
    """By id, each thread's name. `size` and `modified` only keep the cache fresh."""
    rows = file_end.rows_with(file_end.last(index, _INDEX_BYTES), '"thread_name"')
    return {text(row, "id"): text(row, "thread_name") for row in reversed(rows)}
