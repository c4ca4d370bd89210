"""Whether sessions from two folders are of one repository, where no remote says so.

The less their names have in common, the more files and branches they must share. Those that any repository might
have, such as `README.md` and `main`, count for nothing.
"""

import functools
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from akw.base import layouts
from akw.journal.traces import Repository

_FILES_WITHOUT_A_NAME = 3
_FILES_LOOKED_FOR = 30
_LEVELS_ABOVE = 3


class Shared(NamedTuple):
    files: int
    branches: int


class Profile:
    """A repository's names, and those of its files and branches that tell it from others."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._traces = list(repository.traces)
        self.layouts = {trace.layout for trace in self._traces}
        self.checkouts = [trace.checkout for trace in self._traces if trace.checkout]
        self.names = {layout.name.lower() for layout in self.layouts if layout.name}
        self.names |= {posixpath.basename(remote) for remote in repository.remotes}
        self.is_only_worktrees = all(layout.is_apps for layout in self.layouts)
        self.branches = {trace.branch for trace in self._traces if layouts.is_telling(trace.branch)}

    @functools.cached_property
    def files(self) -> set[str]:
        """The changed files, from the top of the working tree."""
        return {path for trace in self._traces for path in _telling_files(trace.files, trace.layout.top)}

    @functools.cached_property
    def tops_above(self) -> dict[str, str]:
        """By name, the folders that would be the repository's top if the sessions ran in a subfolder."""
        found = {}
        for layout in sorted(self.layouts):
            top = layout.top
            for _ in range(0 if layout.is_worktree else _LEVELS_ABOVE):
                top = posixpath.dirname(top)
                found[posixpath.basename(top).lower()] = top
        return found

    def files_below(self, top: str) -> set[str]:
        return {path for trace in self._traces for path in _telling_files(trace.files, top)}

    def shared_with(self, other: "Profile") -> Shared:
        branches = [branch for branch in self.branches if other.has_branch(branch)]
        return Shared(other.count_held(self.files), len(branches))

    def has_branch(self, branch: str) -> bool:
        return branch in self.branches or branch in self._branches_on_disk

    def count_held(self, paths: set[str]) -> int:
        """How many of these files the repository's sessions changed, or its checkout has."""
        held = paths & self.files
        for checkout in self.checkouts:
            wanted = [path for path in paths if path.partition("/")[0] in self._top_level]
            looked_for = sorted(wanted)[:_FILES_LOOKED_FOR]
            held |= {path for path in looked_for if os.path.lexists(os.path.join(checkout.root, path))}
        return len(held)

    @functools.cached_property
    def listed_worktrees(self) -> set[str]:
        return {layouts.with_slashes(each) for checkout in self.checkouts for each in checkout.linked_worktrees()}

    @functools.cached_property
    def _branches_on_disk(self) -> set[str]:
        return {branch for checkout in self.checkouts for branch in checkout.branches()}

    @functools.cached_property
    def _top_level(self) -> set[str]:
        listings = [next(os.walk(checkout.root), ("", [], [])) for checkout in self.checkouts]
        return {name for _, folders, files in listings for name in folders + files}


def matches(repositories: list[Repository]) -> Iterator[tuple[Repository, dict[Repository, int]]]:
    """For each repository that is not fixed, those that it may be, each with a score. Higher is likelier."""
    profiles = [Profile(each) for each in repositories]
    on_disk = [profile for profile in profiles if profile.checkouts]
    by_key: dict[str, list[Profile]] = defaultdict(list)
    for profile in profiles:
        for key in _keys(profile):
            by_key[key].append(profile)
    for seeker in profiles:
        if seeker.repository.fixed_to:
            continue
        candidates = [other for key in sorted({*_keys(seeker), *seeker.tops_above}) for other in by_key.get(key, [])]
        others = [
            other
            for other in dict.fromkeys(on_disk + candidates)
            if other is not seeker and not seeker.repository.differs_from(other.repository)
        ]
        scores = {other: score for other in others if (score := _score(seeker, other))}
        scores = scores or dict.fromkeys(_namesakes(seeker, others), 1)
        yield seeker.repository, {other.repository: score for other, score in scores.items()}


def is_earlier_form(sessions: Profile, present: Profile) -> bool:
    """Whether sessions that name another remote still ran in the repository that is now in their folder."""
    if any(sessions.repository.remotes & checkout.remotes() for checkout in present.checkouts):
        return True
    return _is_enough_alone(sessions, present, sessions.shared_with(present))


def _namesakes(seeker: Profile, others: list[Profile]) -> list[Profile]:
    """Those for which the name is enough, unless several repositories have it."""
    namesakes = [other for other in others if any(map(layouts.is_telling, seeker.names & other.names))]
    if sum(not other.is_only_worktrees for other in namesakes) > 1:
        return []
    if seeker.is_only_worktrees:  # An app gave the name as that of the repository.
        return namesakes
    # Two repositories seldom share a name of several words. Enough files with none in common say that these do.
    return [
        other
        for other in namesakes
        if any(" " in _words(name) for name in seeker.names & other.names)
        and min(len(seeker.files), len(other.files)) < _FILES_WITHOUT_A_NAME
    ]


def _keys(profile: Profile) -> set[str]:
    """What another repository must share for the two to be compared at all."""
    return {re.split(r"[\W_\d]", name)[0] for name in profile.names} | profile.names | profile.files


def _score(seeker: Profile, other: Profile) -> int:
    shared = seeker.shared_with(other)
    if any(layout.top in other.listed_worktrees for layout in seeker.layouts):
        return 1_000 + sum(shared)
    if _is_enough_with_names(seeker, other, shared) or _is_enough_alone(seeker, other, shared):
        return 1 + sum(shared)
    names_above = filter(layouts.is_telling, other.names & seeker.tops_above.keys())
    return max((other.count_held(seeker.files_below(seeker.tops_above[name])) for name in names_above), default=0)


def _is_enough_with_names(seeker: Profile, other: Profile, shared: Shared) -> bool:
    same_names = seeker.names & other.names
    if any(map(layouts.is_telling, same_names)):
        return any(shared) or _is_same_place(seeker, other) or _share_a_folder(seeker, other)
    if same_names:
        return sum(shared) >= 2
    for name in seeker.names:
        for stem in other.names:
            if suffix := _suffix(name, stem):  # As in `shop-hotfix`, which may be a worktree or another repository.
                is_named_for_branch = any(_words(branch).endswith(suffix) for branch in seeker.branches)
                needed = 1 if layouts.is_telling(stem) else 2
                if sum(shared) + is_named_for_branch >= needed:
                    return True
    return False


def _is_enough_alone(seeker: Profile, other: Profile, shared: Shared) -> bool:
    """Whether so much is shared that names do not matter, as after a rename."""
    if shared.branches and shared.files:
        return True
    if shared.files < _FILES_WITHOUT_A_NAME:
        return False
    comparable = min(len(seeker.files), _FILES_LOOKED_FOR if other.checkouts else len(other.files))
    return 2 * shared.files >= comparable


def _is_same_place(seeker: Profile, other: Profile) -> bool:
    """Whether the two have one path below a user's folder, as on a person's two machines."""
    ours, theirs = ({layouts.below_user_folder(layout.home) for layout in each.layouts} for each in (seeker, other))
    return any(ours & theirs)


def _share_a_folder(seeker: Profile, other: Profile) -> bool:
    ours, theirs = ({posixpath.dirname(path) for path in each.files} for each in (seeker, other))
    telling = set(filter(layouts.is_telling, ours))
    return bool(telling & theirs or other.count_held(telling))


def _suffix(name: str, stem: str) -> str:
    """What a name adds to a stem, such as `hotfix` or `2`, or "" if it does not start with it."""
    if name.startswith(stem) and not name[len(stem) : len(stem) + 1].isalpha():
        return _words(name.removeprefix(stem))
    return ""


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _telling_files(paths: set[str], top: str) -> Iterator[str]:
    for path in paths:
        inner = path.removeprefix(f"{top}/")
        is_a_tools = inner.startswith(".") and "/" in inner  # Such as `.claude/`, which people copy about.
        if inner != path and not is_a_tools and layouts.is_telling(posixpath.splitext(inner)[0]):
            yield inner
