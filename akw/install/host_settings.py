"""Reading a host's JSON settings as the host itself does."""

import codecs

from akw import hosts
from akw.base import files, json_comments
from akw.base.errors import Invalid
from akw.base.json_files import JsonFile
from akw.hosts.contract import JsonDialect

ENCODING_HINT = "Save it as UTF-8 without one."


def read(host_name: str, path: str) -> JsonFile:
    """One of a host's JSON files. Raises `Invalid` if it has comments or commas that the host would reject."""
    settings = JsonFile(path, is_lenient=True)
    dialect = _dialect(host_name)
    bare = json_comments.without_comments(settings.text)
    if not dialect.comments:
        _refuse_difference(host_name, path, "comment", settings.text, bare)
    if not dialect.trailing_commas:
        _refuse_difference(host_name, path, "trailing comma", bare, json_comments.without_trailing_commas(bare))
    return settings


def fault_in_encoding(host_name: str) -> str:
    """A sentence that says that the host stumbles over its settings' byte-order mark, or ""."""
    path = hosts.load_setup(host_name).hooks_file()
    if _dialect(host_name).byte_order_mark or not (files.read_bytes(path) or b"").startswith(codecs.BOM_UTF8):
        return ""
    return f"{path} starts with a byte-order mark, which {hosts.named(host_name).label} does not accept."


def _dialect(host_name: str) -> JsonDialect:
    return getattr(hosts.load_setup(host_name), "JSON_DIALECT", JsonDialect())


def _refuse_difference(host_name: str, path: str, noun: str, text: str, accepted: str) -> None:
    if text != accepted:
        pairs = zip(text.split("\n"), accepted.split("\n"), strict=True)
        line = next(number for number, (written, plain) in enumerate(pairs, 1) if written != plain)
        label = hosts.named(host_name).label
        message = f"{path} has a {noun} on line {line}, which {label} does not accept, so it was left alone."
        raise Invalid(message, hint=f"Remove the {noun}, then run the command again.")
