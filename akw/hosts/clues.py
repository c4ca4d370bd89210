"""What a session's commands show of the repository that it ran in.

Only what git or gh says about the session's own folder counts. An address that is mentioned, cloned or asked about
by name is no clue.
"""

import posixpath
import re
from dataclasses import dataclass, field

from akw.base import layouts
from akw.base.checkout import network_remote

_GIT = r"\bgit(?: +-[cC] +\S+| +--no-pager)* +"
_OPTIONS = r"(?: +-[\w=-]+)*"
_NO_OTHER_REMOTE = rf"{_OPTIONS}(?: +origin\b| *(?:$|[;&|\n]|\d?>))"
_LINK = r"(https://[^\s\"/]+/[^\s\"]+?)/(?:-/)?"
_ADDRESS = r"(\S+[:/]\S+)"

# Each row is a command, and the line of its output that names a repository.
_NAMES_ORIGIN = (
    (rf"{_GIT}push{_NO_OTHER_REMOTE}", rf"^To {_ADDRESS}\s*$"),
    (rf"{_GIT}(?:fetch|pull)(?! +--all){_NO_OTHER_REMOTE}", rf"^From {_ADDRESS}\s*$"),
    (rf"{_GIT}remote\b", rf"^origin\s+{_ADDRESS} \(fetch\)"),
    (rf"{_GIT}remote show origin", rf"^ *Fetch URL: {_ADDRESS}"),
    (rf"{_GIT}(?:remote get-url origin|config (?:--get )?remote\.origin\.url)", r"^((?:\w+://|git@)\S+)\s*$"),
)
_NAMES_RELATED = (
    (rf"{_GIT}push\b", rf"^remote: +{_LINK}(?:pull|merge_requests)/"),
    (r"\b(?:gh|glab) +(?:pr|mr|issue) +create\b", rf"^{_LINK}(?:pull|merge_requests|issues)/\d+\s*$"),
    (r"\bgh +pr +(?:view|list|status)\b", rf"(?:^url:\s+|\"url\": ?\"){_LINK}pull/\d+"),
    (r"\bgh +pr +checks\b", rf"\t{_LINK}actions/runs/"),
    (r"\bgh +run +view\b", rf"^View this \w+ on GitHub: {_LINK}actions/runs/"),
)
_MOVED = rf"This repository moved\. Please use the new location:\s+remote: +{_ADDRESS}"
_GOES_TO = r"(?:(?:^|[\s;&|(])(?:cd|pushd)|\bgit +-C) +(\"[^\"]*\"|'[^']*'|[^\s;&|)]+)"
_NAMES_ANOTHER = (
    r"\b(?:gh|glab) [^;&|\n]*(?: -R| --repo\b)|\bgh +\w+ +\w+ +[\"']?https?:|\bGH_REPO=|\bGIT_DIR=|--git-dir"
    r"|\bgit +submodule\b|--recurse-submodules|(?:^|[;&|\n] *)(?:ssh|docker) "
)


@dataclass
class Clues:
    """The remotes that one session's commands named, each as `host/owner/name` and without credentials."""

    origin: list[str] = field(default_factory=list)
    """The latest origin. If the server said that it has moved, its new address comes first."""
    related: list[str] = field(default_factory=list)
    """Where pull requests and the like went. For a fork, that is not its origin."""
    foreign: set[str] = field(default_factory=set)
    """What commands named while they worked on another folder or repository."""

    def note_command(self, command: str, output: str, *, folder: str, ran_in: str = "") -> None:
        """Learn from a shell command and its output.

        `folder` is the session's, and `ran_in` is where the command started, if the host tells.
        """
        if not re.search(r"\b(?:git|gh|glab) ", command):
            return
        origins = _named(_NAMES_ORIGIN, command, output)
        related = _named(_NAMES_RELATED, command, output)
        if not origins and not related:
            return
        if _works_elsewhere(command, folder, ran_in or folder):
            self.foreign.update(origins + related)
            return
        self.related += [remote for remote in related if remote not in self.related]
        if origins:
            moved_to = [network_remote(address) for address in re.findall(_MOVED, output)]
            if moved_to or origins[-1] not in self.origin:
                self.origin = [*filter(None, moved_to[-1:]), origins[-1]]

    def note_pull_request(self, link: str) -> None:
        """Learn from the link of a pull request that the host says is the session's."""
        match = re.match(rf"{_LINK}(?:pull|pull-requests|merge_requests)/\d", link)
        remote = network_remote(match[1]) if match else ""
        if remote and remote not in self.related:
            self.related.append(remote)

    def remotes(self, stated: str = "") -> list[str]:
        """The addresses of the session's repository, the best first. `stated` is the remote that the host noted."""
        related = [remote for remote in self.related if remote not in self.foreign]
        own = self.origin or related[:1]
        noted = network_remote(stated)
        if noted and noted not in own:
            own = [noted]
        names = {posixpath.basename(remote) for remote in own}
        return list(dict.fromkeys(own + [remote for remote in related if posixpath.basename(remote) in names]))


def _named(table: tuple[tuple[str, str], ...], command: str, output: str) -> list[str]:
    lines = [line for asks, line in table if re.search(asks, command)]
    addresses = [address for line in lines for address in re.findall(line, output, re.MULTILINE)]
    return list(filter(None, map(network_remote, addresses)))


def _works_elsewhere(command: str, folder: str, ran_in: str) -> bool:
    """Whether a command may have asked about another repository. A subfolder can be one."""
    if re.search(_NAMES_ANOTHER, command):
        return True
    start = layouts.with_slashes(ran_in)
    targets = [layouts.with_slashes(target.strip("\"'")) for target in re.findall(_GOES_TO, command)]
    places = [target if layouts.is_full_path(target) else posixpath.join(start, target) for target in targets]
    return not all(_is_own(posixpath.normpath(place), folder) for place in places or [start])


def _is_own(place: str, folder: str) -> bool:
    """Whether a place is the session's folder, or a worktree that the agent made in it."""
    layout = layouts.of(place)
    return layouts.with_slashes(folder) in (place, layout.home if layout.top == place else None)
