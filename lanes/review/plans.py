"""A coder's plan, read into segments."""

import re
from typing import TypedDict

from lanes.formats.brief import BriefError
from lanes.formats.touch import Touch
from lanes.review.sections import (
    AnswerError,
    fields,
    items,
    joined,
    label_pattern,
    one_line,
    sections,
)

TITLES = {
    "understanding": "understanding",
    "approach": "approach",
    "segments": "segments",
    "out_of_scope": "out[ -]of[ -]scope",
}
LABELS = label_pattern({"files": r"files?", "done": r"definition of done|done(?: when)?"})
MOST_FILES, MOST_SEGMENTS, MOST_CHARACTERS = 3, 20, 20_000


class Segment(TypedDict):
    title: str
    files: list[str]
    done: str


def read_plan(text: str, touch: str) -> list[Segment]:
    if len(text) > MOST_CHARACTERS:
        raise AnswerError(f"A plan may have {MOST_CHARACTERS:,} characters.")
    found = sections(text, TITLES)
    if absent := [name for name in TITLES if not any(joined(found.get(name, [])))]:
        names = ", ".join(name.replace("_", " ").capitalize() for name in absent)
        raise AnswerError(f"The plan lacks these sections: {names}.")
    listed = items(joined(found["segments"]), LABELS)
    if len(listed) > MOST_SEGMENTS:
        raise AnswerError(
            f"A plan may have {MOST_SEGMENTS} segments. Ask for the ticket to be cut."
        )
    return [segment_in(item, number, Touch(touch)) for number, item in enumerate(listed, 1)]


def segment_in(item: str, number: int, touch: Touch) -> Segment:
    parts = fields(item, LABELS)
    try:
        files = list(Touch(parts.get("files", "")).patterns)
    except BriefError as error:
        raise AnswerError(f"The files of segment {number} cannot be read. {error}") from error
    if not 1 <= len(files) <= MOST_FILES or any(re.search(r"[*?]|/$", path) for path in files):
        raise AnswerError(f"Segment {number} must name one to three files, after “Files:”.")
    if outside := [path for path in files if touch.patterns and not touch.allows(path)]:
        raise AnswerError(f"Segment {number} has {', '.join(outside)}, which is outside TOUCH.")
    if not (done := one_line(parts.get("done", ""))):
        raise AnswerError(f"Segment {number} needs a testable definition of done, after “Done:”.")
    title = re.sub(r"(?i)^segment \d+\W*", "", one_line(parts[""]).strip("*_ .:"))
    return Segment(title=title or files[0], files=files, done=done)
