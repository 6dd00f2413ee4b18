from django.urls import path

from ledger.views import entries, playbook, rules

urlpatterns = [
    path("ledger", entries.ledger, name="ledger"),
    path("ledger/<int:number>", entries.entry, name="entry"),
    path("ledger/<int:number>/rule", entries.make_rule, name="make-rule"),
    path("ledger/decide", entries.decide, name="decide"),
    path("ledger/export", entries.download, name="export-ledger"),
    path("ledger/verify", entries.verification, name="verify-ledger"),
    path("rules", rules.rule_list, name="rules"),
    path("rules/new", rules.edit_rule, name="new-rule"),
    path("rules/import", rules.import_rules, name="import-rules"),
    path("rules/import/decline", rules.decline_imports, name="decline-imports"),
    path("rules/R-<int:number>", rules.rule, name="rule"),
    path("rules/R-<int:number>/edit", rules.edit_rule, name="edit-rule"),
    path("rules/R-<int:number>/settle", rules.settle_rule, name="settle-rule"),
    path("rules/playbook", playbook.playbook, name="playbook"),
    path("rules/playbook/new", playbook.edit_skill, name="new-skill"),
    path("rules/playbook/S-<int:number>", playbook.skill, name="skill"),
    path("rules/playbook/S-<int:number>/edit", playbook.edit_skill, name="edit-skill"),
]
