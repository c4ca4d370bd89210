"""Which of a host's profiles a command connects or disconnects."""

import os
from collections.abc import Callable

from akw import hosts
from akw.base.locations import Locations
from akw.hosts import known_profiles, profiles
from akw.hosts.contract import Setup
from akw.hosts.profiles import Profile


def to_connect(locations: Locations, host_name: str) -> list[Profile]:
    """The shell's own profile, and those that were connected before."""
    own = profiles.current(host_name)
    return [
        profile
        for profile in in_use(locations, host_name)
        if profile == own
        or known_profiles.is_remembered(locations, profile)
        or known_profiles.is_connected(locations, profile)
    ]


def to_disconnect(locations: Locations, host_name: str) -> list[Profile]:
    """The profile that the shell's variable names. Without the variable, all."""
    own = profiles.current(host_name)
    return [own] if own.value else in_use(locations, host_name)


def in_use(locations: Locations, host_name: str) -> list[Profile]:
    """A host's profiles, at least one. The default one is left out if only others are there."""
    known = known_profiles.of(locations, host_name)
    return [profile for profile in known if profile.value or os.path.isdir(profile.folder)] or known


def path_in(profile: Profile, path_of: Callable[[Setup], str]) -> str:
    """One of a profile's files or folders."""
    with profile.chosen():
        return path_of(hosts.load_setup(profile.host))


def by_path(among: list[Profile], path_of: Callable[[Setup], str]) -> dict[str, Profile]:
    """Each of these profiles under the path of one of its folders. Of those that share the folder, only the first."""
    by_real_path: dict[str, tuple[str, Profile]] = {}
    for profile in among:
        path = path_in(profile, path_of)
        by_real_path.setdefault(os.path.realpath(path), (path, profile))
    return dict(by_real_path.values())


def sharing(path: str, among: list[Profile], path_of: Callable[[Setup], str]) -> list[Profile]:
    """Those of these profiles that use this very file or folder."""
    return [profile for profile in among if os.path.realpath(path_in(profile, path_of)) == os.path.realpath(path)]
