"""What a reviewer or a verifier wrote, read into claims."""

import re
from collections.abc import Mapping, Sequence
from textwrap import dedent
from typing import NamedTuple

from lanes.formats.text import document_lines, fenced_lines, is_fence, says_nothing, without_marker
from lanes.review.sections import (
    ANY_INDENT,
    CODE,
    AnswerError,
    bare,
    cut_at,
    fields,
    has_code_next,
    items,
    joined,
    label_pattern,
    masked,
    one_line,
    sections,
    unwrapped,
)

APPROVED, CHANGES = "approved", "changes"
MOST_FINDINGS = 30
MOST_CHARACTERS = 100_000
VERDICT = {"verdict": r"(?:final |review )?verdict"}
REVIEW_WORDS = {
    CHANGES: r"changes?|request(?:ed|ing)? changes|needs changes|not approved|rejected",
    APPROVED: r"approved?",
}
PLAN_WORDS = {
    CHANGES: rf"objections?|not agreed|{REVIEW_WORDS[CHANGES]}",
    APPROVED: r"agreed?|approved?",
}
VERIFIER_WORDS = {APPROVED: r"not a defect|no defect|intended", CHANGES: r"(?:a )?defect|confirmed"}
FINDING_LABELS = label_pattern(
    {"fix": r"(?:suggested )?fix", "command": r"(?:to )?repro(?:duce|duction)?(?: command| with)?"}
)
WITHOUT_ITS_COLON = re.compile(
    r"(?im)^([ \t*_+-]*+(?:to )?repro(?:duce|duction)?(?: command| with)?[*_]*+)[ \t–—-]*+(?=\s*+`)"
)
LEADS_TO_A_BLOCK = re.compile(r"(?i).*(?::|\b(?:run|this|these|below|following)\b[a-z ]{0,40}\.?)")
LEAD_IN = re.compile(r"(?i)^(?:[\w ,]{0,80} )?(?:run|execute):? (?=`)")
PLACE = re.compile(
    r"[*`\[]*(?P<path>[^\n:*`]{1,300}?)[*`]*(?::|, line |#L)(?P<line>\d{1,9})(?:[-–:]\d+)?"
    r"[*`\]]*(?:\s*[:–—-]+)?[*`]*\s*"
    r"|[*`]*(?P<file>[^\s:*`]{0,300}[./][^\s:*`]{1,300})[*`]*(?::| [–—-])[*`]*\s+"
)
LEADS = re.compile(r"[^\s:]{1,300}:\d")
CRITERION = re.compile(r"\W*(not met|unmet|met)\b[\s*_:.,–—-]*+(.+)", re.I | re.S)


class Objection(NamedTuple):
    path: str
    line: int | None
    problem: str
    fix: str
    reproduction: str


class Answer(NamedTuple):
    verdict: str
    objections: Sequence[Objection] = ()
    # For a plan, the objections. From a verifier, its reasons. For a final review, the description.
    prose: str = ""
    # Whether each is met, and the evidence.
    criteria: Sequence[tuple[bool, str]] = ()


def read_review(text: str, criteria: int = 0) -> Answer:
    """A final review must speak to so many criteria, and describe the change."""
    titles = {"findings": r"findings?", "criteria": r"criteria", "description": r"description"}
    text = WITHOUT_ITS_COLON.sub(r"\1: ", text)
    found = split(text, titles)
    verdict = verdict_in(found, REVIEW_WORDS)
    listed = items(joined(found.get("findings", [])), FINDING_LABELS)
    each = [piece for item in listed for piece in pieces(item)]
    objections = [one for one in map(objection_in, each) if is_an_objection(one, verdict)]
    # A reproduction that went untried would let a real defect pass.
    if reproductions_in(text) > sum(reproductions_in(piece) > 0 for piece in each):
        raise AnswerError("It has a reproduction that belongs to no finding under Findings.")
    if len(objections) > MOST_FINDINGS:
        raise AnswerError(f"It has {len(objections)} findings; the limit is {MOST_FINDINGS}.")
    answer = Answer(verdict, objections)
    if criteria:
        description = "\n".join(joined(found.get("description", []))).strip()
        answer = answer._replace(prose=description, criteria=criteria_in(found, criteria))
        if verdict == APPROVED and not description:
            raise AnswerError("It has no Description section.")
    if verdict == CHANGES and not objections and all(is_met for is_met, _ in answer.criteria):
        raise AnswerError("It asks for changes, but lists no finding.")
    return answer


def read_plan_review(text: str) -> Answer:
    found = split(text, {"objections": r"objections?|findings?"})
    # With no verdict above it, a bare OBJECTIONS is both the verdict and the heading.
    said = "\n".join(joined(found.get("objections", []))).strip()
    has_objections = bool(said) and not says_nothing(said)
    if has_objections and not any(joined(found.get("verdict", found[""]))):
        return Answer(CHANGES, prose=said)
    verdict = verdict_in(found, PLAN_WORDS)
    return Answer(verdict, prose="" if verdict == APPROVED else said or text.strip())


def read_verification(text: str) -> Answer:
    """CHANGES stands for a defect."""
    found = split(text, {"reason": r"reasons?|reasoning|why"})
    reason = "\n".join(joined(found.get("reason", []))).strip()
    return Answer(verdict_in(found, VERIFIER_WORDS), prose=reason or text.strip())


def split(text: str, titles: Mapping[str, str]) -> dict[str, list[list[str]]]:
    if len(text) > MOST_CHARACTERS:
        raise AnswerError(f"It has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}.")
    return sections(text, {**VERDICT, **titles})


def verdict_in(found: Mapping[str, list[list[str]]], words: Mapping[str, str]) -> str:
    """Under its heading the word may lead a sentence. With no heading it stands alone, first."""
    ending = r"\b(?! or\b).*" if "verdict" in found else r"\W*"
    verdicts = set()
    for body in found.get("verdict", found[""]):
        line = without_marker(next(filter(None, body), "")).replace("_", " ")
        matching = (
            v for v, word in words.items() if re.fullmatch(rf"(?i)\W*({word}){ending}", line)
        )
        verdicts.add(next(matching, ""))
    if len(verdicts) > 1:
        raise AnswerError("It gives more than one verdict.")
    if verdicts == {""}:
        raise AnswerError("It gives no verdict.")
    return verdicts.pop()


def command_labels(text: str) -> list[re.Match[str]]:
    prose = masked("\n".join(unwrapped(document_lines(text))))
    return [label for label in FINDING_LABELS.finditer(prose) if label["command"]]


def reproductions_in(text: str) -> int:
    return sum(map(has_code_next, command_labels(text)))


def pieces(item: str) -> list[str]:
    """Findings may be grouped under a subheading, or have no bullets. Each starts at its place."""
    lines = item.split("\n")
    in_code = fenced_lines(lines, ANY_INDENT)
    starts = [n for n, line in enumerate(lines) if LEADS.match(bare(line)) and not in_code[n]]
    cut = cut_at(lines, starts)
    labelled = [len(command_labels(piece)) for piece in cut]
    is_even = all(labelled) and sum(labelled) == len(command_labels(item))
    return cut if cut and is_even else [item]


def objection_in(item: str) -> Objection:
    parts = fields(item, FINDING_LABELS)
    place = PLACE.match(parts[""])
    path = (place["path"] or place["file"]).strip().removeprefix("./") if place else ""
    line = int(place["line"]) if place and place["line"] else None
    problem = one_line(parts[""][place.end() if place else 0 :])
    fix, command = one_line(parts.get("fix", "")), command_in(parts.get("command", ""))
    return Objection(path, line or None, problem or fix, fix, command)


def is_an_objection(objection: Objection, verdict: str) -> bool:
    """An approval often has a sentence such as "I found nothing" under Findings."""
    if objection.path or objection.reproduction:
        return True
    return verdict == CHANGES and bool(objection.problem) and not says_nothing(objection.problem)


def command_in(text: str) -> str:
    """A misread command fails on the base too, or passes, and so lets its defect through."""
    text = LEAD_IN.sub("", text)
    lines = text.split("\n")
    fence = next((n for n, line in enumerate(lines) if is_fence(line.strip())), None)
    if fence != 0 and (span := CODE.match(text)):
        command = code_in(span)
    elif fence is not None and (fence == 0 or LEADS_TO_A_BLOCK.fullmatch(lines[0])):
        command = block_in(lines[fence:])
    else:
        command = lines[0]
    command = command.strip()
    command = re.sub(r"(?m)^\$ ", "", command) if command.startswith("$ ") else command
    return "" if says_nothing(command) else command


def code_in(span: re.Match[str]) -> str:
    """The command may have backticks of its own, and then runs to the last on its line."""
    after = span.string[span.end() :].partition("\n")[0]
    is_cut_short = "`" in after and not re.match(r"[.,;:)*_]*\s", after)
    first, *rest = (span[2] + (span[1] + after.rpartition("`")[0] if is_cut_short else "")).split(
        "\n"
    )
    return "\n".join([first, dedent("\n".join(rest))])


def block_in(lines: Sequence[str]) -> str:
    first, rest = lines[0].strip(), lines[1:]
    ticks = first[: len(first) - len(first.lstrip(first[0]))]
    ends = (n for n, line in enumerate(rest) if line.strip() == ticks)
    return dedent("\n".join(rest[: next(ends, len(rest))]))


def criteria_in(found: Mapping[str, list[list[str]]], wanted: int) -> list[tuple[bool, str]]:
    read = [CRITERION.fullmatch(item) for item in items(joined(found.get("criteria", [])))]
    judged = [(match[1].lower() == "met", one_line(match[2])) for match in read if match]
    if len(judged) != wanted or len(read) != wanted:
        raise AnswerError(f"It gives evidence for {len(judged)} criteria, and there are {wanted}.")
    return judged
