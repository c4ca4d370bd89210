"""A page's properties: finding their block, reading it, and changing it in place.

python-frontmatter reads the block, with every value kept as the text that was written. It takes as long to load as a
hook takes to run, so it is imported only when a block is read. Its own split of a page gives no positions and misses
a block that is never closed, so `locate` finds the block.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from akw.base.errors import Invalid
from akw.markdown import yaml_limits

MAX_CHARS = 1_000_000
_MAX_CONTINUED_CHARS = 10_000

Properties = dict[str, object]
"""Values are strings, or lists and maps of them."""

_OPENING = re.compile(r"(?:[ \t]*(?:\r\n|\n|\r)){0,3}---[ \t]*(?:\r\n|\n|\r)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_KEY = re.compile(r"""("[^"]{1,200}"|'[^']{1,200}'|[^\W][^:#\r\n]{0,200}?)[ \t]*:(?:[ \t\xa0]+|(?=[\r\n])|$)""")
_TIGHT_KEY = re.compile(r"([\w-]+):(?=\S)")
_ITEM = re.compile(r"\s*-\s+")
_FLOW_ITEM = re.compile(r"""(?:"[^"]*"|'[^']*')(?= *(?:,|$))|[^,\s][^,]*""")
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
    try:
        value = _load(block)
    except yaml_limits.Malformed as error:
        return _recover(block), error.message
    if isinstance(value, dict):
        return value, ""
    return _recover(block), "it is not a list of keys and values" if value else ""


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
        return len(block) <= MAX_CHARS and isinstance(_load(block), dict)
    except yaml_limits.Malformed:
        return False
    except Invalid:
        return True


def _load(block: str) -> object:
    """The YAML's value. The base loader makes every scalar a string, so `007` and `no` stay what they look like."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    if yaml_limits.may_be_past_limits(block):
        yaml_limits.check_limits(block)
    try:
        return YAMLHandler().load(block, Loader=yaml_limits.text_loader())
    except (yaml.YAMLError, UnicodeError) as error:
        raise yaml_limits.malformed(error) from None


def _recover(block: str) -> Properties:
    """What a person meant by a block that YAML refuses, such as `summary: Fix: this`, read one line at a time."""
    values: Properties = {}
    key = beside_key = ""
    for line in re.split(r"[\r\n]+", block):
        if not line.strip() or line.startswith("#"):
            continue
        earlier = values.get(key)
        item = _ITEM.match(line)
        if match := _KEY.match(line) or _TIGHT_KEY.match(line):
            key = match[1].strip("\"'")
            beside_key = line[match.end() :].strip()
            values[key] = _recover_value(beside_key)
        elif item and isinstance(earlier, list):
            earlier.append(_unquoted(line[item.end() :]))
        elif item and key and not beside_key:
            values[key] = [_unquoted(line[item.end() :])]
        elif line[0] in " \t" and isinstance(earlier, str) and len(earlier) < _MAX_CONTINUED_CHARS:
            values[key] = f"{earlier.strip('|>-')} {line.strip()}".strip()
    return values


def _recover_value(text: str) -> str | list[str]:
    """A `[list]` of text, or else one text. `[[A link]]` is no list."""
    if not text.startswith("[") or not text.endswith("]") or text.startswith("[["):
        return _unquoted(text)
    return [_unquoted(item) for item in _FLOW_ITEM.findall(text[1:-1])]


def _unquoted(text: str) -> str:
    """The text inside its quotes, if it has any. Escapes are read as JSON's, unless they are not, as in a path."""
    text = text.strip()
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'":
        return text
    if text[0] == "'":
        return text[1:-1].replace("''", "'")
    try:
        return str(json.loads(text))
    except ValueError:
        return text[1:-1]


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
