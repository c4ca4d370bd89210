"""The scripts through which newer models call tools. A call that a rule refused there gets no item in the rollout."""

import re

from akw.hosts import json_lines, payloads
from akw.hosts.codex import tools
from akw.hosts.event import Entry
from akw.hosts.tool_calls import REFUSED, Result
from akw.hosts.tool_use import is_refusal

TOOL = "exec"

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\\\n]*+'|`[^`\\]*+`"""
_CALL = re.compile(rf"""(?:\bcmd["']?\s*:|tools\.(apply_patch)\()\s*({_STRING})?""")


class Script:
    """A script that is running. `ran` gathers the commands that it has run, and `has_patched` whether it patched."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.ran: list[str] = []
        self.has_patched = False

    def refused(self, output: str, call_id: str, folder: str) -> list[Entry]:
        """The call that a rule refused, if one did and only one of the script's calls is left that it can be."""
        if not is_refusal(output.partition("Script error:\n")[2]):
            return []
        calls = [(patch or tools.SHELL, _value(string)) for patch, string in _CALL.findall(self._source)]
        left = [(tool, text) for tool, text in calls if not self._has_made(tool, text)]
        if len(left) != 1:
            return []
        tool, command = left[0]
        return tools.entries(tool, command, call_id, folder, Result(REFUSED))

    def _has_made(self, tool: str, command: str) -> bool:
        return self.has_patched if tool == tools.PATCH else command in self.ran


def _value(string: str) -> str:
    """What a string in a script holds, or "" if that is worked out as the script runs."""
    if string.startswith('"'):
        return payloads.text(json_lines.parse(f'{{"value": {string}}}'), "value")
    return "" if "${" in string else string[1:-1]
