"""The notes of Obsidian's Excalidraw plugin: a person's own text, then the drawing's labels and links, then JSON."""

import json
import re

from akw.base.text import clean
from akw.markdown import lz_string

PROPERTY = "excalidraw-plugin"
ENDING = ".excalidraw.md"

_SECTION = r"(?i)#{1,2} (Excalidraw Data|Text Elements|Element Links|Embedded Files)\s*"
_SCENE = r"(?ms)^#{1,2} Drawing\s*(?:^```((?:compressed-)?json)[ \t]*\n(.*?)(?:^```|\Z)|^(\{.*))"
_NOTICE = "Switch to EXCALIDRAW VIEW"
_LABEL_ID = r"(?:^|\s)\^[\w!-]+\s*$"
_LINK_ID = r"^[\w-]+: "


def as_prose(body: str) -> str:
    """A drawing's body with only what a person wrote. Each line keeps its number."""
    scene = re.search(_SCENE, body)
    if not scene:
        return _without_layout(body)
    above = _without_layout(body[: scene.start()])
    # The plugin lists every label above the JSON. Other programs that write drawings may not.
    has_labels = re.search(f"(?m){_LABEL_ID}", body[: scene.start()])
    labels = [] if has_labels else labels_in_json(body)
    unlisted = "; ".join(label for label in labels if label not in above)
    return above + unlisted + "\n" * scene[0].count("\n") + _without_layout(body[scene.end() :])


def _without_layout(text: str) -> str:
    lines = []
    section = ""
    for line in text.split("\n"):
        heading = re.fullmatch(_SECTION, line)
        if heading:
            section = heading[1].lower()
        if heading or line.strip() == "%%" or _NOTICE in line:
            lines.append("")
        elif section:
            lines.append(re.sub(f"^#+ |{_LABEL_ID}" if section == "text elements" else _LINK_ID, "", line))
        else:
            lines.append(line)
    return "\n".join(lines)


def labels_in_json(body: str) -> list[str]:
    """The texts among a drawing's elements. JSON that is missing or damaged has none."""
    scene = re.search(_SCENE, body) if "# Drawing" in body else None
    if not scene:
        return []
    try:
        written = lz_string.from_base64(scene[2]) if scene[1] == "compressed-json" else scene[2] or scene[3]
        values, _ = json.JSONDecoder().raw_decode(written.strip())
        shown = [element for element in values["elements"] if not element.get("isDeleted")]
        texts = [element.get("originalText") or element.get("text") or "" for element in shown]
        return [clean(" ".join(text.split())) for text in texts if text]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
