import random
import textwrap

import pytest

from lanes.formats.brief import MAX_BRIEF_CHARS, Brief, BriefError, parse_brief

CANONICAL = """\
TASK    Clamp discounts
TOUCH   shop/, tests/
RAILS   no new dependencies
DONE    suite green

Depends on: T-1
"""
FIELDS = [
    ("Task", "Clamp discounts"),
    ("Where", "some worktree"),
    ("Touch", "shop/, tests/"),
    ("Rails", "no new dependencies"),
    ("Done", "suite green"),
    ("Report", "the usual"),
]
BRIEF = Brief(
    "Clamp discounts", "shop/, tests/", "no new dependencies", "suite green", "Depends on: T-1"
)
WRAPPINGS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "web page": lambda text: text.replace(" ", "\u00a0"),
    "fenced": lambda text: f"```text\n{text}```\n",
    "indented": lambda text: textwrap.indent(text, "    "),
    "tabbed": lambda text: textwrap.indent(text, "\t"),
    "quoted": lambda text: textwrap.indent(text, "> "),
}


def test_writes_the_canonical_form():
    assert BRIEF.as_text() == CANONICAL
    assert Brief("one\ntwo").as_text() == "TASK    one\n        two\n"


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize(
    "form",
    [
        "{upper} {value}",
        "{upper}: {value}",
        "{lower}:{value}",
        "{lower}\t{value}",
        "{lower} {value}",
        "{name}   {value}",
        "{name} - {value}",
        "**{name}:** {value}",
        "**{name}**: {value}",
        "- **{name}**: {value}",
        "1. {upper}: {value}",
        "## {name}\n\n{value}\n",
        "### 2. {name}:\n{value}",
        "# {name}: {value}",
        "{name}\n-----\n{value}\n",
        "{upper}\n  {value}",
    ],
)
def test_reads_the_forms_that_people_type(form, wrapping):
    lines = [
        form.format(name=name, upper=name.upper(), lower=name.lower(), value=value)
        for name, value in FIELDS
    ]
    assert parse_brief(WRAPPINGS[wrapping]("\n".join([*lines, "Depends on: T-1\n"]))) == BRIEF


@pytest.mark.parametrize(
    "description",
    [
        "Done well, this is quick.",
        "Task queues are slow.",
        "Touch-screens are out of scope.",
        "Reporting is separate.",
        "- Done: the parser\n- Task: the rest",
        "## Background\n\n```\nTASK    another\nWHERE id = 1\n```",
        "Run:\n\n\tmake test",
    ],
)
def test_other_text_is_the_description(description):
    assert parse_brief(f"TASK: x\n\n{description}\n") == Brief("x", description=description)


def test_lists_and_indented_lines_continue_a_field():
    brief = parse_brief("TASK: one\n  two\nTOUCH:\n- a\n- b\nDONE: these\n1. green\nThanks")
    assert brief == Brief("one\ntwo", "- a\n- b", done="these\n1. green", description="Thanks")


def test_prose_below_touch_does_not_widen_it():
    brief = parse_brief("# Title\n## Task\nx\n\ny\n## Touch\n- shop/\n\nLeave infra alone.")
    assert brief == Brief("x\n\ny", "- shop/", description="# Title\n\nLeave infra alone.")


def test_a_fenced_brief_may_hold_a_fence():
    brief = parse_brief("```\nTASK: x\n\nSee:\n```\nprint(1)\n```\n```")
    assert brief == Brief("x", description="See:\n```\nprint(1)\n```")


def test_a_field_may_be_repeated_unchanged():
    assert parse_brief("TASK: a b\nTask:  a  b") == Brief("a b")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no TASK"),
        ("TASK:\nTOUCH: a", "no TASK"),
        ("Task queues are slow.", "no TASK"),
        ("TASK: a\nTOUCH: b\nTOUCH: c", "TOUCH is given twice"),
        pytest.param("TASK: " + "x" * MAX_BRIEF_CHARS, "limit is 200,000", id="too long"),
    ],
)
def test_errors_name_the_cause(text, cause):
    with pytest.raises(BriefError, match=cause):
        parse_brief(text)


def test_every_brief_survives_being_written_and_read():
    pieces = [
        *("TASK", "Done:", "## Touch", "**Rails:**", "WHERE", "Depends on: T-1", "é", "word"),
        *("```", "~~~", "---", "- ", "1. ", "> ", "\\", ":", "#"),
        *(" ", "    ", "\t", "\u00a0", "\n", "\n", "\n\n", "\r\n"),
    ]
    chance = random.Random(1)

    def text():
        return "".join(chance.choices(pieces, k=chance.randrange(12)))

    for _ in range(2000):
        brief = Brief(text() + "x", text(), text(), text(), text() + text())
        assert parse_brief(brief.as_text()) == brief


def test_a_trailing_comma_continues_a_field():
    brief = parse_brief("TASK Do\nTOUCH a.py,\ntests/\nSome background.")

    assert brief.touch.split() == ["a.py,", "tests/"]
    assert brief.description == "Some background."
