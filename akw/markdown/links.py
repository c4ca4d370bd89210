"""Links between pages: finding them, resolving them as Obsidian does, and writing them."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from akw.base.text import folded
from akw.markdown import drawing, syntax

_SIGNS = (r"\[\[", r"\](?:\((?!https?:)|:)")
"""A line with a link to a file, or with the definition of one, has one of these."""
_LINK = re.compile(
    r"\[(?<!\\\[)(?:"
    r"\[(?P<wiki>[^\[\]|#\n]{0,500}?)(?:#(?P<part>[^\[\]|\n]{0,500}?))?(?:\\?\|[^\[\]\n]{0,500})?\]\]"
    r"|[^\[\]\n]{0,500}\]\((?:<(?P<angled>[^<>\n]{1,500})>|(?P<bare>(?:[^\s()<>]|\([^\s()]{0,80}\)){1,500}+))"
    r"""(?: +"[^"\n]{0,500}")?\))"""
)
_DEFINITION = re.compile(
    r"[ >]*+\[(?P<label>[^\[\]^][^\[\]]{0,500})\]:[ \t]*+(?:<(?P<angled>[^<>]{1,500})>|(?P<bare>[^\s<\[]\S{0,500}+))"
    r"""(?:[ \t]+["'(].*["')])?\s*$"""
)
_REFERENCE = re.compile(r"\[(?<![\\\[]\[)([^\[\]]{1,500})\](?!\(|\[[^\]])")
_IN_A_PROPERTY = re.compile(r"\[[^\[\]]*\]\(<?([^#<>]*)[^<>]*>?\)")
_NUMBERED_FOLDERS = ("0_configs", "1_drafts", "2_knowledges", "3_intelligences")
_OWN_FOLDERS = tuple(f"{name}/" for name in (*_NUMBERED_FOLDERS, "work"))
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|//")


class Link(NamedTuple):
    """One link in a page's text. Its line counts from 1."""

    target: str
    """As written, without its heading or block. It is empty for a link within the page."""
    anchor: str
    line: int
    start: int
    end: int
    """Where the target is in the text."""
    is_wiki: bool


def found_in(text: str) -> Iterator[Link]:
    """The links to files in the vault, in order, those in properties included. Code and comments have none.

    A reference link, such as `[guide][1]`, is found where `[1]: guide.md` gives its target.
    """
    if "%%" in text and f"\n{drawing.PROPERTY}:" not in text:  # A drawing may keep its labels in a comment.
        text = _without_comments(text)
    lines = list(_lines_with(_SIGNS, text))
    has_definition = any("]:" in line and _DEFINITION.match(line) for _, _, line in lines)
    referred_to = _labels_referred_to(text) if has_definition else set()
    for number, offset, line in lines:
        matches: Iterable[re.Match[str]] = _LINK.finditer(line)
        definition = _DEFINITION.match(line) if referred_to else None
        if definition and _label_key(definition["label"]) in referred_to:
            referred_to.remove(_label_key(definition["label"]))  # Only a label's first definition counts.
            matches = [definition]
        for match in matches:
            if link := _link(match, number, offset):
                yield link


def _lines_with(signs: Iterable[str], text: str) -> Iterator[tuple[int, int, str]]:
    """The number, position and text of each line of prose that has one of the signs, with its code spans blanked."""
    number = 1
    counted_to = 0
    unindented = ""  # The last such line before `read_to`. Below a list item, an indent is not code.
    read_to = 0
    for offset, line in syntax.prose_lines_with(signs, text):
        number += text.count("\n", counted_to, offset)
        counted_to = offset
        if _is_indented(line):
            unindented = _last_unindented(text[read_to:offset]) or unindented
            read_to = offset
            if not re.match(syntax.LIST_ITEM, unindented):
                continue
        yield number, offset, syntax.without_code(line)


def _is_indented(line: str) -> bool:
    return line.startswith(("    ", "\t")) and not line.lstrip().startswith(("- ", "* ", "+ "))


def _last_unindented(text: str) -> str:
    return next((line for line in reversed(text.split("\n")) if line.strip() and not _is_indented(line)), "")


def _labels_referred_to(text: str) -> set[str]:
    lines = [line for _, _, line in _lines_with([r"\["], text) if not _DEFINITION.match(line)]
    return {_label_key(label) for line in lines for label in _REFERENCE.findall(line)}


def _label_key(label: str) -> str:
    return " ".join(label.casefold().split())


def with_references_inlined(text: str) -> str:
    """A text in which each reference link to a file in the vault is an inline link, and its definition is gone."""
    lines = text.split("\n")
    targets = {}
    for link in found_in(text) if "]:" in text else ():
        if definition := _DEFINITION.match(lines[link.line - 1]):
            targets[_label_key(definition["label"])] = quote(link.target)
            lines[link.line - 1] = ""

    def inlined(match: re.Match[str]) -> str:
        target = targets.get(_label_key(match["label"] or match["words"] or ""))
        return f"[{match['words']}]({target})" if target else match[0]

    reference = rf"{syntax.CODE_SPAN.pattern}|(?<![\\\[])\[(?P<words>[^\[\]]+)\](?:\[(?P<label>[^\[\]]*)\])?(?!\()"
    if targets:
        lines = [
            line if is_code else re.sub(reference, inlined, line) for line, is_code in syntax.lines_with_code(lines)
        ]
    return "\n".join(lines)


def _without_comments(text: str) -> str:
    """Put spaces in place of `%%comments%%`. Line ends and the marks of code stay, and so does every position."""
    return re.sub(r"(?s)%%.*?%%", lambda comment: re.sub(r"[^\n`~]", " ", comment[0]), text)


def _link(match: re.Match[str], line: int, offset: int) -> Link | None:
    """The link that a match in the line at `offset` stands for, unless it is empty or leads out of the vault."""
    if match.re is _LINK and match["wiki"] is not None:
        target = match["wiki"].strip()
        anchor = (match["part"] or "").strip()
        if not target and not anchor:
            return None
        start, end = match.span("wiki")
        return Link(target, anchor, line, offset + start, offset + end, is_wiki=True)
    group = "angled" if match["angled"] else "bare"
    target, _, anchor = match[group].partition("#")
    if _ADDRESS.match(target):
        return None
    start = offset + match.start(group)
    return Link(unquote(target), unquote(anchor), line, start, start + len(target), is_wiki=False)


def name_of(target: str) -> str:
    """What every link to a file has in common with it: its name, folded and without `.md`."""
    return folded(target.rpartition("/")[2]).removesuffix(".md")


def target_of(value: str) -> str:
    """The page that a property names, as a link or as a path."""
    if markdown_link := _IN_A_PROPERTY.fullmatch(value.strip()):
        return unquote(markdown_link[1]).strip()
    return re.split(r"[#|]", value.strip().strip("[]"))[0].strip()


def within_vault(target: str) -> str:
    """A target without the folders that lead to akw's own, which Obsidian writes when the vault is a folder in another.

    They are known by where they end, since a teammate's are not the same.
    """
    names = target.split("/")
    lowered = target.lower().split("/")[:-1]
    starts = [depth for depth, name in enumerate(lowered) if name in _NUMBERED_FOLDERS]
    starts = starts or [depth for depth, name in enumerate(lowered) if name == "work"][-1:]
    return "/".join(names[starts[0] :]) if starts else target


def to(path: str, anchor: str = "", label: str = "") -> str:
    """Write a wikilink to a page. It gives the whole path, which no other page can come to share."""
    target = path.removesuffix(".md")
    if anchor:
        target += f"#{anchor}"
    label = re.sub(r"[\[\]|]", "", label)
    return f"[[{target}|{label}]]" if label else f"[[{target}]]"


def written(link: Link, path: str) -> str:
    """What to put in place of a link's target so that it leads to `path`."""
    return path.removesuffix(".md") if link.is_wiki else quote(path)


class Resolver:
    """Finds which of a vault's paths a link leads to. `prefix` is what Obsidian puts before those paths.

    `is_outside` tells whether a path from the top of Obsidian's vault is that of a file outside this one.
    """

    def __init__(
        self, paths: Iterable[str], prefix: str = "", is_outside: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._above = folded(prefix)
        self._is_outside = is_outside
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(name_of(path), []).append(path)

    def resolve(self, target: str, source: str) -> str | None:
        """The path that a link in the page `source` leads to, or None.

        A whole path as akw writes it wins, and then one from the top of Obsidian's vault, which may lead outside.
        """
        if not target:
            return source
        found = self._among_own(target, source)
        if not found or target.startswith(("./", "../")):
            return found
        is_whole = found.startswith(_OWN_FOLDERS) and folded(found) in (folded(target), folded(f"{target}.md"))
        return found if is_whole or not self._is_outside(target.lstrip("/")) else None

    def _among_own(self, target: str, source: str) -> str | None:
        """An exact path wins. Otherwise the shortest that ends so does, and one below the source's folder comes first.

        Failing that, the link may start above the vault. An alias is never a target.
        """
        folder = folded(posixpath.dirname(source))
        wanted = folded(target)
        is_relative = wanted.startswith(("./", "../"))
        is_anchored = is_relative or wanted.startswith("/")
        if is_anchored:
            wanted = posixpath.normpath(posixpath.join(folder, wanted)).lstrip("/")
        known = {folded(path): path for path in self._by_name.get(name_of(target), ())}
        for name in (wanted, f"{wanted}.md"):
            if name in known:
                return known[name]
            if is_anchored:
                continue
            ending_so = [path for path in known if path.endswith(f"/{name}")]
            if ending_so:
                nearest = min(ending_so, key=lambda path: (not path.startswith(f"{folder}/"), len(path), path))
                return known[nearest]
        below = self._from_above(wanted, is_relative=is_relative)
        return known.get(below) or known.get(f"{below}.md")

    def _from_above(self, wanted: str, *, is_relative: bool) -> str:
        """The path in the vault for a target that starts above it, or that climbs out of it and back in."""
        from_top = posixpath.normpath(posixpath.join(self._above, wanted)) if is_relative else wanted
        if self._above and from_top.startswith(self._above):
            return from_top.removeprefix(self._above)
        return wanted if is_relative else within_vault(wanted)
