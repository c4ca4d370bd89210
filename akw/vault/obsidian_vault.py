"""The Obsidian vault that a folder is in. akw's vault may be a whole one, or a folder in the curator's own."""

import os

SETTINGS = ".obsidian"


def top_of(folder: str) -> str:
    """The nearest folder, at or above this one, that has Obsidian's settings. With none, it is the folder itself."""
    place = folder
    while not os.path.isdir(os.path.join(place, SETTINGS)):
        parent = os.path.dirname(place)
        if parent == place:
            return folder
        place = parent
    return place


def prefix_of(folder: str) -> str:
    """What Obsidian puts before a path in this folder, such as `akw/`. At the top of its vault, that is nothing."""
    below_top = os.path.relpath(folder, top_of(folder)).replace(os.sep, "/")
    return "" if below_top == "." else f"{below_top}/"
