"""Which of a project's files Codex loads: one from each folder down to the session's, up to a size."""

import os
from typing import Any

from akw.hosts import instruction_files
from akw.hosts.codex import setup

ADVICE = (
    "It reads AGENTS.override.md if there is one and otherwise AGENTS.md, "
    "and stops at `project_doc_max_bytes` in its config.toml."
)

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_MAX_BYTES = 32_768
_TELLING_WORDS = ("project_doc_", "untrusted")


def loaded(folder: str, agent_type: str = "") -> dict[str, str]:
    folders = instruction_files.folders_in_checkout(folder)
    settings = _settings(setup.mcp_file())
    projects = settings.get("projects")
    project = projects.get(folders[0]) if isinstance(projects, dict) else None
    if isinstance(project, dict) and project.get("trust_level") == "untrusted":
        return {}
    for each in folders:
        settings |= _settings(os.path.join(each, ".codex", "config.toml"))
    others = settings.get("project_doc_fallback_filenames")
    names = [*_NAMES, *map(str, others if isinstance(others, list) else [])]
    limit = settings.get("project_doc_max_bytes")
    left = limit if isinstance(limit, int) else _MAX_BYTES
    texts = {}
    for each in folders:
        present = [path for name in names if os.path.isfile(path := os.path.join(each, name))]
        for path, text in instruction_files.read(present[:1]).items():
            data = text.encode()[: max(left, 0)]
            texts[path] = data.decode(errors="ignore")
            left -= len(data)
    return texts


def _settings(path: str) -> dict[str, Any]:
    """A file of settings. It is parsed only if it may bear on instructions."""
    text = instruction_files.text_of(path)
    if not any(word in text for word in _TELLING_WORDS):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}
