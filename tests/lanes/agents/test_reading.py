"""From a log to events, and from events to progress."""

import json
import random
from datetime import UTC, datetime

import pytest

from lanes.agents import AGENTS, Event, Kind, Progress, TroubleKind, read_events
from lanes.agents.quota import explained, quota_stop, reset_time

NOW = datetime(2027, 1, 4, 12, 0, tzinfo=UTC)


def said(text):
    return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}


def test_a_growing_log_gives_each_event_once(tmp_path):
    texts = [f"{number} \u2028 ✓" for number in range(40)]
    data = "".join(json.dumps(said(text), ensure_ascii=False) + "\n" for text in texts).encode()
    log, generator = tmp_path / "log", random.Random(1)
    events, offset = [], 0
    for size in [*sorted(generator.sample(range(len(data)), 60)), len(data)]:
        log.write_bytes(data[:size])
        new, offset = read_events("codex", log, offset)
        events += new

    assert [event.text for event in events] == texts
    pages = [read_events("codex", log, at, at + 97)[0] for at in range(0, len(data), 97)]
    assert [event for page in pages for event in page] == events


RECORDS = {
    "claude": [
        {"type": "system", "subtype": "init", "session_id": "s", "model": "m"},
        {"type": "assistant", "message": {"id": "i", "content": [{"type": "text", "text": "t"}]}},
        {"type": "result", "subtype": "s", "result": "r", "total_cost_usd": 1, "is_error": True},
        {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 1}},
    ],
    "codex": [
        said("t"),
        {"type": "thread.started", "thread_id": "s"},
        {"type": "turn.completed", "usage": {"input_tokens": 1, "output_tokens": 1}},
        {"type": "turn.failed", "error": {"message": "m"}},
    ],
    "acp": [
        {"kind": "usage", "text": "", "usage": ["run", 1, 2, None]},
        {"kind": "error", "trouble": {"kind": "quota", "text": "t", "resets_at": 1}},
    ],
}


def altered(value, generator):
    if generator.random() < 0.15:
        return generator.choice([None, 3, "\ud800", [], {}, [1], True, float("inf")])
    if isinstance(value, dict):
        return {name: altered(part, generator) for name, part in value.items()}
    return [altered(part, generator) for part in value] if isinstance(value, list) else value


@pytest.mark.parametrize("agent", RECORDS)
def test_odd_records_never_stop_the_reading(agent):
    generator = random.Random(2)
    for _ in range(1500):
        line, progress = (
            json.dumps(altered(generator.choice(RECORDS[agent]), generator)),
            Progress(),
        )
        progress.add(AGENTS[agent].read(line))
        saved = json.dumps(progress.to_json(), ensure_ascii=False, allow_nan=False).encode()
        assert Progress.from_json(json.loads(saved)) == progress, line


def test_only_the_same_failure_of_the_same_call_repeats():
    def repeats(*calls):
        progress = Progress()
        for title, failed in calls:
            progress.add([Event(Kind.TOOL_CALL, "", title), Event(Kind.TOOL_RESULT, failed=failed)])
        return progress.repeated_errors

    assert repeats(*[("make", True)] * 3) == 3
    assert repeats(("make", True), ("grep", True)) == 1
    assert repeats(("make", True), ("ls", False), ("make", True)) == 1


@pytest.mark.parametrize(
    ("lines", "stopped"),
    [
        (["You've hit your usage limit. Try again at 7:00 PM."], True),
        (["Error: 429 Too Many Requests", "Goodbye"], True),
        (["Credit balance is too low"], True),
        (["Rate limit exceeded", "3 passed in 0.1s"], False),
        (["[lane 1a2b3c4] Say when the rate limit is reached"], False),
        (['+    raise Error("quota exceeded")'], False),
    ],
)
def test_a_quota_stop_is_told_from_talk_of_one(lines, stopped):
    assert bool(quota_stop(lines)) == stopped


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("try again at 7:00 PM.", "2027-01-04 19:00:59"),
        ("try again at Jan 6th, 2027 4:00 AM.", "2027-01-06 04:00:59"),
        ("resets 3am (Europe/Berlin)", "2027-01-05 02:00:59"),
        ("Your quota will reset after 1h2m3s.", "2027-01-04 13:02:03"),
        ("try again in 2 days 3 hours", "2027-01-06 15:00:00"),
        # Read just after the minute has passed, this is not tomorrow.
        ("try again at 11:58 AM.", "2027-01-04 11:58:59"),
        ("try again at 99:00", None),
        ("try again later", None),
    ],
)
def test_reset_times(text, moment):
    expected = moment and datetime.fromisoformat(f"{moment}Z").timestamp()

    assert reset_time(text, NOW) == expected


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ("exceeded retry limit, last status: 429 Too Many Requests", TroubleKind.QUOTA),
        ("unexpected status 401 Unauthorized", TroubleKind.LOGIN),
        ("We're experiencing high demand", TroubleKind.ERROR),
    ],
)
def test_a_clis_own_error_is_classed(error, kind):
    assert explained(error).trouble.kind == kind
