"""Which host sent a payload. Cursor, Copilot CLI and VS Code all run the hooks in Claude Code's settings."""

from __future__ import annotations

import re

from akw.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CURSOR_FIELDS = ("cursor_version", "conversation_id", "workspace_roots")
_CLAUDE_TRANSCRIPT = r"[/\\]projects[/\\][^/\\]+[/\\]([^/\\]+)\.jsonl$"


def resolve(installed_for: str, payload: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    """The host that sent a payload to another's hook, and the payload as that host's module takes it.

    None if it is to be passed over. Copilot CLI is recorded by hooks of its own, and VS Code is no host of akw's.
    """
    transcript = re.search(_CLAUDE_TRANSCRIPT, text(payload, "transcript_path"))
    is_claudes = bool(transcript and transcript[1] == payload.get("session_id"))
    if installed_for == "cursor" or "cursor_version" in payload or (_has_cursor_fields(payload) and not is_claudes):
        from akw.hosts.cursor import hooks

        common = hooks.in_common_form(payload)
        return ("cursor", common) if common else None
    # A later Claude Code may gain a field that only others have today.
    return (installed_for, payload) if is_claudes else None


def _has_cursor_fields(payload: dict[str, Any]) -> bool:
    return any(field in payload for field in _CURSOR_FIELDS)
