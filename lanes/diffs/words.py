"""Which removed line became which added line, and which words of it changed."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

WORD = re.compile(r"[A-Z]?[a-z]+|[^\W_]+|\s+|.")
LEAST_LIKENESS = 0.4
# How far out of step two lines can be and still be compared.
REACH = 12
MOST_WORDS = 300
Marks = list[range]


def pair_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of like lines, in order on both sides. The likest are chosen first."""
    if not old or not new:
        return []
    before, after = (
        [set(WORD.findall(line.strip()[:500])) - {" "} for line in side] for side in (old, new)
    )
    scored = []
    for at, words in enumerate(before):
        middle = at * len(new) // len(old)
        for to in range(max(0, middle - REACH), min(len(new), middle + REACH + 1)):
            total = len(words) + len(after[to])
            likeness = 2 * len(words & after[to]) / total if total else LEAST_LIKENESS
            if likeness >= LEAST_LIKENESS:
                scored.append((-likeness, at, to))
    pairs = [(-1, -1), (len(old), len(new))]
    for _, at, to in sorted(scored):
        place = bisect_left(pairs, (at, -1))
        if pairs[place][0] != at and pairs[place - 1][1] < to < pairs[place][1]:
            pairs.insert(place, (at, to))
    return pairs[1:-1]


def changed_words(old: str, new: str) -> tuple[Marks, Marks]:
    """The columns that differ, on each side."""
    before, after = WORD.findall(old), WORD.findall(new)
    head = shared_start(before, after)
    tail = shared_start(before[head:][::-1], after[head:][::-1])
    left, right = before[head : len(before) - tail], after[head : len(after) - tail]
    changes = [(0, len(left), 0, len(right))]
    if min(len(left), len(right)) > 1 and len(left) + len(right) <= MOST_WORDS:
        steps = SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        changes = [step[1:] for step in steps if step[0] != "equal"]
    start = len("".join(before[:head]))
    return (
        columns(left, start, [change[:2] for change in changes]),
        columns(right, start, [change[2:] for change in changes]),
    )


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def columns(words: Sequence[str], start: int, spans: Sequence[tuple[int, int]]) -> Marks:
    edges = list(accumulate(map(len, words), initial=start))
    marks: Marks = []
    for first, last in spans:
        if first == last:
            continue
        # One mark reads better than two with a single character between them.
        joins = marks and edges[first] - marks[-1].stop <= 1
        marks.append(range(marks.pop().start if joins else edges[first], edges[last]))
    return marks
