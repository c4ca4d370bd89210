"""Finding out which project a folder's sessions are recorded under."""

from support import properties


def project_of(home, folder, **options):
    number = len(home.drafts())
    home.converse("Which project?", session_id=f"s{number}", folder=folder, **options)
    return properties(home.drafts()[-1].read_text())["project"]
