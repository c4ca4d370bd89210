"""Which pages a search may return, as an SQL condition on the index's pages."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from akw.index.parts import among, quoted
from akw.vault import tiers


@dataclass(frozen=True)
class Filter:
    field: str
    """tag, path or property."""
    value: str
    key: str = ""
    negated: bool = False


@dataclass(frozen=True)
class Narrowing:
    among: Collection[str] = tiers.SEARCHED_BY_DEFAULT
    under: str = ""
    project: str = ""
    since: str = ""
    until: str = ""
    agent: str = ""
    file: str = ""
    """Only sessions that changed this file, or a file in this folder."""

    @property
    def is_a_query(self) -> bool:
        """Whether it is worth listing its pages when there are no words."""
        return any((self.project, self.since, self.until, self.agent, self.file))


def condition(narrowing: Narrowing, filters: list[Filter]) -> str:
    """All but the project, which takes the journal to know."""
    tests = [f"tier IN {among(narrowing.among)}", *map(_filter, filters)]
    for value, test in (
        (narrowing.under, "starts_with(path, {})"),
        (narrowing.since, "date >= {}"),
        (narrowing.until, "date <= {}"),
        (narrowing.agent.lower(), "lower(agent) = {}"),
    ):
        if value:
            tests.append(test.format(quoted(value)))
    if narrowing.file:
        tests.append(_changed(narrowing.file))
    return " AND ".join(tests)


def named_for(spellings: Collection[str]) -> str:
    """Pages that name this project alone. It is quick enough to test on every page."""
    return f"(lower(project) IN {among(spellings)} OR lower(project_id) IN {among(spellings)})"


def of_project(spellings: Collection[str], paths: Collection[str] = ()) -> str:
    """Also those that name it among others, and `paths`, which belong to it without saying so."""
    listed = quoted(f"(?i)(^|, )({'|'.join(map(_escaped, spellings))})(,|$)")
    tests = [named_for(spellings), f"(contains(project, ',') AND regexp_matches(project, {listed}))"]
    return f"({' OR '.join([*tests, f'path IN {among(paths)}'] if paths else tests)})"


def _filter(wanted: Filter) -> str:
    value = wanted.value.lower()
    if wanted.field == "tag":
        tag = value.strip("#/")
        test = _any_in("tags", f"\n{tag}\n", f"\n{tag}/")
    elif wanted.field == "path":
        test = f"contains(lower(nfc_normalize(path)), nfc_normalize({quoted(value)}))"
    else:
        within = rf"(?:[^\n]*[^\n\pL\pN])?{_escaped(value)}(?:$|[^\pL\pN])" if value else ""
        test = "regexp_matches(properties, " + quoted(rf"\n{_escaped(wanted.key.lower())}\t{within}") + ")"
    return f"NOT ({test})" if wanted.negated else f"({test})"


def _changed(file: str) -> str:
    """A page lists a file from its project's root, so either path may be the end of the other."""
    name = file.lower().replace("\\", "/").removeprefix("./").rstrip("/")
    folders = name.split("/")
    ends = ["/".join(folders[at:]) for at in range(len(folders))] if re.match(r"/|[a-z]:/", name) else [name]
    return _any_in("files", f"/{name}\n", f"\n{name}/", *(f"\n{end}\n" for end in ends))


def _any_in(column: str, *texts: str) -> str:
    return "(" + " OR ".join(f"contains({column}, {quoted(text)})" for text in texts) + ")"


def _escaped(text: str) -> str:
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
