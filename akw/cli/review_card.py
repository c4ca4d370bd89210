"""One item of `akw review` as a card that fits the terminal. What matters least for the decision gives way first."""

from collections.abc import Iterator
from typing import NamedTuple

import click

from akw.base.text import clean, count
from akw.cli import line_wrap, output, rule_text
from akw.markdown import links, syntax
from akw.review.inbox_item import Detail

_TITLE_COLUMNS = 70
_CLAIM, _AT_STAKE, _SUPPORT, _CONTEXT, _NEIGHBOURS, _PAGE = range(6)
_ADDED_FENCE = "+---"
_EVIDENCE = {
    "user": ("the user said so", "green"),
    "agent": ("an agent said so", "yellow"),
    "observed": ("observed by akw", "yellow"),
    "none": ("unsupported", "red"),
}


class _Part(NamedTuple):
    rank: int
    lines: list[str]
    share: int = 6
    """The most lines that it takes before every other part has had its turn."""
    least: int = 3
    """The fewest lines that are worth showing, with its gap or heading."""


def whole(shown: Detail, width: int) -> list[str]:
    """All of the card, with the whole diff."""
    lines = [line for part in _parts(shown, width) for line in part.lines]
    return [*lines, "", output.bold(_diff_heading(shown)), output.diff(shown.diff)]


def fitted(shown: Detail, width: int, room: int) -> list[str]:
    """The card in at most `room` lines. If it is cut short, its last line names the key that shows it all."""
    parts = [*_parts(shown, width), _diff(shown, width)]
    lines = [line for part in parts for line in part.lines]
    if len(lines) <= room:
        return lines
    kept = []
    for part, taken in zip(parts, _shares(parts, room - 1), strict=True):
        kept += part.lines[:taken]
        if 0 < taken < len(part.lines):
            kept[-1] = _marked_as_cut(kept[-1], width)
    return [*kept, output.dim(f"… {count(len(lines) - len(kept), 'more line')}: [v]iew all")]


def _marked_as_cut(line: str, width: int) -> str:
    plain = click.unstyle(output.printable(line))
    return line if plain.endswith("…") or line_wrap.width_of(plain) > width - 2 else f"{line} …"


def _shares(parts: list[_Part], room: int) -> list[int]:
    """How many lines each part gets. By rank, each first takes its share, and then what is left."""
    taken = [0] * len(parts)
    by_rank = sorted(enumerate(parts), key=lambda pair: pair[1].rank)
    turns = [(at, part.share) for at, part in by_rank] + [(at, len(part.lines)) for at, part in by_rank]
    for at, most in turns:
        part = parts[at]
        possible = min(most, len(part.lines), taken[at] + room - sum(taken))
        if possible >= min(part.least, len(part.lines)):
            taken[at] = possible
    return taken


def _parts(shown: Detail, width: int) -> Iterator[_Part]:
    """What stands above the diff: the claim, its evidence, any warnings, and its neighbours."""
    item = shown.item
    title = output.fitted(item.title, width)
    yield _Part(_CLAIM, [output.bold(title), *output.folded(_facts(shown), width).split("\n")], least=1)
    if shown.text.rstrip(".") != title:
        yield _Part(_CLAIM, ["", *_wrapped(shown.text, width)], share=9, least=2)
    if shown.more and item.is_a_draft:
        said = [line for line in shown.more.split("\n") if line.strip() and not syntax.FENCE.fullmatch(line)]
        yield _Part(_SUPPORT, ["", *(part for line in said for part in _wrapped(line, width, "  "))], share=7)
    for number, quotation in enumerate(shown.quotations):
        source = links.name_of(links.target_of(quotation.link))
        lines = [output.style(line, italic=True) for line in _wrapped(f"“{quotation.text}”", width, "  ")]
        lines.append("  " + output.dim(output.fitted(f"— {quotation.speaker}, {source}", width - 2)))
        yield _Part(_NEIGHBOURS if number else _SUPPORT, ["", *lines])
    for number, remark in enumerate(shown.turn):
        gap = [] if number else [""]
        lines = _wrapped(f"{remark.label}: “{remark.text}”", width, "  ")
        yield _Part(_CONTEXT, gap + lines, share=len(gap) + 3, least=len(gap) + 1)
    for warning in shown.warnings:
        yield _Part(_AT_STAKE, [output.style(line, fg="yellow") for line in _wrapped(warning, width)])
    for label, rule in (("Rule", item.rule), ("Offered rule", item.offer)):
        if rule:
            heading, *rest = rule_text.lines(label, rule)
            lines = ["", *map(output.bold, _wrapped(heading, width))]
            yield _Part(_AT_STAKE, lines, share=len(lines))  # All of it would be approved.
            yield _Part(_SUPPORT, [_cut(line, width) for line in rest], share=3)
    similar = [f"{output.tier(each.tier)} {output.fitted(each.claim, width - 24)}" for each in shown.similar]
    for heading, lines in (("Similar claims", similar), ("Related pages", related_pages(shown))):
        if lines:
            listed = output.folded("\n".join(output.sections({heading: lines})), width)
            yield _Part(_NEIGHBOURS, ["", *listed.split("\n")])


def related_pages(shown: Detail) -> list[str]:
    """The pages that a draft could go into, with the numbers by which to choose one."""
    return [
        f"{at}. {output.fitted(each.title, _TITLE_COLUMNS)} · {each.path}" for at, each in enumerate(shown.related, 1)
    ]


def _facts(shown: Detail) -> str:
    item = shown.item
    facts = [item.kind, item.project or "no project"]
    if item.imported_from:
        facts.append(f"from {clean(item.imported_from)}")
    elif item.is_a_draft:
        words, colour = _EVIDENCE[item.evidence]
        facts += [output.style(words, fg=colour), f"seen in {count(item.seen, 'session')}"]
    if item.personal:
        facts.append("personal")
    return " · ".join(facts)


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Plain text in lines that leave room for the mark of a cut. A word that is longer than a line is parted."""
    room = max(width - 2, 1)
    lines = line_wrap.fold(indent + " ".join(clean(text).split()), room).split("\n")
    return [part for line in lines for part in line_wrap.rows(line, width)]


def _diff_heading(shown: Detail) -> str:
    return "Changed since it was approved" if shown.is_revision else "Accepting would make this change"


def _diff(shown: Detail, width: int) -> _Part:
    """The diff. That of a draft repeats what the card says, so it is shown only where there is room to spare."""
    lines = [output.diff(_cut(line, width - 2)) for line in _telling_lines(shown)]
    if not lines:
        return _Part(_PAGE, [])
    heading = ["", output.bold(_diff_heading(shown))]
    if shown.item.is_a_draft:
        return _Part(_PAGE, heading + lines, share=0, least=4)
    return _Part(_SUPPORT, heading + lines, share=12)


def _telling_lines(shown: Detail) -> list[str]:
    """The diff's lines, less its first line numbers. Of a new page, only those of its body that hold words.

    A skill keeps its properties, since they say when it runs and what it may do.
    """
    lines = shown.diff.split("\n")[1:-1]
    del lines[1:2]
    if not shown.item.is_a_draft or shown.item.kind == "skill" or lines.count(_ADDED_FENCE) < 2:
        return lines
    closing = lines.index(_ADDED_FENCE, lines.index(_ADDED_FENCE) + 1)
    return [line for line in lines[closing + 1 :] if line != "+"]


def _cut(line: str, width: int) -> str:
    """A line of a diff or an example, ended between words if it is too long."""
    line = clean(line).expandtabs(4).replace("\n", " ")
    if line_wrap.width_of(line) <= width:
        return line
    if line.startswith(("+++ ", "--- ")):  # The end of a path says the most.
        return output.fitted(f"{line[:4]}…/{line.rpartition('/')[2]}", width)
    return line_wrap.rows(line_wrap.fold(line, width - 1).partition("\n")[0], width - 1)[0] + "…"
