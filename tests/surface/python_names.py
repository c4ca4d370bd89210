"""What `import akw` offers: names, parameters, and the fields of results."""

import dataclasses
import inspect
from inspect import Parameter

import pytest

import akw


def gather(home):
    for name in akw.__all__:
        if hasattr(akw, name):
            yield f"python akw.{name}: exists"
    yield from _parameters("akw.open", akw.open)
    yield from _parameters("akw.Memory", akw.Memory)
    yield from _parameters("akw.AkwError", akw.AkwError)
    with akw.open() as memory:
        for name in [*_public(memory), "__enter__", "__exit__"]:
            yield f"python Memory.{name}: exists"
        for name in _public(memory):
            if callable(getattr(memory, name)):
                yield from _parameters(f"Memory.{name}", getattr(memory, name))
        for name, result in _results(home, memory).items():
            yield from (f"python {name}: field {path}" for path in _fields(result))


def _public(value):
    return [name for name in dir(value) if not name.startswith("_")]


def _parameters(owner, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values(), 1):
        if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            continue
        if parameter.kind != Parameter.KEYWORD_ONLY:
            yield f"python {owner}: parameter {parameter.name} at position {position}"
        if parameter.kind != Parameter.POSITIONAL_ONLY:
            yield f"python {owner}: parameter {parameter.name} by keyword"
        if parameter.default is Parameter.empty:
            yield f"python {owner}: requires {parameter.name}"


def _results(home, memory):
    memory.init()
    home.write("2_knowledges/locks.md", "---\nproject: shop\npinned: true\n---\n# Locks\n\nDelete a stale lock file.")
    group = memory.start_group()
    memory.record_turn(group, "Why is the build red?", "A stale lock file.")
    memory.summarise_group(group, "Deleted the lock file.")
    memory.end_group(group)
    memory.create("1_drafts/2_notes/idea.md", "Idea", "A heron.")
    hit = memory.search("lock file")[0]
    briefing = memory.context()
    with pytest.raises(akw.AkwError) as raised:
        memory.read("2_knowledges/missing.md")
    assert isinstance(hit, akw.Hit)
    assert isinstance(briefing, akw.Briefing)
    return {
        "akw.Hit": hit,
        "akw.Briefing": briefing,
        "akw.AkwError": raised.value,
        "Memory.pages": memory.pages(),
        "Memory.history": memory.history(),
        "Memory.recover": memory.recover(),
    }


def _fields(value, path=""):
    """The attributes that hold data, and theirs in turn."""
    if isinstance(value, list):
        for inner in value:
            yield from _fields(inner, f"{path}[]")
    elif dataclasses.is_dataclass(value) or type(value).__module__.startswith("akw."):
        for name in _public(value):
            inner = getattr(value, name)
            if not callable(inner) and not hasattr(Exception, name):
                yield f"{path}.{name}"
                yield from _fields(inner, f"{path}.{name}")
