"""File names that are valid on every system, and in an Obsidian link."""

import os
import re
import sys
import unicodedata

from akw.vault import tiers

_RESERVED = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
_FORBIDDEN = re.compile(r'[<>:"|?*\\\x00-\x1f#^\[\]]')
_CONFLICT_COPY = (
    r"\.sync-conflict-\d"  # Syncthing.
    r"|\([^/]*conflicted copy[^/]*\)|conflicted copy \d"  # Dropbox, Nextcloud and Obsidian Sync.
    r"|\([^/]*(?:konflikt stehende kopie|copie en conflit|copia en conflicto|copia in conflitto|cópia em conflito)"
    r"|\((?:(?:case|selective sync|unicode encoding|whitespace) )?conflict(?:ed)?(?: copy\b[^/]*| \(?\d[^/]*)?\)"
    r"|_conflict-\d{8}-\d"  # Older Nextcloud clients.
    r"|\.conflict-[0-9a-f]{6}"  # `akw sync`.
)
_ACCENT_OR_APOSTROPHE = "[\u0300-\u036f'’]"
_WORD_CATEGORIES = "LNM"  # Unicode's letters, numbers and marks.

MAX_NAME_BYTES = 255


def slug(text: str, limit: int = 60) -> str:
    """A name made of a text's words, in lower case and joined by hyphens, of at most `limit` bytes. It may be empty."""
    decomposed = unicodedata.normalize("NFKD", text[: limit * 8].lower())
    unaccented = unicodedata.normalize("NFC", re.sub(_ACCENT_OR_APOSTROPHE, "", decomposed))
    kept = (
        char if unicodedata.category(char)[0] in _WORD_CATEGORIES and suits_locale(char) else " " for char in unaccented
    )
    name = "-".join("".join(kept).lower().split())
    if len(name.encode()) > limit:
        cut = name.encode()[:limit].decode(errors="ignore")
        name = cut.rpartition("-")[0] if cut.rfind("-") > len(cut) // 2 else cut.rstrip("-")
    return f"{name}-page" if _RESERVED.fullmatch(name) else name


def fault(name: str) -> str:
    """Why a new file or folder may not have this name, or ""."""
    if match := _FORBIDDEN.search(name):
        return f"holds {match[0]!r}, which Windows or an Obsidian link does not allow"
    if name.startswith("."):
        return "starts with a dot, which hides it from akw and Obsidian"
    if not suits_windows(name):
        return "is not allowed on Windows"
    if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        return f"is longer than {MAX_NAME_BYTES} bytes"
    return ""


def suits_locale(name: str) -> bool:
    """Whether this process would spell a name on disk as it is spelt under UTF-8, and so as on other machines."""
    return name.isascii() or sys.getfilesystemencoding() == "utf-8"


def suits_windows(name: str) -> bool:
    """Whether Windows allows a file or folder to have this name."""
    return not (re.search(r'[<>:"|?*\\\x00-\x1f]|[. ]$', name) or _RESERVED.fullmatch(name))


def obsidian_address(root: str, path: str, anchor: str = "") -> str:
    """The URL that opens a page in Obsidian."""
    from urllib.parse import quote

    target = f"{root}/{path}#{anchor}" if anchor else f"{root}/{path}"
    return "obsidian://open?path=" + quote(target, safe="")


def is_conflict_copy(path: str) -> bool:
    """Whether a file, or a folder above it, is named as a sync tool names a conflicting copy."""
    lowered = path.lower()
    may_be_one = "confli" in lowered or "konflikt" in lowered
    return may_be_one and re.search(_CONFLICT_COPY, unicodedata.normalize("NFC", lowered)) is not None


def conflict_copy_path(path: str, content_hash: str) -> str:
    """Where sync keeps the other version of a page. That is outside every tier, so that no agent is given it."""
    stem, extension = os.path.splitext(path)
    return f"{tiers.CONFLICTS}/{stem}.conflict-{content_hash[:6]}{extension}"


def original_of(copy: str) -> str:
    """The page that a copy is the other version of. It reverses `conflict_copy_path`."""
    return re.sub(r"\.conflict-[0-9a-f]{6}(?=(?:\.[^./]*)?$)", "", copy.removeprefix(tiers.CONFLICTS + "/"))
