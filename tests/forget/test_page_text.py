from akw.forget import page_text
from akw.forget.prose import Cleaner
from akw.vault import session_page


def test_the_label_of_a_prompt_that_an_agent_handed_in_stays():
    text = session_page.callout(session_page.HANDED_IN, "Ask the agent")

    cleaned = page_text.without(Cleaner(["agent"]), "1_drafts/a.md", text, "\n")

    assert cleaned.splitlines()[0] == text.splitlines()[0]
    assert "the agent" not in cleaned
