"""A little of everything that Sentinel stores, done through its own actions and engine."""

import os
import shlex
import time
from http.server import HTTPServer
from threading import Thread

from lanes.actions import reading
from lanes.actions.fleet import change_fleet
from lanes.actions.steering import reject
from lanes.engine.loop import Engine
from lanes.forge.importing import import_issues
from lanes.forge.links import save_link
from lanes.gate import incidents, releases
from lanes.gate.grants import give_grant
from lanes.gate.suspects import Suspicion
from lanes.models import Action, Delivery, Grant, LineComment, Quarantine
from lanes.review import planning
from lanes.review.reviewers import save_reviewer
from ledger import remarks, rules
from ledger.actors import PERSON
from ledger.models import Skill
from ledger.playbook import save_skill
from memory import indexer, notes
from tests.lanes.forge import support as forge
from tests.lanes.gate.support import fresh
from tests.lanes.gate.test_webhook import Receiver
from tests.lanes.review import support as review
from tests.ledger.support import CODER, enact
from tests.support.agent_clis import scripted_world
from tests.support.fixtures import stop_all_agents
from tests.support.github_site import GitHubSite
from tests.support.openapi import need_description
from tests.support.scripted_model import OutOfQuota, Write
from tests.support.shop import Shop, until


def play(repo, place):
    shop = Shop(
        repo,
        test_command="python3 -S -m unittest -v",
        coder_command=f"sh {place}/agents/agent.sh",
        reviewer_command=f"sh {place}/agents/reviewer.sh",
        planner_command=f"sh {place}/agents/reviewer.sh",
        variables=f"PYTHON=python3\nCUES={place}/shop-cues",
    )
    description, engine = need_description(), Engine()
    with scripted_world(place / "user") as model:
        os.environ["SENTINEL_MODELS"] = "off"
        engine.start(lambda topics: None)
        try:
            keep_knowledge(shop)
            use_a_forge(shop, GitHubSite(description, place / "github", repo))
            ship(shop)
            review_and_plan(shop)
            leave_work_open(shop, model)
            return_unreadable_report(shop)
            review_merged_ticket(shop)
        finally:
            engine.stop()
            stop_all_agents()
    shop.branch("late", {"late.txt": "1\n"})
    indexer.keep_indexed()


def keep_knowledge(shop):
    project = shop.project.pk
    enact(project_id=project, paths=["shop/"])
    rules.propose_rule(CODER, project, "Skip slow tests.", "They are slow.")
    save_skill(PERSON, Skill(name="Rounding", role="coder", text="Round half to even."))
    decision = remarks.add_decision(PERSON, project, "Refunds stay manual.", "They are rare.")
    remarks.correct(PERSON, decision, "Only refunds in Zürich stay manual.", "It was too broad.")
    first = notes.add_note(PERSON, project, "Prices are in pounds.", paths=["shop/prices.py"])
    notes.add_note(PERSON, project, "Prices are whole cents, never floats.", supersedes=first.pk)
    for path in ("shop/tax.py", "billing/vat_table.py"):
        notes.add_note(PERSON, project, "Tax is added once, to the total.", paths=[path])
    notes.withdraw(PERSON, project, notes.add_note(PERSON, project, "Tests need a network.").pk)


def use_a_forge(shop, site):
    os.environ[site.variable] = site.token
    link = forge.link(shop, site)
    import_issues(PERSON, shop.project, f"#{site.add_issue('Print a receipt', 'With tax.')}")
    ticket = shop.branch("tax", {"shop/tax.py": "RATE = 2\n"})
    shop.approve(ticket)
    forge.waits(shop, ticket, forge.NO_CHECKS)
    site.report(ticket.head, "lint", "success")
    shop.wait(ticket, "merged")
    until(lambda: forge.is_done(ticket))
    link.lands_by_pull_request = False
    save_link(PERSON, link)
    shop.repo.git("pull", "--quiet", "--ff-only", site.git_url, "main")


def ship(shop):
    script = "echo Adding the fee; echo 'FEE = 5' >shop/fee.py; report '## Notes\\n- A flat fee.'"
    merged = shop.merge(shop.start(script, "Charge for shipping", "shop/fee.py"))
    values = {"name": "Deploy", "purpose": "deploy", "command": "echo Deployed"}
    action = releases.define_action(PERSON, Action(project=shop.project), values)
    release = releases.propose(PERSON, action, "The fee is due.", merged)
    releases.approve_release(PERSON, release, releases.commit_for(release), action.version)
    until(lambda: fresh(release).state == "done")
    incident = incidents.freeze(PERSON, shop.project, "The suite may have been blind.")
    incidents.quarantine(PERSON, incident, Suspicion(since=merged.audit.started_at.isoformat()))
    incidents.derive_again(PERSON, incident)
    until(lambda: not Quarantine.objects.exclude(merge=None).exclude(state="derived").exists())
    incidents.resume(PERSON, incident, "It saw well enough.")
    limits = {"paths": "changelog/", "max_files": 2, "max_lines": 20}
    give_grant(PERSON, Grant(project=shop.project, words="Merge the changelog.", **limits))


def review_and_plan(shop):
    shop.set(reviewer_agent="command", planner_agent="command", review_rounds=1)
    (shop.cues / "reviewer").write_text(review.object_with(review.INVENTED, review.REAL))
    faulty = shop.wait(shop.branch("clamp", {"shop/prices.py": review.WRONG}))
    reading.note_look(PERSON, faulty, faulty.audit.base, faulty.head)
    (shop.cues / "reviewer").write_text(review.AGREEABLE)
    planned = shop.start(review.PAIRED_CODER, "Stop discounts at zero", process="paired")
    shop.wait(planned, "halted", "at_gate")
    (shop.cues / "planner").write_text(f"say {shlex.quote(review.DRAFTS)}")
    goal = planning.consult(PERSON, shop.project, review.GOAL, None)
    until(lambda: fresh(goal).ended_at)
    save_reviewer(PERSON, shop.project, "money", {"knowledge": "Cents.", "paths": "billing/"})
    shop.set(reviewer_agent="")


def leave_work_open(shop, model):
    ready = shop.wait(shop.start("echo 'LOW = 3' >shop/stock.py; report", "Warn", "shop/stock.py"))
    reading.mark_viewed(
        PERSON, ready, "shop/stock.py", shop.repo.tip(f"{ready.head}:shop/stock.py")
    )
    comment = LineComment(ticket=ready, commit=ready.head, path="shop/stock.py", line=1)
    reading.save_comment(PERSON, comment, "Why three?")
    reject(PERSON, shop.wait(shop.branch("direnv", {".envrc": "1\n"})), "Not wanted.")
    shop.wait(shop.start("echo It broke; exit 1", "Count the stock"), "halted")
    shop.start("", "Reorder", after=str(ready))
    shop.wait_for_output(shop.start("echo Thinking; await never", "Think"), "Thinking")
    shop.set(coder_agent="claude")
    model.script(Write("shop/new.py", "x = 1\n"), OutOfQuota(int(time.time()) + 3600))
    shop.wait(shop.start("", "Add a module"), "paused")
    shop.set(coder_agent="command")
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.heard, server.status = [], 204
        Thread(target=server.serve_forever, daemon=True).start()
        change_fleet(PERSON, {"webhook": f"http://127.0.0.1:{server.server_port}/hook"})
        until(lambda: Delivery.objects.filter(is_over=True).count() >= 4)
        server.shutdown()


def return_unreadable_report(shop):
    script = """
        if [ -e shop/coupon.txt ]; then report; exit; fi
        echo 1 >shop/coupon.txt; report; sed -i '/^## Suite/q' "$SENTINEL_REPORT"
    """
    ticket = shop.wait(shop.start(script, "Add a coupon", "shop/coupon.txt"))
    assert [audit.verdict for audit in ticket.audits.order_by("pk")] == ["unknown", "passed"]


def review_merged_ticket(shop):
    shop.set(reviewer_agent="command")
    (shop.cues / "reviewer").write_text(review.APPROVE)
    ticket = shop.merge(shop.branch("rounding", {"shop/rounding.txt": "half up\n"}))
    defect = review.finding("Halves round up.", "! grep -q up shop/rounding.txt")
    (shop.cues / "reviewer").write_text(review.object_with(defect))
    incident = incidents.freeze(PERSON, shop.project, "The reviewer approved everything.")
    suspicion = Suspicion(
        reviewer=ticket.reviews.first().name, since=ticket.audit.started_at.isoformat()
    )
    incidents.quarantine(PERSON, incident, suspicion)
    incidents.derive_again(PERSON, incident)
    until(lambda: not incident.quarantines.exclude(state="derived").exists())
    incidents.resume(PERSON, incident, "The finding gets a ticket of its own.")
    shop.set(reviewer_agent="")
