"""The "Depends on" and "Blocked by" lines of a description."""

import re
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, takewhile

from lanes.formats.text import LIST_MARKER, clean_lines, fenced_lines, says_nothing

_LABEL = re.compile(
    r"[\s>#*_`+•-]*+(?:\d{1,4}[.)]\s+)?(?:\[[ xX]\]\s+)?[*_`]*+"
    r"(?:depends[ _-]on|dependencies(?=[*_`\s]*(?::|$))|blocked[ _-]by)(?![^\W_])[*_`\s]*"
    r"(?P<colon>:)?[*_`\s]*(?P<rest>.*)",
    re.I,
)
_TICKET = re.compile(r"(?<![\w-])T[-‐‑–]?(\d{1,15})(?![^\W_])", re.I)
_OUTSIDE = re.compile(
    r"https?://\S{1,300}/(?:issues|pulls?)/\d+|(?:[\w.-]{1,100}/[\w.-]{1,100})?#\d+"
)
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]*\)")


@dataclass
class Blockers:
    tickets: list[int] = field(default_factory=list)
    # What is no ticket of Sentinel's, as it was written. Only the person can clear these.
    outside: list[str] = field(default_factory=list)


def read_blockers(description: str) -> Blockers:
    blockers, lines = Blockers(), _outside_code(clean_lines(description))
    labels = {at: label for at, line in enumerate(lines) if (label := _LABEL.fullmatch(line))}
    # A list ends at the next label that has one of its own, so each line is read once.
    openers = [at for at, label in labels.items() if not label["rest"]]
    ends = dict(pairwise([*openers, len(lines)]))
    for at, label in labels.items():
        line = lines[at]
        items = [label["rest"]] if label["rest"] else _items_under(lines[at + 1 : ends[at]])
        for item in items:
            item = _LINK_TARGET.sub("", item)
            tickets, outside = list(map(int, _TICKET.findall(item))), _OUTSIDE.findall(item)
            # "Depends on the weather" is a sentence. "Blocked by: legal review" is a blocker.
            is_field = (
                bool(label["colon"] or not label["rest"]) and "dependencies" not in line.lower()
            )
            if is_field and not tickets and not outside and not says_nothing(item):
                outside = [item.strip()]
            blockers.tickets += tickets
            blockers.outside += outside
    return Blockers(list(dict.fromkeys(blockers.tickets)), list(dict.fromkeys(blockers.outside)))


def _items_under(lines: list[str]) -> list[str]:
    block = takewhile(bool, map(str.strip, dropwhile(lambda line: not line, lines)))
    listed = takewhile(lambda line: LIST_MARKER.match(line) or _TICKET.match(line), block)
    return [
        LIST_MARKER.sub("", line, count=1) if LIST_MARKER.match(line) else line for line in listed
    ]


def _outside_code(lines: list[str]) -> list[str]:
    return ["" if fenced else line for line, fenced in zip(lines, fenced_lines(lines), strict=True)]
