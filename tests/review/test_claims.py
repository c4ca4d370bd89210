import pytest

from akw.review import claims


@pytest.mark.parametrize(
    "wordings",
    [
        [
            "Always run the migrations before deploying",
            "Run migrations before you deploy.",
            "Migrations must be run before a deploy",
            "Before any deployment, run the migrations",
            "Remember to run migrations prior to deploying",
        ],
        [
            "Use pnpm, not npm, in this repo",
            "Always use pnpm instead of npm",
            "Prefer pnpm over npm",
            "This project uses pnpm rather than npm",
            "Never use npm; use pnpm",
            "Use pnpm",
        ],
        ["Never deploy on Fridays", "Don't deploy on a Friday", "Friday deploys are not allowed"],
        ["The timeout is 5 seconds", "Timeout: five seconds"],
        ["部署前先清空队列", "部署前先清空队列。"],
    ],
)
def test_rewordings_are_one_claim(wordings):
    assert {claims.compare(a, b) for a in wordings for b in wordings} == {claims.SAME}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use Chrome for tests", "Never use Chrome for tests"),
        ("The cache is shared", "The cache isn't shared"),
        ("Use pnpm, not npm", "Use npm, not pnpm"),
        ("The API times out after 30 seconds", "The API times out after 60 seconds"),
        ("Install packages with pnpm", "Install packages with yarn"),
        ("The billing service stores its invoices in postgres", "The billing service stores its invoices in mysql"),
        ("Alice approves each release of the app", "Bob approves each release of the app"),
        ("Run the tests on Linux", "Run the tests on Linux and Windows"),
        ("Run migrations before a deploy", "Run migrations after a deploy"),
        ("Run lint before the build", "Run the build before lint"),
        ("Enable the cache in staging", "Disable the cache in staging"),
        ("部署前先清空队列", "部署前不要清空队列"),
    ],
)
def test_a_negation_number_or_name_makes_another_claim(first, second):
    assert claims.compare(first, second) == claims.compare(second, first) == claims.DIFFERS
