"""Which of Obsidian's Excluded files stop applying when the vault moves. akw never edits those settings."""

import os
import re

from akw.base.text import count, folded
from akw.vault import exclusions, obsidian_vault
from akw.vault.exclusions import Exclusions
from akw.vault.scan import READ_ENDINGS, scan

_OWN_TEMPLATES = "0_configs/templates/"  # These are templates whatever the settings say.


def warning(old: str, new: str) -> str:
    """Name each setting that applies to the vault in the folder `old` and not in `new`, with its remedy, or ""."""
    old, new = os.path.realpath(old), os.path.realpath(new)
    if _has_settings(old) and not _has_settings(obsidian_vault.top_of(new)):
        return ""  # They move with the vault.
    paths = scan(old if os.path.isdir(old) else new, endings=READ_ENDINGS).stamps
    before, after = Exclusions(old), Exclusions(new)
    excluded_before, excluded_after = before.among(paths), after.among(paths)
    settings = {f"the filter {written}": written for written in before.filters}
    settings |= {f"the template folder {folder}": folder for folder in before.template_folders}
    old_prefix, new_prefix = obsidian_vault.prefix_of(old), obsidian_vault.prefix_of(new)

    lines = []
    for setting, written in settings.items():
        pages = {path for path, reason in excluded_before.items() if reason == setting}
        freed = pages - excluded_after.keys()
        is_ours = bool(pages) or folded(written).startswith(folded(old_prefix))
        replacement = _moved(written, old_prefix, new_prefix)
        is_covered = not freed if pages else replacement in (*after.filters, *after.template_folders)
        if is_ours and not is_covered and written != old_prefix + _OWN_TEMPLATES:
            is_there = replacement in after.filters
            remedy = f"change it to match paths that start with {new_prefix}" if is_there else f"add {replacement}"
            lines.append(f"  {setting} ({count(len(freed), 'page')}): {remedy}")
    if not lines:
        return ""
    opening = (
        "These settings of Obsidian's will stop applying, so their pages can be searched and become guidance. "
        f"To keep them out, open {obsidian_vault.top_of(new)} in Obsidian and go to {exclusions.WHERE}:"
    )
    return "\n".join([opening, *lines])


def _has_settings(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, obsidian_vault.SETTINGS))


def _moved(written: str, old_prefix: str, new_prefix: str) -> str:
    """The filter that excludes the same pages once their paths start with the new prefix."""
    if not exclusions.is_pattern(written):
        return new_prefix + written[len(old_prefix) :] or "/./"  # That pattern matches every path.
    old_start = re.escape(old_prefix).replace("/", r"\\?/")
    new_start = re.sub(r"[.*+?^$(){}|/\[\]\\]", r"\\\g<0>", new_prefix)
    anchor = r"(?<![\[\\])\^"
    if old_prefix:
        return re.sub(old_start, lambda _: new_start, written, flags=re.IGNORECASE)
    return re.sub(anchor, lambda _: f"^{new_start}", written)
