"""The model-labelled texts in `fixtures/secrets`, with a fresh value in each slot such as `«hex32»`.

A line is one text, in which `⏎` stands for a line break and `→` for a tab.
"""

import base64
import random
import re
import string
import uuid
from pathlib import Path

from akw.redaction.redact import redact

FOLDER = Path(__file__).parent / "fixtures/secrets"
WORDS = "amber birch cedar delta ember falcon garnet harbor indigo juniper kettle lantern".split()
ALPHABETS = {
    "hex": "0123456789abcdef",
    "mixed": string.ascii_letters + string.digits,
    "lower": string.ascii_lowercase + string.digits,
}


def invent(shape, chance):
    """A random value of one shape."""

    def drawn(alphabet, length):
        return "".join(chance.choices(alphabet, k=length))

    word = chance.choice(WORDS)
    number = str(chance.randint(10, 9999))
    makers = {
        "password": lambda: word.title() + number + chance.choice("!#*@") + drawn(ALPHABETS["mixed"], 3),
        "weak": lambda: word + number,
        "letters": lambda: word + chance.choice(WORDS),
        "words": lambda: " ".join(chance.sample(WORDS, 4)),
        "digits": lambda: drawn(string.digits, 6),
        "base64": lambda: base64.b64encode(chance.randbytes(32)).decode(),
        "base32": lambda: base64.b32encode(chance.randbytes(20)).decode(),
        "upperhex": lambda: drawn("0123456789ABCDEF", 16),
        "uuid": lambda: str(uuid.UUID(int=chance.getrandbits(128), version=4)),
        "serial": lambda: "-".join(drawn(string.ascii_uppercase + string.digits, 5) for _ in range(5)),
    }
    if shape in makers:
        return makers[shape]()
    alphabet = shape.rstrip(string.digits)
    return drawn(ALPHABETS[alphabet], int(shape.removeprefix(alphabet)))


def samples(name, seed):
    """Each text of `secret.txt` or `ordinary.txt`, and the values that were put into it."""
    chance = random.Random(seed)
    for line in (FOLDER / f"{name}.txt").read_text().splitlines():
        parts = re.split("«(.+?)»", line.replace("⏎", "\n").replace("→", "\t"))
        parts[1::2] = values = [invent(shape, chance) for shape in parts[1::2]]
        yield "".join(parts), values


def is_removed(text, values):
    """Whether not even the start or the end of a value is left."""
    redacted = redact(text)
    return not any(value[:8] in redacted or value[-6:] in redacted for value in values)
