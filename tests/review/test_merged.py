"""A claim that was merged into a page stays a claim: it can be reworded, contradicted and kept."""

import pytest
from failures import send
from proposals import promoted, propose

pytestmark = pytest.mark.usefixtures("akw")

BLOG = {"AKW_PROJECT": "blog"}


def merge(home, claim, into, *arguments, **options):
    return home.akw("promote", propose(home, claim)["path"], "--into", into, *arguments, **options)


def test_a_merged_claim_is_briefed_in_its_new_words(home):
    for path, properties in (("2_knowledges/ours.md", "project: shop"), ("2_knowledges/loose.md", "tags: [a]")):
        home.write(path, f"---\n{properties}\n---\n# Money\n\nIt is kept in cents.\n")
        merge(home, "Invoices round half to even", path)
        written = home.read(path)
        for start in ("\n", "## "):
            home.write(path, written.replace(f"{start}Invoices round half to even", f"{start}Invoices round half up"))

            briefing = home.akw("context").stdout

            assert ("half up" in briefing, "to even" in briefing) == (True, False), (path, start)
        (home.vault / path).unlink()


def test_a_merge_into_a_page_that_says_otherwise_is_refused_first(home):
    page = promoted(home, "Workers use 4 threads")

    assert f"--supersedes {page}" in merge(home, "Workers use 8 threads", page, code=1).stderr
    assert "Workers use 4 threads" in merge(home, "Workers use 8 threads", page, "--force").stderr
    assert "contradicts itself, and “Workers use 8 threads” is newer" in home.akw("context").stdout
    merge(home, "Copy data from staging to production", page)
    merge(home, "Copy data from production to staging", page, code=1)


def test_replacing_a_page_keeps_the_other_claims_in_it(home):
    page = promoted(home, "Uploads go to S3")
    merge(home, "Thumbnails are WebP", page)
    merge(home, "Uploads are limited to 10 MB", page)

    replacement = propose(home, "Uploads go to GCS. Uploads are limited to 50 MB.")["path"]
    said = home.akw("promote", replacement, "--supersedes", page).stderr

    briefing = home.akw("context").stdout
    assert [word in briefing for word in ("GCS", "WebP", "S3", "10 MB")] == [True, True, False, False]
    assert "thumbnails-are-webp.md" in said


@pytest.mark.parametrize(("mark", "flags"), [("personal: true\n", []), ("", ["--personal"])])
def test_a_claim_that_outlives_a_personal_page_or_replacement_is_personal(home, mark, flags):
    home.write("2_knowledges/mine.md", f"---\nproject: shop\n{mark}---\nI work from Lisbon.\n")
    merge(home, "Fridays are for the dentist", "mine")

    home.akw("promote", propose(home, "I work from Porto")["path"], "--supersedes", "mine", *flags)

    assert "personal: true" in home.read("2_knowledges/concepts/fridays-are-for-the-dentist.md")


def test_a_claim_in_a_page_of_no_project_is_its_own_projects_alone(home):
    home.write("2_knowledges/none.md", "# Loose\n\nThe dev server listens on port 3000.\n")
    home.write("2_knowledges/blog.md", "---\nproject: blog\n---\nUse Node 22.\n")
    home.write("2_knowledges/port.md", "---\nproject: blog\n---\nThe dev server listens on port 80.\n")
    merge(home, "Sign every release tag", "none")
    merge(home, "Use Node 18", "none")
    home.akw("promote", propose(home, "Posts are in Markdown", env=BLOG)["path"], "--into", "none")
    (home.vault / "2_knowledges/none.md").rename(home.vault / "2_knowledges/renamed.md")

    theirs = home.akw("context", env=BLOG).stdout

    assert ("Markdown" in theirs, "contradicts" in theirs) == (True, False)
    assert [each["message"] for each in home.json("lint", code=1) if "Node" in each["message"]] == []
    assert propose(home, "Sign every release tag")["outcome"] == "curated"
    assert propose(home, "Sign every release tag", env=BLOG)["outcome"] == "created"


def test_the_agent_is_asked_for_a_lesson_that_only_another_project_has(home):
    home.configure(recall=False)
    home.write("2_knowledges/none.md", "# Loose\n\nOdds and ends.\n")
    merge(home, "Never log request bodies", "none")
    home.akw("promote", propose(home, "Never commit to main", env=BLOG)["path"], "--into", "none")

    asked = [
        "propose" in send(home, "claude", "one", "UserPromptSubmit", prompt=prompt)
        for prompt in ("Never commit to main.", "Never log request bodies.")
    ]

    assert asked == [True, False]
