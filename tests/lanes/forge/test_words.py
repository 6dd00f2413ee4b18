"""Addresses as people paste them, tokens, and text on its way to a forge. Nothing is sent."""

import shutil
from pathlib import Path

import pytest

from lanes.forge.addresses import api_url, reference_in, repository_url
from lanes.forge.interface import ForgeError
from lanes.forge.tokens import token_for
from lanes.forge.wording import JOINER, body_of, cell, inert
from lanes.models import Approval, ForgeLink, Review, Submission
from ledger.actors import Refusal
from ledger.formatting import markdown

SHOP = "https://github.com/acme/shop"
ON_GITHUB = ForgeLink(kind="github", url=SHOP)


@pytest.mark.parametrize(
    "typed",
    [
        " acme/shop ",
        "github.com/acme/shop/",
        "https://www.GitHub.com/acme/shop/tree/main?tab=readme",
        "https://name:secret@github.com/acme/shop.git",
        "git@github.com:acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop.git",
    ],
)
def test_every_address_of_a_repository_is_the_same(typed):
    assert repository_url("github", typed) == SHOP


@pytest.mark.parametrize(
    ("kind", "typed", "api"),
    [
        ("github", SHOP, "https://api.github.com"),
        ("github", "https://acme.ghe.com/a/b", "https://api.acme.ghe.com"),
        ("github", "git@git.example.com:a/b", "https://git.example.com/api/v3"),
        ("forgejo", "https://example.com/git/a/b/issues/3", "https://example.com/git/api/v1"),
        ("gitea", "http://localhost:3000/a/issues", "http://localhost:3000/api/v1"),
    ],
)
def test_the_api_follows_from_the_repository(kind, typed, api):
    assert api_url(kind, repository_url(kind, typed)) == api


@pytest.mark.parametrize(
    ("url", "api", "cause"),
    [
        ("http://example.com/a/b", "", "must begin with https"),
        ("https://github.com/acme", "", "Give the repository's address"),
        ("https://github.com/acme/..", "", "Give the repository's address"),
        ("https://[github.com/a/b", "", "not a web address"),
        (SHOP, "https://example.com/api/v3", "must be on github.com"),
    ],
)
def test_an_address_that_will_not_do_is_refused(url, api, cause):
    with pytest.raises(Refusal, match=cause):
        api_url("github", repository_url("github", url), api)


def test_only_references_on_the_projects_own_forge_are_followed():
    for text in ("7", "#7", "Acme/Shop#7", f"{SHOP}/pull/7/files", "github.com/acme/shop/issues/7"):
        assert reference_in(ON_GITHUB, text) == ("acme/shop", 7)
    assert reference_in(ON_GITHUB, "acme/lib#7") == ("acme/lib", 7)
    for text in ("https://example.com/acme/shop/issues/7", "../..#7", "legal", "#7x"):
        assert reference_in(ON_GITHUB, text) is None


def test_the_token_comes_from_the_environment_and_then_from_gh(monkeypatch):
    with pytest.raises(ForgeError, match="GH_TOKEN set, or run: gh auth login"):
        token_for(ON_GITHUB)
    Path(shutil.which("gh")).write_text('#!/bin/sh\necho "for-$4"\n')
    assert token_for(ON_GITHUB) == ("for-github.com", "gh")
    monkeypatch.setenv("GITHUB_TOKEN", "public\r\n")
    assert token_for(ON_GITHUB) == ("public", "GITHUB_TOKEN")
    assert (
        token_for(ForgeLink(kind="github", url="https://example.com/a/b"))[0] == "for-example.com"
    )
    with pytest.raises(ForgeError, match="FORGEJO_TOKEN"):
        token_for(ForgeLink(kind="forgejo", url="https://example.com/a/b"))
    monkeypatch.setenv("GH_TOKEN", "two\nlines")
    with pytest.raises(ForgeError, match="GH_TOKEN holds a space") as raised:
        token_for(ON_GITHUB)
    assert "lines" not in str(raised.value)


def test_words_close_no_issue_and_call_nobody():
    said = f"Fixes #5, closes: a/b#6, resolved {SHOP}/issues/7. @all <!-- ![x](y)"
    assert inert(said).replace(JOINER, "") == said
    assert inert(said).replace(JOINER, "·") == (
        f"F·ixes #5, c·loses: a/b#6, r·esolved {SHOP}/issues/7. @·all <·!-- !·[x](y)"
    )
    assert inert(plain := "Fix the a < b case for me@example.com") == plain
    assert cell("a|b\n`c`") == r"a\|b \`c\`"


def test_the_final_reviews_description_stands_above_a_whole_table(shop, engine):
    ticket = shop.wait(shop.branch("work", {"shop/tax.py": ""}))

    tree = shop.repo.tip("work^{tree}")
    Submission.objects.update_or_create(audit=ticket.audit, defaults={"tree": tree})
    fields = {"kind": "final", "name": "final", "commit": ticket.head, "outcome": "passed"}
    Review.objects.create(ticket=ticket, tree=tree, description="Adds tax.\n```", **fields)
    page = markdown(body_of(Approval(ticket=ticket, audit=ticket.audit)))
    assert page.startswith("<blockquote>\n<p>Adds tax.")
    assert "<td>Suite</td>\n<td>✓ passed</td>" in page
