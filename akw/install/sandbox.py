"""The hosts whose sandbox was opened for the data folder, and must be opened for a vault outside it too."""

import os

from akw import hosts
from akw.base.locations import Locations, is_inside
from akw.hosts import known_profiles


def advice(locations: Locations) -> list[str]:
    """For each such host, a sentence on what to add. The person wrote that setting, so akw leaves it to them."""
    sentences = []
    for profile in known_profiles.present(locations):
        setup = hosts.load_setup(profile.host)
        with profile.chosen():
            folders = [os.path.expanduser(folder) for folder in setup.writable_folders()]
        can_write_data = any(is_inside(locations.data, folder) for folder in folders)
        if can_write_data and not any(is_inside(locations.vault, folder) for folder in folders):
            sentences.append(setup.SANDBOX_HINT.format(folders=f'"{locations.vault}"'))
    return list(dict.fromkeys(sentences))
