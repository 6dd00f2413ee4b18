from dataclasses import replace
from datetime import timedelta

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from lanes.insights.agents import PLANNER_CONTEXT_TOKENS, agent_records, evidence_tokens
from lanes.insights.charts import MOST_LANES, speedup_columns, timeline
from lanes.insights.measures import mean_queue, measure, queue_lengths
from lanes.insights.spans import spans_since
from lanes.insights.throughput import Throughput
from lanes.models import Project
from lanes.views.frame import current_project, number_in
from ledger.http import Request

PERIODS = (1, 7, 30, 365)
EXAMPLE = Throughput(lane=40, gate=8, lanes=4)
SHORTEST_MINUTES = 0.1


class WhatIf(forms.Form):
    lane = forms.FloatField(label="L", min_value=SHORTEST_MINUTES, max_value=1e6)
    gate = forms.FloatField(label="A", min_value=SHORTEST_MINUTES, max_value=1e6)
    lanes = forms.IntegerField(label="N", min_value=1, max_value=1000)
    rework = forms.FloatField(label="f", min_value=0, max_value=1000)


def page(request: Request) -> HttpResponse:
    project, now = current_project(request), timezone.now()
    days = asked if (asked := number_in(request, "days")) in PERIODS else 30
    since = now - timedelta(days=days)
    spans = spans_since(project, since, now)
    measures = measure(spans)
    measured = start = None
    if measures:
        lanes, gate = min(project.lane_slots, MOST_LANES), max(measures.gate, 1e-6)
        measured = Throughput(measures.lane, gate, lanes, measures.rework, context_bound(project))
        start = replace(
            measured,
            lane=max(round(measures.lane, 1), SHORTEST_MINUTES),
            gate=max(round(gate, 1), SHORTEST_MINUTES),
            rework=round(measures.rework, 2),
        )
    context = {
        "project": project,
        "days": days,
        "periods": PERIODS,
        "measures": measures,
        "measured": measured,
        "seconds": measures and {name: 60 * value for name, value in measures._asdict().items()},
        "mean_queue": mean_queue(queue_lengths(spans), now.timestamp()),
        "timeline": timeline(spans),
        "records": agent_records(project, since),
    }
    return render(request, "insights/page.html", context | outcome_of(start or EXAMPLE))


def what_if(request: Request) -> HttpResponse:
    form = WhatIf(request.GET)
    if not form.is_valid():
        return render(request, "insights/out_of_range.html", {"form": form})
    case = Throughput(**form.cleaned_data, context_bound=context_bound(current_project(request)))
    return render(request, "insights/page.html#outcome", outcome_of(case))


def context_bound(project: Project) -> int | None:
    tokens = evidence_tokens(project)
    return max(1, int(PLANNER_CONTEXT_TOKENS / tokens)) if tokens else None


def outcome_of(case: Throughput) -> dict[str, object]:
    return {"case": case, "columns": speedup_columns(case)}
