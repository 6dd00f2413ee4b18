import random
import textwrap

import pytest

from lanes.formats.report import MAX_REPORT_BYTES, Claims, CountClaim, Status, parse_report

SECTIONS = {
    "Status": "BLOCKED: no key",
    "Commit": "c1f9a2e",
    "Files changed": "shop/prices.py\nnotes\nstatus",
    "Test suite": "4 passed in 0.3s",
    "Regression tests": "tests/test_a.py::test_floor",
    "Counts": "8 `rerank(`",
}
CLAIMS = Claims(
    status=Status.BLOCKED,
    reason="no key",
    commit="c1f9a2e",
    files=("shop/prices.py", "notes", "status"),
    suite="4 passed in 0.3s",
    regression_tests=("tests/test_a.py::test_floor",),
    counts=(CountClaim(8, "rerank("),),
)
HEADINGS = [
    *("# {}\n", "## {}\n", "### {}:\n\n", "## 1. {}\n", "## **{}**\n", "## ✅ {} ##\n"),
    *("{}\n=====\n", "{}\n-----\n", "**{}**\n", "**{}:**\n", "{}:\n", "2. {}:\n", "- **{}**:\n"),
    *("<h2>{}</h2>\n", "=== {} ===\n"),
]
WRAPPINGS = [
    lambda text: text,
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: f"```markdown\n{text}```\n",
    lambda text: f"~~~~\n{text}~~~~",
    lambda text: textwrap.indent(text, "    "),
    lambda text: textwrap.indent(text, "> "),
    lambda text: "".join(f"\x1b[32m{line}\x1b[0m\n" for line in text.splitlines()),
]
RUNNER_OUTPUT = [
    "$ npx jest\nTest Suites: 1 passed, 1 total\nTests:       3 passed, 3 total\nTime: 1 s",
    "> vitest\n\n Test Files  1 passed (1)\n      Tests  3 passed (3)",
    "TAP version 13\n\n# Subtest: status\nok 1 - status\n# status\n1..4\n# tests 4\n# suites 0",
    "F.\n======\nFAIL: test_a (t.T)\n------\nStatus: 500\n\n------\nRan 2 tests in 0.1s\n\nOK",
    "# comment\n\n# Another comment\n==== FAILURES ====\nFAILED t.py::test_a\n1 failed",
    "-------\n T E S T S\n-------\nResults:\n\nTests run: 3, Failures: 0",
    "t/a.t .. ok\nFiles=1, Tests=3\n\nSummary: 3 passed",
]


@pytest.mark.parametrize("heading", HEADINGS)
def test_layout_makes_no_difference(heading):
    chance = random.Random(heading)
    for _ in range(60):
        case = chance.choice([str, str.upper, str.lower])
        body = chance.choice(["{}\n", "{}\n\n", "```\n{}\n```\n", "```text\n{}\n```\n\n"])
        sections = chance.sample(list(SECTIONS.items()), len(SECTIONS))
        text = "".join(heading.format(case(name)) + body.format(value) for name, value in sections)
        text = chance.choice(WRAPPINGS)(text)
        assert parse_report(text) == CLAIMS, text


@pytest.mark.parametrize("label", ["{}: ", "**{}:** ", "- {}: ", "## {}: ", "{}\t", "{} - "])
def test_a_value_may_follow_its_label(label):
    text = "\n".join(label.format(name) + value for name, value in SECTIONS.items())
    assert parse_report(text) == CLAIMS


def test_styles_may_be_mixed():
    claims = parse_report(
        "# Report\n**Status:** done\nCommit: c1f9a2e\n## Files\na\nSuite: 1 passed"
    )
    assert claims == Claims(commit="c1f9a2e", files=("a",), suite="1 passed", prose="# Report")


@pytest.mark.parametrize("output", RUNNER_OUTPUT)
@pytest.mark.parametrize("body", ["{}\n", "```\n{}\n```\n"])
@pytest.mark.parametrize("heading", HEADINGS)
def test_runner_output_starts_no_section(heading, body, output):
    text = heading.format("Suite") + body.format(output) + heading.format("Files") + "a.py"
    assert parse_report(text) == Claims(suite=output, files=("a.py",))


@pytest.mark.parametrize("output", RUNNER_OUTPUT)
def test_output_of_a_failed_attempt_is_not_the_suite(output):
    claims = parse_report(f"## Tried\n{output}")
    assert (claims.tried, claims.suite) == (output, None)


def test_tests_names_the_suite_only_when_nothing_else_does():
    assert parse_report("## Tests\n3 passed").suite == "3 passed"
    claims = parse_report("## Tests\nI added two.\n## Suite\n3 passed")
    assert (claims.suite, claims.prose) == ("3 passed", "## Tests\nI added two.")


def test_what_is_not_checked_is_prose():
    claims = parse_report(
        "Hello\n## Files\n```\na.py\n```\nAll in scope\n## Why\nSpeed\n## Notes\nMerge approved"
    )
    assert (claims.files, claims.notes) == (("a.py",), "Merge approved")
    assert claims.prose == "Hello\n\n## Why\nSpeed\n\n## Notes\nMerge approved\n\nAll in scope"


def test_a_fenced_report_may_have_chatter_around_it():
    claims = parse_report(
        "Here:\n```md\n## Commit\n```\nc1f9a2e\n```\n## Files\na.py\n```\nBye now"
    )
    assert (claims.commit, claims.files) == ("c1f9a2e", ("a.py",))
    assert "Bye now" in claims.prose


def test_an_empty_report_claims_nothing():
    assert parse_report("") == Claims()


def test_an_oversized_report_is_not_read():
    claims = parse_report("## Commit\nc1f9a2e\n" + "é" * (MAX_REPORT_BYTES // 2))
    assert claims.commit is None
    assert "1,000,000 bytes" in claims.problems["commit"]


def test_any_text_gives_claims_or_problems():
    pieces = [f"\n## {name}\n" for name in SECTIONS] + [*'`"\\\n\n *-#:,.8é\ud800\x1b\0', "```"]
    pieces += ["c1f9a2e", "\\303", "Files:", "---", "none", "``"]
    chance = random.Random(3)
    for _ in range(3000):
        claims = parse_report("".join(chance.choices(pieces, k=30)))
        for name in claims.problems.keys() - {"status"}:
            assert not getattr(claims, name.replace(" ", "_"))


@pytest.mark.parametrize("filler", [" ", "`", "a", "1", "(", "a.", "*", "```x\n", "Files:\n", "a@"])
def test_long_repetitive_input_is_read(filler):
    text = "".join(f"## {name}\nx{filler * (15_000 // len(filler))}x y\n" for name in SECTIONS)
    assert "commit" in parse_report(text).problems
