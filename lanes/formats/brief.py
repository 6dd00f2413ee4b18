"""A ticket's brief: read from the forms that people type, written in one form."""

from dataclasses import dataclass, fields

from lanes.formats.brief_fields import LABEL_WIDTH, Field, escape_labels, split_fields
from lanes.formats.text import clean_lines, dedent, document_lines, without_outer_fence

MAX_BRIEF_CHARS = 200_000

_KEPT_FIELDS = ("task", "touch", "rails", "done")


class BriefError(ValueError):
    """The brief cannot be used. The message gives the cause and the fix."""


@dataclass(frozen=True)
class Brief:
    task: str
    touch: str = ""
    rails: str = ""
    done: str = ""
    description: str = ""

    def __post_init__(self) -> None:
        # A brief built from a web form's values must equal the same brief read back from text.
        for field in fields(self):
            lines = clean_lines(getattr(self, field.name))
            text = "\n".join(dedent(lines)).strip()
            if field.name != "description":
                text = text.expandtabs()
            object.__setattr__(self, field.name, text)

    def as_text(self) -> str:
        lines = []
        for name in _KEPT_FIELDS:
            if value := getattr(self, name):
                first, *more = value.split("\n")
                lines.append(name.upper().ljust(LABEL_WIDTH) + first)
                lines += [(" " * LABEL_WIDTH + line).rstrip() for line in more]
        if self.description:
            lines += ["", escape_labels(self.description)]
        return "\n".join(lines) + "\n"


def parse_brief(text: str) -> Brief:
    if len(text) > MAX_BRIEF_CHARS:
        raise BriefError(
            f"The brief has {len(text):,} characters and the limit is {MAX_BRIEF_CHARS:,}. "
            "Shorten it, or put the detail in a file in the repository and name that file."
        )
    found, description = _split(document_lines(text))
    values: dict[str, str] = {}
    for field in found:
        value = field.value
        if field.name not in _KEPT_FIELDS or not value:
            continue
        earlier = values.setdefault(field.name, value)
        if earlier != value and earlier.split() != value.split():
            raise BriefError(
                f"{field.name.upper()} is given twice, as {earlier[:60]!r} and as {value[:60]!r}. "
                "Keep one, or join them. A brief describes one ticket."
            )
    if "task" not in values:
        raise BriefError(
            "The brief has no TASK. Add a line that says what to do, "
            "such as 'TASK    Clamp discounts at zero'."
        )
    return Brief(**values, description="\n".join(description))


def _split(lines: list[str]) -> tuple[list[Field], list[str]]:
    """The strictest reading that finds a TASK."""
    readings = [(lines, []), without_outer_fence(lines)]
    for loose in (False, True):
        for reading, afterword in readings:
            found, description = split_fields(reading, loose)
            names = {field.name for field in found}
            # Alone, "Task queues are slow" is a sentence. Beside "Touch src/" it is a field.
            if "task" in names and (not loose or "touch" in names):
                return found, description + afterword
    return [], lines
