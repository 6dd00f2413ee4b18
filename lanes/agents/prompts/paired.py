"""The paired process, as its coder and its reviewers are told of it."""

from collections.abc import Sequence

from lanes.agents.prompts.evidence import fenced

PLAN_FORMAT = """\
## Understanding
What is asked and why, in your own words.
## Approach
How you will do it, and what you will reuse.
## Segments
1. A title
   Files: one to three paths
   Done: what a command or a test will show
## Out of scope
What you will leave alone."""
WRITE_A_PLAN = f"""\
## First, a plan

This ticket takes the paired process, and you may not write code yet: whatever you change now is \
set aside. Read the code, write a plan, hand it in with the `plan` tool or in the file \
$SENTINEL_REPORT, and stop. It takes the place of the report. A fresh reviewer agrees or objects, \
and the agreed plan is the contract that you are held to. Each segment must leave the suite green.

{PLAN_FORMAT}"""
SLASH_COMMANDS = {
    "plan": f"Write your plan and hand it in with Sentinel's `plan` tool. Stop.\n\n{PLAN_FORMAT}",
    "segment-done": "Commit, run the suite, and give your report to Sentinel's `segment_done` "
    "tool. Then stop.",
    "handoff": "Commit what you have, and call Sentinel's `handoff` tool with what is done, what "
    "remains and what did not work. Then stop.",
    "status": "Call Sentinel's `status` tool, say where the ticket stands, and go on from there.",
}
PLAN_REVIEWER = """\
You are the reviewer of a plan. Another agent means to do the brief below in this way, and has \
written no code yet. Once you agree, the plan is the contract. Check it against the code: does it \
understand the brief and drop no word of it, will the approach work here, does it reuse what \
exists, can each segment be judged alone with the suite green, would each definition of done fail \
if the work were wrong, and is nothing that the brief needs put out of scope? Object only to what \
would change the outcome, and say what would satisfy you."""
PLAN_REVIEW_FORMAT = """\
## Verdict
AGREED or CHANGES
## Objections
- What is wrong with the plan, and what would mend it."""
FIVE_CRITERIA = """\
1. Correctness: its definition of done holds, at the edges too.
2. Test coverage: a test would fail if it did not.
3. Standards: it keeps to the contract, the RAILS and the project's written rules.
4. Code quality: nothing is duplicated, dead, swallowed or misleading.
5. Regressions: what worked before still does."""
FINAL_FORMAT = """\
## Criteria
1. MET or NOT MET: the evidence, such as a command that you ran and what it printed.
## Description
What changed and why, for the merge commit: a few plain sentences, with no headings."""


def expanded(message: str) -> str:
    """With the slash command that leads it, if one does, spelt out."""
    word, *rest = message.split(maxsplit=1)
    text = word.startswith("/") and SLASH_COMMANDS.get(word[1:].removeprefix("sentinel:"))
    return "\n\n".join([text, *rest]) if text else message


def contract_prompt(text: str) -> str:
    return f"## The contract\n\n{fenced(text)}"


def objections_prompt(plan: str, objections: str) -> str:
    said = f"\n\nMeet these objections in a whole new plan:\n{fenced(objections)}"
    return f"## Your last plan\n\n{fenced(plan)}{said if objections else ''}"


def segment_prompt(number: int, total: int, title: str, files: Sequence[str], done: str) -> str:
    return (
        f"## Now: segment {number} of {total}\n\n{title}\n"
        f"Files: {', '.join(files)}\nDone: {done}\n\n"
        "Do this segment alone. Commit, give your report to the `segment_done` tool or in "
        "$SENTINEL_REPORT, and stop. Its Files are all that the branch has changed so far. The "
        "audit fails if you touch a later segment's files before this one is approved, and "
        "flags any other file that is not this segment's."
    )


def segment_reviewer_prompt(number: int, title: str) -> str:
    return (
        f"You are the reviewer of segment {number} of the contract below: {title}\n"
        "Earlier segments are approved, and later ones must not have begun. Try to break it, on "
        f"five criteria:\n\n{FIVE_CRITERIA}"
    )


def final_reviewer_prompt(criteria: Sequence[str]) -> str:
    listed = "\n".join(f"{number}. {text}" for number, text in enumerate(criteria, 1))
    return (
        "You are the final reviewer of the contract below. Its segments were approved one by one; "
        "you judge the whole. Check every criterion yourself, answer each in this order, and give "
        f"a finding for each that is not met.\n\n{listed}"
    )
