"""`akw init --vault`: judging the folder that the curator names for the vault."""

import os
import shlex
from dataclasses import dataclass

from akw.base import git
from akw.base.errors import Conflict, Invalid
from akw.base.locations import is_inside
from akw.base.text import clean, count
from akw.install import lost_filters, vault_move
from akw.vault import place, tiers
from akw.vault.scan import every_file
from akw.workspace import Workspace

_MADE_BY_THE_SYSTEM = ("lost+found", "desktop.ini", "Thumbs.db")


@dataclass(frozen=True)
class Choice:
    """A folder that can be the vault's."""

    folder: str
    question: str = ""
    """What the curator must agree to first, if anything."""
    warnings: tuple[str, ...] = ()
    """What the curator should know before that."""


def choose(space: Workspace, given: str) -> Choice:
    """Check the folder at a path as it was typed. This changes nothing, but first finishes an interrupted move."""
    space.actor.require_curator("choose the vault's folder")
    if not given.strip() or "\n" in given or "\r" in given:
        raise Invalid("--vault needs the path of a folder, on one line.", hint="For example, ~/Notes/Memory.")
    vault_move.finish(space)
    locations = space.locations
    folder = os.path.abspath(os.path.join(space.folder, os.path.expanduser(given)))
    present = locations.vault
    is_missing = place.is_missing(locations)
    if vault_move.is_one_folder(folder, present):
        if not os.path.isdir(folder):
            place.require(locations)
        if not is_missing:
            return Choice(folder)
    _check_place(space, folder)
    has_vault = _holds_a_vault(folder)
    if not has_vault:
        _check_is_empty(folder)
    if is_missing and not has_vault:
        question = f"The vault is missing from {present}. Start an empty one in {folder}?"
    elif not is_missing and os.path.isdir(present):
        files = count(len(list(every_file(present))), "file")
        question = f"Move the vault ({files}) from {present} to {folder}?"
        if has_vault:
            question = f"{folder} holds a vault already. Where a page differs, both versions are kept. {question}"
    else:
        question = ""
    warnings = (lost_filters.warning(present, folder), _warning_of_a_repository(folder))
    return Choice(folder, clean(question), tuple(clean(warning) for warning in warnings if warning))


def _warning_of_a_repository(folder: str) -> str:
    top = git.repository_around(folder)
    if not top:
        return ""
    below_top = os.path.relpath(os.path.realpath(folder), top).replace(os.sep, "/")
    return (
        f"The git repository {top} will take in your session drafts unless it ignores them, and `akw forget` cannot "
        f"reach its history. To keep the vault out of it, add /{below_top}/ to its .gitignore."
    )


def _check_place(space: Workspace, folder: str) -> None:
    """Raise unless the vault can be at this path. An agent inside the vault is the curator, so it must hold no more."""
    locations = space.locations
    shown = clean(folder)
    nearest = folder
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    if not os.path.isdir(nearest):
        raise Invalid(f"{clean(nearest)} is not a folder.", hint="Name a folder, which need not exist yet.")
    if is_inside(locations.data, folder) or is_inside(os.path.expanduser("~"), folder):
        raise Invalid(f"{shown} holds your home or akw's data folder.", hint=_hint_at_a_subfolder(folder))
    if is_inside(folder, locations.data) and not vault_move.is_one_folder(folder, locations.default_vault):
        hint = f"To bring the vault back there, run `{_command_to_use(locations.default_vault)}`."
        raise Invalid(f"{shown} is inside akw's data folder.", hint=hint)
    is_nested = is_inside(folder, locations.vault) or is_inside(locations.vault, folder)
    if is_nested and not place.is_missing(locations):
        message = f"The vault cannot move from {clean(locations.vault)} to {shown}, since one is inside the other."
        raise Invalid(message, hint="Name a folder beside it.")


def _holds_a_vault(folder: str) -> bool:
    """Whether a folder has akw's layout. A `work` folder alone is no sign of that, since anyone may have one."""
    return len(set(place.standard_folders_in(folder)) - {tiers.WORK}) > 1


def _check_is_empty(folder: str) -> None:
    """Raise if a folder has someone's files or is a repository, which akw would then edit, share and back up."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    ours = {*_MADE_BY_THE_SYSTEM, *tiers.TOP_FOLDERS} - {tiers.WORK}
    foreign = sorted(name for name in names if name == ".git" or not (name.startswith(".") or name in ours))
    if foreign:
        raise Conflict(
            f"{clean(folder)} holds other files, such as {clean(foreign[-1])}. akw needs a folder of its own.",
            hint=_hint_at_a_subfolder(folder),
        )


def _hint_at_a_subfolder(folder: str) -> str:
    return clean(f"Name a new folder inside it: `{_command_to_use(os.path.join(folder, 'Memory'))}`.")


def _command_to_use(folder: str) -> str:
    return f"akw init --vault {shlex.quote(folder)}"
