import random

import pytest

from lanes.formats.rails import parse_rails

FILES = ["README.md", "shop/prices.py", "shop/settings.py", "docs/README.md", "Makefile", "infra/a"]


@pytest.mark.parametrize(
    "text",
    [
        "no new dependencies",
        "- **No new deps**",
        "Don’t add any third-party packages.",
        "keep it small, no new dependencies (stdlib only)",
        "1. Do not add dependencies\r\n2. Be brief",
    ],
)
def test_no_new_dependencies(text):
    assert parse_rails(text, FILES).no_new_dependencies


@pytest.mark.parametrize(
    ("text", "patterns"),
    [
        (
            "do not touch shop/prices.py, infra/ or Makefile.",
            ("shop/prices.py", "infra/", "Makefile"),
        ),
        ("No changes to `README.md`; never edit settings.py", ("README.md", "**/settings.py")),
        ("leave *.lock alone and don't modify the infra/ folder", ("**/*.lock", "infra/")),
        ("Forbidden: .env", ("**/.env",)),
        ("don't touch infra", ("infra",)),
        ("leave the infra folder and the Makefile alone", ("infra", "Makefile")),
        ("shop/** is off limits", ("shop/**",)),
    ],
)
def test_forbidden_paths(text, patterns):
    rails = parse_rails(text, FILES)

    assert rails.forbidden.patterns == patterns
    assert rails.for_reviewers == ()


@pytest.mark.parametrize(
    "text",
    [
        "no new dependencies except attrs",
        "no new runtime dependencies",
        "do not change the signatures in shop/prices.py",
        "do not change shop/ except shop/prices.py",
        "do not change shop/prices.py (except for comments)",
        "don't change prices.total",
        "don't change the infra",
        "no new dependencies (unless you ask first)",
        "don't change the customer's view",
    ],
)
def test_a_rail_that_needs_judgement_is_not_enforced(text):
    rails = parse_rails(text, FILES)

    assert not rails.no_new_dependencies
    assert rails.forbidden.patterns == ()
    assert rails.for_reviewers == (text,)


def test_rails_mean_the_same_in_any_order_and_layout():
    chance = random.Random(1)
    wordings = ["do not touch {}", "Never edit `{}`", "leave {} alone", "{} is off limits"]
    for _ in range(200):
        paths = chance.sample(["shop/prices.py", "infra/", "docs/**"], chance.randrange(4))
        bans = chance.choice([[], ["no new dependencies"]])
        rails = [*(chance.choice(wordings).format(path) for path in paths), *bans, "be brief"]
        chance.shuffle(rails)

        read = parse_rails(chance.choice(["; ", ". ", "\n", "\r\n- "]).join(rails), FILES)

        assert sorted(read.forbidden.patterns) == sorted(paths), rails
        assert read.no_new_dependencies == bool(bans), rails
