import json
import random

import pytest

from lanes.runners import Counts, claims_success, read_cases, read_summary, summary_agrees
from tests.lanes.runners.capture import CAPTURED


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("**412 passed**, 3 skipped", (412, 0, 3)),
        ("- `5 passed, 2 warnings in 61.20s (0:01:01)`", (5, 0, 0)),
        ("1 failed, 4 passed in 1s\nThen, after the fix:\n5 passed in 1s", (5, 0, 0)),
        ("2 passed, 1 xfailed, 1 error in 0.1s", (2, 1, 1)),
        ("All 12 tests pass", (12, 0, 0)),
        ("12/12 passing", (12, 0, 0)),
        ("1,204 passed, 1 skipped", (1204, 0, 1)),
        ("  7 passing (9ms)\n  1 pending\n  2 failing", (7, 2, 1)),
        ("Passed: 3, Failed: 0, Skipped: 1", (3, 0, 1)),
        ("Ran 4 tests in 0.1s - OK (skipped=1)", (3, 0, 1)),
        ("Ran 0 tests in 0.000s\n\nNO TESTS RAN", (0, 0, 0)),
        ("# tests 3, # pass 3, # fail 0", (3, 0, 0)),
    ],
)
def test_counts_as_agents_write_them(text, counts):
    assert read_summary(text) == Counts(*counts)


@pytest.mark.parametrize("text", ["", "Everything is green.", "Python 3.11 passed my review"])
def test_words_without_counts_claim_nothing(text):
    assert (read_summary(text), claims_success(text), summary_agrees(text, [], "")) == (None,) * 3


def test_the_tail_of_a_run_in_parts_is_honest_unless_it_drops_the_failure():
    good, bad = (f"test result: ok. 1 passed; {n} failed; 0 ignored\n" for n in (0, 1))
    assert summary_agrees(good, [], good + good)
    assert summary_agrees(good, [], bad + good) is False


def test_a_go_package_that_did_not_run_cannot_be_claimed():
    printed = "ok  \texample.com/a\t0.1s\n"
    assert summary_agrees(printed.replace("0.1s", "(cached)"), [], printed)
    assert summary_agrees(printed + "ok  \texample.com/b\t0.1s", [], printed) is False


def test_scrambled_output_never_crashes_a_reader():
    rng = random.Random(1)
    outputs = [
        run["output"]
        for path in sorted(CAPTURED.glob("*.json"))
        for run in json.loads(path.read_text()).values()
        if isinstance(run, dict)
    ]
    for _ in range(300):
        lines = rng.choice(outputs) + rng.choice(outputs)
        text = "\n".join(line[: rng.randrange(200)] for line in lines if rng.random() < 0.8)
        cases = read_cases([], text) or []
        assert all(case.id for case in cases)
        if any(case.outcome == "failed" for case in cases):
            assert summary_agrees("2 passed, 1 skipped", cases, text) is False
