"""Where in a project a file lies, however its path is written."""

import os

_MAX_RESOLVED_DEPTH = 64


class Places:
    """The working trees of the project that holds a folder."""

    def __init__(self, project_folder: str) -> None:
        from akw.base.checkout import Checkout

        checkout = Checkout(project_folder)
        tops = {checkout.top, checkout.root, *checkout.linked_worktrees()}
        # The longest first, since one worktree may lie inside another.
        self._tops = sorted((os.path.join(composed(top), "") for top in tops), key=len, reverse=True)

    def names(self, path: str) -> list[str]:
        """A file's paths from the root, with `/`. Links give it several, and a file outside the project has none."""
        names = []
        for spelling in map(composed, spellings(path)):
            for top in self._tops:
                if os.path.normcase(spelling).startswith(os.path.normcase(top)):
                    names.append(spelling[len(top) :].replace(os.sep, "/"))
                    break
        return list(dict.fromkeys(names))


def composed(text: str) -> str:
    """The text with each accent joined to its letter. macOS may give a file's name with the two apart."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def spellings(path: str) -> list[str]:
    """A path as it is written, and with more and more of its links followed."""
    written = os.path.abspath(path)
    if "\0" in path or path.count(os.sep) > _MAX_RESOLVED_DEPTH:
        return [written]
    try:
        real = os.path.realpath(path)
    except (OSError, ValueError):  # No file can have this name.
        return [written]
    if real == written:
        return [written]
    parts = written.split(os.sep)
    partly = [
        os.path.join(os.path.realpath(os.sep.join(parts[:count])), *parts[count:]) for count in range(2, len(parts))
    ]
    return [written, *partly, real]
