def test_the_demo_shows_the_loop_and_touches_nothing(home):
    shown = home.json("demo")

    assert shown["draft_path"] in shown["hits"]
    assert shown["draft_path"] in shown["briefing"]
    assert "not-a-real-password" not in shown["draft"]
    assert list(home.folder.iterdir()) == list((home.root / "tmp").iterdir()) == []
