"""Listing the vault's pages, each with a stamp that changes whenever the file does."""

import os
from binascii import crc32
from collections.abc import Callable, Iterator

from akw.base.locations import is_inside

PAGE_ENDINGS = (".md", ".MD")
READ_ENDINGS = (*PAGE_ENDINGS, ".canvas")
"""What readers take. A canvas is searched and read as a page is, but it is JSON, so code that edits pages leaves it."""

_HAS_INODES = os.name != "nt"  # There, a folder's listing gives none, and `os.stat` does.
_BY_DESCRIPTOR = os.scandir in os.supports_fd  # Then each stat resolves one name instead of a whole path.


class Scan:
    """What a walk of the vault found."""

    def __init__(
        self,
        stamps: dict[str, int] | None = None,
        skipped: dict[str, str] | None = None,
        links: list[str] | None = None,
    ) -> None:
        self.stamps = stamps or {}
        """Each page's stamp, by path."""
        self.skipped = skipped or {}
        """The reason, by path, for what looks like a page and is not one."""
        self.links = links or []
        """The pages that are symbolic links."""
        self.excluded: dict[str, str] = {}
        """The pages that Obsidian's settings set aside, each with its filter. `Stores.scan` fills it in."""
        self.setting_faults: list[str] = []
        """A sentence on each of those settings that cannot be used."""
        self.marked_for: object = None
        """The revision and the settings that those two were worked out from."""
        self.revision = 0
        """For a scan that is kept up to date, a number that changes whenever it does."""


def stamp(path: str, status: os.stat_result) -> int:
    """A number that changes whenever a file does.

    The change time is part of it, since an editor or a sync tool can put the modification time back.
    """
    name = crc32(path.encode("utf-8", "surrogatepass"))
    return hash((name, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino if _HAS_INODES else 0))


def stamp_of(root: str, path: str) -> int:
    """The stamp that a file or a folder has now, or 0 if it is gone. A folder's changes with its list of files."""
    try:
        return stamp(path, os.stat(os.path.join(root, path)))
    except OSError:
        return 0


def scan(
    root: str, folder: str = "", endings: tuple[str, ...] = PAGE_ENDINGS, enters: Callable[[str], bool] | None = None
) -> Scan:
    """Find the pages at or below a folder: the files whose names have one of these endings.

    Dot-folders, and links to folders or out of the vault, are passed over. So is a folder that `enters` refuses. That
    is given each folder's path, with a final slash, just before the folder is listed.
    """
    found = Scan()
    waiting = [f"{folder}/" if folder else ""]
    while waiting:
        prefix = waiting.pop()
        if enters and not enters(prefix):
            continue
        try:
            waiting += _scan_folder(root, prefix, endings, found)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            found.skipped[prefix or "."] = (error.strerror or "it cannot be listed").lower()
    return found


def _scan_folder(root: str, prefix: str, endings: tuple[str, ...], found: Scan) -> list[str]:
    """Add one folder's pages to `found`, and return its subfolders."""
    folders = []
    stamps = found.stamps
    full = os.path.join(root, prefix)
    descriptor = os.open(full, os.O_RDONLY | os.O_DIRECTORY) if _BY_DESCRIPTOR else None
    try:
        for entry in list(os.scandir(full) if descriptor is None else os.scandir(descriptor)):
            name = entry.name
            if name[0] == ".":
                continue
            path = prefix + name
            is_page = name.endswith(endings)
            if is_page and entry.is_file(follow_symlinks=False):
                try:
                    stamps[path] = stamp(path, entry.stat())
                except FileNotFoundError:
                    continue
            elif entry.is_dir(follow_symlinks=False):
                folders.append(path + "/")
                if is_page:
                    found.skipped[path] = "it is a folder"
            elif is_page or entry.is_symlink():
                _add_odd(root, path, is_page, found)
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return folders


def _add_odd(root: str, path: str, is_page: bool, found: Scan) -> None:
    """Add an entry that is neither a plain file nor a folder, such as a link, or note why it is skipped."""
    full = os.path.join(root, path)
    if os.path.isdir(full):
        found.skipped[path] = "it is a link to a folder"
    elif not is_page:
        return
    elif not os.path.exists(full):
        found.skipped[path] = "it is a link to nothing, or a loop of links"
    elif not os.path.isfile(full):  # Opening a pipe would wait for ever.
        found.skipped[path] = "it is not a plain file"
    elif not is_inside(full, root):
        found.skipped[path] = "it is a link out of the vault"
    else:
        found.stamps[path] = stamp(path, os.stat(full))
        found.links.append(path)


def every_file(root: str, folder: str = "") -> Iterator[str]:
    """The path of each file at or below a folder, attachments as well as pages. Hidden ones are left out."""
    for parent, folders, names in os.walk(os.path.join(root, folder)):
        folders[:] = [name for name in folders if name[0] != "."]
        prefix = (os.path.relpath(parent, root).replace(os.sep, "/") + "/").removeprefix("./")
        yield from (prefix + name for name in names if name[0] != ".")
