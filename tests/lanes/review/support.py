"""Scripted reviewers, and a change to the shop that has one real defect."""

import shlex
from pathlib import Path

from lanes.gate.readiness import why_not_mergeable
from lanes.models import Finding

COMMAND = f"sh {Path(__file__).with_name('reviewer.sh')}"
APPROVE = "say '## Verdict\\nAPPROVED'"
PRICES = "def discount(price, amount):\n    return {}\n"
# Both clamp at zero, but the first also gives away whatever costs over 100.
WRONG = PRICES.format("max(price - amount, 0) if price <= 100 else 0")
RIGHT = PRICES.format("max(price - amount, 0)")


def asserting(claim):
    return f'"$PYTHON" -S -c "from shop.prices import discount; assert {claim}"'


def finding(problem, command):
    return f"- shop/prices.py:2: {problem} Fix: mend it.\\n  Reproduce: `{command}`"


REAL = finding("Dear things are free.", asserting("discount(200, 1) == 199"))
INVENTED = finding("Discounts are added.", asserting("discount(10, 3) == 7"))


def object_with(*findings):
    return "say " + shlex.quote("\\n".join(["## Verdict", "CHANGES", "## Findings", *findings]))


def write(text, path="shop/prices.py"):
    return f"printf %s {shlex.quote(text)} >{path}"


def give(shop, role, script):
    (shop.cues / role).write_text(script)
    shop.set(**{f"{role}_agent": "command", f"{role}_command": COMMAND})


def labels(ticket):
    return [found.label for found in Finding.objects.filter(review__ticket=ticket)]


def objection(shop, ticket):
    return why_not_mergeable(shop.wait(ticket))


def prompts(ticket, role):
    return [run.prompt_file.read_text() for run in ticket.runs.filter(role=role)]


PLAN = """\
## Understanding
A price must not go below zero.
## Approach
Use max.
## Segments
1. Clamp
   Files: shop/prices.py
   Done: discount(1, 3) is 0
2. **Explain**
   - Files: `docs/prices.md`
   - Done: the page exists
## Out of scope
Tax.
"""
FINAL = """\
## Verdict
APPROVED
## Criteria
1. MET: I ran it, and it printed 0.
2. MET: I read the page.
3. MET: Tax is as it was.
## Description
Discounts stop at zero, and a page says so.
"""
PAGE = "mkdir -p docs; echo Never below zero. >docs/prices.md"
HAND_IN = f'printf %s {shlex.quote(PLAN)} >"$SENTINEL_REPORT"'
PAIRED_CODER = f"""
if told 'First, a plan'; then {HAND_IN}
elif told 'Now: segment 1'; then {write(RIGHT)}; report
else {PAGE}; report; fi"""
AGREEABLE = f"if told 'final reviewer'; then say {shlex.quote(FINAL)}; else {APPROVE}; fi"
DRAFTS = """\
I took coupons to be a fixed amount.

## Ticket 1
TASK    Show the coupon on the receipt
TOUCH   shop/receipt.py, tests/

Depends on: Ticket 2

## Ticket 2
TASK    Take one coupon off an order
TOUCH   shop/prices.py, tests/
RAILS   no new dependencies
"""
GOAL = "Take coupons off orders, never shipping, and show them on the receipt"
