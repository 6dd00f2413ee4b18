import subprocess

import pytest
from django.template.loader import render_to_string
from django.test import Client, RequestFactory
from django.urls import reverse

from lanes.actions.reading import comments_message
from lanes.models import State, Ticket
from lanes.views.diff import Annotation, earlier_look, panel_context
from tests.lanes.diffs.support import NUMBERED, changed, rows
from tests.lanes.diffs.tickets import resubmit, ticket_for

EDITED = NUMBERED.replace("line 50\n", "fifty\n")


@pytest.fixture
def ticket(repo, database):
    base = repo.commit({"a.txt": NUMBERED, "b.txt": "b\n"})
    return ticket_for(repo, base, repo.branch("lane", {"a.txt": EDITED, "b.txt": "<i>\n"}))


def panel(ticket, headers=None, **options):
    request = RequestFactory().get("/", headers=headers)
    context = panel_context(request, ticket, ticket.audit, **options)
    return render_to_string("diff/panel.html", context)


def url(ticket, path=""):
    return reverse("diff", args=[ticket.audit.pk, 0]) + path


def test_the_panel_holds_the_first_diffs_and_keeps_text_as_text(ticket):
    shown = panel(ticket, annotations=[Annotation("<u>.txt", 1, "<script>")])
    assert changed(shown) == ["-line 50", "+fifty", "-b", "+<i>"]
    assert not any(tag in shown for tag in ("<i>", "<u>", "<script>"))


def test_a_live_refresh_and_a_lost_repository_draw_no_diff(ticket, repo):
    repo.path.rename(repo.path.with_name("gone"))
    assert "cannot be shown" not in panel(ticket, {"X-Live": "yes"})
    assert "The diff cannot be shown. There is no folder" in panel(ticket)


def test_of_5000_files_and_a_20_mb_line_the_list_comes_first(repo, person):
    contents = {f"part{n // 100}/{n}.txt": f"{n}\n" for n in range(4999)}
    contents["z.js"] = "x" * 20_000_000
    stream = "commit refs/heads/lane\ncommitter T <t@example.com> 0 +0000\ndata 0\nfrom main\n"
    stream += "".join(f"M 644 inline {p}\ndata {len(c)}\n{c}\n" for p, c in contents.items())
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, input=stream.encode())
    ticket = ticket_for(repo, repo.tip(), repo.tip("lane"))
    shown = panel(ticket)
    assert shown.count('<a href="#file-') == 5000
    assert 0 < len(rows(shown)) < 10
    assert len(shown) < 1_200_000
    rest = person.get(url(ticket, "?files=4998,4999&unfold")).text
    assert changed(rest) == ["+999"]
    assert "Not shown: the file is over 8.0 MB (20.0 MB)." in rest


def test_a_viewed_mark_lasts_until_its_file_changes(ticket, repo, person):
    for number in (0, 1):
        person.post(url(ticket, f"{number}/viewed"), {"viewed": "true"})
    resubmit(ticket, ticket.audit.base, repo.branch("lane", {"b.txt": "again\n"}))
    assert '"#file-0" class="modified viewed"' in panel(ticket)
    assert '"#file-1" class="modified"' in panel(ticket)
    person.post(url(ticket, "0/viewed"), {"viewed": "false"})
    assert "modified viewed" not in panel(ticket)


def test_comments_become_one_message(ticket, person):
    assert comments_message(ticket) == ""
    person.post(url(ticket, "1/comments"), {"side": "new", "line": 1, "text": "Why?\r\nSay.\r\n"})
    person.post(url(ticket, "0/comments"), {"side": "old", "line": 50, "text": "Keep this"})
    assert comments_message(ticket) == (
        "Comments on lines of your change:\n\n"
        f"a.txt:50 (as it was), in {ticket.audit.base[:7]}\n> line 50\nKeep this\n\n"
        f"b.txt:1, in {ticket.audit.commit[:7]}\n> <i>\nWhy?\nSay."
    )


def test_a_comment_on_an_earlier_commit_is_not_put_under_another_line(ticket, repo, person):
    person.post(url(ticket, "0/comments"), {"side": "new", "line": 50, "text": "Why?"})
    assert 'data-line="50"' in panel(ticket)
    resubmit(ticket, ticket.audit.base, repo.branch("lane", {"a.txt": f"first\n{EDITED}"}))
    assert 'data-line="0"' in panel(ticket)


@pytest.mark.parametrize(
    ("row", "fields", "reason"),
    [
        ({}, {"text": " "}, "Write the comment first"),
        ({}, {"text": "x" * 20_001}, "at most 20,000"),
        ({}, {"line": 101}, "has no line 101"),
        ({"state": State.MERGED}, {}, "is now “Merged”"),
        ({"kind": Ticket.Kind.ELSEWHERE}, {}, "no coder to tell"),
    ],
)
def test_a_comment_that_cannot_be_kept_is_told_why(ticket, person, row, fields, reason):
    Ticket.objects.update(**row)
    answer = person.post(url(ticket, "0/comments"), {"line": 1, "text": "Why?"} | fields)
    assert (answer.status_code, ticket.comments.count()) == (422, 0)
    assert reason in answer.text


def test_bad_addresses_are_refused(ticket, person):
    wanted = {
        "?files=2": 404,
        "?files=-1": 404,
        "?files=x": 400,
        "?files=" + "0," * 100 + "0": 400,
        "0/lines?gap=0-999&lines=0-999&shift=0": 400,
        "0/lines?gap=0-9&lines=3-3&shift=0": 400,
        "0/lines": 400,
        "0/viewed": 405,
        "0/lines?gap=0-46&lines=0-20&shift=0": 200,
    }
    assert {path: person.get(url(ticket, path)).status_code for path in wanted} == wanted
    assert Client(headers={"Host": "127.0.0.1"}).get(url(ticket, "0/new")).status_code == 403


def test_a_whole_file_past_the_limit_is_refused(ticket, person, monkeypatch):
    monkeypatch.setattr("lanes.views.diff.content.LARGEST_WHOLE_FILE", 100)
    assert "This file is over 100 bytes" in person.get(url(ticket, "0/new")).text


def test_a_whole_file_never_runs_as_a_page(repo, person):
    files = {"a.html": "<script></script>", "b.svg": "<svg><script/></svg>", "c.png": b"\x89PNG\0"}
    ticket = ticket_for(repo, repo.tip(), repo.branch("lane", files))
    answers = [person.get(url(ticket, f"{number}/new")) for number in range(3)]
    types = [answer["Content-Type"] for answer in answers]
    assert types == ["text/plain; charset=utf-8", "image/svg+xml", "image/png"]
    assert all(answer["Content-Security-Policy"].startswith("sandbox;") for answer in answers)
    assert answers[2].content == files["c.png"]
    assert person.get(url(ticket, "0/old")).status_code == 404


@pytest.mark.parametrize("catch_up", ["merge", "rebase", "rewritten target"])
def test_since_the_last_look_leaves_out_what_came_from_the_target(ticket, repo, person, catch_up):
    old_base = ticket.audit.base
    person.post(url(ticket, "looked"))
    assert earlier_look(ticket, ticket.audit) is None
    repo.commit({"a.txt": NUMBERED.replace("line 5\n", "theirs\n"), "theirs.txt": "theirs\n"})
    if catch_up == "rewritten target":
        repo.git("reset", "--hard", repo.git("commit-tree", "-m", "Squashed", "HEAD^{tree}"))
    repo.git("switch", "lane")
    repo.git(*(["merge", "main"] if catch_up == "merge" else ["rebase", "--onto=main", old_base]))
    text = (repo.path / "a.txt").read_text().replace("line 90\n", "ninety\n")
    resubmit(ticket, repo.tip("main"), repo.commit({"a.txt": text, "b.txt": "b\n"}))
    person.post(url(ticket, "looked"))
    assert changed(panel(ticket, since_last_look=True)) == ["-line 90", "+ninety", "-<i>", "+b"]


def test_since_the_last_look_shows_how_a_conflict_was_settled(ticket, repo, person):
    person.post(url(ticket, "looked"))
    base = repo.commit({"b.txt": "theirs\n"})
    resubmit(ticket, base, repo.branch("again", {"a.txt": EDITED, "b.txt": "settled\n"}))
    shown = panel(ticket, since_last_look=True)
    assert "conflicts with the target" in shown
    assert {"-<i>", "-theirs", "+settled"} < set(changed(shown))
    assert "a.txt" not in shown
