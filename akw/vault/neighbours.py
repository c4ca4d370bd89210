"""The curator's own notes and attachments around akw's vault, to which its pages may link."""

import os
from collections.abc import Iterable
from functools import cached_property

from akw.base.text import folded
from akw.markdown import links
from akw.vault import obsidian_vault
from akw.vault.scan import every_file


class Neighbours:
    """The rest of the Obsidian vault that holds akw's. Its files are listed only once a link needs them."""

    def __init__(self, root: str) -> None:
        self._top = obsidian_vault.top_of(root)
        self.prefix = obsidian_vault.prefix_of(root)
        self._listings: dict[str, dict[str, str]] = {}

    def resolver_among(self, paths: Iterable[str]) -> links.Resolver:
        """A resolver for these paths of akw's vault, which passes over the links that mean a neighbour."""
        return links.Resolver(paths, self.prefix, self.has)

    def has(self, target: str) -> bool:
        """Whether a link's target, in any case, is a neighbour's whole path from the top of Obsidian's vault."""
        wanted = folded(target)
        if not self.prefix or wanted.startswith(folded(self.prefix)):
            return False
        return self._is_file(wanted) or self._is_file(f"{wanted}.md")

    def resolve(self, target: str, source: str) -> str | None:
        """The full path of the file outside akw's vault that a link in the page `source` leads to, or None."""
        if not self.prefix:
            return None
        found = self._resolver.resolve(target, self.prefix + source)
        return os.path.join(self._top, *found.split("/")) if found else None

    def _is_file(self, folded_path: str) -> bool:
        place = self._top
        for name in folded_path.split("/"):
            as_saved = self._names_in(place).get(name)
            if not as_saved:
                return False
            place = os.path.join(place, as_saved)
        return os.path.isfile(place)

    def _names_in(self, folder: str) -> dict[str, str]:
        """The names that Obsidian sees in a folder, by their folded forms."""
        if folder not in self._listings:
            try:
                self._listings[folder] = {folded(name): name for name in os.listdir(folder) if name[0] != "."}
            except OSError:
                self._listings[folder] = {}
        return self._listings[folder]

    @cached_property
    def _resolver(self) -> links.Resolver:
        return links.Resolver(path for path in every_file(self._top) if not path.startswith(self.prefix))
