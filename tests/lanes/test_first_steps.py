"""The mistakes of a first hour, and what the pages say to each."""

import html
import re

import pytest
from django.urls import reverse

from lanes.actions.projects import note_baseline
from lanes.audit.runs import CheckRun
from lanes.models import Audit, Project, State
from lanes.views import projects
from sentinel_web.demo import agent, stage
from tests.ledger.support import sentinel


def read(person, name, *arguments, **query):
    return html.unescape(person.get(reverse(name, args=arguments), query).text)


@pytest.mark.parametrize("address", ["https://example.com/a/b", "git@example.com:a/b.git"])
def test_an_address_is_to_be_cloned_first(person, address):
    assert "Run git clone" in read(person, "add-project", path=address)


def test_a_near_miss_names_the_clone(repo, person):
    for typed in (f"{repo.path}x", repo.path.parent):
        assert f"Did you mean {repo.path}?" in read(person, "add-project", path=typed)
    assert "There is no folder" in read(person, "add-project", path="~nobody-at-all/code")


def test_the_current_clone_is_suggested_unless_it_is_sentinels(repo, person, monkeypatch):
    monkeypatch.chdir(repo.path)
    assert f'value="{repo.path}"' in read(person, "add-project")
    monkeypatch.setattr(projects, "OWN_CLONE", repo.path)
    assert f'value="{repo.path}"' not in read(person, "add-project")


@pytest.mark.parametrize("ending", [{"status": 0}, {"status": 127, "problem": "not found"}])
def test_a_command_that_proves_little_is_offered_the_detected_one(shop, person, ending):
    def end_baseline():
        note_baseline(Project.objects.get(), shop.repo.tip(), CheckRun("", "", "", **ending))
        return person.get(reverse("settings"))

    shop.set(test_command="mistyped")
    page = end_baseline()
    assert ("names no tests" in page.text) == (ending["status"] == 0)
    assert "Use that" in page.text
    offered = re.findall(r'type="hidden" name="(\w+_command)" value="([^"]*)"', page.text)
    address = reverse("take-commands", args=[shop.project.pk])
    person.post(address, {name: html.unescape(value) for name, value in offered})
    project = Project.objects.get()
    assert ("unittest" in project.test_command, project.baseline) == (True, {})
    assert "Use that" not in end_baseline().text


def test_without_an_agent_each_page_leads_to_one(shop, person, monkeypatch):
    monkeypatch.setattr("lanes.views.settings.installed_agents", list)
    assert "has no agent" not in read(person, "needs-you")
    shop.set(coder_agent="")
    assert "has no agent" in read(person, "needs-you")
    assert "npm install -g @openai/codex" in read(person, "settings", "agents")


def test_a_new_command_that_would_never_run_is_refused(shop, person):
    address, old = reverse("settings", args=["agents"]), shop.project.coder_command
    assert "To run this, choose" in person.post(address, {"coder_command": "./mine"}).text
    assert person.post(address, {"coder_command": old}).status_code == 302


def test_the_board_does_not_call_a_ticket_good_while_its_review_is_missing(shop, person):
    ticket = shop.draft("")
    ticket.audit = Audit.objects.create(ticket=ticket, verdict="passed")
    ticket.move(State.AT_GATE, "")
    assert "checks hold" in read(person, "board")
    shop.set(reviewer_agent="command", reviewer_command="true")
    assert "A review is missing" in read(person, "board")


def test_only_the_demo_has_a_tour_and_it_leads_to_the_right_tickets(shop, person, tmp_path):
    assert 'id="tour"' not in read(person, "needs-you")
    stage.set_the_stage(tmp_path / "demo")
    person.post(reverse("switch-project"), {"project": Project.objects.get(name="demo-shop").pk})
    steps = person.get(reverse("needs-you")).context["steps"]
    tasks = [[ticket.task.split()[0] for ticket in tickets] for _, tickets in steps]
    assert tasks == [["Clamp"], ["Ship"], ["Rename", "Print"], ["Treat"]]


def test_status_keeps_a_remedy_whole(shop, capsys):
    remark = "Claude Code is not installed. Run `npm install -g @anthropic-ai/claude-code`."
    shop.draft("").move(State.QUEUED, remark)
    told = sentinel(capsys, "status")[1]
    assert "1 ticket," in told and remark in told


@pytest.mark.parametrize("order", [1, -1])
def test_the_demos_clash_is_mended_whichever_is_merged_first(repo, monkeypatch, order):
    first, second = [script for script in stage.SCRIPTS if script.clash][::order]
    repo.commit({**stage.SHOP, **first.files})
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr(agent, "PAUSE_SECONDS", 0)
    assert "\nFAILED" in agent.work_on(second._replace(mended={}), "")
    assert "\nOK" in agent.work_on(second, "")
