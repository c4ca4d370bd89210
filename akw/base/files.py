"""Reading text as people save it, and writing files so that a kill leaves the old one or the new one."""

import codecs
import os
import time

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Decoded:
    """A file's text, with what it takes to save new text the same way."""

    def __init__(self, text: str, encoding: str = "utf-8", bom: bytes = b"") -> None:
        self.text = text
        self.encoding = encoding
        self.bom = bom

    @property
    def newline(self) -> str:
        first = self.text.find("\n")
        if first < 0:
            return "\r" if "\r" in self.text else "\n"
        return "\r\n" if self.text[first - 1 : first] == "\r" else "\n"

    def encode(self, text: str) -> bytes:
        """`text` in the file's encoding, or in UTF-8 where that encoding cannot hold it."""
        try:
            return self.bom + text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8", "replace")


def decode(data: bytes) -> Decoded:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252. Line ends are left as they are."""
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return Decoded(data[len(bom) :].decode(encoding, "replace"), encoding, bom)
    if b"\0" in data[:200] and len(data) % 2 == 0:
        even, odd = data[0:200:2].count(0), data[1:200:2].count(0)
        if max(even, odd) > len(data[:200]) // 4 and min(even, odd) * 8 < max(even, odd):
            encoding = "utf-16-le" if odd > even else "utf-16-be"
            return Decoded(data.decode(encoding, "replace"), encoding)
    try:
        return Decoded(data.decode("utf-8"))
    except UnicodeDecodeError:
        pass
    lenient = data.decode("utf-8", "replace")
    damaged = lenient.count("\ufffd")
    if len(lenient) - len(lenient.encode("ascii", "ignore")) > 2 * damaged:
        return Decoded(lenient)  # Mostly valid UTF-8, with a stray or cut-off byte.
    try:
        return Decoded(data.decode("cp1252"), "cp1252")
    except UnicodeDecodeError:
        return Decoded(data.decode("latin-1"), "latin-1")


def read_bytes(path: "str | os.PathLike[str]") -> bytes | None:
    """The file's content, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_text(path: "str | os.PathLike[str]") -> str:
    """The file's text, or "" if there is no such file."""
    return decode(read_bytes(path) or b"").text


def write_atomic(path: "str | os.PathLike[str]", data: bytes, *, mode: int = 0o600, durable: bool = True) -> None:
    """Replace the file in one step. An existing file keeps its mode, and a link stays a link.

    `durable` also survives a power cut; leave it off only for what can be made again.
    """
    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".akw-{os.urandom(6).hex()}.tmp")
    try:
        mode = os.stat(target).st_mode & 0o777
    except FileNotFoundError:
        pass
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.chmod(scratch, mode)
        replace(scratch, target)
    except BaseException:
        remove(scratch)
        raise


def replace(source: str, target: str) -> None:
    """Windows refuses while any program, even a virus scanner, has either file open. That seldom lasts."""
    for pause in (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8) if os.name == "nt" else ():
        try:
            os.replace(source, target)
            return
        except PermissionError:
            time.sleep(pause)
    os.replace(source, target)


def remove(path: "str | os.PathLike[str]") -> None:
    """Delete a file that may be gone already."""
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass
