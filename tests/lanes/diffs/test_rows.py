import random
import re

import pytest

from lanes.diffs.objects import Edit, edits_between
from lanes.diffs.rows import opened_gap, side_by_side
from lanes.diffs.sides import both_sides
from lanes.diffs.words import changed_words, pair_lines
from tests.lanes.diffs.support import NUMBERED, bodies, body, change, changed, rows

GAP = re.compile(r'<div class="gap" data-start="(\d+)" data-stop="(\d+)" data-shift="(-?\d+)">')
WORDS = ["def f(x):", "    return x < 1", '"""', "", "é & <b>", "@@ -1 +1 @@", "diff --git a/0 b/0"]


def random_versions(chance):
    old = [chance.choice([*WORDS, f"n = {n}", f"m({n})"]) for n in range(chance.randrange(90))]
    new = list(old)
    for _ in range(chance.randint(1, 5)):
        at = chance.randint(0, len(new))
        new[at : at + chance.randrange(4)] = chance.choices(WORDS, k=chance.randrange(4))
    return old, new


def test_rows_and_opened_gaps_rebuild_both_versions(repo):
    chance = random.Random(1)
    versions = {f"f{number}.py": random_versions(chance) for number in range(150)}
    before, after = (
        {path: "".join(f"{line}\n" for line in pair[side]) for path, pair in versions.items()}
        for side in (0, 1)
    )
    comparison = change(repo, before, after)
    assert len(comparison.files) > 120
    for file, rendered in zip(comparison.files, bodies(comparison).values(), strict=True):
        shown = rows(rendered.html)
        _, side = both_sides(file.path, b"", file.path, after[file.path].encode())
        for start, stop, shift in GAP.findall(rendered.html):
            gap = range(int(start), int(stop))
            shown += rows(opened_gap(side, gap, gap, int(shift)))
        old, new = versions[file.path]
        assert sorted((row.old, row.text) for row in shown if row.old) == list(enumerate(old, 1))
        assert sorted((row.new, row.text) for row in shown if row.new) == list(enumerate(new, 1))


def test_three_lines_of_context_stand_around_a_change(repo):
    shown = body(repo, NUMBERED, NUMBERED.replace("line 50\n", "fifty\n")).html
    assert [row.new for row in rows(shown)] == [47, 48, 49, None, 50, 51, 52, 53]
    assert GAP.findall(shown) == [("0", "46", "0"), ("53", "100", "0")]


def test_a_gap_names_the_function_that_follows_it(repo):
    code = "class Shop:\n    def total(self):\n" + "        pass\n" * 20 + "        return 1\n"
    shown = body(repo, code, code.replace("1", "2"), "shop.py").html
    assert "<code>def total(self):</code>" in shown


@pytest.mark.parametrize(
    ("old", "new", "marks"),
    [
        ("return price - amount", "return max(0, price - amount)", [[], ["max(0, ", ")"]]),
        ("x = getOldName(a, 1)", "x = getNewName(a, 2)", [["Old", "1"], ["New", "2"]]),
        ("  if a < b:", "    if a < b:", [["  "], ["    "]]),
        ("nothing alike", "import os", [[], []]),
    ],
)
def test_the_words_that_changed_are_marked(repo, old, new, marks):
    assert [row.marks for row in rows(body(repo, f"{old}\n", f"{new}\n", "a.py").html)] == marks


def test_what_is_left_unmarked_is_never_a_change():
    chance = random.Random(2)
    for _ in range(500):
        lines = ["".join(chance.choices(["a", "B", " ", "(", "é", "_"], k=12)) for _ in "ab"]
        for line, other, marks in zip(lines, lines[::-1], changed_words(*lines), strict=True):
            rest = iter(other)
            assert all(c in rest for at, c in enumerate(line) if not any(at in m for m in marks))


def test_a_line_is_level_with_the_one_it_became():
    old, new = ["total = price - amount"], ["# Never below zero.", "total = max(price - amount)"]
    assert pair_lines(old, new) == [(0, 1)]
    left, right = side_by_side([(0, 1), (1, 2)])
    assert (left[:1], right[:2]) == ([1], [0, 1])


def test_whitespace_can_be_ignored(repo):
    before = {"a.txt": "one\ntwo\nthree\n", "b.txt": "one\n"}
    comparison = change(repo, before, {"a.txt": "  one\n2\nthree \n", "b.txt": "\tone\r\n"})
    shown = bodies(comparison, ignore_whitespace=True)
    assert changed(shown["a.txt"].html) == ["-two", "+2"]
    assert shown["b.txt"].remark == "Only whitespace changed."
    assert len(changed(bodies(comparison)["a.txt"].html)) == 6


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("a\r\nb\r\n", "a\r\nc\r\n", ["-b", "+c"]),
        ("a\n", "a\r\n", ["-a", "+aCR"]),
        ("a\n", "a", ["-a", "+ano newline at the end"]),
        ("a\n", "\ufeffa\n", ["-a", "+BOMa"]),
        ("a\n", "a\u202eb\x0cc\u2028d\n", ["-a", "+aU+202EbU+000CcU+2028d"]),
        ("a\n", b"caf\xe9\n", ["-a", "+caf\\xe9"]),
        ("", "a\n", ["+a"]),
        ("a\n", "", ["-a"]),
    ],
)
def test_no_difference_is_invisible(repo, old, new, lines):
    assert changed(body(repo, old, new, "a.py").html) == lines


def test_a_long_line_is_cut_and_says_so(repo):
    _, line = changed(body(repo, "a\n", "x" * 100_000 + "\n", "a.js").html)
    assert line == "+" + "x" * 5000 + "95,000 more characters are not shown"


def test_the_persons_git_settings_change_no_edit(tmp_path, monkeypatch):
    (tmp_path / ".config/git").mkdir(parents=True)
    (tmp_path / ".config/git/attributes").write_text("* text\n")
    (tmp_path / ".gitconfig").write_text("[diff]\nnoprefix\n[core]\nautocrlf\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    second_line = [Edit(range(1, 2), range(1, 2))]
    assert edits_between([(b"a\nb\n", b"a\nb\r\n")], False) == [second_line]
