"""A run's cost is known while it is going, whether or not its agent tells it."""

import json

import pytest

from lanes.agents import AGENTS, Progress, read_events
from lanes.agents.events import Span, Usage
from lanes.agents.inside.acp_updates import Printer
from lanes.agents.inside.meter import Meter
from lanes.agents.prices import price_of
from tests.support.scripted_model import TOKENS_IN, TOKENS_OUT, Hang, Shell


def progress_of(agent, *records):
    progress = Progress(model="unheard-of")
    lines = (r if isinstance(r, str) else json.dumps(r) for r in records)
    progress.add(AGENTS[agent].read("\n".join(lines)))
    return progress


def test_tokens_are_priced_by_model_and_cache():
    usage = Usage(Span.REPLY, 100_000, 10_000, cached_tokens=80_000, stored_tokens=10_000)
    assert price_of("anthropic/claude-sonnet-4-5", usage) == pytest.approx(0.2415)
    assert price_of("unheard-of", usage) == price_of("", usage) == pytest.approx(0.78)


def test_the_cost_that_claude_tells_replaces_the_estimate():
    content = [{"type": "text", "text": "x" * 40_000}]
    usage = {"input_tokens": 100_000, "output_tokens": 1}
    message = {"id": "m", "model": "claude-sonnet-4-5", "content": content, "usage": usage}
    reply = {"type": "assistant", "message": message}
    killed = progress_of("claude", reply)
    assert (killed.dollars, killed.cost) == (0, pytest.approx(0.30 + 0.15, abs=0.001))
    ended = progress_of("claude", reply, {"type": "result", "usage": usage, "total_cost_usd": 0.5})
    assert (ended.dollars, ended.estimated_dollars) == (0.5, 0)


def test_no_token_counts_twice_in_whatever_order_it_is_told():
    reply = {"type": "sentinel.reply", "model": "", "tokens": [1000, 100, 0, 0]}
    totals = {"type": "turn.completed", "usage": {"input_tokens": 2000, "output_tokens": 200}}
    for records in (
        [totals],
        [reply, reply, totals],
        [reply, totals, reply],
        [totals, reply, reply],
    ):
        progress = progress_of("codex", *records)
        assert (progress.input_tokens, progress.cost) == (2000, pytest.approx(0.03))
    resumed = progress_of("codex", reply).resumed()
    resumed.add(AGENTS["codex"].read(json.dumps(totals)))
    assert (resumed.input_tokens, resumed.cost) == (1000, pytest.approx(0.015))


def test_any_acp_agent_is_priced_by_its_context(capsys):
    printer = Printer()
    for used in (1000, 1000, 3000):
        printer.follow({"sessionUpdate": "usage_update", "used": used, "size": 9000})
    assert progress_of("acp", capsys.readouterr().out).cost == pytest.approx(0.031)


def test_the_meter_skips_what_is_old_repeated_broken_or_absurd(tmp_path):
    def reply(name, taken=5):
        tokens = {"input": taken, "output": 1, "thoughts": 2, "cached": 4}
        return json.dumps({"type": "gemini", "id": name, "model": "m", "tokens": tokens}) + "\n"

    (history := tmp_path / "a.jsonl").write_text(reply("old"))
    meter = Meter(str(tmp_path), "*.jsonl")
    lines = [reply("old"), reply("new"), reply("new"), "{\n", reply("big", 10**9), reply("x", "5")]
    history.write_text("".join(lines) + reply("unfinished")[:-1])
    assert [json.loads(line)["tokens"] for line in meter.news()] == [[5, 3, 4, 0]]


@pytest.mark.parametrize("agent", ["codex", "gemini", "opencode"])
def test_a_real_agents_tokens_are_priced_before_it_ends(agent, lane, model):
    def so_far():
        progress = Progress()
        progress.add(read_events(agent, run.supervised.log("agent"))[0])
        return progress

    model.script(Shell("true"), Hang())
    run = lane.start(agent)
    progress = run.until(lambda: so_far().cost) and so_far()

    assert (progress.input_tokens, progress.output_tokens) == (TOKENS_IN, TOKENS_OUT)
    assert not progress.finished and 0 < progress.estimated_dollars < 0.1


def test_opencodes_figures_do_not_depend_on_when_its_last_reply_is_metered():
    reply = {"type": "sentinel.reply", "model": "", "tokens": [1000, 100, 0, 0]}
    ending = [
        {"kind": "usage", "usage": ["conversation", None, None, 0.5]},
        {"kind": "usage", "usage": ["run", 1000, 100]},
        {"kind": "result"},
    ]
    for place in range(4):
        progress = progress_of("opencode", reply, *ending[:place], reply, *ending[place:])
        assert (progress.input_tokens, progress.cost) == (2000, 0.5)


@pytest.mark.parametrize("told", [0.3, 0.9])
def test_runs_that_were_cut_off_are_paid_for_once_whether_or_not_the_total_holds_them(told):
    usage = {"input_tokens": 100_000}
    message = {"id": "m", "model": "claude-sonnet-4-5", "content": [], "usage": usage}
    reply = {"type": "assistant", "message": message}
    progress, spent = Progress(), 0
    for records in ([reply], [reply], [reply, {"type": "result", "total_cost_usd": told}]):
        progress = Progress.from_json(progress.to_json()).resumed()
        progress.add(AGENTS["claude"].read("\n".join(map(json.dumps, records))))
        spent += progress.cost
    assert spent == pytest.approx(0.9)
