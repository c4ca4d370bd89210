from contextlib import closing

from akw.index import parts
from akw.index.builder import Builder
from akw.index.row import row_of
from akw.markdown.page import parse_page


def test_a_count_stops_at_its_limit_and_never_spills_into_another_field(tmp_path):
    headings = "".join(f"## heron {number}\n\nA line of text below it.\n" for number in range(300))
    page = parse_page("2_knowledges/log.md", f"# heron egret egret\n\n{'egret ' * 70_000}\n\n{headings}")

    with closing(parts.connect(str(tmp_path))) as db, closing(Builder(db, None, pages=1)) as builder:
        builder.add(row_of(page, file_stamp=1, modified=0))
        query = f"SELECT body, title, labels, context FROM {builder.finish([])}.postings WHERE term = hash(?)"

        assert db.execute(query, ["heron"]).fetchall() == [(301, 1, 255, 0)]
        assert db.execute(query, ["egret"]).fetchall() == [(65_535, 2, 0, 0)]
