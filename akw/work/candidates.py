"""Adding the items of Stateframe's `candidates.json` to a ledger."""

from dataclasses import dataclass, field

from akw.base.errors import Invalid
from akw.base.text import clean
from akw.work import fields, stateframe_format
from akw.work.ledger import Statement, vetted, writing
from akw.work.stateframe import holder_of
from akw.workspace import Workspace


@dataclass
class Committed:
    items: list[dict[str, object]] = field(default_factory=list)
    duplicates: int = 0
    dropped: list[str] = field(default_factory=list)


def commit_candidates(space: Workspace, text: str, name: str, plan_name: str | None) -> Committed:
    """As provisional items. A bad one is dropped, and one that the ledger has or had is not added again."""
    data = stateframe_format.parse(text, name)
    stateframe_format.refuse(name, stateframe_format.shape_faults(stateframe_format.CANDIDATES, data))
    holder = None if plan_name else holder_of(space, data["task_id"])
    with writing(space, holder.folder if holder else plan_name, "Committed candidates") as writer:
        ledger, done, new = writer.ledger, Committed(), list[Statement]()
        known = {item.gist for item in ledger.items}
        if data["task_id"] != ledger.header.id:
            raise Invalid(
                f"{clean(name)}: task_id is not {ledger.header.id}, that of the plan {ledger.plan.name}.",
                hint="Name the right plan with --plan, or correct the file.",
            )
        for at, each in enumerate(data["items"]):
            faults = stateframe_format.shape_faults(stateframe_format.CANDIDATE, each, f"items.{at}")
            if faults or not each["content"].strip():
                done.dropped += faults or [f"items.{at}.content: is blank"]
                continue
            said = vetted(space, Statement(**{key: each[key] for key in Statement.__annotations__}))
            if said.gist in known:
                done.duplicates += 1
            else:
                known.add(said.gist)
                new.append(said)
        if new:
            summary, tool, action = (
                fields.given(space, data[key] or "", key, one_line=True)
                for key in ("session_summary", "session_tool", "requested_next_action")
            )
            commit = writer.commit(summary or "Candidates", tool=tool, next_action=action or None)
            done.items = [writer.add(commit, said).row() for said in new]
        return done
