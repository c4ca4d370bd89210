import contextlib

import pytest

from akw.base.errors import AkwError
from akw.blackboard.visible_files import Tree


def test_a_file_past_the_limit_is_not_read(home):
    (home.project / "large.txt").write_text("x" * (3 << 20))

    with contextlib.closing(Tree(str(home.project))) as tree, pytest.raises(AkwError, match="2 MiB"):
        tree.text("large.txt")
