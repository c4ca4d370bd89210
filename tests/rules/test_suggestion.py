"""The rules that review offers."""

from akw.rules import suggestion

CLAIMS = {
    "Never run `npm install`.": "blocks running `npm install`",
    "never run npm install in this repo": "blocks running `npm install`",
    "Use pnpm, not npm.": "blocks running `npm`",
    "We always use pnpm here, never npm or yarn": "blocks running `npm` or `yarn`",
    "Always use `uv add` instead of `pip install`": "blocks running `pip install`",
    "Instead of pip install, use uv add": "blocks running `pip install`",
    "Use `bun run test`, not `bun test`": "blocks running `bun test`",
    "Don’t git push --force": "blocks running `git push * --force` or `git push * -f`",
    "Never use `git push -f` or `git push --force`": "blocks running `git push * --force` or `git push * -f`",
    "Never force-push.": "blocks running `git push * --force` or `git push * -f`",
    "Never force push to main": "pauses running `git push * --force` or `git push * -f`",
    "Never run `git reset --hard`": "blocks running `git reset * --hard`",
    "No, never run `pnpm install` with sudo.": "pauses running `pnpm install`",
    "Don't use `unittest.mock` in `src/`, only in tests.": "pauses writing the text `unittest.mock`",
    "Never import from `gen/` directly.": None,
    "Never use --no-verify": "blocks running `* --no-verify`",
    "Don't touch gen/": "blocks writing to `gen/**`",
    "Never edit files under `src/generated` by hand": "blocks writing to `src/generated/**`",
    "Do not modify the vendor folder": "blocks writing to `vendor/**`",
    "Do not edit package-lock.json.": "blocks writing to `package-lock.json`",
    "We never use unittest.mock": "blocks writing the text `unittest.mock`",
    "Use pytest's monkeypatch, never unittest.mock": "blocks writing the text `unittest.mock`",
    "Never run `terraform apply` without a plan": "pauses running `terraform apply`",
    "Avoid using `print()`": "pauses writing the text `print(`",
    "Always run `make lint` before `git commit`": "pauses running `git commit`",
    "After editing `schema.prisma`, run the generator": "adds a note to writing to `schema.prisma`",
    "Always run `pnpm install` first": None,
    "Don't forget to run `make lint`": None,
    "Never skip `pytest`": None,
    "If you don't run `make gen` the build fails": None,
    "Why did you use npm instead of pnpm": None,
    "The script is still doing bun publish, instead of npm publish": None,
    "Use `pytest -x`, not `pytest`": None,
    "Never use `any`": None,
    "Don't use npm packages for this": None,
    "Don't make changes to the header": None,
    "Don't change the title and/or the logo": None,
}
FAILED = {
    "cd web && CI=1 bun run lint 2>&1 | tail -5": "bun run lint",
    "cat -A /home/ada/a.txt | sed -n 4p": "cat -A",
    "python scripts/seed.py --all": "python scripts/seed.py",
    "npm ci && npm test": None,
    "cat missing.txt": None,
}


def test_the_rule_is_against_what_a_claim_forbids():
    found = {claim: suggestion.for_claim(claim) for claim in CLAIMS}

    assert {claim: rule and rule.describe() for claim, rule in found.items()} == CLAIMS


def test_a_pitfall_is_noted_beside_the_command_that_failed():
    found = {line: suggestion.for_pitfall(f"What worked: `make`.\n\nIt came from `{line}`.") for line in FAILED}

    assert {line: rule and rule.commands[0] for line, rule in found.items()} == FAILED
