"""The planner's answer, read into briefs, and the words of a goal that no brief has."""

import re
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from lanes.formats.brief import Brief, BriefError, parse_brief
from lanes.formats.text import document_lines
from lanes.formats.touch import Touch
from lanes.review.sections import AnswerError, unwrapped

MOST_TICKETS = 30
HEADING = re.compile(r"^(?:#+ *|\*\*)ticket #?(\d{1,4})\b(.*)$", re.I | re.M)
DEPENDS = re.compile(r"^[^\w\n]*(?:depends on|blocked by)\b.*", re.I | re.M)
# A bare number, unless it is part of the name of a ticket that exists, such as T-3.
REFERENCE = re.compile(r"(?:tickets? *#?|#|(?<![\w/-]))(\d{1,4})\b", re.I)
WORD = re.compile(r"(\w+(?:['’]\w+)?)")
# Words such as "not", "only" and "all" are left out of this, since they are the ones to miss.
FILLER = """a an and are as at be by can could for from has have i in into is it its let like make
me my need of on or our please should so that the their them then there these they this to us want
we when which will with would you"""


class Draft(NamedTuple):
    brief: Brief
    is_exploration: bool
    waits_for: list[int]


def read_drafts(text: str) -> dict[int, Draft]:
    """By the planner's numbers, each after those that it depends on."""
    _, *parts = HEADING.split("\n".join(unwrapped(document_lines(text))))
    numbers = list(map(int, parts[::3]))
    if len(numbers) > MOST_TICKETS or len(set(numbers)) < len(numbers):
        raise AnswerError(f"It may draft {MOST_TICKETS} tickets, each with a number of its own.")
    sections = zip(numbers, parts[1::3], parts[2::3], strict=True)
    drafts = {number: draft_in(number, title, body) for number, title, body in sections}
    waits = {number: draft.waits_for for number, draft in drafts.items()}
    if unknown := {other for others in waits.values() for other in others} - drafts.keys():
        raise AnswerError(f"A ticket depends on ticket {min(unknown)}, which it did not draft.")
    try:
        return {number: drafts[number] for number in TopologicalSorter(waits).static_order()}
    except CycleError as error:
        raise AnswerError("Its tickets would wait for each other for ever.") from error


def draft_in(number: int, title: str, body: str) -> Draft:
    try:
        brief = parse_brief(body)
        Touch(brief.touch)
    except BriefError as error:
        raise AnswerError(f"Ticket {number} cannot be read. {error}") from error
    waits_for = REFERENCE.findall("\n".join(DEPENDS.findall(brief.description)))
    return Draft(brief, "(exploration)" in title.lower(), list(map(int, waits_for)))


def with_real_names(description: str, names: Mapping[int, str]) -> str:
    return DEPENDS.sub(lambda line: REFERENCE.sub(lambda n: names[int(n[1])], line[0]), description)


def remarks_in(text: str) -> str:
    return HEADING.split("\n".join(unwrapped(document_lines(text))))[0].strip()


def marked_words(goal: str, briefs: Iterable[Brief]) -> list[tuple[str, bool]]:
    """The goal in pieces, each with whether it is a word that no brief has."""
    kept = {stem(word) for brief in briefs for word in WORD.findall(brief.as_text())}
    kept |= set(map(stem, FILLER.split()))
    pieces = enumerate(WORD.split(goal))
    return [(piece, place % 2 == 1 and stem(piece) not in kept) for place, piece in pieces]


def stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:['’]s|ing|e[ds]?|s)$", "", word.lower())
