"""Where Claude Code keeps its settings, MCP servers, skills and personas, and how to find its version."""

import contextlib
import glob
import json
import os

from akw.base import files
from akw.base.errors import Invalid
from akw.hosts import conventions, payloads, personas, profiles
from akw.hosts.contract import Persona, PersonaFormat


def _completed_persona(persona: Persona) -> str:
    """Claude Code skips a persona that has no name or no description, and ignores properties that it does not know."""
    required = {"name": persona.name, "description": persona.description}
    return personas.as_markdown({**persona.properties, **required}, persona.instructions)


APPROVAL = ""
SANDBOX_HINT = "If Claude Code's sandbox is on, add {folders} to `sandbox.filesystem.allowWrite` in its settings."
NEEDS_MCP = False
MCP_SECTION = "mcpServers"
PROFILE_VARIABLE = "CLAUDE_CONFIG_DIR"
PERSONA_FORMAT = PersonaFormat(".md", _completed_persona, links_complete_pages=True)

_RECENT_SESSIONS = 3
_TAIL_BYTES = 1_000_000

mcp_entry = conventions.mcp_entry


def folder() -> str:
    return profiles.current("claude").value or os.path.abspath(os.path.expanduser("~/.claude"))


def hooks_file() -> str:
    return os.path.join(folder(), "settings.json")


def mcp_file() -> str:
    """The file is in the home folder, unless the configuration folder was moved."""
    parent = profiles.current("claude").value or os.path.expanduser("~")
    return os.path.join(parent, ".claude.json")


def skills_folder() -> str:
    """Claude Code does not read the folder that the other hosts share."""
    return os.path.join(folder(), "skills")


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def writable_folders() -> list[str]:
    try:
        return list(map(str, json.loads(files.read_text(hooks_file()))["sandbox"]["filesystem"]["allowWrite"]))
    except (OSError, ValueError, LookupError, TypeError):  # It has none, or has them in another form.
        return []


def has_session(session_id: str) -> bool:
    return bool(glob.glob(os.path.join(glob.escape(folder()), "projects", "*", f"{glob.escape(session_id)}.jsonl")))


def programs() -> list[str]:
    """Its installers use two places that are often not on the search path."""
    return ["claude", os.path.expanduser("~/.local/bin/claude"), os.path.join(folder(), "local", "claude")]


def recent_versions() -> list[str]:
    """Each message in a transcript names the version that wrote it. An editor's or the desktop app's does so too."""
    transcripts = glob.glob(os.path.join(glob.escape(folder()), "projects", "*", "*.jsonl"))
    versions = []
    with contextlib.suppress(OSError):
        for path in sorted(filter(os.path.isfile, transcripts), key=os.path.getmtime)[-_RECENT_SESSIONS:]:
            versions += _versions_at_end(path)[-1:]
    return versions


def _versions_at_end(path: str) -> list[str]:
    with open(path, "rb") as transcript:
        transcript.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
        lines = transcript.read().splitlines()
    versions = []
    for line in lines:
        with contextlib.suppress(Invalid):  # The first line is cut, and the last may be half written.
            versions.append(payloads.text(payloads.load(line), "version"))
    return [version for version in versions if version]
