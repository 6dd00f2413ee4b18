from django.apps import apps
from django.test import Client
from django.urls import reverse

from lanes.models import Project, Ticket
from ledger.models import Rule, Skill
from sentinel_web.admin import APPS
from tests.ledger.support import add, enact, rule_form

MODELS = [model for app in APPS for model in apps.get_app_config(app).get_models()]


def address(model, page, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=arguments)


def test_every_other_model_is_read_only(person, project):
    Ticket.objects.create(project=project, task="Clamp"), add("x"), enact()
    assert "Tickets" in person.get(reverse("admin:index")).text
    for model in MODELS:
        assert person.get(address(model, "changelist")).status_code == 200
        pages = []
        if row := model.objects.first():
            assert person.get(address(model, "change", row.pk)).status_code == 200
            assert person.get(address(model, "history", row.pk)).status_code == 302
            assert person.post(address(model, "delete", row.pk), {"post": "yes"}).status_code == 403
            pages.append(address(model, "change", row.pk))
            action = {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"}
            person.post(address(model, "changelist"), action)
            assert model.objects.filter(pk=row.pk).exists()
        if model not in (Rule, Skill):
            for page in [address(model, "add"), *pages]:
                assert person.post(page, {"state": "merged"}).status_code == 403


def test_secret_settings_are_not_shown(person, project):
    Project.objects.update(variables="TOKEN=hunter2")
    assert "hunter2" not in person.get(address(Project, "change", project.pk)).text


def test_a_stranger_gets_nothing(database):
    stranger = Client(headers={"Host": "127.0.0.1"})
    for page in ("admin:index", "ledger", "export-ledger", "rules"):
        assert stranger.get(reverse(page)).status_code == 403
    assert stranger.post(address(Rule, "add"), rule_form()).status_code == 403
    assert not Rule.objects.exists()
