"""The profiles that `akw install` connected to a data folder, so that a command from any shell can serve them all."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from akw import hosts
from akw.base import files, json_files
from akw.base.locations import Locations
from akw.hosts import hook_folder, profiles
from akw.hosts.profiles import Profile

if TYPE_CHECKING:
    from akw.hosts.contract import WithProfiles

_KEY = "profiles"  # In the receipt, whose other keys are the paths of settings files.


def of(locations: Locations, host_name: str) -> list[Profile]:
    """The shell's own profile, the default one and those that were connected. The default one comes first.

    Any but the shell's own is left out if its folder is gone, or if it records in another data folder.
    """
    own = profiles.current(host_name)
    if not profiles.variable(host_name):
        return [own]
    by_folder = {own.real_folder: own}
    for other in [Profile(host_name), *remembered(locations, host_name)]:
        if other.real_folder in by_folder or not os.path.isdir(other.folder):
            continue
        with other.chosen():
            if not os.path.isdir(hook_folder.other_than(host_name, locations)):
                by_folder[other.real_folder] = other
    return sorted(by_folder.values(), key=lambda profile: (not profile.is_default, profile.folder))


def present(locations: Locations, host_name: str = "") -> list[Profile]:
    """The profiles that are in use on this machine, of one host or of all that akw can be installed in."""
    names = [host_name] if host_name else hosts.names_with(hosts.SETUP)
    return [profile for name in names for profile in of(locations, name) if os.path.isdir(profile.folder)]


def side_by_side(locations: Locations) -> list[Profile]:
    """The profiles that are worth naming: all of each host that has one other than its default."""
    found = present(locations)
    with_others = {profile.host for profile in found if not profile.is_default}
    return [profile for profile in found if profile.host in with_others]


def with_session(locations: Locations, host_name: str, session_id: str) -> Profile | None:
    """The profile that can resume a session: the shell's own if it can. None where there is no other to choose."""
    own = profiles.current(host_name)
    if not any(profile.value for profile in [own, *remembered(locations, host_name)]):
        return None  # Every search asks, and this much is known without loading the host's setup.
    known = of(locations, host_name)
    if not any(profile.value for profile in known):
        return None
    return next((profile for profile in [own, *known] if has_session(profile, session_id)), None)


def has_session(profile: Profile, session_id: str) -> bool:
    """Whether a profile has a session's transcript. Ask only about a host that has profiles."""
    with profile.chosen():
        return cast("WithProfiles", hosts.load_setup(profile.host)).has_session(session_id)


def is_connected(locations: Locations, profile: Profile) -> bool:
    """Whether a profile has hooks that record in this data folder."""
    with profile.chosen():
        return bool(hook_folder.installed(profile.host)) and not hook_folder.other_than(profile.host, locations)


def is_left_out(locations: Locations, profile: Profile) -> bool:
    """Whether this is a default profile that has no hooks because the person connected only others."""
    with profile.chosen():
        has_hooks = bool(hook_folder.installed(profile.host))
    if profile.value or has_hooks or is_remembered(locations, profile):
        return False
    return any(is_connected(locations, other) for other in present(locations, profile.host))


def remembered(locations: Locations, host_name: str) -> list[Profile]:
    """The profiles that were connected and not disconnected since. Their folders may be gone."""
    if not profiles.variable(host_name):
        return []
    receipts = json_files.read_note(locations.receipt)
    values = _lists_in(receipts).get(host_name)
    if not isinstance(values, list):
        return list(_with_receipts(host_name, list(receipts)))
    return [Profile(host_name, value) for value in values if isinstance(value, str) and "\0" not in value]


def is_remembered(locations: Locations, profile: Profile) -> bool:
    return profile.real_folder in [each.real_folder for each in remembered(locations, profile.host)]


def remember(locations: Locations, profile: Profile) -> None:
    if profiles.variable(profile.host):
        added = [] if is_remembered(locations, profile) else [profile]
        _save(locations, profile.host, remembered(locations, profile.host) + added)


def forget(locations: Locations, profile: Profile) -> None:
    if is_remembered(locations, profile):
        others = [each for each in remembered(locations, profile.host) if each.real_folder != profile.real_folder]
        _save(locations, profile.host, others)


def _with_receipts(host_name: str, paths: list[str]) -> Iterator[Profile]:
    """The profiles whose settings have a receipt and this host's hooks. Release 0.3.0 kept no list of them."""
    for path in filter(os.path.isabs, paths):
        profile = Profile(host_name, os.path.dirname(path))
        with suppress(ValueError), profile.chosen():
            is_profile = hosts.load_setup(host_name).hooks_file() == path and hook_folder.installed(host_name)
        if is_profile:
            yield Profile(host_name) if profile.is_default else profile


def _lists_in(receipts: dict[str, object]) -> dict[str, object]:
    lists = receipts.get(_KEY)
    return lists if isinstance(lists, dict) else {}


def _save(locations: Locations, host_name: str, connected: list[Profile]) -> None:
    before = json_files.read_note(locations.receipt)
    lists = _lists_in(before) | {host_name: [profile.value for profile in connected]}
    receipts = before | {_KEY: {name: values for name, values in lists.items() if values}}
    if not receipts[_KEY]:
        del receipts[_KEY]
    if receipts != before:
        locations.make(locations.db)
        files.write_atomic(locations.receipt, json.dumps(receipts, indent=2).encode())
