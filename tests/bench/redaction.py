"""How redaction's time grows with hostile input."""

from harness import medians, report

from akw.redaction.redact import redact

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
]
SMALL = 100_000
LARGE = 1_000_000


def times_for(unit):
    """The seconds, by size, that it takes to redact a text that repeats one unit."""
    texts = {size: unit * (size // len(unit)) for size in (SMALL, LARGE)}
    return medians({size: lambda text=text: redact(text) for size, text in texts.items()}, 3)


def main():
    times = {unit: times_for(unit) for unit in UNITS}
    growth = {unit: taken[LARGE] / taken[SMALL] for unit, taken in times.items()}
    worst = max(growth, key=growth.get)
    slowest = max(taken[LARGE] for taken in times.values())
    detail = f"for {worst!r}; 1 MB takes {slowest:.2f} s at most"
    report("ten times the input, at worst", growth[worst], 20, detail=detail)


if __name__ == "__main__":
    main()
