"""Which pages are personal: they guide this person's agents, and stay out of exports and team sync."""

import re

from akw.markdown.page import Page, flatten

KEY = "personal"

_NO = ("", "false", "no", "n", "off", "0", "null", "~")
_YES = ("true", "yes", "on")
_SETTING = rf"(?<![\w-]){KEY}[\"']?[ \t\xa0]*[:=][ \t\xa0\"'\[]*(\w*)"
_OPENING_CHARS = 4_000


def is_personal(page: Page) -> bool:
    """Whether a page says `personal: true`, or a skill says so in its `metadata`. A skill's mark covers its folder.

    What was shared cannot be taken back, so a doubt counts as yes: any value but a plain no, and the property in
    frontmatter that is not valid YAML.
    """
    if _is_marked(page.properties):
        return True
    if any(_is_marked(value) for key, value in page.properties.items() if str(key).lower() == "metadata"):
        return True
    head = page.text[: page.body_start]
    if page.fault:
        return any(value not in _NO for value in _values(_SETTING, head))
    if page.properties:  # A repeated key hides the earlier one.
        return any(value in _YES for value in _values(f"^{_SETTING}", head))
    return is_marked_in_text(page.text)


def is_marked_in_text(text: str) -> bool:
    """Whether a text whose properties cannot be read has the mark above the `---` line that seems to end them."""
    opening = text[:_OPENING_CHARS].lstrip("\ufeff- \t\r\n")
    head = re.split(r"(?m)^[ \t]*(?:---|```|~~~|#+ )", opening, maxsplit=1)[0]
    return any(value in _YES for value in _values(rf"^[ \t]*(?:metadata:[ \t{{]*)?{_SETTING}", head))


def _is_marked(properties: object) -> bool:
    if not isinstance(properties, dict):
        return False
    values = [value for key, value in properties.items() if str(key).strip().lower() == KEY]
    return any(text.strip().lower() not in _NO for text in flatten(values))


def _values(pattern: str, text: str) -> list[str]:
    return re.findall(pattern, text.lower(), re.MULTILINE)
