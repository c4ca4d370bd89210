"""The pages that Obsidian's settings set aside: its Excluded files, and the folders of its templates.

Such a page is still there. It is only not searched, given to an agent, or linted.
"""

from __future__ import annotations

import json
import os
import time

from akw.base import files
from akw.base.text import clean, folded
from akw.vault import obsidian_vault

TYPE_CHECKING = False  # A hook loads this.
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from akw.vault.scan import Scan

WHERE = "Settings → Files and links → Excluded files"

_FILTERS = ("app.json", "userIgnoreFilters")
_TEMPLATE_FOLDERS = (("templates.json", "folder"), ("plugins/templater-obsidian/data.json", "templates_folder"))
# A pattern may take this long, and a little more for each path. A usual one needs a twentieth of that.
_PATTERN_SECONDS = 0.1
_PATH_SECONDS = 0.000_05


class Exclusions:
    """What the settings say now of the pages in one folder, which may lie anywhere in Obsidian's vault."""

    def __init__(self, root: str) -> None:
        self.faults: list[str] = []
        """A sentence on each setting that cannot be used. `among` may add to them."""
        root = os.path.realpath(root)
        self._settings = os.path.join(obsidian_vault.top_of(root), obsidian_vault.SETTINGS)
        self._prefix = obsidian_vault.prefix_of(root)
        self.filters = self._texts(*_FILTERS)
        folders = (folder.strip("/") for setting in _TEMPLATE_FOLDERS for folder in self._texts(*setting))
        self.template_folders = [f"{folder}/" for folder in folders if folder]

    def among(self, paths: Collection[str]) -> dict[str, str]:
        """Those of these paths that are set aside, each with the setting that says so, in words."""
        if not (paths and (self.filters or self.template_folders)):
            return {}
        in_full = {path: folded(self._prefix + path) for path in paths}
        found: dict[str, str] = {}
        for written in reversed(self.filters):  # The first that matches is the one to name.
            matching = self._matching(written, in_full) if is_pattern(written) else _starting_with(written, in_full)
            found |= dict.fromkeys(matching, f"the filter {written}")
        for folder in self.template_folders:
            found |= dict.fromkeys(_starting_with(folder, in_full), f"the template folder {folder}")
        return found

    def is_template(self, path: str) -> bool:
        return folded(self._prefix + path).startswith(tuple(map(folded, self.template_folders)))

    def _matching(self, written: str, in_full: dict[str, str]) -> list[str]:
        """The paths in which a /regular expression/ is found. One that is faulty or slow matches none."""
        import regex  # Unlike `re`, it can be stopped, and it reads JavaScript's named groups.

        try:
            pattern = regex.compile(written[1:-1], regex.IGNORECASE)
        except (regex.error, ValueError, OverflowError, RecursionError) as error:
            self._note(_FILTERS[0], f"has the filter {written}, which cannot be read ({error})")
            return []
        deadline = time.thread_time() + _PATTERN_SECONDS + _PATH_SECONDS * len(in_full)
        matching = []
        try:
            for path, full in in_full.items():
                if time.thread_time() > deadline:
                    raise TimeoutError
                if pattern.search(full, timeout=_PATTERN_SECONDS):
                    matching.append(path)
        except TimeoutError:
            self._note(_FILTERS[0], f"has the filter {written}, which takes too long")
            return []
        return matching

    def _texts(self, name: str, key: str) -> list[str]:
        """The text, or the list of texts, that a file of settings has under a key."""
        path = os.path.join(self._settings, name)
        if not os.path.isfile(path):
            return []
        try:
            values = json.loads(files.decode(files.read_bytes(path) or b"").text.strip() or "{}")
        except OSError as error:
            self._note(name, f"cannot be opened ({error.strerror})")
            return []
        except (ValueError, RecursionError) as error:
            self._note(name, f"is not valid JSON ({error})")
            return []
        if not isinstance(values, dict):
            self._note(name, "does not hold a JSON object")
            return []
        value = values.get(key) or []
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            self._note(name, f"has a value in {key} that is not text")
        return [clean(item).strip() for item in items if isinstance(item, str) and item.strip()]

    def _note(self, name: str, fault: str) -> None:
        sentence = clean(f"{os.path.join(self._settings, name)} {fault}, so that excludes nothing.")
        if sentence not in self.faults:
            self.faults.append(sentence)


def is_pattern(written: str) -> bool:
    """Whether a filter is a /regular expression/, and not the start of a path."""
    return len(written) > 2 and written[0] == written[-1] == "/"


def mark(found: Scan, folders: Mapping[str, str]) -> Scan:
    """Note on a scan which pages are set aside. `folders` has each folder in it, by what its paths start with.

    A scan that is kept up to date is matched again only when it or the settings change.
    """
    every = {start: Exclusions(folder) for start, folder in folders.items()}
    state = (found.revision, [repr(vars(each)) for each in every.values()])
    if found.revision and state == found.marked_for:
        return found
    found.marked_for = state
    found.excluded = {}
    for start, each in every.items():
        if each.filters or each.template_folders:
            paths = [path.removeprefix(start) for path in found.stamps if path.startswith(start)]
            found.excluded |= {start + path: setting for path, setting in each.among(paths).items()}
    found.setting_faults = [fault for each in every.values() for fault in each.faults]
    return found


def _starting_with(start: str, in_full: dict[str, str]) -> list[str]:
    start = folded(start)
    return [path for path, full in in_full.items() if full.startswith(start)]
