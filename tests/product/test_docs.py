"""The README and the pages under docs/ point only at things that exist."""

import re

import pytest
from support import REPOSITORY

README = REPOSITORY / "README.md"
DOCS = sorted((REPOSITORY / "docs").glob("*.md"))

every_page = pytest.mark.parametrize("page", [README, *DOCS], ids=lambda page: page.name)


def without_code_blocks(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def relative_links(page):
    prose = re.sub(r"`[^`]*`", "", without_code_blocks(page))
    targets = re.findall(r"\]\(([^)]+)\)", prose)
    return [target for target in targets if "://" not in target]


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", without_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not target.exists():
        return False
    return not anchor or anchor in anchors(target)


def source_paths(page):
    """The paths under akw/ and tests/ that the page names. In each, NAME stands for any file or folder."""
    paths = re.findall(r"(?<![\w./-])(?:akw|tests)/[\w./-]*", page.read_text(encoding="utf-8"))
    return {path.rstrip("./") for path in paths}


@every_page
def test_every_relative_link_and_anchor_resolves(page):
    assert [link for link in relative_links(page) if not resolves(page, link)] == []


@every_page
def test_every_source_path_that_a_page_names_exists(page):
    missing = [path for path in source_paths(page) if not any(REPOSITORY.glob(path.replace("NAME", "*")))]

    assert missing == []


def test_the_table_in_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[[^]]+\]\(docs/([^)]+)\) \|", README.read_text(encoding="utf-8"))

    assert sorted(listed) == sorted(page.name for page in DOCS)
