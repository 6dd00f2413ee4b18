"""The rows of a file's diff. One markup serves both layouts: the page arranges it."""

from collections.abc import Iterator, Sequence

from lanes.diffs.escaping import visible
from lanes.diffs.objects import Edit
from lanes.diffs.sides import Side
from lanes.diffs.words import Marks, changed_words, pair_lines

CONTEXT = 3
# A gap's own row takes as much room as this many lines, so they are shown instead.
SMALLEST_GAP = 2
STEP = 20


def hunks_of(edits: Sequence[Edit]) -> list[list[Edit]]:
    hunks: list[list[Edit]] = []
    for edit in edits:
        if hunks and edit.new.start - hunks[-1][-1].new.stop < 2 * CONTEXT + SMALLEST_GAP:
            hunks[-1].append(edit)
        else:
            hunks.append([edit])
    return hunks


def with_context(first: range, last: range, length: int) -> range:
    start, stop = first.start - CONTEXT, last.stop + CONTEXT
    return range(
        start if start >= SMALLEST_GAP else 0, stop if length - stop >= SMALLEST_GAP else length
    )


def diff_rows(old: Side, new: Side, edits: Sequence[Edit]) -> Iterator[str]:
    hunks = hunks_of(edits)
    windows = [with_context(hunk[0].new, hunk[-1].new, len(new.lines)) for hunk in hunks]
    new.colour(windows)
    removals = ([edit.old for edit in hunk if edit.old] for hunk in hunks)
    old.colour([with_context(each[0], each[-1], len(old.lines)) for each in removals if each])
    position = shift = 0
    for hunk, window in zip(hunks, windows, strict=True):
        yield gap_row(new, range(position, window.start), shift)
        position = window.start
        for edit in hunk:
            yield from same_rows(new, range(position, edit.new.start), shift)
            yield from changed_rows(old, new, edit)
            position, shift = edit.new.stop, edit.old.stop - edit.new.stop
        yield from same_rows(new, range(position, window.stop), shift)
        position = window.stop
    yield gap_row(new, range(position, len(new.lines)), shift)


def opened_gap(new: Side, gap: range, wanted: range, shift: int) -> str:
    """Some lines of a gap, between what is left of it."""
    new.colour([wanted])
    above, below = range(gap.start, wanted.start), range(wanted.stop, gap.stop)
    rows = same_rows(new, wanted, shift)
    return "".join([gap_row(new, above, shift), *rows, gap_row(new, below, shift)])


def same_rows(new: Side, lines: range, shift: int) -> Iterator[str]:
    """`shift` is how much further down the same line was in the old file."""
    for at in lines:
        numbers = f'data-old="{at + shift + 1}" data-new="{at + 1}"'
        yield f'<div class="line" {numbers}><code>{new.html(at)}</code></div>'


def changed_rows(old: Side, new: Side, edit: Edit) -> Iterator[str]:
    before, after = old.shown(edit.old), new.shown(edit.new)
    pairs = pair_lines(before, after)
    old_marks: dict[int, Marks] = {}
    new_marks: dict[int, Marks] = {}
    for at, to in pairs:
        old_marks[at], new_marks[to] = changed_words(before[at], after[to])
    old_rows, new_rows = side_by_side([*pairs, (len(before), len(after))])
    yield '<div class="edit">'
    for kind, name, side, lines, marks, rows in (
        ("removed", "old", old, edit.old, old_marks, old_rows),
        ("added", "new", new, edit.new, new_marks, new_rows),
    ):
        for at, number in enumerate(lines):
            place = f'data-{name}="{number + 1}" data-row="{rows[at]}"'
            code = side.html(number, marks.get(at, ()))
            yield f'<div class="line {kind}" {place}><code>{code}</code></div>'
    yield "</div>"


def side_by_side(pairs: Sequence[tuple[int, int]]) -> tuple[list[int], list[int]]:
    """The row of each line in the split layout, such that paired lines are level."""
    left: list[int] = []
    right: list[int] = []
    row = 0
    for at, to in pairs:
        lone_left, lone_right = at - len(left), to - len(right)
        level = row + max(lone_left, lone_right)
        left += [*range(row, row + lone_left), level]
        right += [*range(row, row + lone_right), level]
        row = level + 1
    return left, right


def gap_row(new: Side, gap: range, shift: int) -> str:
    if not gap:
        return ""
    steps = ""
    if len(gap) > STEP and gap.start:
        steps += gap_button(gap[:STEP], "↓", f"Show the next {STEP} lines")
    if len(gap) > STEP and gap.stop < len(new.lines):
        steps += gap_button(gap[-STEP:], "↑", f"Show the previous {STEP} lines")
    count = f"{len(gap):,} unchanged line{'s' if len(gap) > 1 else ''}"
    return (
        f'<div class="gap" data-start="{gap.start}" data-stop="{gap.stop}" data-shift="{shift}">'
        f"<span>{steps}</span>{gap_button(gap, count, f'Show {count}')}"
        f"<code>{visible(new.definition_around(gap.stop))}</code></div>"
    )


def gap_button(lines: range, text: str, title: str) -> str:
    data = f'data-does="open-gap" data-start="{lines.start}" data-stop="{lines.stop}"'
    return f'<button {data} title="{title}" aria-label="{title}">{text}</button>'
