import random

import pytest

from lanes.formats.brief import BriefError
from lanes.formats.touch import Touch


@pytest.mark.parametrize(
    ("text", "covered", "outside"),
    [
        ("README.md", "README.md", "docs/README.md"),
        ("*.py", "a.py", "shop/a.py"),
        (r'"docs/caf\303\251.md"', "docs/café.md", "docs/caf/303/251.md"),
        (r"shop/my\_prices.py", "shop/my_prices.py", "shop/my/_prices.py"),
        ("*.py", ".hidden.py", "vendor.py/data.txt"),
        ("**/*.py", "a.py", "a.pyc"),
        ("**/*.py", "a/b/c.py", "a/b/c.js"),
        ("shop", "shop/a/b.py", "shopping/a.py"),
        ("shop/", "shop/a/b.py", "old/shop/a.py"),
        ("shop/*", "shop/a/b.py", "shop"),
        ("./shop/...", "shop/a/b.go", "a.go"),
        ("packages/*/src", "packages/a/src/b.ts", "packages/a/b/src/c.ts"),
        ("a/**/b.py", "a/b.py", "c/a/b.py"),
        (".\\shop\\*.py", "shop/a.py", "a.py"),
        ("src/*.{ts,tsx}", "src/a.tsx", "src/a.js"),
        ("{a,b/{c,d}}/x", "b/d/x", "b/x"),
        ("{{name}}/a.py", "{{name}}/a.py", "name/a.py"),
        ("*.[ch]", "a.h", "a.o"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("app/[...slug]/*.tsx", "app/[...slug]/page.tsx", "app/s/page.tsx"),
        ("app/(auth)/", "app/(auth)/page.tsx", "app/page.tsx"),
        ("(auth)/a.ts", "(auth)/a.ts", "a.ts"),
        ("a.py", "a.py", "a.py\n"),
        ("docs/*.md", "docs/two\nlines.md", "other\ndocs/a.md"),
        ('"my docs/"', "my docs/a.md", "docs/a.md"),
        ("it's.md", "it's.md", "s.md"),
    ],
)
def test_what_a_pattern_covers(text, covered, outside):
    touch = Touch(text)
    assert list(touch.matches([covered, outside]).values()) == [[covered]]
    assert touch.allows(covered)
    assert not touch.allows(outside)


@pytest.mark.parametrize("text", [".", "./", "**"])
def test_everything(text):
    assert all(map(Touch(text).allows, ["a", ".github/a.yml", "a/b\nc"]))


@pytest.mark.parametrize("text", ["", " \n", "none", "(to be decided)"])
def test_nothing(text):
    assert Touch(text).patterns == ()
    assert not Touch(text).allows("a")


@pytest.mark.parametrize(
    "text",
    [
        "a.py, tests/",
        "a.py tests/ a.py",
        "a.py;tests/",
        "./a.py and tests/.",
        "- a.py\r\n* tests\\",
        "1. `a.py`: the fix\n2. “tests/”",
        "**a.py**, **tests/**",
        "a.py (new, don't touch infra), tests/ (new)",
        "a.py — leave infra alone\ntests/ # only new ones",
        "- a.py: leave infra alone\n- tests/",
        "```\na.py\ntests/\n```",
    ],
)
def test_ways_to_write_a_list(text):
    paths = ["a.py", "tests/b.py", "infra/c"]
    assert list(Touch(text).matches(paths).values()) == [["a.py"], ["tests/b.py"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/etc/hosts", "absolute"),
        ("C:\\shop\\a.py", "absolute"),
        ("~/shop", "absolute"),
        ("a/../b", "'..'"),
        ("{..,a}/b", "'..'"),
        ('a.py, "my docs', "never closed"),
        ("src/, !src/keys", "cannot exclude"),
        ("src/ except infra/", "cannot exclude"),
        ("{a,b}" * 30, "more than 256"),
        pytest.param("[" * 2000, "longer than", id="too long"),
    ],
)
def test_errors_name_the_cause(text, cause):
    with pytest.raises(BriefError, match=cause):
        Touch(text)


def test_a_quoted_path_covers_itself():
    chance = random.Random(2)
    for _ in range(500):
        names = ["x" + "".join(chance.choices("ab ,[]{}()#!'é-+", k=5)) + "y" for _ in range(3)]
        path = "/".join(names)
        assert Touch(f'"{path}"').allows(path), path


def test_a_large_repository():
    paths = [f"pkg{n % 50}/src/deep/file{n}.py" for n in range(50_000)]
    covered = Touch("pkg1/, **/*.py, **/*.{js,ts}, README.md").matches(paths)
    assert [len(each) for each in covered.values()] == [1000, 50_000, 0, 0]
