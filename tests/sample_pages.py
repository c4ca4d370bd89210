"""A draft and a curated page, for the tests that write pages."""

NOTE = "1_drafts/2_notes/note.md"
RULE = "2_knowledges/rule.md"


def create(akw, path=NOTE, content="Text.", *options, **how):
    return akw("memory", "create", "--path", path, "--title", "Title", "--content", content, *options, **how)
