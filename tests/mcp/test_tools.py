import json

from mcp_client import talk


def test_every_tool_works_and_the_definitions_are_small(home, akw):
    home.write("2_knowledges/crash.md", "# Crash\n\n## Why\nThe pool opens early.\n\n## Fix\nLater.")
    home.session().prompt("Always drain the queue")
    akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    akw("plan", "approve")

    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        assert len(tools) <= 13
        assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 2000 * 3.5
        assert sum(tool.annotations.read_only_hint for tool in tools) == 7
        assert (await call("search", query="pool"))["hits"][0]["trust"] == "curated"
        assert (await call("errors", words="No module named x"))["errors"] == []
        akw("reindex", "--force")
        home.write("2_knowledges/new.md", "A heron.")
        assert len((await call("search", query="heron"))["hits"]) == 1
        assert (await call("read", path="2_knowledges/crash.md#Fix"))["content"] == "## Fix\nLater."
        assert (await call("propose", claim="Drain it", quote="drain the queue"))["evidence"] == "user"
        assert (await call("create_draft", path="1_drafts/2_notes/n.md", title="N", content="x"))["path"]
        await call("summary", content="Drained.")
        assert (await call("skills", query="distil drafts"))["skills"][0]["name"] == "akw/curate"
        task = await call("update_task", title="Add the client")
        assert len((await call("tasks", ready=True))["tasks"]) == 1
        assert (await call("update_task", id=task["id"], status="in_progress"))["session_id"] == "session-1"
        assert (await call("ledger", type="decision", content="Redis"))["items"][0]["status"] == "provisional"
        assert "Add the client" in (await call("handoff"))["text"]
        await call("blackboard", section="overview", text="A hat shop.")
        assert "A hat shop." in (await call("context"))["text"]
        assert "limit" in await call("search", query="x", limit="many")

    talk(home, conversation)
    assert home.sql("SELECT summary FROM segments") == [("Drained.",)]


def test_the_caller_is_an_agent_even_in_the_vault(home, akw):
    async def conversation(_, call):
        assert "curator" in await call("create_draft", path="1_drafts/../2_knowledges/x.md", title="X", content="x")
        assert "outside the vault" in await call("read", path="../db/journal.db")
        assert "no tool" in await call("promote", path="x")

    talk(home, conversation, cwd=home.vault)
