import json
import random
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.urls import reverse

from ledger.search import index
from ledger.search.highlight import Highlighter
from ledger.search.query import MAX_COMPLETIONS, Query, matching, search
from ledger.search.words import read_terms
from tests.ledger.support import CODER, add, merged_ticket, sentinel


def found(text="", **filters):
    return [entry.pk for entry in search(Query(text, **filters), 100)]


def page(person, **parameters):
    response = person.get(reverse("ledger"), parameters)
    assert response.status_code == 200
    return response.text


def test_words_phrases_and_identifiers(database):
    add("Clamp discounts at zero", "shop/prices.py: test_never_negative", ticket_id=4)
    add("Zero discounts for the Café", "价格计算错误 => 🐛 \x1b[31mFAILED\x1b[0m", ticket_id=42)
    expected = {
        "discounts zero": [2, 1],
        "DISC": [2, 1],
        "discoun": [2, 1],
        '"discount"': [],
        '"zero discounts"': [2],
        "“discounts at zero”": [1],
        '"zero disc': [2, 1],
        "prices.py": [1],
        "shop\\prices": [1],
        "never_negative": [1],
        "negative_never": [],
        "cafe": [2],
        "Cafe\u0301": [2],
        "计算": [2],
        "=>": [2],
        "🐛": [2],
        "failed": [2],
        "T-4": [1],
        "t-42": [2],
        "clamp -": [1],
        "clamp OR café": [],
        "_kind_": [],
        "%": [],
    }
    assert {text: found(text) for text in expected} == expected


def test_any_piece_of_an_entry_finds_it_and_is_highlighted(database):
    dice = random.Random(1)
    pieces = [*"\"'*^:(){}-+,._%\\/<&é価ß İ😀", "AND", "NOT", "NEAR(", "T-1", "run", "a", "42"]
    for _ in range(150):
        chunks = ["".join(dice.choices(pieces, k=dice.randint(1, 4))) for _ in range(3)]
        entry, typed = add("x", " ".join(chunks)), dice.choice(chunks)
        assert search(Query(typed), 1) == [entry], typed
        marked = Highlighter(read_terms(typed)).marked(entry.body)
        assert "<mark>" in marked or not typed.strip(), typed


def test_a_prefix_with_many_endings_finds_them_all(database):
    for number in range(MAX_COMPLETIONS + 5):
        add(f"handler{number}")
    assert len(found("handler")) == MAX_COMPLETIONS + 5
    assert len(list(matching(Query("handler1"), batch=3))) == 11


def test_filters(database):
    add("one", project_id=1, ticket_id=1, commit="abcd12", paths=["shop/a b.py"])
    add("two", kind="report", actor=CODER, project_id=2, commits=["abce34"], paths=["shopping/x"])
    add("three, of T-1, by coder, in shop")
    assert found(project=1) == [3, 1]
    assert found(ticket=1) == [1]
    assert found(kind="report") == found(commit="abce") == [2]
    assert found(author="coder") == found(author="run-7") == found(author="coder run-7") == [2]
    assert found(path="shop") == found(path="shop/a b.py") == found(path="a b.py") == [1]
    assert found("two", project=1) == []
    assert (found(before=3), found("check", before=3)) == ([2, 1], [1])


def test_dates_are_exact_even_if_the_clock_went_back(database, monkeypatch):
    dice, start = random.Random(2), datetime(2023, 11, 1, 23, 59, tzinfo=UTC)
    moments = [start + timedelta(days=dice.randrange(500)) for _ in range(60)]
    for moment in moments:
        monkeypatch.setattr("django.utils.timezone.now", lambda moment=moment: moment)
        add("x")
    edges = [None, date.min, date.max, date(2024, 1, 1), date(2024, 2, 29), date(2024, 12, 31)]
    for _ in range(80):
        since, until = dice.choices([*edges, *(m.date() for m in moments[:8])], k=2)
        low, high = since or date.min, until or date.max
        inside = [n for n, moment in enumerate(moments, 1) if low <= moment.date() <= high]
        assert found(since=since, until=until) == inside[::-1]


def test_a_lost_index_is_made_again(database):
    add("Clamp")
    connection.cursor().execute("DROP TABLE ledger_search")
    index.install_index()
    assert found("clamp") == [1]


def test_agent_text_stays_text_and_the_match_is_shown(person, project):
    add("<b>bold</b>", "padding " * 100 + "<script>alert(1)</script>", paths=['"><i>'])
    shown = page(person, q="<script>alert")
    assert "&lt;<mark>script&gt;alert</mark>" in shown
    for html in (shown, person.get(reverse("entry", args=[1])).text):
        assert "<b>" not in html and "<script>alert" not in html and "<i>" not in html


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"since": "01/02/2027"}, "year, month and day"),
        ({"ticket": "soon"}, "as T-42"),
        ({"commit": "ab"}, "first four characters"),
        ({"q": "x" * 3000}, "at most 2,000"),
        ({"project": "9" * 30}, "Choose a project"),
        ({"q": "a\0b " + "word " * 300}, "No entry matches"),
        ({"q": " ".join(chr(0x2190 + n) for n in range(990))}, "No entry matches"),
        ({}, "Nothing has been recorded yet"),
    ],
)
def test_what_cannot_be_found_says_why(person, typed, said):
    assert said in page(person, **typed)


def test_pages_keep_the_search(person):
    for number in range(35):
        add(f"Clamp {number}")
    assert "?q=clamp&amp;before=6" in page(person, q="clamp")
    assert page(person, q="clamp", before=6).count('<li id="entry-') == 5


@pytest.mark.parametrize(
    "typed",
    [
        {"q": "E5F6A7B"},
        {"commit": "a1b2"},
        {"q": "T-1"},
        {"q": "Why was T-1 merged?"},
        {"q": "who let e5f6a7b in"},
    ],
)
def test_one_search_tells_why_it_was_merged(person, project, typed):
    merged_ticket(project.pk)
    add("Auditing T-2", "on top of T-1 at " + "e5f6a7b8" * 5, project_id=project.pk, ticket_id=2)
    said = {"project_id": project.pk, "ticket_id": 1, "reviewer": "security"}
    add("The security review of T-1 says: approved", "I tried a negative sum.", "answer", **said)
    story = page(person, **typed).partition('id="story-1"')[2].partition("</section>")[0]
    for part in ("TOUCH", "412 passed, 0 skipped", "Refunds are left alone.", "Approved T-1"):
        assert part in story
    assert "I tried a negative sum." in story


def test_the_command_line(project, capsys):
    merged_ticket(project.pk)
    status, said = sentinel(capsys, "ledger", "search", "refunds", "--json")
    assert (status, [entry["kind"] for entry in json.loads(said)["entries"]]) == (0, ["review"])
    assert "Merged T-1" in sentinel(capsys, "ledger", "search", "--path", "./shop/")[1]
    assert sentinel(capsys, "ledger", "search", "nowhere") == (0, "No entry matches.\n")
    assert sentinel(capsys, "ledger", "search", "x", "--since", "May")[0] == 2
