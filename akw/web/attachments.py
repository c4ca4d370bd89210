"""How each kind of attachment is shown, and served so that it does nothing."""

import os
from urllib.parse import quote

from markupsafe import Markup
from starlette.responses import FileResponse

# The formats that Obsidian shows. Python's own table depends on the machine.
_MEDIA_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
    ".3gp": "audio/3gpp",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mp3": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".wav": "audio/wav",
    ".mkv": "video/x-matroska",
    ".mov": "video/quicktime",
    ".mp4": "video/mp4",
    ".ogv": "video/ogg",
    ".webm": "video/webm",
}
# An SVG that is opened by itself is a document. It may style itself, and use what it carries within it.
_IMAGE_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"


def kind_of(path: str) -> str:
    """`image`, `audio` or `video`, or "" for a file that the browser is not to open."""
    return _media_type(path).partition("/")[0]


def file_address(path: str) -> str:
    return f"/file/{quote(path, errors='replace')}"


def shown(path: str, label: str = "", width: str = "", height: str = "") -> Markup:
    """An image, or a player for audio or video."""
    kind = kind_of(path)
    label = label or path.rpartition("/")[2]
    sizes = {"width": width, "height": height}
    size = Markup("").join(Markup(' {}="{}"').format(name, pixels) for name, pixels in sizes.items() if pixels)
    if kind == "image":
        return Markup('<img src="{}" alt="{}"{}>').format(file_address(path), label, size)
    player = Markup('<{0} src="{1}" aria-label="{2}" controls preload="metadata"{3}></{0}>')
    return player.format(kind, file_address(path), label, size)


def response(file: str) -> FileResponse:
    """Serve a file, or the range of it that a player asks for. One that is not media can only be downloaded."""
    if not kind_of(file):
        name = os.path.basename(file).encode(errors="replace").decode()
        return FileResponse(file, media_type="application/octet-stream", filename=name)
    headers = {"Content-Security-Policy": _IMAGE_POLICY} if kind_of(file) == "image" else None
    return FileResponse(file, media_type=_media_type(file), headers=headers)


def _media_type(path: str) -> str:
    return _MEDIA_TYPES.get(os.path.splitext(path)[1].lower(), "")
