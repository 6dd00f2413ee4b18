from django.urls import include, path

from lanes.views import (
    board,
    briefs,
    decisions,
    graph,
    needs_you,
    output,
    projects,
    settings,
    ticket,
)

urlpatterns = [
    path("", needs_you.page, name="needs-you"),
    path("approve", decisions.approve_several, name="approve-several"),
    path("board", board.page, name="board"),
    path("board/graph", graph.page, name="graph"),
    path("projects/add", projects.add, name="add-project"),
    path("projects/switch", projects.switch, name="switch-project"),
    path("projects/<int:number>/baseline", settings.baseline, name="baseline"),
    path("projects/<int:number>/hint", settings.take_hint, name="take-hint"),
    path("pause", settings.pause, name="pause"),
    path("quota", settings.lift_quota_stop, name="lift-quota-stop"),
    path("tickets/new", briefs.draft, name="new-ticket"),
    path("tickets/branch", briefs.branch, name="audit-branch"),
    path("tickets/preview", briefs.preview, name="preview-brief"),
    path("tickets/pasted", briefs.read_pasted, name="read-pasted"),
    path("tickets/paths", briefs.complete_path, name="complete-path"),
    path("runs/<int:number>/transcript", output.transcript, name="transcript"),
    path("runs/<int:number>/<slug:name>.txt", output.run_file, name="run-file"),
    path("checks/<slug:run_id>", output.check_output, name="check-output"),
    path("", include("lanes.views.diff.urls")),
    # These take any last word, so they come last.
    path("settings", settings.project_settings, name="settings"),
    path("settings/fleet", settings.fleet_settings, name="fleet-settings"),
    path("settings/<slug:section>", settings.project_settings, name="settings"),
    path("T-<int:number>", ticket.page, name="ticket"),
    path("T-<int:number>/edit", briefs.draft, name="edit-ticket"),
    path("T-<int:number>/do/<slug:verb>", decisions.act, name="act"),
    path("T-<int:number>/<slug:tab>", ticket.page, name="ticket"),
]
