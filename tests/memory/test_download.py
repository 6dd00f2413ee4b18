"""Getting the models, from a stand-in for the hub."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest

from memory import indexer, shelf
from memory.models import Meaning
from memory.status import status
from tests.memory.hub import hub_for
from tests.memory.support import FINDINGS, json_lines, noted


@pytest.fixture
def hub(commands, monkeypatch):
    monkeypatch.delenv(shelf.SWITCH)
    with hub_for(commands) as stand_in:
        yield stand_in


def test_import_waits_for_the_models_and_fetches_them_once(commands, hub):
    result = commands.run("note", "import", "-", stdin=json_lines(*FINDINGS))
    assert result.stderr.endswith("Recall is by words and meaning, reranked.\n")
    assert Meaning.objects.count() == len(FINDINGS)
    answer = commands.run("note", "recall", "webhook", "--json")
    assert (json.loads(answer.stdout)["method"], answer.stderr) == ("hybrid", "")

    hub.requests.clear()
    shutil.rmtree(shelf.EMBEDDER.graph.parent)
    assert commands.run("note", "index").returncode == 0
    assert hub.requests == []


@pytest.mark.parametrize("variable", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_a_huge_timeout_does_not_overflow(commands, hub, variable):
    commands.variables[variable] = "1500000000"
    result = commands.run("note", "import", "-", stdin=json_lines(*FINDINGS))
    assert result.stderr.endswith("Recall is by words and meaning, reranked.\n")


def test_nothing_is_fetched_by_recall_or_when_switched_off(commands, hub):
    assert not indexer.is_due()
    noted(*FINDINGS, project=None)
    assert indexer.is_due()
    assert FINDINGS[2] in commands.run("note", "recall", "webhook").stdout
    commands.variables[shelf.SWITCH] = "off"
    assert "SENTINEL_MODELS is off" in commands.run("note", "index").stderr
    assert hub.requests == []


def test_a_refusal_is_reported_and_tried_again_only_after_a_while(commands, hub):
    hub.is_refusing = True
    noted(*FINDINGS)
    result = commands.run("note", "index")
    assert result.returncode == 1
    assert "full text only" in result.stderr and "403" in result.stderr
    assert (status().phase, indexer.is_due()) == ("failed", False)
    os.utime(shelf.kept("failure"), (0, 0))
    assert indexer.is_due()


def test_weights_that_were_damaged_in_the_cache_are_fetched_again(commands, hub):
    commands.run("note", "index")
    shelf.RERANKER.graph.unlink()
    [cached] = Path(commands.variables["HOME"]).rglob("*marco*/snapshots/*/model.safetensors")
    cached.write_bytes(cached.read_bytes()[:1000])
    assert commands.run("note", "index").returncode == 0


def test_weights_that_cannot_be_read_are_not_used(commands, hub):
    hub.files[f"/{shelf.RERANKER.repository}/resolve/main/model.safetensors"] = b"<html>"
    assert "full text only" in commands.run("note", "index").stderr
    assert (shelf.is_ready(), status().phase) == (False, "failed")


def test_a_model_that_will_not_load_leaves_full_text_and_is_made_again(commands, hub):
    commands.run("note", "import", "-", stdin=json_lines(*FINDINGS))
    shelf.RERANKER.graph.write_bytes(b"damaged")
    answer = json.loads(commands.run("note", "recall", "webhook", "--json").stdout)
    assert (answer["method"], answer["notes"][0]["id"]) == ("full text", "a3")
    assert commands.run("note", "index").returncode == 0


def test_a_failure_names_the_host_alone(database):
    shelf.set_failure(OSError("Cannot reach https://me:secret@hub.example/a/b?sig=1: down.\nMore"))
    assert shelf.failure() == "Cannot reach hub.example: down"


def test_offline_an_import_succeeds_and_says_that_full_text_serves(commands, hub):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        commands.variables["HF_ENDPOINT"] = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        result = commands.run("note", "import", "-", stdin=json_lines(*FINDINGS))
    assert result.returncode == 0
    assert "full text only. The models could not be had" in result.stderr
    assert "Retrying" not in result.stderr
