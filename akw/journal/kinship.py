"""Sorting the traces that sessions and checkouts left into repositories. The order of the traces does not matter.

Traces join by a shared remote, then by a shared folder, and last by what their names, files and branches have in
common. Two fixed projects never join.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from akw.base import layouts
from akw.journal import likeness
from akw.journal.likeness import Profile
from akw.journal.traces import Repository, Trace


def repositories(traces: list[Trace]) -> list[Repository]:
    """The repositories that these traces come from."""
    sorter = _Sorter(sorted(traces, key=lambda trace: (not trace.fixed_to, trace.folder, trace.session_id)))
    sorter.join_by_marks()
    sorter.join_by_folder()
    while sorter.join_by_likeness():
        pass
    return sorter.every()


class _Sorter:
    def __init__(self, traces: list[Trace]) -> None:
        self._traces = traces
        self._repository_of = {trace: Repository([trace]) for trace in traces}

    def every(self) -> list[Repository]:
        return self._holding(self._traces)

    def join_by_marks(self) -> None:
        first_with: dict[str, Trace] = {}
        projects = [(trace.fixed_to, trace) for trace in self._traces if trace.fixed_to]
        remotes = [(remote, trace) for trace in self._traces for remote in trace.remotes]
        for mark, trace in projects + remotes:
            self._join(self._holding([first_with.setdefault(mark, trace), trace]))

    def join_by_folder(self) -> None:
        """Join the traces from each folder, its worktrees and, if it was a repository, its subfolders."""
        tops = {trace.layout.home for trace in self._traces if trace.shows_git and not trace.layout.is_apps}
        tops = {top for top in tops if not layouts.is_user_folder(top)}
        by_home: dict[str, list[Trace]] = defaultdict(list)
        for trace in self._traces:
            by_home[trace.layout.home].append(trace)
        for home, traces in by_home.items():
            self._join_at(home, traces)
        for home in sorted(by_home, reverse=True):
            inner = self._holding(by_home[home])
            outer = self._holding(by_home.get(_nearest_above(home, tops), []))
            if len(inner) == len(outer) == 1 and not inner[0].fixed_to and not inner[0].differs_from(outer[0]):
                self._join(outer + inner)

    def join_by_likeness(self) -> bool:
        """Join each repository to those that it is like. Returns whether any joined."""
        every = self.every()
        if all(each.fixed_to for each in every):
            return False
        has_joined = False
        for seeker, scores in likeness.matches(every):
            found: dict[Repository, int] = {}
            for other, score in scores.items():
                now = self._repository_of[other.traces[0]]
                found[now] = max(score, found.get(now, 0))
            for other in _unrivalled(found):
                ours, theirs = (self._repository_of[each.traces[0]] for each in (seeker, other))
                if ours is not theirs and not ours.differs_from(theirs):
                    self._join([ours, theirs])
                    has_joined = True
        return has_joined

    def _join_at(self, home: str, traces: list[Trace]) -> None:
        """Join the traces from one folder, unless several repositories took turns there."""
        here = self._holding(traces)
        known = [each for each in here if each.remotes or each.fixed_to]
        has_rivals = any(one.differs_from(other) for one in known for other in known)
        if not has_rivals or (_is_named_for_one(home, traces) and sum(bool(each.fixed_to) for each in known) < 2):
            self._join(here)
            return
        present = [trace for trace in traces if trace.checkout]
        owner = self._repository_of[present[0]] if present else None
        profiles = {each: Profile(each) for each in known}
        unplaced = []
        for each in here:
            if each not in profiles:
                profile = Profile(each)
                scores = {other: sum(profile.shared_with(profiles[other])) for other in known}
                best = _unrivalled({other: score for other, score in scores.items() if score})
                if best:
                    self._join([self._repository_of[best[0].traces[0]], each])
                else:
                    unplaced.append(each)
            elif owner and not each.fixed_to and likeness.is_earlier_form(profiles[each], profiles[owner]):
                self._join([self._repository_of[present[0]], each])
        if present and not layouts.is_mount(home):
            unplaced.insert(0, self._repository_of[present[0]])
        self._join(unplaced)

    def _holding(self, traces: Iterable[Trace]) -> list[Repository]:
        return list(dict.fromkeys(self._repository_of[trace] for trace in traces))

    def _join(self, parts: list[Repository]) -> None:
        if len(parts) < 2 or len({part.fixed_to for part in parts if part.fixed_to}) > 1:
            return
        largest = max(parts, key=lambda part: len(part.traces))
        for part in parts:
            if part is not largest:
                largest.take(part)
                self._repository_of.update(dict.fromkeys(part.traces, largest))


def _unrivalled(scores: dict[Repository, int]) -> list[Repository]:
    """The candidates, best first, without those that another repository fits as well or better."""
    clear = [
        one for one in scores if not any(one.differs_from(other) and scores[other] >= scores[one] for other in scores)
    ]
    return sorted(clear, key=lambda one: -scores[one])


def _is_named_for_one(home: str, traces: list[Trace]) -> bool:
    """Whether a folder has the name of a remote that was seen in it. Its other remotes are then forks or renames."""
    name = posixpath.basename(home).lower()
    if not layouts.is_telling(name) or layouts.is_mount(home) or traces[0].layout.is_apps:
        return False
    return any(posixpath.basename(remote) == name for trace in traces for remote in trace.remotes)


def _nearest_above(folder: str, tops: set[str]) -> str:
    while folder := folder.rpartition("/")[0]:
        if folder in tops:
            break
    return folder
