"""The transcripts of a Claude Code session's subagents, which lie in a folder that is named for the session."""

import glob
import os
from collections.abc import Iterator

from akw.hosts import json_lines
from akw.hosts.json_lines import Row, Skip


def paths(transcript: str) -> list[str]:
    folder = glob.escape(os.path.join(os.path.splitext(transcript)[0], "subagents"))
    return sorted(glob.glob(os.path.join(folder, "**", "agent-*.jsonl"), recursive=True))


def rows(path: str, skip: Skip) -> Iterator[Row]:
    """A subagent's own rows, as those of a main transcript. One that cannot be read costs its session nothing."""
    name = os.path.basename(path)
    try:
        for row in json_lines.rows(path, lambda fault: skip(f"{name}: {fault}")):
            if row.get("isSidechain"):
                yield row | {"isSidechain": False}
    except OSError:
        skip(f"{name} cannot be read")
