"""Warnings about a brief. None of them keeps it from being saved."""

import re
from collections.abc import Iterator, Sequence

from lanes.actions.locks import named_files
from lanes.audit.verdict import some_of
from lanes.formats.touch import Touch
from lanes.models import Ticket
from lanes.models.ticket import UNDER_WAY

TWO_TASKS = re.compile(r"\b(and also|as well as|while you('re| are) (at it|there))\b", re.I)
LAYER = r"(front[- ]?end|back[- ]?end|ui|api|database|db|server|client|schema)"
ONE_LAYER = re.compile(
    rf"\b({LAYER}[- ](part|side|half|layer|portion|only)|(only|just) the {LAYER}"
    rf"|{LAYER} (of|for) T-\d+)\b|^\W*{LAYER}\W*[:\]]",
    re.I,
)
MOST_COMPARED = 50


def advice_on(ticket: Ticket, files: Sequence[str]) -> Iterator[str]:
    if joined := TWO_TASKS.search(ticket.task):
        yield f"“{joined[0]}” suggests two tasks. Two tickets are quicker to judge than one."
    if ONE_LAYER.search(ticket.task):
        yield "This looks like one layer of a change. A slice through all layers can be proved."
    if ticket.kind == Ticket.Kind.CHANGE and ticket.task and not ticket.touch:
        yield "TOUCH is empty, so the lane may change anything and no scope is checked."
    if ticket.kind == Ticket.Kind.CHANGE and ticket.touch:
        yield from overlaps(ticket, files)


def overlaps(ticket: Ticket, files: Sequence[str]) -> Iterator[str]:
    touch, own = Touch(ticket.touch), set(named_files(ticket))
    covered = [path for paths in touch.matches(files).values() for path in paths]
    others = ticket.project.tickets.filter(state__in=UNDER_WAY, kind=Ticket.Kind.CHANGE)
    sharing = []
    for other in others.exclude(pk=ticket.pk).order_by("-id")[:MOST_COMPARED]:
        theirs = Touch(other.touch)
        if shared := sorted(own.intersection(theirs.patterns)):
            yield f"{other} names {some_of(shared)} too, so the two run one after the other."
        elif {*touch.patterns} & {*theirs.patterns} or any(map(theirs.allows, covered[:2000])):
            sharing.append(str(other))
    if sharing:
        yield f"Its folders overlap with {some_of(sharing)}. Who first writes a file holds it."
