from akw.sync.merge import merge


def test_the_larger_count_of_sessions_wins():
    base, ours, theirs = (f"---\nseen: {count}\n---\nA claim.\n".encode() for count in (8, 9, 10))

    assert merge("1_drafts/2_knowledges/claim.md", base, ours, theirs) == theirs
