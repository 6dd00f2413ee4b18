import pytest
from django.urls import reverse

from lanes.insights.charts import timeline
from lanes.insights.measures import mean_queue, measure, queue_lengths
from lanes.insights.spans import Mark, stretches
from lanes.insights.throughput import Throughput


def course(ticket, marks, now=1000):
    """Each is state@minute, then @author unless that is the person, and @kind if it matters."""
    parts = (f"{mark}@person".split("@") for mark in marks.split())
    return list(stretches(ticket, (Mark(p[0], 60 * int(p[1]), *p[2:4]) for p in parts), 60 * now))


def test_the_formulas():
    case = Throughput(lane=40, gate=8, lanes=4, rework=0.5)
    assert (round(case.batch_speedup, 2), case.stream_speedup) == (2.67, 4)
    assert (case.delivered_an_hour, case.enough_lanes) == (5, 6)
    assert Throughput(40, 8, 12).stream_speedup == 6
    assert "Run 3 at once" in Throughput(40, 8, 4, context_bound=3).recommendation
    assert "too small for a fleet" in Throughput(2, 8, 4).recommendation


def test_waiting_behind_another_lane_or_for_quota_is_not_counted():
    spans = course(1, "queued@0 working@0 auditing@40 at_gate@42 merging@48 merged@48")
    spans += course(2, "working@0 paused@10 working@15 auditing@45 at_gate@47 merging@54 merged@54")
    measures = measure(spans)
    assert measures == (40, 2, 6, 0, 2)
    assert [length for _, length in queue_lengths(spans)] == [1, 2, 1, 0]
    assert mean_queue(queue_lengths(spans), 54 * 60) == pytest.approx(13 / 12)


def test_a_ticket_that_sentinel_takes_off_the_gate_is_no_decision_of_the_persons():
    spans = course(1, "working@0 auditing@9 at_gate@10 queued@12@sentinel")
    assert measure(spans) is None
    spans += course(2, "working@0 auditing@9 at_gate@10 merging@20 merged@20")
    assert measure(spans).person == 10


def test_rework_is_the_further_submissions_of_a_closed_ticket():
    again = "working@0 auditing@9 queued@10 working@10 auditing@19 at_gate@20 merging@21 merged@21"
    spans = course(1, again) + course(2, "working@0 auditing@9 at_gate@30 rejected@31")
    assert measure(spans + course(3, "working@0")).rework == 0.5
    assert measure(course(3, "working@0 auditing@5 at_gate@6")) is None


def test_rework_counts_open_tickets_as_far_as_they_have_been_judged():
    easy = course(1, "working@0 auditing@9 at_gate@10 merging@11 merged@11")
    back = "working@0 auditing@9 at_gate@10 queued@12 working@12"
    waiting = course(2, "working@0 auditing@9 at_gate@10")
    assert measure(easy + waiting).rework == 0
    assert measure(easy + waiting + course(3, back)).rework == 0.5
    assert measure(course(3, back) + course(4, back)).rework == 1
    # Two of three first submissions came back, and so did the one second that has been judged.
    twice = course(4, f"{back} auditing@20 queued@21")
    assert measure(easy + course(3, f"{back} auditing@20") + twice).rework == pytest.approx(4 / 3)


def test_the_next_segment_is_no_rework():
    first = "working@0 auditing@9 queued@10@sentinel@segment working@10 auditing@19"
    landed = "at_gate@40 merging@41 merged@41"
    assert measure(course(1, f"{first} {landed}")).rework == 0
    assert measure(course(1, f"{first} queued@20 working@20 auditing@29 {landed}")).rework == 0.5


def test_a_night_takes_little_of_the_timeline():
    drawn = timeline(course(1, "working@0 at_gate@70 queued@980 working@980", now=1000))
    assert [(bar.x, bar.width) for bar in drawn.rows[0][1]] == [(0, 700), (700, 100), (800, 200)]
    assert [(fold.x, fold.seconds) for fold in drawn.folds] == [(700, 910 * 60)]


def test_the_page_reads_real_lanes_from_the_ledger(shop, engine, person):
    assert "2.67×" in person.get(reverse("insights")).text
    lie = 'told failed || sed -i "s/Ran 1 test/Ran 9 tests/" "$SENTINEL_REPORT"'
    shop.merge(shop.start(f"echo 1 >a.txt; report; {lie}"))
    page = person.get(reverse("insights"))
    assert (page.context["measures"].submissions, page.context["measures"].rework) == (2, 1)
    assert page.context["records"] == [("command", "", 2, 1, 1, 0, 0)]
    assert "Not reported" in page.text and "$0.00" not in page.text
    phases = [bar.phase for bar in page.context["timeline"].rows[0][1]]
    assert phases == ["lane", "machine", "lane", "machine", "person", "machine"]
    shop.project.runs.update(estimated_dollars=0.25)
    assert person.get(reverse("insights")).text.count("about $0.50") == 2


def test_the_sliders_are_answered_or_refused(shop, person):
    def ask(**given):
        return person.get(reverse("what-if"), {"lane": 30, "gate": 10, "rework": 0} | given).text

    assert 'id="batch">2.00×' in ask(lanes=3)
    refused = ask(lanes="many", gate="nan")
    assert "A: Enter a number" in refused and "N: Enter a whole number" in refused
