"""The guidance that the session's host has loaded from an export, and that the briefing need not repeat."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from akw import hosts
from akw.base.checkout import Checkout
from akw.base.text import clip
from akw.export import block
from akw.guidance.merged_claims import MergedClaims
from akw.index.entry import Entry
from akw.markdown.page import load_pages
from akw.pages.quote import quoted, unlabelled
from akw.workspace import Workspace

_COMPARING_TIME = 0.4  # Seconds of processor time. The pages that are left then are briefed as usual.
_MAX_NAMES = 100  # Bytes.


@dataclass
class Exported:
    held: dict[str, str] = field(default_factory=dict)
    """By page, the name of the loaded file that has its current words."""
    differing: set[str] = field(default_factory=set)
    """The names of the loaded files whose block has words that no page has now."""

    def lines(self) -> list[str]:
        lines = []
        if self.held:
            lines.append(
                f"Approved guidance that you have from {_names(set(self.held.values()))} is not repeated here."
            )
        if self.differing:
            lines.append(
                f"Some of akw's block in {_names(self.differing)} no longer matches an approved page. "
                "Where they disagree, follow the pages."
            )
        return [unlabelled(quoted(line)) for line in lines]


def _names(names: set[str]) -> str:
    return clip(" and ".join(sorted(names)), _MAX_NAMES)


def find(space: Workspace, guidance: list[Entry], merged: Mapping[str, MergedClaims], agent_type: str = "") -> Exported:
    """Compare the guidance with the blocks that the caller's host loads, for a session or a subagent of this type."""
    found = Exported()
    loaded = _loaded_sections(space, agent_type) if guidance else {}
    if not loaded:
        return found
    from akw.export import page_section  # Most projects have no export.

    unmatched = dict(loaded)
    deadline = time.process_time() + _COMPARING_TIME
    for page in load_pages(space.locations.vault, [entry.path for entry in guidance]):
        if time.process_time() > deadline:
            return found
        words = page_section.of(page, merged.get(page.path)).words
        if words in loaded:
            found.held[page.path] = loaded[words]
            unmatched.pop(words, None)
    found.differing = set(unmatched.values())
    return found


def _loaded_sections(space: Workspace, agent_type: str) -> dict[str, str]:
    """By the words of each section that the host loads, the name of its file."""
    if not space.actor.is_agent or space.actor.name not in hosts.names_with(hosts.INSTRUCTIONS):
        return {}
    try:
        texts = hosts.load_instructions(space.actor.name).loaded(space.folder, agent_type)
        top = Checkout(space.folder).top
        return {
            section.words: os.path.relpath(path, top)
            for path, text in texts.items()
            for section in block.sections_in(text)
        }
    except (OSError, ValueError):
        return {}  # Then everything is briefed.
