"""Ranking by words alone. The same signals serve when the models are there."""

import random

import pytest
from django.db import transaction

from ledger.actors import PERSON, Actor
from memory.importing import import_notes, read_notes
from memory.notes import add_note, mark_stale, withdraw
from memory.recall import recall
from tests.memory.support import CODER, FINDINGS, json_lines, noted, recalled

pytestmark = pytest.mark.usefixtures("database")
ENGINEERING = [
    "The user can get a cache for each shop, with prices in py",
    "get_user_cache() must be called after the middleware has run, or it returns None",
    "parseHTTPResponse drops the trailer",
    "Rounding happens in shop/prices.py and nowhere else, whatever the old docs may say",
    "sqlite3.OperationalError: database is locked, when two writers start together",
    "Le café est fermé",
    "数据库连接超时之后不会重试",
    "Deployments need a manual step",
]


@pytest.mark.parametrize(
    ("query", "number"),
    [
        ("get_user_cache", 1),
        ("what does `getUserCache()` return?", 1),
        ("GET_USER_CACHE", 1),
        ("parse_http_response", 2),
        ("shop/prices.py", 3),
        ("shop\\prices.py", 3),
        ("./shop/prices.py:12", 3),
        ('E   OperationalError: "database is locked"', 4),
        ("CAFE", 5),
        ("cafe\u0301", 5),
        ("连接超时", 6),
        ("deployment", 7),
        ("middlew", 1),
    ],
)
def test_names_paths_and_errors_are_found_however_they_are_typed(query, number):
    assert noted(*ENGINEERING)[number] == recalled(query)[0]


def test_any_text_works_as_a_query():
    notes, chance = noted(*FINDINGS), random.Random(1)
    pieces = [*"\"'*^:(){}+-,\\%_\0\ud800\u0301ⅷ²々", " AND ", " NOT ", "NEAR(", "words:", " ", "é"]
    for _ in range(100):
        noise = "".join(chance.choices(pieces, k=chance.randrange(12)))
        assert all(hit.score == hit.score for hit in recall(1, noise))
        assert notes[3] in recalled(f"{noise} mojibake {noise}")


def test_a_notes_paths_are_searched():
    note = add_note(CODER, 1, "Never round twice", paths=["billing/tax.py"])
    assert recalled("tax.py") == [note]


def test_the_next_note_of_a_ticket_is_found_though_other_lanes_wrote_in_between():
    question = add_note(CODER, 1, "The importer crashes on Windows", ticket_id=1)
    noted(*FINDINGS)
    answer = add_note(CODER, 1, "Opening the file in binary mode cured it", ticket_id=1)
    assert [(hit.note, hit.is_close) for hit in recall(1, "importer crash")] == [
        (question, True),
        (answer, False),
    ]
    withdraw(PERSON, 1, question.pk)
    assert recalled("importer crash") == []


def test_naming_an_author_prefers_what_they_wrote():
    theirs = add_note(Actor("planner"), 1, "The schema is frozen", ticket_id=1)
    noted("Ask the planner about the schema")
    assert recalled("what did the planner say of the schema?")[0] == theirs


def test_of_equal_notes_the_newer_is_first_unless_it_is_stale():
    older = add_note(CODER, 1, "The limit is 10", ticket_id=1, paths=["a.py"])
    newer = add_note(CODER, 1, "The limit is 20", ticket_id=2, paths=["b.py"])
    assert recalled("limit") == [newer, older]
    mark_stale(1, ["b.py"])
    assert recalled("limit") == [older, newer]


def test_imported_repeats_do_not_crowd_out_other_notes():
    lines = json_lines(*["The cache is cold"] * 300, "A cache entry lasts for about an hour")
    import_notes(CODER, 1, read_notes(lines.splitlines()), "file")
    assert len(recalled("cache", limit=5)) == 2


def test_a_note_that_takes_the_id_of_a_lost_one_is_read_afresh():
    noted("The queue is durable")
    with transaction.atomic():
        noted("Lost with a restored backup")
        assert recalled("backup")
        transaction.set_rollback(True)
    noted("Another project's backup", project=2)
    assert recalled("backup") == []
