import os
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from lanes import disk
from lanes.engine.scheduler import start_what_is_ready
from lanes.models import Fleet, Project, Run
from lanes.views.settings import FORMS
from ledger.actors import PERSON
from ledger.models import Entry


def save(person, shop, section, **changes):
    shown = {field.name: field.value() for field in FORMS[section](shop.project)}
    given = {name: value for name, value in (shown | changes).items() if value}
    return person.post(reverse("settings", args=[section]), given)


@pytest.mark.parametrize("section", ["commands", "sandbox", "agents", "limits"])
def test_saving_a_tab_as_it_is_changes_nothing(shop, person, section):
    assert person.get(reverse("settings", args=[section])).status_code == 200
    assert save(person, shop, section).status_code == 302
    assert not Entry.objects.filter(kind="settings").exists()


@pytest.mark.parametrize(
    ("section", "name", "typed", "cause"),
    [
        ("commands", "target_branch", "trunk", "Some are: main"),
        ("commands", "gate_commands", "ruff check", "Give it a name"),
        ("commands", "forbidden_paths", "'open", "quot"),
        ("sandbox", "variables", "just words", "NAME=value"),
        ("sandbox", "copied_files", "../outside", "not the path of a file"),
        ("sandbox", "allowed_paths", "/", "must stay out of reach"),
        ("agents", "reviewer_agent", "command", "needs a command"),
        ("agents", "mcp_servers", "[1]", "keys are roles"),
        ("limits", "max_dollars", "nan", "Enter a number"),
    ],
)
def test_a_bad_setting_is_explained_and_kept_in_the_form(shop, person, section, name, typed, cause):
    page = save(person, shop, section, **{name: typed})
    assert cause in page.text
    assert page.context["form"][name].value() == typed
    assert not Entry.objects.filter(kind="settings").exists()


def test_variables_are_saved_but_stay_out_of_the_ledger(shop, person):
    save(person, shop, "sandbox", variables="TOKEN=hunter2\r\nA=1")
    assert Project.objects.get().recipe.variables == {"TOKEN": "hunter2", "A": "1"}
    assert "hunter2" not in Entry.objects.get(kind="settings").body


def test_ignored_files_are_offered_and_not_assumed(repo, person):
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": "A=1"})
    assert 'value=".env"' in person.get(reverse("add-project"), {"path": repo.path}).text
    person.post(reverse("add-project"), {"path": repo.path})
    assert Project.objects.get().copied_files == ""


def test_past_the_disk_limit_nothing_starts_until_old_output_is_removed(shop, home):
    long_ago = timezone.now() - timedelta(days=31)
    old, recent = (
        Run.objects.create(project=shop.project, role="planner", ended_at=at)
        for at in (long_ago, timezone.now())
    )
    for run, size in ((old, 3_000_000), (recent, 1)):
        run.files.folder.mkdir()
        run.files.log("agent").write_bytes(os.urandom(size))
    Fleet(pk=1, disk_gigabytes=3_000_000 / disk.GIGABYTE).save()
    ticket = shop.start("")
    disk.note_use()
    start_what_is_ready()
    assert "of disk" in shop.wait(ticket, "queued").remark

    disk.remove_old_output(PERSON)
    start_what_is_ready()
    shop.wait(ticket, "working")
    assert (old.files.folder.exists(), recent.files.folder.exists()) == (False, True)


def test_the_doctor_tries_the_sandbox_and_says_how_to_mend_a_login(shop, commands):
    healthy = commands.run("doctor")
    assert (healthy.returncode, "ok   sandbox" in healthy.stdout) == (0, True)
    shop.set(coder_agent="claude")
    ailing = commands.run("doctor")
    assert (ailing.returncode, "FIX  Claude Code: Not " in ailing.stdout) == (1, True)
