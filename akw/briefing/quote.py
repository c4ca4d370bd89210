"""Making a page's words safe to hand to a model. The prompt hook loads this, so it imports little."""

import re

from akw.base.text import clean
from akw.redaction.redact import redact


def quoted(text: str) -> str:
    """The text without secrets, and unable to close akw's own tags or to pass for the host's."""
    return re.sub(r"(?i)<(?=/?\s*(?:akw-|system|hook_context))", "‹", redact(clean(text)))
