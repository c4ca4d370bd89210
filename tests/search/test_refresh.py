def test_reindex_counts_the_drafts_that_it_wrote_from_the_journal(home, akw):
    home.session("first").turn("Why do the workers crash?")
    home.session("second").turn("Why is the build red?")

    assert "draft_state: 2 rebuilt, 0 reconciled." in akw("reindex").stdout
    assert len(home.drafts()) == 2
    assert home.json("reindex")["rebuilt"] == 0
