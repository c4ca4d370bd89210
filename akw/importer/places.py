"""Which project each imported session goes to, and whether it is wanted at all."""

import os
from typing import NamedTuple

from akw.base.checkout import Checkout
from akw.base.text import clean
from akw.capture import privacy
from akw.hosts.transcript import Session
from akw.journal import projects
from akw.journal.database import Database
from akw.workspace import Workspace


class Choice(NamedTuple):
    """Whether the sessions from one folder are wanted, and the project that they go to."""

    is_wanted: bool
    project_id: str | None = None


class Places:
    """Chooses the projects of one import's sessions."""

    def __init__(self, space: Workspace, db: Database, only_project: str) -> None:
        self._space = space
        self._db = db
        self._only_project = only_project
        self._choices: dict[tuple[str, str], Choice] = {}

    def choice_for(self, session: Session) -> Choice:
        place = session.folder, session.remote
        if place not in self._choices:
            self._choices[place] = self._choose(*place)
        return self._choices[place]

    def _choose(self, folder: str, remote: str) -> Choice:
        """Decide on the sessions from this folder. If they are wanted, their project is registered."""
        if os.path.isabs(folder):
            name = ""
            place = clean(folder)
        else:  # A host may give only the folder's name, or a path from another system.
            name = clean(folder).replace("\\", "/").rstrip("/").rpartition("/")[2]
            place = os.path.join(os.sep, "unknown", name)
        checkout = Checkout(place)
        known = projects.find(self._db, checkout, name) if folder else None
        if self._only_project and not self._is_chosen_project(checkout, known):
            return Choice(is_wanted=False)
        if privacy.is_opted_out(self._space.locations, self._space.settings, self._db, place, name, remote):
            return Choice(is_wanted=False)
        if not folder:
            return Choice(is_wanted=True)
        return Choice(is_wanted=True, project_id=projects.register(self._db, checkout, name).id)

    def _is_chosen_project(self, checkout: Checkout, known: projects.Project | None) -> bool:
        """Whether `--project` names this checkout, by a name of its project or by its folder."""
        own_name = checkout.named_project() or checkout.name
        spellings = projects.spellings(self._db, known) if known else {own_name.lower()}
        chosen = self._only_project
        return chosen.lower() in spellings or os.path.realpath(chosen) in (checkout.folder, checkout.root)
