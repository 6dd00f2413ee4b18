from django.urls import path

from lanes.views.review import buttons, planner, reviewers

urlpatterns = [
    path("settings/reviews", reviewers.page, name="reviewers"),
    path("settings/reviews/reviewer", reviewers.edit, name="edit-reviewer"),
    path("settings/reviews/change", reviewers.change, name="change-reviewers"),
    path("goals", planner.new_goal, name="new-goal"),
    path("goals/<int:number>", planner.goal, name="goal"),
    path("goals/<int:number>/start", planner.start, name="start-drafts"),
    path("goals/<int:number>/stop", planner.stop, name="stop-planner"),
    path("T-<int:number>/review/<slug:verb>", buttons.act, name="review"),
]
