"""File names that are valid on every system, and in an Obsidian link."""

import re
import unicodedata

_RESERVED = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
_FORBIDDEN = re.compile(r'[<>:"|?*\\\x00-\x1f#^\[\]]')
_CONFLICT_COPY = r"\.sync-conflict-\d|[Cc]onflicted copy|\([Cc]onflict[ )]|\.conflict-[0-9a-f]{6}"
MAX_NAME_BYTES = 255


def slug(text: str, limit: int = 60) -> str:
    """Lower-case words of any script, joined by hyphens, in at most `limit` bytes. It may be empty."""
    folded = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text[: limit * 8].lower()))
    kept = (char if unicodedata.category(char)[0] in "LNM" else " " for char in unicodedata.normalize("NFC", folded))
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


def suits_windows(name: str) -> bool:
    return not (re.search(r'[<>:"|?*\\\x00-\x1f]|[. ]$', name) or _RESERVED.fullmatch(name))


def obsidian_address(root: str, path: str, anchor: str = "") -> str:
    from urllib.parse import quote

    return "obsidian://open?path=" + quote(f"{root}/{path}" + (f"#{anchor}" if anchor else ""), safe="")


def is_conflict_copy(path: str) -> bool:
    """As Syncthing, Dropbox, Obsidian Sync and `akw sync` name them."""
    return "onflict" in path and re.search(_CONFLICT_COPY, path.rpartition("/")[2]) is not None
