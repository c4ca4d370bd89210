"""Checking that each source can be read."""

from collections.abc import Iterator

from akw import sources
from akw.base.text import clean, count
from akw.doctor.check import OK, WARNING, Check
from akw.workspace import Workspace


def check(space: Workspace) -> Iterator[Check]:
    for source in sources.every(space):
        name = f"source {source.name}"
        if source.problem:
            remedy = f"Bring it back, or run `akw source remove {source.name}`. Search works without it."
            yield Check(name, WARNING, f"{clean(source.path)} {source.problem}.", remedy)
        else:
            yield Check(name, OK, f"{count(source.pages, 'note')} in {clean(source.path)}")
    if skipped := space.stores.scan_sources(space.sources()).skipped:
        listed = "\n".join(f"{clean(path)}: {reason}" for path, reason in sorted(skipped.items()))
        yield Check("skipped in sources", WARNING, listed, "Search works without them.")
