"""Where the hosts keep their history and their models' notes on this machine, in every profile."""

import os

from akw import hosts
from akw.base.locations import Locations
from akw.hosts import history_files, known_profiles
from akw.hosts.contract import MemoryFolder
from akw.hosts.history_files import Source


def transcripts(locations: Locations, only_host: str | None) -> list[Source]:
    """The transcripts of one host or of all. One that several profiles share is listed once."""
    found: list[Source] = []
    for name in hosts.names_with(hosts.HISTORY):
        if only_host and name != only_host:
            continue
        known = known_profiles.of(locations, name)
        by_path: dict[str, Source] = {}
        for profile in known:
            with profile.chosen():
                for source in history_files.find([], name):
                    by_path.setdefault(os.path.realpath(source.path) if len(known) > 1 else source.path, source)
        found += by_path.values()
    return found


def memory_folders(locations: Locations, host_name: str, project_folders: list[str]) -> list[MemoryFolder]:
    """A host's folders of notes. One that several profiles share is listed once."""
    by_path: dict[str, MemoryFolder] = {}
    for profile in known_profiles.of(locations, host_name):
        with profile.chosen():
            for folder in hosts.load_memory(host_name).own_folders(project_folders):
                by_path.setdefault(os.path.realpath(folder.path), folder)
    return list(by_path.values())


def remarks(locations: Locations, only_host: str | None) -> list[str]:
    """A line on each profile that is read, where a host has more than its default one."""
    return [
        f"Looked in the {hosts.named(profile.host).label} profile {profile.folder}."
        for profile in known_profiles.side_by_side(locations)
        if only_host in (None, profile.host)
    ]
