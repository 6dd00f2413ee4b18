import html
import re

import pytest
from pygments.lexers import get_all_lexers

from lanes.diffs import highlight, syntax
from lanes.diffs.languages import CHOSEN, SCANNERS
from tests.lanes.diffs.support import body, rows

FILLER = "if it is\n" * 500


@pytest.mark.parametrize(
    ("path", "opening", "closing", "name"),
    [
        ("a.py", '# it\'s """\nx = "\'\'\'"\ny = """', '"""', "s"),
        ("a.ts", 'const a = "/*"; const b = `', "`;", "s"),
        ("a.go", "var a = `", "`", "s"),
        ("a.rs", "fn f<'a>(x: &'a str) {} /*", "*/", "c"),
        ("A.java", "/**", "*/", "c"),
    ],
)
def test_a_hunk_deep_in_a_string_or_comment_is_coloured_as_one(repo, path, opening, closing, name):
    code = f"{opening}\n{FILLER}for old\n{FILLER}{closing}\n"
    shown = rows(body(repo, code, code.replace("old", "new"), path).html)
    assert {found for row in shown for found in re.findall(r'class="(\w)"', row.markup)} == {name}


def test_code_after_the_end_of_a_docstring_is_coloured_as_code(repo):
    code = f'def f():\n    """\n{FILLER}    """\n    return 1\n'
    last = rows(body(repo, code, code.replace("1", "2"), "a.py").html)[-1]
    assert '<span class="k">return</span>' in last.markup


@pytest.mark.parametrize(
    "path", ["a.py", "a.html", "a.md", "a.rst", "a.json", "a.php", "Makefile", "a.unknown", ""]
)
def test_highlighting_changes_no_text_and_lets_no_markup_through(path):
    code = '\n\n<script>alert("&amp;")</script>\n```python\n\tx = 1\n```\n.. code:: c\n\n  a\n\n'
    marked = highlight(code, path)
    assert set(re.findall(r"</?(\w+)", marked)) <= {"span"}
    assert html.unescape(re.sub("<[^>]+>", "", marked)) == code


def test_a_slow_file_is_left_plain_but_whole(monkeypatch):
    monkeypatch.setattr(syntax, "CPU_SECONDS_PER_FILE", -1)
    assert highlight("pass\npass\npass", "a.py") == '<span class="k">pass</span>\npass\npass'


def test_every_language_named_is_one_that_pygments_has():
    assert {*CHOSEN.values(), *SCANNERS} <= {name for name, *_ in get_all_lexers(plugins=False)}
