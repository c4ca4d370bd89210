"""Telling a file that moved from one that was deleted."""

import re
from collections.abc import Iterable

from akw.pages import archive
from akw.sync.git_remote import blob_id

_COMMON_NAMES = ("SKILL.md", "plan.md", "spec.md", "document.md", "ledger.md", "README.md")
_PROMOTED_FROM = re.compile(rb'promoted_from: "([^"\n]*)"')


class Arrivals:
    """The files that one side added, indexed so that finding where a file went takes no search."""

    def __init__(self, added: Iterable[tuple[str, bytes]]) -> None:
        self._by_content: dict[str, str] = {}
        self._by_proposal: dict[bytes, str] = {}
        self._by_name: dict[str, str] = {}
        for path, data in added:
            self._by_content.setdefault(blob_id(data), path)
            for proposal in _PROMOTED_FROM.findall(data):
                self._by_proposal.setdefault(proposal, path)
            name = archive.draft_name(path)
            if name not in _COMMON_NAMES:
                self._by_name.setdefault(name, path)

    def target_of(self, path: str, was: bytes | None) -> str | None:
        """Where a file went: the added file that has its content, that was promoted from it, or that has its name."""
        if was is not None and blob_id(was) in self._by_content:
            return self._by_content[blob_id(was)]
        return self._by_proposal.get(path.encode(errors="replace")) or self._by_name.get(archive.draft_name(path))
