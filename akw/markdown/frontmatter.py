"""A page's properties: finding the block, reading it however it was saved, and changing it in place.

Flat properties, as Obsidian writes them, are read line by line, which is several times quicker than YAML.
Anything else goes to the YAML parser, and if that refuses it, the line reader's best guess stands.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from akw.base.errors import Invalid
from akw.markdown import yaml_limits

MAX_CHARS = 1_000_000

Properties = dict[str, object]
"""Values are strings, or lists and maps of them."""

_OPENING = re.compile(r"(?:[ \t]*(?:\r\n|\n|\r)){0,3}---[ \t]*(?:\r\n|\n|\r)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_KEY = re.compile(r"""("[^"]{1,200}"|'[^']{1,200}'|[^\W][^:#\r\n]{0,200}?)[ \t]*:(?:[ \t\xa0]+|(?=[\r\n])|$)""")
_ITEM = re.compile(r"( *)- +")
_PLAIN = re.compile(r"\w(?:[^:#]|:(?=\S)|(?<=\S)#)*+")
_SAFE_PLAIN = re.compile(r"[^\W\d_][\w ./()+-]*(?<! )|\d{4}-\d\d-\d\d")
_NOT_STRINGS = frozenset("true false yes no on off y n null".split())


@dataclass(frozen=True)
class Block:
    """Where the properties are in a page's text."""

    start: int
    end: int
    body: int
    closed: bool = True


def locate(text: str) -> Block | None:
    """The properties' place. A block that is never closed ends at the first line that is not a property."""
    if not (opening := _OPENING.match(text)):
        return None
    start = end = opening.end()
    closing = _CLOSING.search(text, start)
    for line in _LINE.finditer(text, start, closing.start() if closing else len(text)):
        if _KEY.match(line[0]) or (end > start and line[0].strip() and line[0].startswith((" ", "\t", "- "))):
            end = line.end()
        elif not closing:
            break
        elif line[0].strip() and line[0][0] not in "# \t":
            # Either odd YAML, or prose that runs on to a later horizontal rule.
            if _is_mapping(text[start : closing.start()]) or re.match(r"[\w-]+:", line[0]):
                end = closing.start()
            elif end == start or re.search(r"\n\r?\n", text[end - 1 : line.start()]):
                closing = None
            break
    if closing:
        return Block(start, closing.start(), closing.end())
    return Block(start, end, end, closed=False) if end > start else None


def read(block: str) -> tuple[Properties, str]:
    """The properties in a block, and what is wrong with its YAML, if anything. Raises past the limits."""
    if len(block) > MAX_CHARS:
        raise Invalid(f"it is longer than {MAX_CHARS:,} characters")
    guess, exact = _read_lines(block)
    if exact:
        return guess, ""
    try:
        value = yaml_limits.load_strings(block)
    except yaml_limits.Malformed as error:
        return guess, error.message
    if isinstance(value, dict):
        return value, ""
    return guess, "it is not a list of keys and values" if value else ""


def render(properties: Mapping[str, object]) -> str:
    """A whole block. Properties that are None are left out."""
    return "---\n" + "".join(_render(key, value) for key, value in properties.items() if value is not None) + "---\n"


def set_properties(text: str, changes: Mapping[str, object], newline: str = "\n") -> str:
    """`text` with these properties set, or removed where the value is None. Nothing else changes."""
    block = locate(text)
    if block is None:
        return render(changes).replace("\n", newline) + text if any(v is not None for v in changes.values()) else text
    old = text[block.start : block.end]
    lines = _LINE.findall(old if not old or old[-1] in "\r\n" else old + newline)
    for key, value in changes.items():
        new = "" if value is None else _render(key, value)
        spans = _spans(lines, key)
        for first, last in reversed(spans):
            comment = re.search(r"""^[^#"']*?(?:"[^"]*"|'[^']*')?([ \t]+#[^\r\n]*)""", lines[first])
            kept = new.replace("\n", f"{comment[1]}\n", 1) if comment else new
            lines[first:last] = [kept.replace("\n", newline)] if kept and first == spans[-1][0] else []
        if not spans and new:
            lines.append(new.replace("\n", newline))
    edited = "".join(lines)
    expected = {**read(old)[0], **read(render(changes)[4:-4])[0]}
    if read(edited)[0] != {key: value for key, value in expected.items() if changes.get(key, "") is not None}:
        raise Invalid(
            f"The property {', '.join(changes)} cannot be changed without disturbing the others.",
            hint="Write the page's properties one to a line, then try again.",
        )
    return text[: block.start] + edited + ("" if block.closed else "---" + newline) + text[block.end :]


def with_body(text: str, body: str, newline: str = "\n") -> str:
    head = text[: block.body] if (block := locate(text)) else ""
    return head + ("" if head[-1:] in "\r\n" else newline) + body.replace("\n", newline)


def _is_mapping(block: str) -> bool:
    try:
        return len(block) <= MAX_CHARS and isinstance(yaml_limits.load_strings(block), dict)
    except yaml_limits.Malformed:
        return False
    except Invalid:
        return True


def _read_lines(block: str) -> tuple[Properties, bool]:
    """The properties that can be seen line by line, and whether YAML would certainly agree."""
    values: Properties = {}
    exact, key, indent = True, "", None
    for line in block.replace("\r\n", "\n").replace("\r", "\n").split("\n"):
        exact = exact and line.isprintable()
        if not line.strip() or line[0] == "#":
            continue
        if match := _KEY.match(line):
            key, indent = match[1].strip("\"'"), None
            values[key], certain = _value(line[match.end() :].strip())
            exact = exact and certain and key == match[1]
            if match.end() < len(line.rstrip()):
                indent = "closed"
        elif (match := _ITEM.match(line.expandtabs())) and key and indent != "closed":
            item, certain = _scalar(line.expandtabs()[match.end() :].strip())
            items = values[key]
            values[key] = items = items if isinstance(items, list) else []
            items.append(item)
            exact = exact and certain and indent in (None, match[1])
            indent = match[1]
        else:
            exact = False
            if line[0] in " \t" and isinstance(earlier := values.get(key), str) and len(earlier) < 10_000:
                values[key] = f"{earlier.strip('|>-')} {line.strip()}".strip()
            elif match := re.match(r"([\w-]+):(\S.*)", line):
                key = match[1]
                values[key] = _value(match[2].strip())[0]
    return values, exact


def _value(text: str) -> tuple[object, bool]:
    if text.startswith("[") and text.endswith("]") and not text.startswith("[["):
        inner = text[1:-1].strip()
        items = [_scalar(item.strip())[0] for item in inner.split(",") if item.strip()]
        return items, not inner or bool(re.fullmatch(r"\w[\w ./-]*+(?:, ?\w[\w ./-]*+)*+", inner))
    return _scalar(text)


def _scalar(text: str) -> tuple[str, bool]:
    if len(text) > 1 and text[0] == text[-1] == '"':
        try:
            return json.loads(text), "\\u" not in text
        except ValueError:
            return text[1:-1], False
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1].replace("''", "'"), "'" not in text[1:-1]
    return text, not text or bool(_PLAIN.fullmatch(text))


def _render(key: str, value: object) -> str:
    name = key if re.fullmatch(r"\w[\w -]*(?<! )", key) else _render_scalar(key)
    if isinstance(value, list | tuple) and value:
        return f"{name}:\n" + "".join(f"  - {_render_scalar(item)}\n" for item in value)
    return f"{name}: {_render_scalar(value)}\n"


def _render_scalar(value: object) -> str:
    """Plain where every YAML reader would take it as this string; otherwise JSON, which is also YAML."""
    if isinstance(value, str) and _SAFE_PLAIN.fullmatch(value) and value.lower() not in _NOT_STRINGS:
        return value
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _spans(lines: list[str], key: str) -> list[tuple[int, int]]:
    """The first line of each property named `key`, and the line after its value."""
    spans = []
    for first, line in enumerate(lines):
        if (match := _KEY.match(line)) and match[1].strip("\"'") == key:
            last = first + 1
            for number in range(first + 1, len(lines)):
                if _KEY.match(lines[number]):
                    break
                if lines[number].strip() and not lines[number].startswith("#"):
                    last = number + 1
            spans.append((first, last))
    return spans
