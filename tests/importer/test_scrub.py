from transcripts import claude_rows, write_lines


def test_forgotten_text_does_not_return_in_a_sessions_folder_or_branch(home, akw):
    akw("forget", "--matching", "Zorblatt", "--yes")
    rows = claude_rows("late", "/clients/zorblatt/shop", [("user", "Bill them", {"gitBranch": "zorblatt-invoice"})])

    akw("import", write_lines(home.root / "late.jsonl", rows))

    assert home.sql("SELECT folder, branch FROM segments") == [("/clients/[forgotten]/shop", "[forgotten]-invoice")]
