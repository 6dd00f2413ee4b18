"""The project's dev server, in a lane's sandbox and on the lane's own port."""

from collections.abc import Iterator
from functools import partial
from threading import Event, Thread

from lanes.actions.lanes import note_dev_server_ended
from lanes.engine.job import Job
from lanes.models import Lane
from lanes.models.ticket import OPEN
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.steps import How, Step
from lanes.workspace.supervised import Order

TIME_LIMIT = 8 * 3600


def due() -> Iterator[Job]:
    serving = Lane.objects.filter(is_serving=True, ticket__state__in=OPEN).exclude(base="")
    for lane in serving.select_related("ticket__project"):
        yield Job(f"dev-{lane}", partial(serve, lane))


def serve(lane: Lane, cancel: Event) -> None:
    checkout, files, ended = lane.checkout, lane.dev_server, Event()

    def stop_when_cancelled() -> None:
        while not ended.wait(0.1):
            if cancel.is_set():
                files.stop()

    Thread(target=stop_when_cancelled, daemon=True).start()
    try:
        cache = checkout.recipe.cache("coders")
        step = Step.shell("dev", lane.ticket.project.dev_command.replace("{port}", str(lane.port)))
        variables = checkout.variables(cache, lane.slot, lane.port)
        policy = checkout.recipe.policy(checkout.root, cache)
        how = files.run(Order([step], checkout.work, variables, policy, TIME_LIMIT)).how
        if how != How.STOPPED:
            note_dev_server_ended(lane, files.output("dev")[-2000:])
    except WorkspaceError as error:
        note_dev_server_ended(lane, str(error))
    finally:
        ended.set()
