import pytest

from akw.review import claims, said_again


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
        ["The api calls the worker", "The worker is called by the api"],
        ["Copy data from staging to production", "Copy the data to production from staging"],
        ["Tests may use the network", "Tests can use the network", "Tests are allowed to use the network"],
        ["Run lint and tests", "You must run tests and lint"],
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


@pytest.mark.parametrize(
    ("sentence", "one", "other"),
    [
        ("Retry at {} 3 times", "most", "least"),
        ("Keep functions {} 40 lines", "under", "over"),
        ("{} tests need a database", "All", "Some"),
        ("Run the slow tests {}", "first", "last"),
        ("Tests {} use the network", "may", "must"),
        ("You {} sign commits", "must not", "do not have to"),
        ("We {} with Ansible", "used to deploy", "deploy"),
        ("The queue {} on Redis", "was", "is"),
        ("Copy the data {} staging", "from", "to"),
        ("Never copy data from {}", "staging to production", "production to staging"),
        ("{}", "Run the tests without docker", "Never run the tests"),
        ("A release needs a review {} a green build", "and", "or"),
        ("Deploy {} the build is red", "if", "unless"),
        ("The {}", "api calls the worker", "worker calls the api"),
        ("The {}", "api needs the worker", "worker requires the api"),
        ("The api {} the worker", "calls", "is called by"),
        ("Use {}", "tabs in Makefiles, spaces in scripts", "spaces in Makefiles, tabs in scripts"),
    ],
)
def test_a_small_word_or_swapped_roles_make_another_claim(sentence, one, other):
    first, second = sentence.format(one), sentence.format(other)

    assert claims.SAME not in (claims.compare(first, second), claims.compare(second, first))
    assert not said_again.are_one(first, second)
    assert said_again.key_of(first) != said_again.key_of(second)
