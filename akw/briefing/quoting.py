"""Making a page's words safe to hand to a model."""

import re

from akw.base.text import clean
from akw.redaction.redact import redact


def quoted(text: str) -> str:
    """Unable to close akw's own tags, or to pass for the host's."""
    return re.sub(r"(?i)<(?=/?\s*(?:akw-|system|hook_context))", "‹", redact(clean(text)))
