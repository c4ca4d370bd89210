"""English words that people use for one another when they talk about software.

Someone who half remembers a session asks about the "popup", and the session said "modal".
"""

from functools import cache

from akw.index import analyser

# One group to a line. A word may be in several.
_GROUPS = """
crash die died panic segfault
hang hung freeze frozen stuck stall deadlock
slow sluggish latency performance
fast quick faster speed performance
boot startup launch
shutdown exit quit terminate
stop abort halt cancel
refuse reject block deny forbid
allow permit enable
disable deactivate
remove delete drop purge erase
clear reset wipe
hide hidden invisible
show shown display render visible
missing absent lost gone vanish disappear
wrong incorrect invalid
broken corrupt damaged
flaky intermittent random sporadic
duplicate twice repeated identical
big huge large giant oversized
small tiny compact
limit cap maximum quota threshold
cost price expensive cheap money
old stale outdated obsolete legacy deprecated
upgrade bump
undo revert rollback
retry reattempt
split extract separate
merge combine consolidate unify
sort order reorder
skip ignore exclude omit
check validate verify
save store persist
fetch download retrieve
publish release ship deploy
install setup
detect recognise recognize identify
cut truncate trim shorten clip
parallel concurrent simultaneous
flood spam overload
throttle debounce
leak expose
secret password credential token
login signin auth authentication
logout signout
permission privilege access
user customer visitor
docs documentation manual guide readme
settings config configuration preferences
option flag switch toggle
folder directory
repo repository codebase
library package dependency
database db
server backend service
browser frontend ui
site website
page screen view
popup modal dialog
notification toast alert
warning notice banner
tooltip hint tip
picture image photo screenshot
icon logo
colour color
look style appearance theme
layout alignment spacing
dropdown menu picker
spinner loading progress
chart graph plot
link url
call request
reply response answer
job task
machine host node computer
memory ram oom
disk storage
date timestamp
text wording label
translation locale language i18n
email mail
llm model ai
assistant agent bot
hosted cloud
pipeline ci workflow
mock fake stub
empty blank
automatic auto
noisy verbose chatty
shortcut hotkey keybinding
phone mobile
mac macos osx
"""


def of(term: str) -> list[str]:
    """The terms that may mean the same as this one."""
    others = [other for group in _groups() if term in group for other in group if other != term]
    return list(dict.fromkeys(others))


@cache
def _groups() -> list[list[str]]:
    return [analyser.terms(line) for line in _GROUPS.strip().split("\n")]
