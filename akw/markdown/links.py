"""Links between pages: finding them, resolving them as Obsidian does, and writing them."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from akw.base.text import folded
from akw.markdown import syntax

_LINK = re.compile(
    r"\[(?<!\\\[)(?:"
    r"\[(?P<wiki>[^\[\]|#\n]{0,500}?)(?:#(?P<part>[^\[\]|\n]{0,500}?))?(?:\\?\|[^\[\]\n]{0,500})?\]\]"
    r"|[^\[\]\n]{0,500}\]\((?:<(?P<angled>[^<>\n]{1,500})>|(?P<bare>(?:[^\s()<>]|\([^\s()]{0,80}\)){1,500}+))"
    r"""(?: +"[^"\n]{0,500}")?\))"""
)
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|//")


@dataclass(frozen=True)
class Link:
    target: str
    """As written, without its heading or block. It is empty for a link within the page."""
    anchor: str
    line: int
    start: int
    end: int
    """Where the target is in the text."""
    is_wiki: bool


def found_in(text: str) -> Iterator[Link]:
    """The links to files in the vault, those in properties included. Code and comments have none."""
    if "[[" not in text and "](" not in text:
        return
    if "%%" in text:
        text = re.sub(r"(?s)%%.*?%%", lambda comment: re.sub(r"[^\n`~]", " ", comment[0]), text)
    at, previous = 0, ""
    for number, (line, is_code) in enumerate(syntax.lines_with_code(text.split("\n")), 1):
        is_indented = line.startswith(("    ", "\t")) and not line.lstrip().startswith(("- ", "* ", "+ "))
        if not is_code and "[" in line and not (is_indented and not re.match(r"\s*(?:[-*+]|\d+[.)]) ", previous)):
            prose = syntax.without_code(line)
            yield from filter(None, (_link(match, number, at) for match in _LINK.finditer(prose)))
        at += len(line) + 1
        previous = line if line.strip() and not is_indented else previous


def _link(match: re.Match[str], line: int, at: int) -> Link | None:
    if match["wiki"] is not None:
        start, end = match.span("wiki")
        target, anchor = match["wiki"].strip(), (match["part"] or "").strip()
        return Link(target, anchor, line, at + start, at + end, True) if target or anchor else None
    group = "angled" if match["angled"] else "bare"
    target, _, anchor = match[group].partition("#")
    if _ADDRESS.match(target):
        return None
    start = at + match.start(group)
    return Link(unquote(target), unquote(anchor), line, start, start + len(target), False)


def name_of(target: str) -> str:
    """What every link to a file has in common with it: its name, folded and without `.md`."""
    return folded(target.rpartition("/")[2]).removesuffix(".md")


def target_of(value: str) -> str:
    """The page that a property names, as a link or as a path."""
    return re.split(r"[#|]", value.strip().strip("[]"))[0].strip()


def to(path: str, anchor: str = "", label: str = "") -> str:
    """By its whole path, which no other page can come to share."""
    label = re.sub(r"[\[\]|]", "", label)
    return f"[[{path.removesuffix('.md')}{'#' if anchor else ''}{anchor}{'|' if label else ''}{label}]]"


def written(link: Link, path: str) -> str:
    """What to put in place of a link's target so that it leads to `path`."""
    return path.removesuffix(".md") if link.is_wiki else quote(path)


class Resolver:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(name_of(path), []).append(path)

    def resolve(self, target: str, source: str) -> str | None:
        """The exact path; else the shortest that ends so, looking below the source's folder first. Never an alias."""
        if not target:
            return source
        folder, wanted = folded(posixpath.dirname(source)), folded(target)
        is_anchored = wanted.startswith(("./", "../", "/"))
        if is_anchored:
            wanted = posixpath.normpath(posixpath.join(folder, wanted)).lstrip("/")
        known = {folded(path): path for path in self._by_name.get(name_of(target), ())}
        for name in (wanted, f"{wanted}.md"):
            if name in known:
                return known[name]
            if not is_anchored and (ending := [path for path in known if path.endswith(f"/{name}")]):
                return known[min(ending, key=lambda path: (not path.startswith(f"{folder}/"), len(path), path))]
        return None
