import signal
import subprocess
import sys
import time

from akw.base import files


def test_a_kill_in_the_middle_of_a_write_leaves_the_old_page_or_the_new(home):
    target = home.write("2_knowledges/page.md", b"a" * 2_000_000)
    script = f"""
from akw.base import files
print(flush=True)
while True:
    for letter in (b"b", b"a"):
        files.write_atomic({str(target)!r}, letter * 2_000_000)
"""
    for delay in range(12):
        writer = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE)
        writer.stdout.readline()
        time.sleep(delay / 500)
        writer.send_signal(signal.SIGKILL)
        writer.communicate()
        assert files.read_bytes(target) in (b"a" * 2_000_000, b"b" * 2_000_000)
    assert [each["path"] for each in home.json("memory", "ls")] == ["2_knowledges/page.md"]
