"""English words that say little about a subject. The prompt hook reads these, so this module imports nothing."""

MAX_PROMPT_CHARS = 4_000
"""How much of a prompt recall reads."""

_SMALL_TALK_CHARS = 60

STOP = frozenset(
    """
    a about above after again against all also am an and any are aren't as at be because been before being below between
    both but by can can't cannot could couldn't did didn't do does doesn't doing don't down during each few for from
    further had has hasn't have haven't having he her here hers herself him himself his how i i'd i'll i'm i've if in
    into is isn't it it's its itself just let's me more most my myself no nor not of off on once only or other our ours
    out over own same she should shouldn't so some such than that that's the their theirs them themselves then there
    there's these they they're this those through to too under until up very was wasn't we we'll we're we've were what
    what's when where where's which while who who's whom whose why will with won't would you you're you've your yours
    """.split()
)
"""The words that hold a sentence together."""

VAGUE = frozenset(
    """
    every find get gets getting give got kind know let like likely made make makes making many mention mentioned much
    need needs one put recently say see something take tell thing things try trying type use used uses using want wants
    way ways
    """.split()
)
"""Words that fit a question on any subject."""

EVERYDAY = frozenset(
    """
    actually add added agree agreed ahead alright already another answer anything anyway apply approach approve approved
    ask awesome back bad better bit branch break broke broken bug bugs build builds call careful carefully carry change
    changed changes check clean cleanup clear close code codebase comment comments commit commits complete confirm
    continue cool correct could create current currently debug delete describe detail details diff different directory
    doc docs documentation done double easier edit else empty error errors even everything exactly example examples
    explain fail failed failing fails failure failures feature file files fine finish first fix fixed fixes fixing
    folder format forget full function functions go going good great happen happened happening hello help hey hi hmm
    hold idea implement implementation improve instead issue issues item job keep last later latest leave left less line
    lines lint linter list little long look looking looks lgtm main maybe mean means merge message method mind minute
    missing moment move name never new next nice nope nothing now ok okay old open option options output part pass
    passes passing perfect plan please pr previous probably problem problems proceed progress project pull push question
    quick quickly read readme ready really redo refactor remaining remove rename repo repository request rerun rest
    result results resume retry revert review rewrite right run running runs save second seems short shorter show simple
    simpler simplify skip small sorry sounds start status step steps still stop stuff suggest suite summarise summarize
    summary sure task tasks test tested testing tests thank thanks think third tidy time today todo tomorrow two typo
    typos understand undo unit unused update updated variable verify version wait well whole without work worked working
    works write wrong yeah yep yes yet
    """.split()
)
"""What people say to a coding agent whatever the work is."""


def telling(text: str) -> list[str]:
    """The words of a prompt that could name its subject."""
    words = (word.strip("\"'`.,;:!?()[]{}<>*…") for word in text.lower().replace("’", "'").split())
    return [word for word in words if len(word) > 1 and not is_common(word) and not word.isdecimal()]


def is_small_talk(prompt: str, reply: str) -> bool:
    """Whether a turn is short and has no subject, such as "thanks" and "np"."""
    if len(prompt) + len(reply) >= _SMALL_TALK_CHARS:
        return False
    return not any(len(word) > 2 for word in telling(f"{prompt} {reply}"))


def is_common(word: str) -> bool:
    """Whether a word, in lower case, is in any of the three lists."""
    return word in STOP or word in VAGUE or word in EVERYDAY
