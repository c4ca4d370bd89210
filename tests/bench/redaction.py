"""How much of the labelled set redaction gets right, and how its time grows with hostile input."""

import sys
import time

from harness import REPOSITORY, report

from akw.redaction.redact import redact

sys.path.insert(0, str(REPOSITORY / "tests"))
from secret_samples import is_removed, samples

UNITS = [
    "a",
    "a=",
    "password=",
    "password ",
    "-----BEGIN PRIVATE KEY-----",
    "x://a:",
    "eyJ",
    "eyJa.",
    "<private>",
    "Bearer ",
    '"token": "',
    "sk-",
    "--password ",
    "SECRET_",
    " ",
    "`<private>` ",
    "curl -u ",
    "mysql -p",
    "token=a(",
    "hunter22 ",
    "password hunter22 ",
    "a,token\n1,hunter22\n",
    "<td>hunter22",
    "(a) values (hunter22",
    "Zq7Lm2!x.",
    "List<private> ",
    "://a/reset/",
]
SMALL = 20_000
LARGE = 200_000
SEEDS = range(20)


def times_for(unit):
    """The seconds, by size, that it takes to redact a text that repeats one unit."""
    return {size: min(cpu_seconds(unit * (size // len(unit))) for _ in range(2)) for size in (SMALL, LARGE)}


def cpu_seconds(text):
    started = time.process_time()
    redact(text)
    return time.process_time() - started


def accuracy():
    removed = [is_removed(text, values) for seed in SEEDS for text, values in samples("secret", seed)]
    kept = [redact(text) == text for seed in SEEDS for text, _ in samples("ordinary", seed)]
    report("labelled secrets removed", 100 * sum(removed) / len(removed), 90, "%", at_least=True)
    report("labelled ordinary texts unchanged", 100 * sum(kept) / len(kept), 95, "%", at_least=True)


def main():
    accuracy()
    times = {unit: times_for(unit) for unit in UNITS}
    growth = {unit: taken[LARGE] / taken[SMALL] for unit, taken in times.items()}
    worst = max(growth, key=growth.get)
    slowest = max(taken[LARGE] for taken in times.values())
    detail = f"for {worst!r}; 1 MB takes {slowest * 1e6 / LARGE:.1f} s at most"
    report("ten times the input, at worst", growth[worst], 20, detail=detail)


if __name__ == "__main__":
    main()
