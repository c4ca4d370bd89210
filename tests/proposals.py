"""Proposing and promoting a claim, for the tests that need one."""

RULE = "Drain the queue before a deploy"


def propose(home, claim=RULE, *arguments, **options):
    return home.json("propose", claim, *arguments, **options)


def promoted(home, claim=RULE, *arguments):
    return home.json("promote", propose(home, claim, *arguments)["path"])["path"]
