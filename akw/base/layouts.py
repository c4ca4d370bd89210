"""What a folder's path tells of its repository, which may be all that is left once the folder is gone."""

import functools
import re
from typing import NamedTuple

# Where apps keep worktrees. `name` is the repository's, and `home` is what all worktrees under it have in common.
_IN_AN_APPS_FOLDER = (
    r"(?P<top>(?P<home>.*/\.codex/worktrees/[^/]+/(?P<name>[^/]+)))",
    r"(?P<top>(?P<home>.*/\.claude-squad/worktrees/(?P<name>)[^/]+))",
    r"(?P<top>(?P<home>.*/opencode/worktree/(?P<name>)[^/]+)/[^/]+)",
    r"(?P<top>(?P<home>.*/(?:conductor/workspaces|\.claude-worktrees)/(?P<name>[^/]+))/[^/]+)",
    r"(?P<top>(?P<home>{user}/(?:\.[^/]+/)?\.?worktrees/(?P<name>[^/]+))/[^/]+)",
    r"(?P<top>(?P<home>.*/\.(?:cursor|windsurf|superset)/worktrees/(?P<name>[^/]+))/[^/]+)",
)
# Here `home` is the repository's own folder.
_AT_THE_REPOSITORY = (
    r"(?P<top>(?P<home>.*?/(?P<name>[^/]+))/(?:\.[^/]+/worktrees|\.worktrees|\.conductor|\.trees)/[^/]+)",
    r"(?P<top>(?P<home>.*?/(?P<name>[^/.][^/]*?))[._-]+worktrees/[^/]+)",
)
_IN_A_SHARED_FOLDER = (r"(?P<top>(?P<home>.*/worktrees/(?P<name>[^/]+))/[^/]+)",)
_USER_FOLDER = r"(?:/root|.*/(?:Users|home)/[^/]+|.*/home)"

_MOUNT_NAMES = "app code project repo repository sandbox source src testbed work workdir workspace workspaces"
_COMMON_WORDS = frozenset(
    f"""{_MOUNT_NAMES} admin agents api application apps assets backend base bin blog build button changelog ci claude
    cli client cmd common components config conftest constants core css dashboard data db default demo dev develop
    development dist doc docker dockerfile docs compose env example examples footer frontend github gitignore global
    globals go handler handlers head header helpers home hooks index infra init internal java js json layout lib
    license local lock main makefile manage master middleware mobile mod model models monorepo my new next notes
    package packages page pages pkg plan prod production public pyproject cargo gemfile pom readme requirements route
    router routes schema scripts server service services settings setup site spec staging static style styles tailwind
    temp templates test tests tmp todo tools trunk tsconfig types ui urls util utils views vite web website workflows
    www dockerignore editorconfig eslint eslintrc gitattributes npmrc nvmrc postcss prettierrc hello world
    untitled folder sample starter template react node python fastapi django flask rails""".split()
)


class Layout(NamedTuple):
    """Where a folder stands in relation to its repository."""

    top: str
    """The top of the working tree, as far as the path shows it."""
    home: str
    """A folder that the repository's other worktrees also lead to."""
    name: str
    """The repository's name, or "" if the path does not give it."""
    is_worktree: bool = False
    is_apps: bool = False
    """Whether `home` belongs to an app, so that the repository itself is elsewhere."""


def of(folder: str) -> Layout:
    """Read a folder's path. One that fits no known layout stands for itself."""
    path = with_slashes(folder)
    for pattern in _IN_AN_APPS_FOLDER + _AT_THE_REPOSITORY + _IN_A_SHARED_FOLDER:
        match = re.match(pattern.format(user=_USER_FOLDER), path)
        if match:
            is_apps = pattern not in _AT_THE_REPOSITORY
            return Layout(match["top"], match["home"], match["name"], is_worktree=True, is_apps=is_apps)
    return plain(path)


def plain(folder: str) -> Layout:
    """The layout of a folder that is the repository itself."""
    path = with_slashes(folder)
    return Layout(path, path, path.rpartition("/")[2])


def with_slashes(folder: str) -> str:
    """A path from any system, with forward slashes and none at its end."""
    return folder.replace("\\", "/").rstrip("/") or "/"


def is_full_path(folder: str) -> bool:
    """Whether this is an absolute path on some system."""
    return re.match(r"[/\\]|[A-Za-z]:[/\\]", folder) is not None


def is_mount(folder: str) -> bool:
    """Whether a folder is named like those at which containers mount one repository after another."""
    parent, _, name = with_slashes(folder).rpartition("/")
    return not parent or name.lower() in _MOUNT_NAMES.split()


def is_user_folder(folder: str) -> bool:
    return re.fullmatch(f"/|{_USER_FOLDER}", with_slashes(folder)) is not None


def below_user_folder(folder: str) -> str:
    """A path from its user's folder on, or "" if it lies elsewhere."""
    match = re.match(r"(?:/root|.*?/(?:Users|home)/[^/]+)/(.+)", with_slashes(folder))
    return match[1] if match else ""


@functools.lru_cache(maxsize=20_000)
def is_telling(name: str) -> bool:
    """Whether a name, path or branch has a word that unrelated repositories are unlikely to share."""
    return any(word not in _COMMON_WORDS for word in re.findall(r"[^\W\d_]{2,}", name.lower()))
