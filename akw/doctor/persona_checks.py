"""Checking that each host can load the personas that it was given, and that they say what their pages say."""

from akw import hosts
from akw.base.errors import AkwError
from akw.base.text import count
from akw.doctor.check import OK, PROBLEM, WARNING, Check
from akw.install import persona_links
from akw.install.persona_links import EDITED, GONE, STALE, UNFIT_LINK
from akw.workspace import Workspace

_WORDING = {
    UNFIT_LINK: "is a link to a page that is not in {label}'s format. It may skip the persona, or fail to start",
    STALE: "is stale: it differs from its page",
    EDITED: "was edited by hand, and differs from its page",
    GONE: "is stale: its page is gone",
}


def every(space: Workspace) -> list[Check]:
    """One check for each host that was given a persona."""
    checks = []
    for profile in persona_links.by_folder(space).values():
        title = profile.title("personas")
        try:
            with profile.chosen():
                if given := persona_links.given(space, profile.host):
                    checks.append(_check(space, profile.host, title, len(given)))
        except (AkwError, OSError) as error:
            remedy = "Correct that, then run `akw agent link`."
            checks.append(Check(title, WARNING, f"They could not be read: {error}", remedy))
    return checks


def fix(space: Workspace) -> list[str]:
    """Write every faulty persona again from its page. Returns a sentence on each."""
    return persona_links.mend_everywhere(space, (UNFIT_LINK, STALE, EDITED, GONE))


def _check(space: Workspace, name: str, title: str, given: int) -> Check:
    faults = persona_links.faults(space, name)
    if not faults:
        return Check(title, OK, f"{count(given, 'persona')} in {hosts.load_setup(name).personas_folder()}")
    label = hosts.named(name).label
    lines = [f"{fault.path} {_WORDING[fault.kind].format(label=label)}." for fault in faults]
    kinds = {fault.kind for fault in faults}
    remedy = "Run `akw doctor --fix`."
    if EDITED in kinds:
        remedy = "Make your change on the page. Then run `akw doctor --fix`, which keeps the edited copy as a backup."
    return Check(title, PROBLEM if UNFIT_LINK in kinds else WARNING, "\n".join(lines), remedy)
