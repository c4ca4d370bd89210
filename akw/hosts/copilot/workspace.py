"""The `workspace.yaml` beside a session's events, which has its name and its folder."""

import os

from akw.base.errors import Invalid
from akw.hosts import instruction_files
from akw.hosts.payloads import text
from akw.markdown import frontmatter

EVENTS = "events.jsonl"


def beside(path: str) -> dict[str, str]:
    """The values for the session at this path. There are none for an older, flat file."""
    folder, name = os.path.split(path)
    written = instruction_files.text_of(os.path.join(folder, "workspace.yaml")) if name == EVENTS else ""
    try:
        values = frontmatter.read(written)[0] if written else {}
    except Invalid:  # Past the limits. The events alone still give the conversation.
        return {}
    return {key: text(values, key) for key in values}


def title(values: dict[str, str]) -> str:
    return (values.get("name") or values.get("summary") or "").strip()


def title_of(path: str) -> str:
    return title(beside(path))
