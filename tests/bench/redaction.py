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
]
UNITS += ['"token": "', "sk-", "--password ", "SECRET_", " ", "`<private>` ", "curl -u "]

growth = {}
for unit in UNITS:
    texts = {size: unit * (size // len(unit)) for size in (100_000, 1_000_000)}
    times = medians({size: lambda text=text: redact(text) for size, text in texts.items()}, 3)
    growth[unit] = times[1_000_000] / times[100_000], times[1_000_000]
worst = max(growth, key=growth.get)
slowest = max(taken for _, taken in growth.values())
report(
    "ten times the input, at worst", growth[worst][0], 20, detail=f"for {worst!r}; 1 MB takes {slowest:.2f} s at most"
)
