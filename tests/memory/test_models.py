"""The real models. They come from Hugging Face once, and then from its cache."""

import os
import random
from threading import Event

import numpy as np
import pytest

from ledger.actors import PERSON
from memory import indexer, networks, shelf, vectors
from memory.models import Meaning
from memory.notes import withdraw
from memory.prompt import notes_prompt
from memory.recall import recall
from memory.status import status
from tests.memory.support import FINDINGS, noted, recalled
from tests.memory.test_recall import ENGINEERING


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    return tmp_path_factory.mktemp("converted") / "models"


@pytest.fixture(autouse=True)
def models(database, converted, monkeypatch):
    monkeypatch.delenv(shelf.SWITCH)
    converted.mkdir(exist_ok=True)
    shelf.EMBEDDER.graph.parent.symlink_to(converted)
    if not shelf.failure():
        indexer.keep_indexed()
    if not shelf.is_ready():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(status().text)
    yield
    networks.judged.cache_clear()
    networks.opened.cache_clear()


def indexed(*texts):
    notes = noted(*texts)
    indexer.keep_indexed()
    return notes


def test_the_converted_reranker_gives_the_scores_on_its_model_card():
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = networks.rerank("How many people live in Berlin?", texts)
    assert scores == pytest.approx([8.607, -4.320], abs=0.4)


def test_a_note_is_found_by_a_question_in_other_words():
    notes = indexed(*FINDINGS)
    questions = {"how is money stored": 0, "customers are billed twice": 2, "disk fills up": 4}
    for question, number in questions.items():
        assert recalled(question)[0] == notes[number]
    withdraw(PERSON, 1, notes[0].pk)
    assert notes[0] not in recalled("how is money stored")


def test_meaning_outranks_a_word_that_is_shared_by_accident():
    notes = indexed(*FINDINGS, *ENGINEERING, "The customer logo is an SVG")
    assert recalled("accented letters look garbled in a customer's spreadsheet")[0] == notes[3]


def test_an_exact_name_beats_a_note_that_only_sounds_like_it():
    notes = indexed(*FINDINGS, *ENGINEERING)[len(FINDINGS) :]
    for query, number in {"getUserCache": 1, "shop/prices.py": 3, "连接超时": 6}.items():
        assert recalled(query)[0] == notes[number]


def test_the_end_of_a_long_note_counts():
    long, *_ = indexed("The menu has a blue border. " * 200 + FINDINGS[0], *FINDINGS[1:])
    assert recalled("how is money stored")[0] == long


def test_a_note_is_found_before_it_is_embedded():
    first = noted("Mojibake comes from Excel")
    assert recalled("mojibake") == first
    indexed(*FINDINGS)
    new = noted("The importer crashes on Windows")
    assert (status().phase, indexer.is_due()) == ("indexing", True)
    assert recalled("importer crash")[:1] == new


def test_a_prompt_gets_no_guesses():
    indexed(*FINDINGS)
    prompt = notes_prompt(1, "Stop charging customers twice when a payment webhook is resent")
    assert [text for text in FINDINGS if text in prompt] == [FINDINGS[2]]
    assert notes_prompt(1, "Make the sidebar collapsible on phones\nweb/sidebar.css") == ""


def test_scores_fall_all_the_way_down_and_the_limit_changes_no_order():
    chance, words = random.Random(1), " ".join(FINDINGS).split()
    indexed(*(" ".join(["cache", *chance.sample(words, 40)]) for _ in range(50)))
    hits = recall(1, "why is the cache never rotated?", 50)
    scores = [hit.score for hit in hits]
    assert len(scores) == 50 and scores == sorted(scores, reverse=True)
    assert recall(1, "why is the cache never rotated?", 3) == hits[:3]


def test_stopped_indexing_carries_on_later():
    noted(*FINDINGS)
    stop = Event()
    stop.set()
    indexer.keep_indexed(stop)
    assert Meaning.objects.count() == 0
    indexer.keep_indexed()
    assert (Meaning.objects.count(), indexer.is_due()) == (len(FINDINGS), False)


def test_stored_vectors_give_the_cosines_of_exact_ones():
    exact = np.array([networks.embed(text) for text in FINDINGS])
    stored = vectors.Vectors().extended([(1, vectors.packed(exact[:3]))])
    stored = stored.extended([(2, vectors.packed(exact[3:]))])
    centred = exact - exact.sum(axis=0) / (len(exact) + vectors.PRIOR_NOTES)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    assert stored.nearness(exact[0]) == pytest.approx(centred @ centred[0], abs=0.01)
