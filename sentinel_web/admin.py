"""Django's admin, behind the same sign-in as every page. Only rules and skills can be changed."""

from typing import Any, cast

from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.db.models import BinaryField, Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver

from ledger.forms import RuleForm, SkillForm, form_field
from ledger.http import Request
from ledger.models import Rule, Skill
from ledger.playbook import save_skill
from ledger.rules import save_rule

APPS = ("ledger", "memory", "lanes")
# Settings that may hold secrets.
HIDDEN = ("variables", "mcp_servers", "webhook")
COLUMNS = ("at", "project", "ticket", "kind", "role", "state", "verdict", "author", "summary")


class Site(admin.AdminSite):
    site_header = site_title = "Sentinel admin"
    index_title = "Rules and skills can be changed here. Everything else is read-only."
    site_url = f"{settings.PRIVATE_PATH}rules"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        return cast(Request, request).actor.is_person

    def get_urls(self) -> list[URLResolver | URLPattern]:
        """There are no accounts, and so no pages for them."""
        unused = ("login", "logout", "password_change", "password_change_done", "view_on_site")
        return [url for url in super().get_urls() if getattr(url, "name", "") not in unused]

    def get_log_entries(self, request: HttpRequest) -> Any:
        return []


class ReadOnly(admin.ModelAdmin):  # type: ignore[type-arg]
    actions = None
    show_full_result_count = False
    view_on_site = False

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        names = {field.name for field in self.opts.fields}
        return ["__str__", *(name for name in COLUMNS if name in names)]

    def get_list_select_related(self, request: HttpRequest) -> list[str]:
        return [field.name for field in self.opts.fields if field.is_relation]

    def get_ordering(self, request: HttpRequest) -> tuple[str]:
        return ("-pk",)

    def get_fields(self, request: HttpRequest, obj: Model | None = None) -> list[Any]:
        readable = [field for field in self.opts.fields if not isinstance(field, BinaryField)]
        return [field.name for field in readable if field.name not in HIDDEN]

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[Any]:
        return self.get_fields(request)

    def history_view(
        self, request: HttpRequest, object_id: str, *_: Any, **__: Any
    ) -> HttpResponse:
        return redirect("ledger")


class Editable(ReadOnly):
    """Saving goes through the same action as the app's own pages. The ledger is the log."""

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[Any]:
        return []

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return ["__str__", "title", "role", self.list_filter[0], "version"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return True

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **_: Any) -> Any:
        return form_field(db_field)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        save = save_rule if isinstance(obj, Rule) else save_skill
        save(cast(Request, request).actor, obj)

    def log_addition(self, *_: Any) -> Any:
        pass

    def log_change(self, *_: Any) -> Any:
        pass

    def history_view(
        self, request: HttpRequest, object_id: str, *_: Any, **__: Any
    ) -> HttpResponse:
        return redirect(self.get_object(request, object_id) or "rules")


class RuleAdmin(Editable):
    form = RuleForm
    list_filter = ["state", "role"]
    search_fields = ["text", "words", "reason"]
    fieldsets = [
        (None, {"fields": ["text", "state", "opened"]}),
        ("Provenance", {"fields": ["words", "said_on", "said_where", "reason", "entry"]}),
        ("Scope", {"fields": ["project_id", "role", "paths", "review_on"]}),
    ]


class SkillAdmin(Editable):
    form = SkillForm
    list_filter = ["in_use", "role"]
    search_fields = ["name", "text"]
    fieldsets = [(None, {"fields": [*SkillForm.Meta.fields, "opened"]})]


site = Site()
EDITABLE: dict[type[Model], type[ReadOnly]] = {Rule: RuleAdmin, Skill: SkillAdmin}
for app in APPS:
    for model in apps.get_app_config(app).get_models():
        site.register(model, EDITABLE.get(model, ReadOnly))
