"""What Sentinel asks of the desktop: staying awake, and showing a folder."""

import os

import wakepy
from django.urls import reverse

from lanes.models import Lane
from tests.support.shop import until


def test_the_machine_is_kept_awake_only_while_work_runs(shop, monkeypatch, request):
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    monkeypatch.setattr("lanes.engine.chores.AWAKE_AFTER_SECONDS", 0)
    request.getfixturevalue("engine")
    until(lambda: not wakepy.global_modes())
    ticket = shop.start("await go; exit 1")
    until(lambda: [mode.name for mode in wakepy.global_modes() if mode.active] == ["keep.running"])
    shop.cue("go")
    shop.wait(ticket, "halted")
    until(lambda: not wakepy.global_modes())


def test_open_folder_hands_the_lane_to_the_desktop(shop, person, tmp_path, monkeypatch):
    def press(script):
        for name in ("xdg-open", "open"):
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}")
            (tmp_path / name).chmod(0o755)
        return person.post(reverse("act", args=[lane.ticket_id, "open"]), follow=True).text

    lane = Lane.objects.create(ticket=shop.draft(""), slot=1, port=1, base=shop.repo.tip())
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("lanes.views.decisions.OPENING_SECONDS", 60)
    assert "Nothing on this machine" not in press(f'printf %s "$*" >{tmp_path}/opened')
    assert (tmp_path / "opened").read_text() == str(lane.root)
    assert f"Nothing on this machine opens folders. The lane is at {lane.root}" in press("exit 3")
