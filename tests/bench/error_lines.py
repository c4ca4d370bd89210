"""What picking an error's lines costs: in a fresh process, on 10 MB of output, and as hostile input grows."""

import subprocess
import sys
import time
import timeit

from harness import report

from akw.shell import error_lines

FIRST_CALL = """
import re, time
began = time.process_time()
from akw.shell import error_lines
error_lines.find("make test 2>&1 | tail", {output!r}, failed=False)
print(time.process_time() - began)
"""
OUTPUTS = ("a.go:1", "error: a\n", "(fail) a\n", "\x1b]", "a\t", "\n", " ", "│ Error: a\n│\n", "cannot find symbol\n")
OUTPUTS += ('Traceback (most\n  File "a\n', "× a ╰─▶ ", "A100 a\n --> ", ": mismatched types\n  ", "a.b:1:in ", "1")
COMMANDS = ("<<a ", '"\\', "'", "a=1 ", "| ", "<<a\n")


def cost(command, output):
    return min(timeit.repeat(lambda: error_lines.find(command, output, failed=True), timer=time.process_time, number=1))


def main():
    for name, output in (("no error", "done\n" * 50), ("an error", "a.c:1:2: error: unknown type name 'u8'\n")):
        script = [sys.executable, "-c", FIRST_CALL.format(output=output)]
        report(f"first call, {name}", 1000 * min(float(subprocess.check_output(script)) for _ in range(5)), 3, "ms")
    slowest, part = max((cost("make", part * (10_000_000 // len(part))), part) for part in OUTPUTS)
    report("10 MB of hostile output", slowest, 0.3, "s", detail=repr(part))
    growth, part = max((cost(part * 40_000, "error: a") / cost(part * 10_000, "error: a"), part) for part in COMMANDS)
    report("a hostile command four times as long", growth, 6, detail=repr(part))


if __name__ == "__main__":
    main()
