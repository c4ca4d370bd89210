"""Whether the vault is where the curator put it. One that is not must never be taken for an empty vault."""

import os

from akw.base import files, json_files
from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.base.text import clean
from akw.vault import tiers

STAGING = ".akw-moving"
"""The hidden folder, in a vault's new folder, to which its files are copied first."""


def standard_folders_in(folder: str) -> list[str]:
    """Which of a vault's top folders this folder has."""
    return [name for name in tiers.TOP_FOLDERS if os.path.isdir(os.path.join(folder, name))]


def is_missing(locations: Locations) -> bool:
    """Whether the folder that the curator chose has no vault. A disk that is not mounted may leave an empty folder."""
    return locations.is_vault_elsewhere and not standard_folders_in(locations.vault)


def fault(locations: Locations) -> Unavailable | None:
    """Why the vault cannot be used now, or None."""
    if os.path.exists(locations.vault_move):
        return Unavailable("The vault's move to another folder has not finished.", hint="Run `akw init` to finish it.")
    if not is_missing(locations):
        return None
    if locations.vault == locations.vault_path_file:
        message = f"{locations.vault_path_file} should hold the full path of the vault, and does not."
        return Unavailable(message, hint="Run `akw init --vault PATH` with the vault's folder.")
    return Unavailable(
        f"The vault is missing from {clean(locations.vault)}. Sessions are still recorded, and get their pages later.",
        hint="Connect its disk. If the folder was moved or renamed, run `akw init --vault PATH` with its new path.",
    )


def require(locations: Locations) -> None:
    """Raise if the vault cannot be used now."""
    if error := fault(locations):
        raise error


def notice(locations: Locations) -> str:
    """What to tell a person whose command goes on without the vault, or ""."""
    error = fault(locations)
    return f"{error.message} {error.hint}" if error else ""


def discard_copy(locations: Locations) -> None:
    """Delete the hidden copy that a move was making when it was killed. The caller holds the vault's lock."""
    folder = json_files.read_note(locations.vault_copy_note).get("folder")
    if isinstance(folder, str) and os.path.isdir(os.path.join(folder, STAGING)):
        import shutil  # Hooks load this module.

        shutil.rmtree(os.path.join(folder, STAGING))
        files.remove(locations.vault_copy_note)
