"""Answers one tool call of one run. A supervisor starts it, so it needs no server."""

import gc
import json
import sys
from contextlib import closing

from lanes.workspace.error_log import configure_logging, report_unexpected_error

# The refusal itself tells the person to stop a server, which no agent should try.
BEING_UPGRADED = "Sentinel is being upgraded, so nothing was done. Try again in a minute."


def answer_request(run_id: int) -> dict[str, object]:
    """Return the answer to the tool call on standard input."""
    from ledger.actors import Refusal
    from sentinel_web.boot import open_database

    try:
        open_database()
    except Refusal:
        return {"ok": False, "text": BEING_UPGRADED}
    from django.db import connection

    from lanes.models import Run
    from lanes.tools import answer

    with closing(connection):
        run = Run.objects.select_related("project", "ticket").get(pk=run_id)
        return answer(run, json.loads(sys.stdin.buffer.read()))


def main() -> None:
    # Nearly all that this process makes is Django's classes, which are never garbage.
    gc.disable()
    configure_logging()
    try:
        response = answer_request(int(sys.argv[1]))
    except Exception as error:
        response = {"ok": False, "text": report_unexpected_error(error, "A tool call failed.")}
    print(json.dumps(response))
    # Python collects once more as it exits, and the agent waits for that.
    gc.freeze()


if __name__ == "__main__":
    main()
