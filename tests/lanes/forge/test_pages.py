import subprocess
import sys

import pytest
from django.urls import reverse

from lanes.forge.links import remove_link, save_link
from lanes.models import ForgeLink, Ticket
from ledger.actors import COMMAND_LINE, PERSON, Refusal
from tests.lanes.forge.support import link, published, waits
from tests.support.server import ROOT

WITHOUT_A_FORGE = """
import sys
from sentinel_web.boot import open_database
open_database()
import sentinel_web.urls
from lanes.engine.due import due_jobs
assert list(due_jobs())
print([name for name in sys.modules if name.startswith(("github", "lanes.forge"))])
"""


def test_with_no_forge_nothing_more_is_imported(shop, commands):
    command = [sys.executable, "-c", WITHOUT_A_FORGE]
    done = subprocess.run(command, env=commands.variables, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def test_without_the_extra_the_page_says_what_to_install(shop, person, monkeypatch):
    monkeypatch.setattr("lanes.forge.links.find_spec", lambda name: None)
    typed = {"kind": "gitea", "url": "http://127.0.0.1/a/b"}
    assert "github extra" in person.post(reverse("forge-settings"), typed).text
    assert not ForgeLink.objects.exists()
    assert "Link a forge" in person.get(reverse("import-issues")).text


def test_a_link_is_offered_from_the_remote_and_tried_before_it_is_saved(github, shop, person):
    remote = github.url.replace("://", f"://me:{github.token}@")
    shop.repo.git("remote", "add", "origin", f"{remote}.git")
    page = reverse("forge-settings")
    assert f'value="{github.url}"' in person.get(page).text
    typed = {"kind": "github", "url": github.url, "lands_by_pull_request": "on"}
    assert "404: Not Found" in person.post(page, typed | {"url": f"{github.url}x"}).text
    github.settings = {"allow_merge_commit": False}
    assert "does not allow merge commits" in person.post(page, typed).text
    github.settings = {"permissions": {"push": False}}
    assert "cannot push" in person.post(page, typed).text
    assert not ForgeLink.objects.exists()
    github.settings = {}
    shown = person.post(page, typed, follow=True).text
    assert "<code>GH_ENTERPRISE_TOKEN</code>" in shown
    assert github.token not in shown
    person.post(reverse("unlink-forge"))
    assert not ForgeLink.objects.exists()


def test_issues_are_imported_from_the_page_and_the_command_line(github, shop, person, commands):
    link(shop, github)
    github.add_issue("<b>One</b>", "<script>x</script>")
    github.add_issue("Two", labels=["ready"])
    refused = person.post(reverse("import-issues"), {"issues": "1 9"}).text
    assert ("has no issue #9" in refused, ">\n1 9</textarea>" in refused) == (True, True)
    shown = person.post(reverse("import-issues"), {"issues": "#1"}, follow=True).text
    assert f'href="{github.url}/issues/1"' in shown
    assert ("<b>One" in shown, "<script>x" in shown) == (False, False)
    commands.variables[github.variable] = github.token
    done = commands.run("issues", "import", "1", "--label", "ready")
    assert done.stdout == "T-1 #1 <b>One</b> (imported before)\nT-2 #2 Two\n"
    assert Ticket.objects.filter(state="draft").count() == 2


def test_a_waiting_approval_shows_its_checks_and_keeps_its_destination(
    github, shop, person, engine
):
    ticket, pull = published(shop, github)
    assert "cannot land" in person.get(reverse("needs-you")).text
    github.statuses[ticket.head, "ci"] = {
        "context": "ci",
        "state": "pending",
        "target_url": "javascript:void(0)",
    }
    waits(shop, ticket, "Waits for ci")
    assert "cannot land" not in person.get(reverse("needs-you")).text
    shown = person.get(ticket.get_absolute_url()).text
    assert (pull.url in shown, "ci waiting" in shown, "javascript:" in shown) == (True, True, False)
    with pytest.raises(Refusal, match="withdraw its approval"):
        remove_link(PERSON, shop.project)
    with pytest.raises(Refusal, match="Only the signed-in person"):
        save_link(COMMAND_LINE, ForgeLink.objects.get())
