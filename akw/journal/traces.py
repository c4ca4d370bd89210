"""What a session or a checkout shows of its repository, and a repository as the sum of such traces."""

import functools
import posixpath
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from akw.base import layouts
from akw.base.checkout import Checkout
from akw.base.layouts import Layout


@dataclass(eq=False)
class Trace:
    """One session, or one folder that a project is known by."""

    folder: str
    layout: Layout
    remotes: list[str] = field(default_factory=list)
    """The current address comes first."""
    branch: str = ""
    read_files: Callable[[], Iterable[str]] = tuple
    """Gives the paths that the session changed. Most traces are placed without them."""
    session_id: str = ""
    started_at: str = ""
    project_id: str = ""
    """The project that has it now, if any."""
    fixed_to: str = ""
    """The id of the project that it cannot leave."""
    checkout: Checkout | None = None
    """Set if the project's repository is in this folder now."""

    @property
    def shows_git(self) -> bool:
        """Whether the folder was in a repository. Outside one, Claude Code gives the branch as HEAD."""
        return bool(self.remotes or self.checkout or self.layout.is_worktree or self.branch not in ("", "HEAD"))

    @functools.cached_property
    def files(self) -> set[str]:
        """The full paths of the files that the session changed."""
        paths = map(layouts.with_slashes, self.read_files())
        return {path if layouts.is_full_path(path) else posixpath.join(self.folder, path) for path in paths}


class Repository:
    """Traces that are known to be of one repository."""

    def __init__(self, traces: list[Trace]) -> None:
        self.traces = traces
        self.remotes = {remote for trace in traces for remote in trace.remotes}
        self.fixed_to = max(trace.fixed_to for trace in traces)

    def take(self, other: "Repository") -> None:
        self.traces += other.traces
        self.remotes |= other.remotes
        self.fixed_to = self.fixed_to or other.fixed_to

    def differs_from(self, other: "Repository") -> bool:
        """Whether the two are known to be different repositories."""
        if self.fixed_to and other.fixed_to:
            return self.fixed_to != other.fixed_to
        return bool(self.remotes and other.remotes) and self.remotes.isdisjoint(other.remotes)

    @property
    def remote(self) -> str:
        """The address in the latest session that has one, or "". One that is known to have moved is passed over."""
        superseded = {remote for trace in self.traces if trace.session_id for remote in trace.remotes[1:]}
        seen = [(trace.started_at, trace.remotes[0]) for trace in self.traces if trace.remotes]
        current = [(at, remote) for at, remote in seen if remote not in superseded]
        return max(current or seen, default=("", ""))[1]

    @property
    def layout(self) -> Layout:
        """That of the folder which is most likely the repository's own, and no worktree, subfolder or mount."""
        uses = Counter(trace.layout for trace in self.traces)
        homes = {layout.home for layout in uses}
        names = {layout.name for layout in uses if layout.name}
        remote_name = posixpath.basename(self.remote)

        def rank(layout: Layout) -> tuple[bool, bool, bool, bool, bool, int, str]:
            is_inner = any(layout.home.startswith(f"{home}/") for home in homes)
            is_offshoot = any(layout.name != name and layout.name.startswith(name) for name in names)
            is_vague = not layout.name or layouts.is_mount(layout.home)
            has_other_name = layout.name.lower() != remote_name
            return has_other_name, is_inner, is_vague, is_offshoot, layout.is_apps, -uses[layout], layout.top

        return min(uses, key=rank)

    @property
    def name(self) -> str:
        """The name in its remote, else that of its own folder. A remote is kept in lower case, and a folder is not."""
        layout = self.layout
        remote_name = posixpath.basename(self.remote)
        if remote_name and remote_name != layout.name.lower():
            return remote_name
        return layout.name or posixpath.basename(layout.top) or "root"
