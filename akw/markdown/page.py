"""The one page parser. It takes files as people save them, and never changes them."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from akw.base import clock, dates, files
from akw.base.errors import Invalid
from akw.base.text import clean, shorten
from akw.markdown import canvas, drawing, frontmatter, setext, syntax

MAX_PAGE_BYTES = 16 * 1024 * 1024
SUMMARY_CHARS = 200
BINARY = "it is binary, or not UTF-8"

_DATE_KEYS = ("date", "segment_start_at", "started_at", "approved_at", "created", "created_at", "updated", "modified")
_TIME_WITH_ZONE = r"[\d-]{10}[T ][\d:.]+(?:Z|[-+][\d:]+)"
_DATE_IN_NAME = r"(?<![^\W_])(?:\d{4}-\d\d-\d\d|20\d{6})(?!\d)"
_EMPTY_VALUES = ("", "~", "null")
_TITLE_CHARS = 300
_UNSEEN_OPENING = re.compile(r"(?s)(?:[ \t]*+(?:\n|<!--.*?-->|%%.*?%%))*+")
_NAMES_FOR_A_FOLDER = ("readme", "index", "_index")
_HEAD_CHARS = 20_000
_BINARY_SAMPLE_CHARS = 8_192
_CONTROL_CHARS = [chr(code) for code in (*range(9), *range(14, 27))]


class Unreadable(Invalid):
    """A file that cannot be taken as a page."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{clean(path)} cannot be read as a page: {reason}.", hint="Repair or remove the file.")
        self.reason = reason


@dataclass
class Page:
    """A parsed page. Its text has LF line ends."""

    path: str
    text: str
    properties: frontmatter.Properties
    body_start: int
    fault: str = ""
    """What is wrong with the frontmatter, which was read as well as it could be."""
    is_utf8: bool = True
    """False if the file has bytes that could not be read. Such a page is searched and shown, but never edited."""

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def body_line(self) -> int:
        """The number, from 1, of the body's first line."""
        return self.text.count("\n", 0, self.body_start) + 1

    @property
    def stem(self) -> str:
        """The file's name without `.md`. A skill's page goes by the name of its folder."""
        folder, _, name = self.path.rpartition("/")
        return folder.rpartition("/")[2] if name == "SKILL.md" and folder else os.path.splitext(name)[0]

    @property
    def is_canvas(self) -> bool:
        """Whether its file is a canvas's JSON. Its text is then what the cards say."""
        return self.path.endswith(canvas.ENDING)

    @property
    def is_drawing(self) -> bool:
        return drawing.PROPERTY in self._lowered or self.path.lower().endswith(drawing.ENDING)

    @cached_property
    def prose(self) -> str:
        """The body for reading, and never for saving: every heading has `#` marks, and a drawing has only its text.

        Each line keeps its number.
        """
        return setext.as_atx(drawing.as_prose(self.body) if self.is_drawing else self.body)

    @property
    def as_read(self) -> "Page":
        """The page with its `prose` as its body."""
        if self.prose == self.body:
            return self
        read = replace(self, text=self.text[: self.body_start] + self.prose)
        read.prose = self.prose
        read.title = self.title
        return read

    @property
    def below_title(self) -> str:
        """The `prose`, without an opening heading that only repeats the title."""
        heading = self._opening_heading()
        if heading and _heading_text(heading) == self.title:
            return self.prose[: heading.start()] + self.prose[heading.end() :]
        return self.prose

    def get(self, *keys: str) -> str:
        """The first of these properties that holds text, or ""."""
        for key in keys:
            value = self._lowered.get(key)
            if isinstance(value, list) and len(value) == 1:
                value = value[0]
            if isinstance(value, str) and value.strip() not in _EMPTY_VALUES:
                return clean(value).strip()
        return ""

    def get_list(self, key: str) -> list[str]:
        """A property as a list of text, whether it was written as a list or as one value."""
        items = flatten(self._lowered.get(key))
        return [clean(item).strip() for item in items if item.strip() not in _EMPTY_VALUES]

    def is_true(self, key: str) -> bool:
        return self.get(key).lower() in ("true", "yes", "on")

    @property
    def is_global(self) -> bool:
        return self.get("scope").lower() == "global"

    @cached_property
    def title(self) -> str:
        """The `title` property, else a level-one heading that opens the page, else the file's name.

        Any folder may have a README or an index, so that name follows its folder's.
        """
        if title := self.get("title"):
            return shorten(title, _TITLE_CHARS)
        heading = None if self.is_canvas else self._opening_heading()
        if heading and heading[1] == "#" and (title := _heading_text(heading)):
            return title
        folders = self.path.split("/")[-2:-1] if self.stem.lower() in _NAMES_FOR_A_FOLDER else []
        return clean("/".join([*folders, self.stem]))

    @cached_property
    def summary(self) -> str:
        """The `summary` or `description` property, else the first line of prose."""
        if summary := self.get("summary", "description"):
            return shorten(summary, SUMMARY_CHARS)
        for line in self._opening_prose():
            if not syntax.HEADING.match(line) and any(map(str.isalnum, line)):
                return shorten(clean(syntax.readable(line)), SUMMARY_CHARS)
        return ""

    @cached_property
    def tags(self) -> list[str]:
        """The tags of the properties and the body, each once, in lower case and without `#`."""
        written = self.get_list("tags") + self.get_list("tag")
        if not written and self.body_start:
            written = self._commented_tags()
        names = [name for item in written for name in re.split(r"[,\s]+", item)]
        names += syntax.inline_tags(self.prose)
        tags = dict.fromkeys(name.lstrip("#").lower() for name in names)
        return [tag for tag in tags if tag]

    @property
    def aliases(self) -> list[str]:
        return self.get_list("aliases") + self.get_list("alias")

    @cached_property
    def date(self) -> str | None:
        """The page's day as `YYYY-MM-DD`, from its properties or else its file's name."""
        for key in _DATE_KEYS:
            if key not in self._lowered:
                continue
            if day := dates.parse(self.get(key)):
                return day
        in_name = re.search(_DATE_IN_NAME, self.stem)
        return dates.parse(in_name[0]) if in_name else None

    @property
    def moment(self) -> str | None:
        """The time behind its `date`, in UTC, if a property gives one with its zone."""
        for key in _DATE_KEYS:
            if key not in self._lowered:
                continue
            given = self.get(key)
            if re.fullmatch(_TIME_WITH_ZONE, given) and given[:10] == self.date:
                return clock.normalise(given)
        return None

    @cached_property
    def _lowered(self) -> frontmatter.Properties:
        return {str(key).lower(): value for key, value in self.properties.items()}

    def _commented_tags(self) -> list[str]:
        """Tags that are written as `tags: #a #b` or `- #a`, which YAML takes for comments."""
        found = re.findall(r"(?im)^tags?: +(#\w.*)|^ *- +(#\w\S*)$", self.text[: self.body_start])
        return [beside_key or list_item for beside_key, list_item in found]

    def _opening_heading(self) -> re.Match[str] | None:
        """The heading that only blank lines and comments come before."""
        unseen = _UNSEEN_OPENING.match(self.prose, 0, _HEAD_CHARS)
        return syntax.HEADING.match(self.prose, unseen.end() if unseen else 0)

    def _opening_prose(self) -> Iterator[str]:
        lines = self.prose[:_HEAD_CHARS].split("\n")
        return (line for line, is_code in syntax.lines_with_code(lines) if not is_code)


def _heading_text(heading: re.Match[str]) -> str:
    return shorten(clean(syntax.heading_text(heading)), _TITLE_CHARS)


def parse_page(path: str, text: str) -> Page:
    """Parse a page's text. Raises `Unreadable` for binary content, or frontmatter past the limits."""
    if is_binary(text):
        raise Unreadable(path, BINARY)
    if path.endswith(canvas.ENDING):
        return _canvas_page(path, text)
    text = with_line_feeds(text)
    block = frontmatter.locate(text)
    if block is None:
        return Page(path, text, {}, 0)
    try:
        properties, fault = frontmatter.read(text[block.start : block.end])
    except Invalid as error:
        raise Unreadable(path, f"its frontmatter is past a limit, as {error.message}") from None
    return Page(path, text, properties, block.body, fault if block.closed else "the block is never closed")


def _canvas_page(path: str, text: str) -> Page:
    try:
        return Page(path, clean(with_line_feeds(canvas.as_markdown(text))), {}, 0)
    except ValueError as error:
        raise Unreadable(path, str(error)) from None


def with_line_feeds(text: str) -> str:
    """The text with every line end as LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_binary(text: str) -> bool:
    """Whether the start of a file holds a NUL, and more than one control character in a hundred."""
    head = text[:_BINARY_SAMPLE_CHARS]
    return "\0" in head and sum(map(head.count, _CONTROL_CHARS)) * 100 > len(head)


def load_page(root: str, path: str) -> Page:
    """Read a page by a path that is already checked. Raises `FileNotFoundError` or `Unreadable`."""
    return page_from_bytes(path, read_page_bytes(root, path))


def page_from_bytes(path: str, data: bytes) -> Page:
    """Parse a file's content. Raises `Unreadable`."""
    decoded = files.decode(data)
    page = parse_page(path, decoded.text)
    page.is_utf8 = decoded.is_valid
    return page


def load_pages(root: str, paths: Iterable[str]) -> Iterator[Page]:
    """Read several pages, passing over those that are gone or cannot be read."""
    for path in paths:
        try:
            yield load_page(root, path)
        except (Unreadable, FileNotFoundError):
            continue


def load_texts(root: str, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """As `load_pages`, but each path with its text unparsed, since parsing properties is slow."""
    for path in paths:
        try:
            yield path, files.decode(read_page_bytes(root, path)).text
        except (Unreadable, FileNotFoundError):
            continue


def read_page_bytes(root: str, path: str) -> bytes:
    """Read a page's bytes. A pipe or a device is never waited on. Raises `FileNotFoundError` or `Unreadable`."""
    full = os.path.join(root, path)
    try:
        descriptor = os.open(full, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(full):
            raise Unreadable(path, "it is a link to nothing") from None
        raise FileNotFoundError(path) from None
    except OSError as error:
        raise Unreadable(path, (error.strerror or "it cannot be opened").lower()) from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, "it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a plain file")
        if status.st_size > MAX_PAGE_BYTES:
            raise Unreadable(path, f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MiB")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    finally:
        os.close(descriptor)


def flatten(value: object) -> list[str]:
    """Each text in a property's value, however deeply its lists nest. A map gives none."""
    if isinstance(value, list):
        return [text for item in value for text in flatten(item)]
    return [value] if isinstance(value, str) else []
