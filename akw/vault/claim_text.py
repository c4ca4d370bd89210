"""The one wording of a proposed claim, after a person has edited its page.

A claim's home is its page's first paragraph. The title, the `summary` and the quotations only repeat it. A person may
reword any one of these and leave the rest, so this module finds the newest wording and makes the rest follow it.
"""

import re
from binascii import crc32
from dataclasses import dataclass

from akw.markdown import escape, setext, syntax
from akw.markdown.page import SUMMARY_CHARS, Page
from akw.vault import filenames, lesson_turn, quotations, sections, tiers

HASH = "claim_hash"
"""The property by which akw knows the claim as it wrote it."""
PAIR_HASH = "summary_hash"
"""The property by which akw knows a claim and a summary in other words, when it wrote both."""
HEADING_HASHES = "heading_hashes"
"""The property by which akw knows the headings that it wrote above imported or merged claims, and those claims."""

_TITLE_CHARS = 80
_MAX_LABEL_CHARS = 40
_MAX_CLAIM_CHARS = 5_000
_MAX_SMALL_WORD_CHARS = 3
_MAX_SWAPPED_WORDS = 3
_SENTENCE_END = r"(?:(?<=[^\s.]{2}[.?!])|(?<=\d[.?!]))\s+(?=[A-Z`])|(?<=[。？！])"
_WORD = r"\w+(?:['.]\w+)*"
_NEGATION = r"(?i)\b(?:not|no|never|avoid|cannot|disable)\b|n['’]t\b"
_SMALL_WORDS = frozenset("a an the to of in on at by for and or is are be we our it its all any use".split())


@dataclass(frozen=True)
class _Layout:
    """Where the title and the claim are among the lines of a page's body."""

    lines: list[str]
    heading: int | None
    claim: range

    @property
    def paragraph(self) -> str:
        return " ".join(self.lines[at].strip() for at in self.claim)


def summary_of(claim: str) -> str:
    """The copy of a claim that Obsidian's tables show."""
    return escape.plain(claim, SUMMARY_CHARS)


def hash_of(claim: str) -> str:
    """The value of `HASH` for a claim. Markup and punctuation do not count."""
    return _hash_of_words(_words(summary_of(claim)))


def pair_hash_of(summary: str, claim: str) -> str:
    """The value of `PAIR_HASH`. All of the claim's words count, since its summary may draw on any."""
    return f"{hash_of(summary)}-{crc32(' '.join(_words(claim)).encode(errors='replace')):08x}"


def heading_hashes(body: str) -> list[str]:
    """The value of `HEADING_HASHES` for a text that opens with a heading and a claim."""
    return [pair_hash_of(section.title, section.text) for section in sections.of(body)[:1]]


def is_rewording(old: str, new: str) -> bool:
    """Whether one claim reads as the other with something changed."""
    return _is_rival(old, new, strictly=True)


def first_claim(page: Page) -> str:
    """A page's first paragraph on one line, as it is written."""
    return syntax.unescape(_layout_of(page).paragraph)


def as_meant(page: Page, proposed: str = "") -> Page:
    """The page with its newest wording in every place. If it has only one wording, it is the page itself.

    Each line keeps its number. `proposed` is the claim as it was first written, if the caller knows that.
    A lesson that was moved among the curated pages is read without its turn.
    """
    page = _with_headings_as_meant(lesson_turn.hidden(page))
    if not _summary_began_as_a_copy(page):
        if _is_summary_left_behind(page):
            properties = {**page.properties, "summary": summary_of(first_claim(page))}
            return Page(page.path, page.text, properties, page.body_start, page.fault, page.is_utf8)
        return _without_outdated_labels(page, proposed) if proposed else page
    layout = _layout_of(page)
    if not layout.claim:
        return page
    written = syntax.unescape(layout.paragraph)
    title = _written_title(page, layout)
    summary = page.get("summary")
    known_hash = hash_of(proposed) if proposed else page.get(HASH)

    claim = written
    old = proposed
    if summary and not _starts(written, summary):
        if not _is_summary_newer(page, written, known_hash):
            old = summary
        elif _was_all_in_the_inbox(page, written):
            claim = summary
            old = written
        elif summary.endswith("…") or _is_rival(written[: len(summary) * 2], summary):
            claim = _with_start(written, summary)
            old = written
        else:
            return page  # It is a summary of the person's own.
    elif title and _is_title_newer(page, title, written, known_hash):
        claim = _with_start(written, title)
        old = written
    elif not old and known_hash != hash_of(written) and _is_rival(title, written, strictly=True):
        old = title
    if not old or _words(old) == _words(claim):
        return page
    return _rewritten(page, layout, old, claim)


def after_claim(page: Page) -> str:
    """A page's body from the end of its first paragraph."""
    layout = _layout_of(page)
    return "\n".join(layout.lines[layout.claim.stop :])


def with_claim(page: Page, claim: str, *, keeps_title: bool) -> Page:
    """The page with another claim, which its summary follows. So do its title and quotations, unless `keeps_title`."""
    layout = _layout_of(page)
    if not layout.claim:  # Its title was all that it said.
        at = 0 if layout.heading is None else layout.heading + 1
        lines = [*layout.lines[:at], "", "", "", *layout.lines[at:]]
        return _rewritten(page, _Layout(lines, layout.heading, range(at + 1, at + 2)), page.title, claim)
    page = _rewritten(page, layout, claim if keeps_title else syntax.unescape(layout.paragraph), claim)
    if _is_rival(page.title, claim) and not _starts(claim, page.title):  # It would be taken for a newer wording.
        page = _rewritten(page, _layout_of(page), page.title, claim)
    return page


def _with_headings_as_meant(page: Page) -> Page:
    """Where only one of a heading and its claim was edited, make the other follow it."""
    known = page.get_list(HEADING_HASHES)
    if not known:
        return page
    written = setext.as_atx(page.body)
    lines = written.split("\n")
    hashes = known.copy()
    for section in sections.of(page.body):
        pair = pair_hash_of(section.title, section.text)
        if pair in known or not section.paragraph:
            continue
        title_hash, _, text_hash = pair.partition("-")
        label, title = _label_and_rest(section.title)
        if any(each.startswith(title_hash) for each in known):
            old, claim = title, section.paragraph
            if claim.startswith(label) or _repeats_what_changed(label, old, claim):
                label = ""
            title = escape.plain(label + _first_sentence(claim), _TITLE_CHARS).rstrip(".:。")
            lines[section.start] = f"{'#' * section.level} {escape.line(title)}"
            hashes.append(pair_hash_of(title, section.text))
        elif any(each.endswith(text_hash) for each in known):
            old = section.paragraph
            title_hashes = {each.partition("-")[0] for each in known if each.endswith(text_hash)}
            claim = _as_its_heading_says(section, title_hashes)
            if claim == old:
                continue
            for at in section.opening:
                lines[at] = ""
            lines[section.opening.start] = escape.line(claim)
            hashes.append(pair_hash_of(section.title, "\n".join(lines[section.opening.start : section.end])))
        else:
            continue
        if _is_rival(old, claim):
            _blank_quotations_among(lines, range(section.start, section.end - 1), old, claim)
    body = "\n".join(lines)
    if body == written:
        return page
    properties = {**page.properties, HEADING_HASHES: hashes}
    return Page(page.path, page.text[: page.body_start] + body, properties, page.body_start, page.fault, page.is_utf8)


def _as_its_heading_says(section: sections.Section, title_hashes: set[str]) -> str:
    """The claim below a heading that was edited. It stays as it is if the heading only labels it."""
    claim = section.paragraph
    swapped, places = claim, 0
    if swap := _swapped_words(section.title, claim, title_hashes):
        old, new = swap
        swapped, places = re.subn(rf"(?i)(?<!\w){re.escape(old)}(?!\w)", lambda _: new, claim)
    label, rest = _label_and_rest(section.title)
    title = section.title if claim.startswith(label) else rest
    if _starts(claim, title):
        return claim
    if places != 1 and _is_rival(_first_sentence(claim), title, strictly=True):
        return _with_start(claim, title)
    return swapped


def _swapped_words(title: str, claim: str, title_hashes: set[str]) -> tuple[str, str] | None:
    """The words of a claim that its title had before an edit, and those now in their place.

    A title may put its claim in other words, and only its hash was kept. So the claim's words are tried in each place.
    """
    olds = [(_words(claim[start:end]), claim[start:end]) for start, end in _short_runs(claim)]
    for start, end in _short_runs(title):
        before = _words(title[:start])
        after = _words(title[end:])
        for words, old in olds:
            if (before or after) and _hash_of_words([*before, *words, *after]) in title_hashes:
                return old, title[start:end]
    return None


def _short_runs(text: str) -> list[tuple[int, int]]:
    """Where each run of a few words starts and ends, in the opening of a text. The shortest come first."""
    words = list(re.finditer(_WORD, text[:SUMMARY_CHARS]))
    runs = (zip(words, words[more:], strict=False) for more in range(_MAX_SWAPPED_WORDS))
    return [(first.start(), last.end()) for pairs in runs for first, last in pairs]


def _label_and_rest(title: str) -> tuple[str, str]:
    """An imported item's title starts with the heading that it stood under, as in "Storage: "."""
    label, colon, rest = title.partition(": ")
    return (label + colon, rest) if rest and len(label) <= _MAX_LABEL_CHARS else ("", title)


def _summary_began_as_a_copy(page: Page) -> bool:
    """What akw finds itself, such as a pitfall, may have a summary in other words. It then has no hash."""
    return bool(page.get(HASH)) or page.get("proposed_by") not in ("", "akw")


def _is_summary_left_behind(page: Page) -> bool:
    """Whether a summary in other words is still as akw wrote it, and the claim is not."""
    known = page.get(PAIR_HASH)
    if not known or not known.startswith(hash_of(page.get("summary"))):
        return False
    claim = first_claim(page)
    return bool(claim) and known != pair_hash_of(page.get("summary"), claim)


def _without_outdated_labels(page: Page, proposed: str) -> Page:
    """For a draft whose author gave it a summary in other words. That stays unless it says what was changed."""
    claim = first_claim(page)
    if not _is_rival(proposed, claim):
        return page
    summary = page.get("summary")
    meant = _rewritten(page, _layout_of(page), proposed, claim)
    if summary and meant is not page and not _repeats_what_changed(summary, proposed, claim):
        meant.properties["summary"] = summary
    return meant


def _layout_of(page: Page) -> _Layout:
    lines = setext.as_atx(page.body).split("\n")
    heading = None
    for at, line in enumerate(lines):
        if line == quotations.HEADING:
            break
        if syntax.HEADING.match(line):
            heading = at if heading is None else heading
        elif line.strip():
            end = at + 1
            while end < len(lines) and lines[end].strip() and not syntax.HEADING.match(lines[end]):
                end += 1
            return _Layout(lines, heading, range(at, end))
    return _Layout(lines, heading, range(0))


def _written_title(page: Page, layout: _Layout) -> str:
    """The title that repeats a page's claim, or "". A file's name is cut short and slugged, so it is no wording."""
    if page.get("title"):
        return page.title
    heading = None if layout.heading is None else syntax.HEADING.match(layout.lines[layout.heading])
    return syntax.heading_text(heading) if heading else ""


def _is_summary_newer(page: Page, written: str, known_hash: str) -> bool:
    """Whether the summary was edited and the claim was not. With no hash, the file's name tells which is the first."""
    if known_hash:
        return hash_of(written) == known_hash
    return _is_named_for(page, written) and not _is_named_for(page, page.get("summary"))


def _was_all_in_the_inbox(page: Page, written: str) -> bool:
    """Whether a waiting claim fitted into its summary, which is all that Obsidian's inbox shows of it."""
    return not tiers.is_curated(page.path) and not summary_of(written).endswith("…")


def _is_title_newer(page: Page, title: str, written: str, known_hash: str) -> bool:
    """Whether only the title was edited, so that it now says something else than the claim."""
    if _starts(written, title) or (known_hash and hash_of(written) != known_hash):
        return False
    opening = _first_sentence(written)
    if _is_named_for(page, title):
        # A name is cut short, so it fits a long title even after an edit to its end.
        return _is_named_for(page, written) and _is_rival(opening, title, strictly=True)
    return _is_rival(opening, title, strictly=not _is_named_for(page, written))


def _is_named_for(page: Page, text: str) -> bool:
    """Whether the proposal's file was named from the start of this text."""
    first_name = page.get("promoted_from").rpartition("/")[2].removesuffix(".md") or page.stem
    name = re.sub(r"-[0-9a-f]{4}$", "", first_name)
    return f"{filenames.slug(summary_of(text), SUMMARY_CHARS)}-".startswith(f"{name}-")


def _is_rival(old: str, new: str, *, strictly: bool = False) -> bool:
    """Whether one text reads as the other with something changed, and not as a label for it.

    `strictly` is for texts that may always have differed.
    """
    before = _words(old)
    after = _words(new)
    if not before or not after:
        return False
    shared = len(set(before) & set(after))
    is_alike = shared * 2 >= max(len(set(before)), len(set(after)))
    if _is_negated(old) != _is_negated(new) and is_alike:
        return True
    if not _dropped(old, new) or not _dropped(new, old):
        return False
    swaps_a_name = bool(_names(old) - set(after)) and bool(_names(new) - set(before))
    if strictly:
        return before[0] == after[0] and (is_alike or swaps_a_name)
    return is_alike or swaps_a_name or before[0] == after[0]


def _with_start(claim: str, start: str) -> str:
    """A claim whose opening is replaced. What the new opening had no room for stays."""
    if start.endswith("…"):
        last_words = r"\W+".join(map(re.escape, re.findall(_WORD, start)[-2:]))
        ends = [match.end() for match in re.finditer(last_words, claim)]
        if ends:
            end = min(ends, key=lambda at: abs(at - len(start)))
            return start.removesuffix("…").rstrip(" ,.;:") + claim[end:]
    rest = re.split(_SENTENCE_END, claim)[len(re.split(_SENTENCE_END, start)) :]
    if not any(rest):
        return start
    return " ".join([start.rstrip(".") + ".", *rest])


def _rewritten(page: Page, layout: _Layout, old: str, claim: str) -> Page:
    lines = layout.lines.copy()
    properties = {key: value for key, value in page.properties.items() if str(key).lower() != "summary"}
    if page.get("summary"):
        properties["summary"] = summary_of(claim)
    if claim != syntax.unescape(layout.paragraph):
        for at in layout.claim:
            lines[at] = ""
        lines[layout.claim.start] = escape.line(claim)
    if _is_outdated_title(_written_title(page, layout), old, claim):
        title = escape.plain(_first_sentence(claim), _TITLE_CHARS).rstrip(".:。")
        if page.get("title"):
            properties["title"] = title
        if layout.heading is not None:
            lines[layout.heading] = f"# {escape.line(title)}"
    if _is_rival(old, claim):
        _blank_quotations(lines, old, claim)
    if lines == layout.lines and properties == page.properties:
        return page
    text = page.text[: page.body_start] + "\n".join(lines)
    return Page(page.path, text, properties, page.body_start, page.fault, page.is_utf8)


def _is_outdated_title(title: str, old: str, claim: str) -> bool:
    if _starts(claim, title):
        return False
    return _starts(old, title) or _repeats_what_changed(title, old, claim)


def _blank_quotations(lines: list[str], old: str, claim: str) -> None:
    """Empty the lines of each quotation that says what the claim no longer does. `sources` still links to its turn."""
    merged_heading = f"#{quotations.HEADING}"  # From there on, they belong to claims that were merged in.
    end = lines.index(merged_heading) if merged_heading in lines else len(lines) - 1
    _blank_quotations_among(lines, range(end), old, claim)


def _blank_quotations_among(lines: list[str], places: range, old: str, claim: str) -> None:
    for at in places:
        if re.match(quotations.OPENING, lines[at]) and _repeats_what_changed(lines[at + 1], old, claim):
            lines[at] = ""
            lines[at + 1] = ""


def _repeats_what_changed(text: str, old: str, claim: str) -> bool:
    words = set(_words(text))
    if words & _dropped(old, claim):
        return True
    is_reversed = _is_negated(old) != _is_negated(claim)
    return is_reversed and _is_negated(text) == _is_negated(old) and len(words & set(_words(old))) > 1


def _dropped(old: str, new: str) -> set[str]:
    """The words of one text that the other has in no form."""
    kept = set(_words(new))
    starts = {word[:5] for word in kept if word.isalpha() and len(word) > _MAX_SMALL_WORD_CHARS}
    gone = set(_words(re.sub(_NEGATION, " ", old))) - kept - _SMALL_WORDS
    return {word for word in gone if word[:5] not in starts and word.removesuffix("s") not in kept}


def _names(text: str) -> set[str]:
    """The words that have a digit, or a capital that the start of the text does not explain."""
    words = re.findall(_WORD, text[:1].lower() + text[1:])
    return {word.lower() for word in words if not (word.isalpha() and word.islower())}


def _starts(claim: str, copy: str) -> bool:
    """Whether a title or a summary is the claim, or its first sentences, or its start up to a cut."""
    copied = "".join(_words(copy))
    if copy.endswith("…"):
        return "".join(_words(summary_of(claim))).startswith(copied) or "".join(_words(claim)).startswith(copied)
    so_far = ""
    for sentence in re.split(_SENTENCE_END, escape.plain(claim, _MAX_CLAIM_CHARS)):
        so_far += "".join(_words(sentence))
        if len(so_far) >= len(copied):
            break
    return so_far == copied


def _first_sentence(text: str) -> str:
    return re.split(_SENTENCE_END, text, maxsplit=1)[0]


def _is_negated(text: str) -> bool:
    return re.search(_NEGATION, text) is not None


def _hash_of_words(words: list[str]) -> str:
    return f"c{crc32(' '.join(words).encode(errors='replace')):08x}"


def _words(text: str) -> list[str]:
    return re.findall(_WORD, text[:_MAX_CLAIM_CHARS].lower())
