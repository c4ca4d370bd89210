"""Which pages to take from the index. Callers describe them with a `PageFilter`, and only this module makes it SQL."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from akw.base import dates
from akw.index.parts import among, quoted

_LAST_DAY = "9999-12-31"
_NAMES_NO_PROJECT = "project || project_id = ''"


@dataclass(frozen=True)
class Operator:
    """A `tag:`, `path:` or `[property:value]` in a query."""

    field: str
    """One of "tag", "path" and "property"."""
    value: str
    key: str = ""
    """The property's name."""
    negated: bool = False


@dataclass(frozen=True)
class OfProject:
    """The pages of one project."""

    spellings: Collection[str]
    """In lower case, the names and ids by which a page may refer to it."""
    paths: Collection[str] = ()
    """Pages that belong to it without saying so."""
    or_unassigned: bool = False
    """Also take the pages that name no project."""
    exclusively: bool = False
    """Leave out a page that names other projects too. This is quick enough to test on every page."""

    def sql(self) -> str:
        """A condition on the index's `pages` table."""
        tests = [f"lower({column}) IN {among(self.spellings)}" for column in ("project", "project_id")]
        if not self.exclusively:
            in_a_list = f"(?i)(^|, )({'|'.join(map(_escaped, self.spellings))})(,|$)"
            tests.append(f"(contains(project, ',') AND regexp_matches(project, {quoted(in_a_list)}))")
        if self.paths:
            tests.append(f"path IN {among(self.paths)}")
        if self.or_unassigned:
            tests.append(_NAMES_NO_PROJECT)
        return _either(tests)


@dataclass(frozen=True, kw_only=True)
class PageFilter:
    """The pages that meet every condition that is given."""

    tiers: Collection[str] | None = None
    folder: str = ""
    """The start of the path."""
    paths: Collection[str] | None = None
    project: OfProject | None = None
    names_a_project: bool = False
    session: str | None = None
    except_session: str = ""
    since: str = ""
    until: str = ""
    """The first and the last day on the user's clock, as `YYYY-MM-DD`. A session needs a turn on one of the days."""
    during: dates.Span | None = None
    """Only sessions that have a turn between these two moments."""
    scripted: bool | None = None
    agent: str = ""
    file: str = ""
    """Only sessions that changed this file, or a file in this folder."""
    has_property: tuple[str, str] | None = None
    """A property's name and its whole value, in lower case."""
    lacks_property: str = ""
    property_start: str = ""
    """How the name of one of a page's properties starts, in lower case."""
    links_to: Collection[str] | None = None
    """Names as `links.name_of` gives them. A page must link to one of them."""
    pinned: bool = False
    in_succession: bool = False
    """Only pages that supersede another, or say that they are superseded."""
    operators: Sequence[Operator] = ()
    any_of: Sequence[PageFilter] = ()
    """A page must also pass one of these."""
    unless: PageFilter | None = None
    """A page that passes this is left out."""

    @property
    def span(self) -> dates.Span | None:
        """The time that it asks for, if any."""
        return dates.span_of(self.since, self.until) if self.since or self.until else self.during

    def sql(self) -> str:
        """A condition on the index's `pages` table."""
        return " AND ".join(self._tests()) or "true"

    def _tests(self) -> Iterator[str]:
        if self.tiers is not None:
            yield f"tier IN {among(self.tiers)}"
        if self.folder:
            yield f"starts_with(path, {quoted(self.folder)})"
        if self.paths is not None:
            yield f"path IN {among(self.paths)}" if self.paths else "false"
        if self.project:
            yield self.project.sql()
        if self.names_a_project:
            yield f"NOT ({_NAMES_NO_PROJECT})"
        if self.session is not None:
            yield f"session_id = {quoted(self.session)}"
        if self.except_session:
            yield f"session_id <> {quoted(self.except_session)}"
        if self.since or self.until:
            yield _within(dates.span_of(self.since, self.until), self.since, self.until or _LAST_DAY)
        if self.during:
            yield f"started <> '' AND {_within(self.during, *dates.days_of(self.during))}"
        if self.scripted is not None:
            yield "scripted" if self.scripted else "NOT scripted"
        if self.agent:
            yield f"lower(agent) = {quoted(self.agent.lower())}"
        if self.file:
            yield _changed(self.file)
        if self.has_property:
            name, value = self.has_property
            yield _any_in("properties", f"\n{name}\t{value}\n")
        if self.lacks_property:
            yield "NOT " + _any_in("properties", f"\n{self.lacks_property}\t")
        if self.property_start:
            yield _any_in("properties", f"\n{self.property_start}")
        if self.links_to is not None:
            yield _any_in("links", *(f"\n{name}\n" for name in self.links_to))
        if self.pinned:
            yield "pinned"
        if self.in_succession:
            yield "supersedes || superseded_by <> ''"
        yield from map(_operator_test, self.operators)
        if self.any_of:
            yield _either([f"({other.sql()})" for other in self.any_of])
        if self.unless:
            yield f"NOT ({self.unless.sql()})"


def has_minute_in(spans: Sequence[dates.Span]) -> str:
    """SQL for "has a turn, or is dated by a moment, in one of these spans"."""
    tests = [f"(m >= {quoted(start[:16])} AND m < {quoted(end[:16])})" for start, end in spans]
    return f"len(list_filter(string_split(minutes, ' '), lambda m: {_either(tests)})) > 0"


def _within(span: dates.Span, first_day: str, last_day: str) -> str:
    """SQL for "is of this time". A page that gives only its day has the same day in every zone."""
    return f"if(minutes = '', dated BETWEEN {quoted(first_day)} AND {quoted(last_day)}, {has_minute_in([span])})"


def _operator_test(wanted: Operator) -> str:
    value = wanted.value.lower()
    if wanted.field == "tag":
        tag = value.strip("#/")
        test = _any_in("tags", f"\n{tag}\n", f"\n{tag}/")
    elif wanted.field == "path":
        test = f"contains(lower(nfc_normalize(path)), nfc_normalize({quoted(value)}))"
    else:
        pattern = rf"\n{_escaped(wanted.key.lower())}\t"
        if value:  # It may stand anywhere in the property's value, as whole words.
            pattern += rf"(?:[^\n]*[^\n\pL\pN])?{_escaped(value)}(?:$|[^\pL\pN])"
        test = f"regexp_matches(properties, {quoted(pattern)})"
    return f"NOT ({test})" if wanted.negated else f"({test})"


def _changed(file: str) -> str:
    """SQL for "changed this file". A page lists files from its project's root, so either path may end the other."""
    name = file.lower().replace("\\", "/").removeprefix("./").rstrip("/")
    ends = [name]
    if re.match(r"/|[a-z]:/", name):  # An absolute path.
        folders = name.split("/")
        ends = ["/".join(folders[at:]) for at in range(len(folders))]
    return _any_in("files", f"/{name}\n", f"\n{name}/", *(f"\n{end}\n" for end in ends))


def _any_in(column: str, *texts: str) -> str:
    return _either([f"contains({column}, {quoted(text)})" for text in texts])


def _either(tests: list[str]) -> str:
    return f"({' OR '.join(tests) or 'false'})"


def _escaped(text: str) -> str:
    """A text as a literal in one of DuckDB's regular expressions, with its white space collapsed."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
