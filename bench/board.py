"""The board with 10,000 tickets, beside the list that Backlog.md's board loads.

Ours is the whole page, which shows each column's count and its first cards.
"""

import json
from itertools import cycle
from typing import Any

from bench.app import app, seconds, signed_in
from bench.ledger_search import SMALL, backlog

STATES = ["merged"] * 6 + ["draft"] * 2 + ["rejected", "halted"]


def fill_board(project: Any, count: int = SMALL) -> None:
    from lanes.models import Ticket

    Ticket.objects.bulk_create(
        Ticket(project=project, task=f"Change number {n}", description="Words. " * 80, state=state)
        for n, state in zip(range(count), cycle(STATES), strict=False)
    )


def measure() -> list[dict[str, Any]]:
    with app() as (shop, server):
        fill_board(shop.project)
        get = signed_in(server.start())
        assert b"Show all 7000" in get("board")
        ours = seconds(lambda: get("board"), 21)
        with backlog(shop.cues / "backlog") as ask:
            assert len(json.loads(ask("tasks"))) == SMALL
            peer = seconds(lambda: ask("tasks"), 5)
    return [{"name": "board", "ours": ours, "peer": peer}]
