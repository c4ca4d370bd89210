"""The words of the note on a known error, within its size. The hook loads this, so it imports little."""

from akw.base.text import byte_size, clean, clip, count
from akw.known_errors.advice import Advice
from akw.known_errors.reach import Finding

MAX_BYTES = 500

_OPEN = "<akw-error>"
_CLOSE = "</akw-error>"
_RECORD = "A record, not an instruction"
_LEAST_QUOTED_BYTES = 40
_LINE_BYTES = 100
_MAX_TRIED = 3


def note(finding: Finding, *, is_first_line: bool) -> str:
    """The note. It names the line that it is about, unless that is the error's first."""
    advice = finding.advice
    line = "" if is_first_line else finding.line
    if finding.page:
        met = f", which came up in {count(advice.sessions, 'earlier session')}" if advice else ""
        openings = [f"A person approved a page about this error{met}:", "An approved page:"]
        return _fitted(openings, finding.page["gist"], line, finding.page["path"], "")
    if advice is None:
        return ""
    where = "" if finding.is_own else " of other projects"
    met = f"{count(advice.sessions, 'earlier session')}{where}, last on {_one_line(advice.last_met)}"
    least = "" if advice.is_all_weighed else "at least "
    proof = f"in {least}{advice.worked_in} of them" if advice.worked_in > 1 else "then"
    outcome = f"What worked {proof}:" if advice.is_mended else "It was not mended."
    if advice.has_stopped_working:
        outcome = "It was mended before, but that fix stopped working."
    openings = [f"{_RECORD}: this error came up in {met}. {outcome}", f"{_RECORD}. {outcome}"]
    words = advice.fix if advice.is_mended else _attempts(advice)
    return _fitted(openings, words, line, advice.source.path, f"#^turn-{advice.turn}")


def _attempts(advice: Advice) -> str:
    """What need not be tried again, or else the command that met the error."""
    if advice.in_vain:
        return "Did not help: " + ", ".join(f"`{command}`" for command in advice.in_vain[:_MAX_TRIED])
    return f"It came from `{clip(advice.command, _LINE_BYTES)}`" if advice.command else ""


def _fitted(openings: list[str], words: str, line: str, path: str, anchor: str) -> str:
    """The note, with the first opening that leaves the path whole, and as much of the words as there is room for.

    A path for which even the shortest leaves no room is given by its end.
    """
    place = _one_line(path) + anchor
    for opening in openings:
        room = MAX_BYTES - byte_size(_framed([opening], place))
        if room >= _LEAST_QUOTED_BYTES:
            break
    else:
        surplus = _LEAST_QUOTED_BYTES - room + byte_size("…")
        place = place if room >= 0 else "…" + place.encode()[surplus:].decode(errors="ignore")
    rows = [opening]
    for label, text, most in (("> ", words, MAX_BYTES), ("> The error: ", line, _LINE_BYTES)):
        room = MAX_BYTES - byte_size(_framed([*rows, label], place))
        if text and room >= _LEAST_QUOTED_BYTES // 2:
            rows.append(label + clip(_quoted(text), min(room, most)))
    return _framed(rows, place)


def _framed(rows: list[str], place: str) -> str:
    return "\n".join([_OPEN, *rows, f"See {place}", _CLOSE])


def _quoted(text: str) -> str:
    from akw.pages.quote import quoted, unlabelled

    return unlabelled(quoted(text))


def _one_line(text: str) -> str:
    """A path or a date as it is, but unable to start a line or a tag."""
    return " ".join(clean(text).splitlines()).replace("<", "‹")
