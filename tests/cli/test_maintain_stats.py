import os

from sample_pages import RULE


def test_stats_lists_stale_curated_pages(home, akw):
    os.utime(home.write(RULE, "Old."), (0, 0))
    home.write("2_knowledges/new.md", "New.")

    stats = home.json("maintain", "stats")

    assert stats["pages"]["knowledge"] == 2
    assert stats["stale_pages"] == [
        {"path": RULE, "tier": "knowledge", "last_modified": "1970-01-01T00:00:00.000000+00:00"}
    ]
