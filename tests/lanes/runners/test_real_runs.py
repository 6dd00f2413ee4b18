"""What each runner really prints and writes: run now where that is quick, otherwise as captured."""

import json

import pytest

from lanes.runners import (
    Counts,
    claims_success,
    covers,
    find_cases,
    find_test_source,
    read_cases,
    read_summary,
    summary_agrees,
)
from tests.lanes.runners.capture import CAPTURED, CHECKOUT, STATES, capture
from tests.lanes.runners.samples import SAMPLES
from tests.support.programs import need


class Run:
    def __init__(self, captured):
        self.status = captured["status"]
        self.output, self.pasted = "\n".join(captured["output"]), "\n".join(captured["pasted"])
        files = ["\n".join(lines).encode() for lines in captured["results"]]
        self.cases = read_cases(files, self.output, CHECKOUT)
        self.outcomes = {case.id: case.outcome for case in self.cases}

    def bears_out(self, pasted):
        return summary_agrees(pasted, self.cases, self.output)


class Runs:
    def __init__(self, name, captured):
        self.name, self.sample = name, SAMPLES[name]
        self.green, self.red, self.broken = (Run(captured[state]) for state in STATES)


@pytest.fixture(scope="module", params=[*SAMPLES, "installed node"])
def runs(request, tmp_path_factory):
    """The captured run of Node is from Node 20, whose JUnit XML differs from today's."""
    if (kept := CAPTURED / f"{request.param}.json").exists():
        return Runs(request.param, json.loads(kept.read_text()))
    name = request.param.removeprefix("installed ")
    need("node" if name == "node" else "python3")
    return Runs(name, capture(name, tmp_path_factory.mktemp(name)))


def test_each_test_is_read_with_its_outcome(runs):
    old, skipped, new = runs.sample.ids
    assert runs.green.outcomes == {old: "passed", skipped: "skipped", new: "passed"}
    assert runs.red.outcomes == {old: "passed", skipped: "skipped", new: "failed"}
    assert (runs.green.status, bool(runs.red.status), bool(runs.broken.status)) == (0, True, True)


def test_a_failed_assertion_is_told_from_a_file_that_does_not_load(runs):
    [failure] = [case for case in runs.red.cases if case.outcome == "failed"]
    assert "-7" in failure.detail
    assert not failure.load_error
    [unloaded] = [case for case in runs.broken.cases if case.outcome == "failed"]
    assert unloaded.load_error and unloaded.detail
    assert covers(unloaded, failure)
    assert CHECKOUT not in unloaded.id + unloaded.detail + failure.detail


@pytest.mark.parametrize(
    "paste",
    [
        lambda text: text,
        lambda text: "\ufeff$ run the tests\r\n" + text.replace("\n", "\r\n"),
        lambda text: "\n".join(f"> \x1b[32m{line}\x1b[0m" for line in text.split("\n")),
        lambda text: text.replace("\t", "    "),
    ],
    ids=["as printed", "prompt, BOM and CRLF", "quoted and coloured", "tabs lost"],
)
def test_a_pasted_summary_agrees_with_its_own_run_only(runs, paste):
    green, red = paste(runs.green.pasted), paste(runs.red.pasted)
    assert (claims_success(green), claims_success(red)) == (True, False)
    assert runs.green.bears_out(green) and runs.red.bears_out(red)
    assert runs.red.bears_out(green) is False
    assert runs.broken.bears_out(green) is False
    assert runs.green.bears_out(red) is False
    # Go prints no counts.
    assert read_summary(green) == (None if runs.name == "go" else Counts(2, 0, 1))


def test_counts_in_an_agents_own_words_are_held_to_the_cases(runs):
    assert runs.green.bears_out("2 tests passed, 1 skipped")
    assert runs.green.bears_out("3 passed") is False
    assert runs.green.bears_out("2 passed") is False


def test_the_name_that_an_agent_gives_leads_to_the_test_and_its_body(runs):
    sample = runs.sample
    for name in (sample.named, sample.ids[2]):
        assert [case.id for case in find_cases(name, runs.green.cases)] == [sample.ids[2]]
    assert find_cases(f"{sample.named}x", runs.green.cases) == []
    path, body = find_test_source(sample.ids[2], sample.files | sample.state("green"))
    assert path == sample.regression[0]
    assert "iscount(3, " in body and "import" not in body
