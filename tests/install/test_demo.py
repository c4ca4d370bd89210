def test_the_demo_shows_the_loop_and_touches_nothing(home):
    shown = home.json("demo")

    assert shown["draft_path"] in shown["hits"]
    assert "never run npm install" in shown["briefing"]
    assert "blocks this call" in shown["refusal"][-1]
    assert "pip install pyyaml" in shown["error_note"][-1]
    assert "not-a-real-password" not in shown["draft"]
    assert list(home.folder.iterdir()) == list((home.root / "tmp").iterdir()) == []
