import os
import tempfile
from argparse import Namespace
from pathlib import Path

from sentinel_web.commands.serve import add_arguments

__all__ = ["add_arguments", "run"]


def run(arguments: Namespace) -> int:
    folder = Path(tempfile.mkdtemp(prefix="sentinel-demo-")).resolve()
    os.environ["SENTINEL_HOME"] = str(folder / "home")
    # The demo needs no network, so recall does without its models.
    os.environ["SENTINEL_MODELS"] = "off"
    from lanes.workspace.untrusted import remove_tree
    from sentinel_web.boot import open_database

    try:
        open_database()
        from sentinel_web.demo.stage import set_the_stage, stop_the_agents
        from sentinel_web.server import claim_port, serve

        # Any free port, so that the demo can run beside the real thing.
        listener = claim_port(arguments.port or 0)
        set_the_stage(folder / "shop")
        print("Five scripted agents are starting work. The first page has a tour.")
        print(f"Ctrl+C ends the demo and removes {folder}.", flush=True)
        serve(listener, browser=not arguments.no_browser)
        stop_the_agents()
    finally:
        remove_tree(folder)
    return 0
