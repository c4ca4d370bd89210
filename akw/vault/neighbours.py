"""The curator's own notes and attachments around akw's vault, to which its pages may link."""

import os
from functools import cached_property

from akw.markdown import links
from akw.vault import obsidian_vault
from akw.vault.scan import every_file


class Neighbours:
    """The rest of the Obsidian vault that holds akw's. Its files are listed only once a link needs them."""

    def __init__(self, root: str) -> None:
        self._top = obsidian_vault.top_of(root)
        self.prefix = obsidian_vault.prefix_of(root)

    def resolve(self, target: str, source: str) -> str | None:
        """The full path of the file outside akw's vault that a link in the page `source` leads to, or None."""
        if not self.prefix:
            return None
        found = self._resolver.resolve(target, self.prefix + source)
        return os.path.join(self._top, *found.split("/")) if found else None

    @cached_property
    def _resolver(self) -> links.Resolver:
        return links.Resolver(path for path in every_file(self._top) if not path.startswith(self.prefix))
