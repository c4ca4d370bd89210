"""Listing the notes of the sources. Only code that reads asks for them: a scan of the vault never holds one."""

import os
from binascii import crc32
from collections.abc import Callable, Sequence

from akw.base.locations import Locations, is_inside
from akw.base.source import Source
from akw.vault.exclusions import Exclusions
from akw.vault.scan import READ_ENDINGS, Scan, scan

Notice = Callable[[str], None]
"""Is told of each folder just before it is listed."""

NO_NOTES = "has no notes, as when its disk is not mounted"
"""What is said of a source that is empty, after its path."""

_IS_A_VAULT = "is an akw vault, whose drafts and rejected claims must not pass for notes"
# Folder names alone are no sign of a vault. Obsidian Sync drops the hidden file, and a curator may delete the guide.
_VAULT_MARKS = ("0_configs/.starter.json", "0_configs/agent-guide.md")
_DEPENDENCIES = ("node_modules", "site-packages", "bower_components")  # Other people's READMEs, by the thousand.


def scan_sources(locations: Locations, sources: Sequence[Source], notice: Notice = lambda _: None) -> Scan:
    """Find the notes of every source that can be read, each under its path and with its stamp."""
    found = Scan()
    by_folder = {source.folder: source for source in reversed(sources)}  # Of two names for a folder, the first counts.
    for source in by_folder.values():
        if not fault_of(locations, source):
            own = scan_source(locations, source, sources, notice)
            prefix = source.prefix
            mark = mark_of(source)
            found.stamps |= {prefix + path: stamp ^ mark for path, stamp in own.stamps.items()}
            found.skipped |= {prefix + path: reason for path, reason in own.skipped.items()}
    return found


def scan_source(
    locations: Locations,
    source: Source,
    sources: Sequence[Source],
    notice: Notice = lambda _: None,
    endings: tuple[str, ...] = READ_ENDINGS,
) -> Scan:
    """Find one source's notes, by their paths in its folder.

    A link is left out, since it leads to a note that is found anyway, or to a file that is no note of this source.
    """
    root = source.folder
    is_own = _own_folders(locations, source, sources)
    vaults = []

    def enters(prefix: str) -> bool:
        if not is_own(prefix):
            return False
        if _is_a_vault(os.path.join(root, prefix)):
            vaults.append(prefix)
            return False
        notice(os.path.join(root, prefix))
        return True

    found = scan(root, endings=endings, enters=enters)
    for path in found.links:
        del found.stamps[path]
    found.skipped = {path: why for path, why in found.skipped.items() if not os.path.islink(os.path.join(root, path))}
    found.skipped |= dict.fromkeys(vaults, f"it {_IS_A_VAULT}")
    return found


def vaults_in(found: Scan) -> list[str]:
    """The folders that a scan left out because each is an akw vault, such as a copy of the one in use."""
    return sorted(path.rstrip("/") for path, why in found.skipped.items() if why.endswith(_IS_A_VAULT))


def searched_notes(locations: Locations, source: Source, sources: Sequence[Source]) -> list[str]:
    """The paths, in its folder, of those notes of one source that Obsidian's settings do not exclude."""
    paths = scan_source(locations, source, sources).stamps
    excluded = Exclusions(source.folder).among(paths)
    return [path for path in paths if path not in excluded]


def has_file(locations: Locations, source: Source, sources: Sequence[Source], path: str) -> bool:
    """Whether a scan of a source's files of every kind would find this path. It takes no such scan."""
    names = path.split("/")
    if "\0" in path or not all(name and name[0] != "." for name in names):
        return False
    file = os.path.join(source.folder, *names)
    if any(_is_a_vault(os.path.join(source.folder, *names[:depth])) for depth in range(len(names))):
        return False
    is_own = _own_folders(locations, source, sources)
    return is_own(path.removesuffix(names[-1])) and os.path.realpath(file) == file and os.path.isfile(file)


def _is_a_vault(folder: str) -> bool:
    return any(os.access(os.path.join(folder, mark), os.F_OK) for mark in _VAULT_MARKS)


def _own_folders(locations: Locations, source: Source, sources: Sequence[Source]) -> Callable[[str], bool]:
    """A test of whether a folder in a source, given with a final slash, is the source's own.

    akw's folders and other sources are not, so no file is indexed twice.
    """
    root = source.folder
    others = [os.path.realpath(locations.vault), os.path.realpath(locations.data), *(each.folder for each in sources)]
    inner = [os.path.relpath(other, root) for other in others if is_inside(other, root)]
    taken = tuple(path.replace(os.sep, "/") + "/" for path in inner)
    return lambda prefix: not prefix.startswith(taken) and not any(name in _DEPENDENCIES for name in prefix.split("/"))


def fault_of(locations: Locations, source: Source) -> str:
    """Why a source cannot be read, in words that follow its path, or ""."""
    folder = source.folder
    if is_inside(folder, locations.vault):
        return "is part of the vault"
    if is_inside(folder, locations.data):
        return "is part of akw's data folder"
    try:
        os.scandir(folder).close()
    except FileNotFoundError:
        return "is missing"
    except NotADirectoryError:
        return "is not a folder"
    except OSError as error:
        return f"cannot be read ({(error.strerror or 'it cannot be listed').lower()})"
    return _IS_A_VAULT if _is_a_vault(folder) else ""


def mark_of(source: Source) -> int:
    """What the stamps of a source's notes are mixed with, so that they change when its name, trust or project does."""
    return crc32("\0".join(vars(source).values()).encode("utf-8", "surrogatepass"))
