import random

import pytest

from lanes.formats.blockers import Blockers, read_blockers


@pytest.mark.parametrize(
    "text",
    [
        "Depends on: T-1, T-22",
        "depends on T-1 and t-22.",
        "**Blocked by:** T-1, T-22",
        "- [ ] Blocked by [T-1](https://example.com/T-7), `T-22`",
        "## Depends on\r\n\r\n- T-1\r\n- T-22 (the API)\r\n\r\nSee T-9.",
        "> _Depends on_: T-1\n\n1. Blocked-by: T-22, T-1",
    ],
)
def test_the_usual_spellings_name_the_same_tickets(text):
    blockers = read_blockers(text)
    assert (blockers.tickets, blockers.outside) == ([1, 22], [])


@pytest.mark.parametrize(
    "text",
    [
        "Depends on: none",
        "Depends on the weather.",
        "```\nDepends on: T-1\n```",
        "````\n```\nDepends on: T-1\n````",
        "See T-1.",
    ],
)
def test_other_text_blocks_nothing(text):
    blockers = read_blockers(text)
    assert (blockers.tickets, blockers.outside) == ([], [])


def test_what_is_no_ticket_is_kept_as_written():
    assert read_blockers("Blocked by: legal review\nDepends on #12").outside == [
        "legal review",
        "#12",
    ]


def test_exactly_the_tickets_under_a_label_block():
    chance = random.Random(1)
    labels = ["Depends on:", "blocked by", "**Blocked by:**", "## Depends on", "- Depends on:"]
    others = ["See T-900.", "```\nDepends on: T-901\n```", "Depends on the weather.", "- T-902"]
    for _ in range(300):
        numbers, parts = chance.sample(range(1, 900), 6), []
        for group in (numbers[:1], numbers[1:3], numbers[3:]):
            first, between = chance.choice([(" ", ", "), (" ", " and "), ("\n- ", "\n- ")])
            tickets = first + between.join(f"T-{number}" for number in group)
            parts += [chance.choice(labels) + tickets, chance.choice(others)]
        text = "\n\n".join(parts).replace("\n", chance.choice(["\n", "\r\n"]))

        assert read_blockers(text) == Blockers(numbers, []), text
