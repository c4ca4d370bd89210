"""Looking for a host's files on this machine."""

import glob
import os

from akw.base import locations


def matching(folder: str, pattern: str) -> list[str]:
    """The paths below a folder that match a pattern such as `chats/*/*.json`, sorted. The folder is no pattern."""
    return sorted(glob.glob(os.path.join(glob.escape(folder), *pattern.split("/"))))


def application_folders() -> list[str]:
    """The folders in which editors keep their data on Linux, macOS and Windows. They need not exist."""
    return [
        locations.from_variable("XDG_CONFIG_HOME", "~/.config"),
        os.path.expanduser("~/Library/Application Support"),
        locations.from_variable("APPDATA", "~/AppData/Roaming"),
    ]
