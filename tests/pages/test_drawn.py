"""Drawings and canvases are read for what they say, and their JSON is kept whole."""

import json

import pytest

from akw.markdown.page import parse_page

SCENE = json.dumps({"elements": [{"backgroundColor": "transparent", "text": "Zahlung für 🦊 aaaaaa"}]}, indent=1)
# Packed by lz-string 1.5.0: the same label, and a deleted one.
PACKED = (
    "N4IgpgNmC2YHYBcDOIBcBtUCwA8FpAC0BDACwgFc4BzAAgDMAfgJ1sD4NwKN3bifeQBfADRZc+VCGoB7OGBCCQASyQARSGGwATNAmYUwQrAE8"
    "\n\nADrPHMwAYwTEaUAQF1+QA=="
)
NOTICE = "==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠==\n\n"
LABEL = "Zahlung für 🦊 aaaaaa"
FLOW = "2_knowledges/flow.md"
BOARD = "2_knowledges/board.canvas"
NOTE = "1_drafts/2_notes/queue.md"
CANVAS = {
    "nodes": [
        {"id": "a", "type": "text", "y": 9, "text": '# Café\nDrain the "blue"\nqueue, see [it](queue.md)'},
        {"id": "b", "type": "group", "y": 0, "label": "Rollout", "backgroundStyle": "cover"},
        {"id": "c", "type": "file", "y": 20, "file": NOTE},
    ],
    "edges": [{"id": "d", "fromNode": "a", "toNode": "c", "label": "afterwards"}],
}


@pytest.mark.parametrize(
    "body",
    [
        f"{NOTICE}# Text Elements\n{LABEL} ^a1b2c3d4\n\n%%\n# Drawing\n```json\n{SCENE}\n```\n%%\n",
        f"# Text Elements\n{LABEL} ^a1b2c3d4\n\n# Drawing\n{SCENE}",
        f"%%\n# Excalidraw Data\n\n## Text Elements\n{LABEL} ^a1\n\n## Drawing\n```compressed-json\nN4\n```\n%%",
        f"# Excalidraw Data\n## Text Elements\n%%\n## Drawing\n```compressed-json\n{PACKED}\n```\n%%",
        f"# Drawing\r\n```json\r\n{SCENE}\r\n```",
    ],
)
def test_each_layout_of_a_drawing_gives_only_its_labels(body):
    page = parse_page(FLOW, f"---\nexcalidraw-plugin: parsed\n---\n{body}")

    assert (page.title, page.summary, page.prose.strip()) == ("flow", LABEL, LABEL)
    assert page.prose.count("\n") == page.body.count("\n")


def test_agents_get_a_drawings_text_and_forget_names_it(home, akw):
    body = f"{NOTICE}%%\n## Drawing\n```compressed-json\n{PACKED}\n```\n%%\n"
    home.write(FLOW, f"---\nexcalidraw-plugin: parsed\npinned: true\n---\n{body}")
    draft = home.write("1_drafts/2_notes/b.excalidraw.md", f"# Text Elements\nOwn label ^a1\n{body}")

    for command in (["memory", "read", FLOW], ["search", "zahlung"], ["context"]):
        said = akw(*command).stdout
        assert LABEL in said
        assert "N4Ig" not in said
        assert "EXCALIDRAW" not in said
    report = akw("forget", "--matching", "Zahlung", "--dry-run").stdout
    assert FLOW in report
    assert draft.name in report


def test_a_canvas_is_searched_read_and_linked_and_stays_json(home, akw):
    board = home.write(BOARD, json.dumps(CANVAS, indent="\t"))
    home.write(NOTE, "# Queue\n\nIt has two workers.\n")
    for folder in ("2_knowledges", "2_knowledges/entities/projects", "1_drafts/2_knowledges", "1_drafts/sessions"):
        home.write(f"{folder}/broken.canvas", '{"nodes": [')
    home.write("2_knowledges/entities/projects/shop.canvas", '{"nodes": [{"text": "Ships on\\nMondays"}]}')
    home.converse("From now on, always use pnpm for installs.")

    assert "Ships on\nMondays" in akw("context").stdout
    assert "canvas" not in akw("review", "--json").stdout
    assert home.found("cafe") == home.found("rollout") == home.found("afterwards") == [BOARD]
    assert home.found("fromNode backgroundStyle") == []
    assert home.json("search", "drain")[0]["title"] == "board"
    assert akw("memory", "read", "board.canvas").stdout.startswith('## Rollout\n\n# Café\nDrain the "blue"\n')
    assert BOARD in akw("links", NOTE).stdout
    assert "broken.canvas: it is not valid JSON" in akw("doctor").stdout
    assert BOARD in akw("forget", "--matching", 'the "blue" queue', "--dry-run").stdout

    before = board.read_text()
    assert "canvas" in akw("memory", "update", BOARD, "--content", "# Text", code=1).stderr
    assert "canvas" in akw("promote", NOTE, "--into", BOARD, code=1).stderr
    assert board.read_text() == before
    akw("promote", NOTE, "--to", "2_knowledges/jobs.md")
    assert json.loads(board.read_text()) == json.loads(
        before.replace(NOTE, "2_knowledges/jobs.md").replace("(queue.md)", "(2_knowledges/jobs.md)")
    )


def test_a_file_card_keeps_its_path_from_the_top_of_obsidians_vault(home):
    top = home.root / "notes"
    (top / ".obsidian").mkdir(parents=True)
    home.akw("init", "--vault", top / "memory")
    (top / "memory" / NOTE).write_text("# Queue\n\nIt has two workers.\n")
    board = top / "memory" / BOARD
    board.write_text(json.dumps({"nodes": [{"file": f"memory/{NOTE}"}]}))

    home.akw("promote", NOTE, "--to", "2_knowledges/jobs.md")

    assert json.loads(board.read_text()) == {"nodes": [{"file": "memory/2_knowledges/jobs.md"}]}
