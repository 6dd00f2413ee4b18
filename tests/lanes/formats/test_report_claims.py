import random

import pytest

from lanes.formats.report import CountClaim, Status, parse_report

COMMIT = "c1f9a2e" + "0" * 33


@pytest.mark.parametrize(
    ("text", "status", "reason"),
    [
        ("✅ **Complete**", Status.COMPLETE, ""),
        ("BLOCKED\nNo key.", Status.BLOCKED, "No key."),
        ("`NEEDS_DECISION` — which API?", Status.NEEDS_DECISION, "which API?"),
        ("needs decision: A or B", Status.NEEDS_DECISION, "A or B"),
    ],
)
def test_status(text, status, reason):
    claims = parse_report(f"## Status\n{text}")
    assert (claims.status, claims.reason) == (status, reason)


@pytest.mark.parametrize(
    "text",
    [
        COMMIT.upper(),
        f"- `{COMMIT}`",
        f"me@3f2a1b9c8d7e:/app$ git rev-parse HEAD\n{COMMIT}",
        f"`git rev-parse HEAD` gives {COMMIT}",
        f"{COMMIT} (HEAD -> lane) Revert 7d01b33",
        f"[lane {COMMIT}] Clamp\n 1 file changed",
        f"commit {COMMIT} (HEAD)\nMerge: 7d01b33 8e12c44\nAuthor: A\n\n    Undo 7d01b33",
        f"The defaced page is fixed in {COMMIT} (c1f9a2e).",
        f"c1f9a2e\n## Commit\n{COMMIT}",
    ],
)
def test_commit(text):
    assert parse_report(f"## Commit\n{text}").commit == COMMIT


@pytest.mark.parametrize(
    "text",
    [
        "$ git diff --name-only main...HEAD\na.py\nb/c.py\n$",
        "PS C:\\shop> git diff --name-only\n.\\a.py\nb\\c.py",
        "(venv) $ git diff --name-only main...HEAD\na.py\nb/c.py",
        "shop on lane ❯ git diff --name-only\na.py\nb/c.py",
        "- a.py (new)\n* b/c.py — the fix",
        "1. `a.py`: the fix\n2) **b/c.py**",
        "a.py, b/c.py",
        "`a.py` and `b/c.py`.",
        "M\ta.py\nR100\told.py\tb/c.py",
        " a.py   | 2 +-\n b/c.py | 1 +\n 2 files changed, 2 insertions(+)",
        "| File | Change |\n|---|---|\n| `a.py` | new |\n| b/c.py | fix |",
        "I changed these:\n### Code\n- [a.py](a.py)\n### Tests\n- b/c.py\n\nNo others.\n---",
        "b/c.py\na.py\n## Files\na.py\nb/c.py",
    ],
)
def test_ways_to_list_files(text):
    assert sorted(parse_report(f"## Files\n{text}").files) == ["a.py", "b/c.py"]


@pytest.mark.parametrize("body", ["{}", "```\n{}\n```"])
@pytest.mark.parametrize(
    "path",
    [
        *("__init__.py", "my docs/a b.md", "a (1).txt", "v1.2 - notes.md", "a,b.csv"),
        *("app/[id]/page.tsx", "notes", "Status", "SUITE", "#notes#", "docs/git diff.md"),
    ],
)
def test_odd_names_are_kept(path, body):
    claims = parse_report("## Files\n" + body.format(f"{path}\nz.py"))
    assert claims.files == (path, "z.py")


@pytest.mark.parametrize(
    ("written", "path"),
    [
        (r"shop/\_\_init\_\_.py", "shop/__init__.py"),
        (r"app/\[id\]/page.tsx", "app/[id]/page.tsx"),
        (r"shop\__init__.py", "shop/__init__.py"),
        (r"shop\_private.py", "shop/_private.py"),
    ],
)
def test_markdown_escapes_are_told_from_windows_paths(written, path):
    assert parse_report(f"## Files\n- {written}").files == (path,)


@pytest.mark.parametrize(
    "line", ["t.py::test_a PASSED [ 50%]", "t.py::test_a ✅", r"t.py::test\_a"]
)
def test_a_regression_test_as_it_was_copied(line):
    assert parse_report(f"## Regression tests\n{line}").regression_tests == ("t.py::test_a",)


def test_paths_that_git_quotes():
    chance = random.Random(4)
    escapes = {9: "\\t", 10: "\\n", 34: '\\"', 92: "\\\\"}
    for _ in range(300):
        path = "".join(chance.choices('a /é語🙂"\\\t\n`,:.', k=8))
        quoted = "".join(
            escapes.get(byte, f"\\{byte:03o}" if byte > 127 else chr(byte))
            for byte in path.encode()
        )
        assert parse_report(f'## Files\n"{quoted}"').files == (path,)


@pytest.mark.parametrize("text", ["", "```\n```", "None.", "- n/a", "_(none)_", "None (docs only)"])
def test_empty_lists(text):
    claims = parse_report(f"## Files\n{text}\n## Regression tests\n{text}\n## Counts\n{text}")
    assert (claims.files, claims.regression_tests, claims.counts) == ((), (), ())
    assert claims.problems == {}


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("- `t.py::test_a` fails without `max`", "t.py::test_a"),
        ("1. t.py::test_a[a - b] (new)", "t.py::test_a[a - b]"),
        ("FAILED t.py::test_a - assert 1 == 2", "t.py::test_a"),
        ("prices > never goes below zero (refunds)", "prices > never goes below zero (refunds)"),
        ('"clamps at zero"', "clamps at zero"),
        ("parses git diff output", "parses git diff output"),
    ],
)
def test_regression_tests(line, name):
    assert parse_report(f"## Regression tests\n{line}").regression_tests == (name,)


@pytest.mark.parametrize(
    ("line", "number", "text"),
    [
        ("1. 8 `rerank(`", 8, "rerank("),
        ("- 1,200 added lines contain `x = 1`", 1200, "x = 1"),
        ("`rerank(`: 8", 8, "rerank("),
        ("8 rerank(", 8, "rerank("),
        ("2 `` `a` ``", 2, "`a`"),
        ("2 `git diff`", 2, "git diff"),
    ],
)
def test_counts(line, number, text):
    assert parse_report(f"## Counts\n{line}").counts == (CountClaim(number, text),)


@pytest.mark.parametrize(
    ("section", "text", "cause"),
    [
        ("commit", "HEAD", "no hash"),
        ("commit", "c1f9a2e Fix\n7d01b33 Start", "different commits"),
        ("commit", "c1f9a2e or 7d01b33", "different commits"),
        ("files", "a.py\n## Files\nb.py", "disagree"),
        ("suite", "1 passed\n## Suite\n2 passed", "disagree"),
        ("suite", "n/a", "empty"),
        ("counts", "1 `a`\nseveral `b`", "several `b`"),
        ("counts", "1.5 `a`", "1.5 `a`"),
    ],
)
def test_an_unclear_claim_is_a_problem(section, text, cause):
    claims = parse_report(f"## {section}\n{text}")
    assert not getattr(claims, section)
    assert cause in claims.problems[section]


@pytest.mark.parametrize("text", ["Not complete", "COMPLETE\n## Status\nBLOCKED"])
def test_an_unclear_status_is_a_problem(text):
    assert "Status" in parse_report(f"## Status\n{text}").problems["status"]
