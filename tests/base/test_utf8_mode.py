import os
import subprocess
import sys

from recording import say

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def run_python(home, code, *arguments):
    environment = os.environ | home.environment | ASCII
    ran = subprocess.run([sys.executable, "-c", code, *arguments], env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_a_program_in_an_old_locale_names_its_drafts_in_ascii(home, akw):
    say(home, "s", "Why does 数据库 fail?", "A stale wombat.", draft=False)

    found = run_python(home, "import akw; print(akw.open().search('wombat')[0].path)")

    assert "-why-does-fail-" in found


def test_a_command_in_an_old_locale_reads_names_as_utf8(home, akw):
    say(home, "s", "Почему падает база?", "A stale wombat.", end=True)
    home.write(os.fsdecode(b"2_knowledges/caf\xe9.md"), "# Wombat")
    code = "from akw.base import utf8_mode; utf8_mode.enter(); from akw.__main__ import main; main()"

    assert "почему-падает-база" in run_python(home, code, "search", "база")
