"""Which of a project's files Claude Code loads: CLAUDE.md with its imports and rules, or else AGENTS.md."""

import contextlib
import fnmatch
import glob
import os
import re

from akw.base import json_files
from akw.hosts import instruction_files
from akw.hosts.claude import setup

ADVICE = "Add the line `@{name}` to CLAUDE.md."

_OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_SHARED_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
_SUBAGENTS_WITHOUT = ("Explore", "Plan")
_FIRST_WITH_SHARED = (2, 1, 277)
_CLOUDS_WITHOUT_SHARED = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_FOR_SOME_PATHS = r"---\s*\n(?:(?!---).*\n)*?paths:"
_TAIL_BYTES = 65_536


def loaded(folder: str, agent_type: str = "") -> dict[str, str]:
    choice = _choice()
    if agent_type in _SUBAGENTS_WITHOUT or choice == "managed-only" or os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        return {}
    folders = instruction_files.folders_down_to(folder)
    paths = [os.path.join(each, name) for each in folders for name in _OWN_NAMES]
    persons_own = os.path.realpath(os.path.join(setup.folder(), "CLAUDE.md"))
    has_own = any(os.path.isfile(path) and os.path.realpath(path) != persons_own for path in paths)
    texts = instruction_files.read(paths) | _rules(folders)
    if choice == "claude-md-and-agents-md" or (choice != "claude-md" and not has_own):
        shared = instruction_files.read(os.path.join(each, name) for each in folders for name in _SHARED_NAMES)
        if shared and _can_load_shared(folder):
            texts |= shared
    # An import from outside the session's folder waits for the person's approval.
    return _not_excluded(instruction_files.with_imports(_not_excluded(texts, folder), folder), folder)


def _choice() -> str:
    """The value of "Project instructions" in `/config`, or "" for the default."""
    chosen = re.search(r'"instructionFiles"\s*:\s*"([\w-]+)"', instruction_files.text_of(setup.hooks_file()))
    return chosen[1] if chosen else ""


def _rules(folders: list[str]) -> dict[str, str]:
    """The rule files that are loaded at the start. One with `paths` waits until such a file is read."""
    patterns = [os.path.join(glob.escape(each), ".claude", "rules", "**", "*.md") for each in folders]
    texts = instruction_files.read(path for pattern in patterns for path in glob.glob(pattern, recursive=True))
    return {path: text for path, text in texts.items() if not re.match(_FOR_SOME_PATHS, text)}


def _not_excluded(texts: dict[str, str], folder: str) -> dict[str, str]:
    if not texts:
        return texts
    in_project = [os.path.join(folder, ".claude", name) for name in ("settings.json", "settings.local.json")]
    globs: list[str] = []
    for path in (setup.hooks_file(), *in_project):
        listed = json_files.read_note(path).get("claudeMdExcludes")
        globs += map(str, listed) if isinstance(listed, list) else []
    return {path: text for path, text in texts.items() if not any(fnmatch.fnmatch(path, each) for each in globs)}


def _can_load_shared(folder: str) -> bool:
    """Whether this Claude Code knows of AGENTS.md. Its version is the one in the folder's latest transcript."""
    if any(map(os.environ.get, _CLOUDS_WITHOUT_SHARED)):
        return False
    history = os.path.join(setup.folder(), "projects", re.sub(r"[^A-Za-z0-9]", "-", folder))
    versions = []
    with contextlib.suppress(OSError, ValueError):
        latest = max(filter(os.path.isfile, glob.glob(f"{glob.escape(history)}/*.jsonl")), key=os.path.getmtime)
        with open(latest, "rb") as transcript:
            transcript.seek(max(0, os.path.getsize(latest) - _TAIL_BYTES))
            versions = re.findall(rb'"version": ?"(\d{1,9})\.(\d{1,9})\.(\d{1,9})', transcript.read())
    return not versions or tuple(map(int, versions[-1])) >= _FIRST_WITH_SHARED
