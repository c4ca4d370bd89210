"""Reading text files, and writing files so that a kill leaves the old one or the new one."""

import os
import time

from akw.base.errors import Conflict, Invalid

UTF8_HINT = "Save it as UTF-8, then try again."

_RETRY_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # Seconds.


class SavedMeanwhile(Conflict):
    """Another program saved, moved or deleted a file while akw was making its next version."""

    def __init__(self, path: str) -> None:
        message = f"{os.path.basename(path)} was changed by another program just now, so akw left it as it is."
        super().__init__(message, hint="Run the command again.")


class Decoded:
    """A file's text, with what it takes to save new text the same way."""

    def __init__(self, data: bytes, text: str, encoding: str) -> None:
        self.text = text
        self.encoding = encoding
        mark = "\ufeff".encode(encoding, "ignore")
        self.bom = mark if data.startswith(mark) else b""
        self.is_valid = "\ufffd" not in text or self.encode(text) == data
        """False if some bytes could not be read. They show as U+FFFD, so saving the text would lose them."""

    @property
    def newline(self) -> str:
        """The line end that the file uses."""
        first = self.text.find("\n")
        if first < 0:
            return "\r" if "\r" in self.text else "\n"
        return "\r\n" if self.text[first - 1 : first] == "\r" else "\n"

    def encode(self, text: str) -> bytes:
        """The bytes to save for new text, in the file's encoding and with its byte-order mark."""
        return self.bom + text.encode(self.encoding, "replace")


def decode(data: bytes) -> Decoded:
    """Read bytes as UTF-8, or as UTF-16 if a byte-order mark says so. Line ends are left as they are."""
    if not data:
        return Decoded(data, "", "utf-8")  # A hook that finds no settings file need not load the library.
    import webencodings

    text, encoding = webencodings.decode(data, webencodings.UTF8)
    return Decoded(data, text, encoding.codec_info.name)


def decode_whole(data: bytes, name: str) -> Decoded:
    """Decode text that is to be stored or saved again. Raises `Invalid` if any of it would be lost."""
    decoded = decode(data)
    if not decoded.is_valid:
        line = first_invalid_line(decoded.text)
        raise Invalid(f"{name} is not UTF-8 (see line {line}), so it was left alone.", hint=UTF8_HINT)
    return decoded


def first_invalid_line(text: str) -> int:
    """The number, from 1, of the first line that holds a character that could not be read."""
    return text.count("\n", 0, max(text.find("\ufffd"), 0)) + 1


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


def write_atomic(
    path: "str | os.PathLike[str]",
    data: bytes,
    *,
    mode: int = 0o600,
    durable: bool = True,
    replacing: bytes | None = None,
) -> None:
    """Replace the file in one step. An existing file keeps its mode, and a link stays a link.

    `durable` also survives a power cut; leave it off only for what can be made again. `replacing` is the content that
    `data` was made from: if another program has saved the file since, that save stays and `SavedMeanwhile` is raised.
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
        if replacing is None:
            replace(scratch, target)
        else:
            _replace_unless_saved(scratch, target, replacing)
    except BaseException:
        remove(scratch)
        raise


def _replace_unless_saved(scratch: str, target: str, expected: bytes) -> None:
    """Editors take no lock. So look just before the rename, and keep the old file open to look again after it."""
    if not os.path.exists(target):
        raise SavedMeanwhile(target)
    with open(target, "rb") as old:
        if old.read() != expected or not os.path.samestat(os.fstat(old.fileno()), os.stat(target)):
            raise SavedMeanwhile(target)
        if os.name == "nt":  # Windows cannot replace an open file, an editor's included.
            old.close()
            replace(scratch, target)
            return
        replace(scratch, target)
        old.seek(0)
        saved = old.read()
    if saved != expected:
        write_atomic(target, saved)
        raise SavedMeanwhile(target)


def replace(source: str, target: str) -> None:
    """Rename a file over another.

    Windows refuses while any program, even a virus scanner, has either file open. That seldom lasts, so it is retried.
    """
    if os.name == "nt":
        for pause in _RETRY_PAUSES:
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
