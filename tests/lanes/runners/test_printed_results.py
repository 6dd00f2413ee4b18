"""Results that are made up at random, printed as each runner would, are read back the same."""

import json
import random

import pytest

from lanes.runners import Case, Counts, read_cases, read_summary, summary_agrees

OUTCOMES = ("passed", "failed", "skipped")
NOISE = ("", "", "", "ok then\n", "FAIL safe\n", "3 things\n", "é {\n")


def spelled(outcome, *spellings):
    return spellings[OUTCOMES.index(outcome)]


def tap(groups, noise):
    for group, tests in groups.items():
        for name, outcome in tests.items():
            point = spelled(outcome, "ok 1 - {}", "not ok 1 - {}", "ok 1 - {} # SKIP no")
            yield f"# {noise()}\n    {point.format(name)}\n"
        yield f"{'not ' * ('failed' in tests.values())}ok 1 - {group}\n"
    yield f"1..{len(groups)}\n"


def go(groups, noise):
    for group, tests in groups.items():
        for name, outcome in tests.items():
            result = spelled(outcome, "PASS", "FAIL", "SKIP")
            yield f"=== RUN   {name}\n{noise()}--- {result}: {name} (0.00s)\n"
        yield f"{'FAIL' if 'failed' in tests.values() else 'ok  '}\t{group}\t0.1s\n"


def go_json(groups, noise):
    for group, tests in groups.items():
        for text in go({group: tests}, noise):
            yield json.dumps({"Action": "output", "Package": group, "Output": text}) + "\n"


def cargo(groups, noise):
    for group, tests in groups.items():
        yield f"     Running tests/a.rs (target/debug/deps/{group}-{'0a' * 8})\n\nrunning 1 test\n"
        for name, outcome in tests.items():
            yield f"test {name} ... {spelled(outcome, 'ok', 'FAILED', 'ignored, slow')}\n{noise()}"
        yield "\ntest result: ok.\n"


def unittest(groups, noise):
    tests = {f"{n} (m.{g}.{n})": each for g in groups for n, each in groups[g].items()}
    for test, outcome in tests.items():
        yield f"{test} ... " + spelled(outcome, "ok\n", "FAIL\n", "skipped 'slow'\n")
    failed = [test for test, outcome in tests.items() if outcome == "failed"]
    yield from (f"\n{'=' * 70}\nFAIL: {test}\n{'-' * 70}\n{noise()}" for test in failed)
    skipped = list(tests.values()).count("skipped")
    verdict = f"FAILED (failures={len(failed)}, " if failed else "OK ("
    yield f"\n{'-' * 70}\nRan {len(tests)} tests in 0.1s\n\n{verdict}skipped={skipped})\n"


IDS = {tap: "{} > {}", go: "{}.{}", go_json: "{}.{}", cargo: "{}::{}", unittest: "m.{}.{}"}


@pytest.mark.parametrize("runner", IDS, ids=lambda runner: runner.__name__)
def test_every_test_is_read_once_with_its_outcome(runner):
    chance = random.Random(1)
    for _ in range(100):
        groups = {
            f"part{group}": {
                f"Test_{n}{chance.choice(['', '_ok', 'é'])}": chance.choice(OUTCOMES)
                for n in range(chance.randint(1, 4))
            }
            for group in range(chance.randint(1, 3))
        }
        text = "".join(runner(groups, lambda: chance.choice(NOISE[: 3 if runner is tap else None])))
        text = text.replace("\n", chance.choice(["\n", "\r\n", "\x1b[0m\n"]))

        assert [(case.id, case.outcome) for case in read_cases([], text)] == [
            (IDS[runner].format(group, name), outcome)
            for group, tests in groups.items()
            for name, outcome in tests.items()
        ], text


@pytest.mark.parametrize(
    "summary",
    [
        "=== {f} failed, {p} passed, {s} skipped in 0.31s ===",
        "Ran {all} tests in 0.1s\n\nFAILED (failures={f}, skipped={s})",
        "# tests {all}\n# pass {p}\n# fail {f}\n# skipped {s}",
        "Tests:       {f} failed, {s} skipped, {p} passed, {all} total",
        " Test Files  1 failed (1)\n      Tests  {f} failed | {p} passed | {s} skipped ({all})",
        "test result: FAILED. {p} passed; {f} failed; {s} ignored; 0 measured",
        "[ERROR] Tests run: {all}, Failures: {f}, Errors: 0, Skipped: {s}",
        "{p} passing\n{s} pending\n{f} failing",
    ],
)
def test_a_summary_agrees_with_its_own_counts_and_no_others(summary):
    chance = random.Random(summary)
    for _ in range(30):
        p, f, s = numbers = [chance.randint(1, 30) for _ in OUTCOMES]
        text = summary.format(p=p, f=f, s=s, all=sum(numbers))
        text = chance.choice(["{}", "$ make test\n{}\n", "```\n{}\n```"]).format(text)
        cases = [
            Case("t", each) for each, n in zip(OUTCOMES, numbers, strict=True) for _ in range(n)
        ]

        assert read_summary(text) == Counts(p, f, s)
        assert summary_agrees(text, cases, "") is True
        del cases[chance.randrange(len(cases))]
        assert summary_agrees(text, cases, "") is False
