"""An audit in one line, and its rows in the order in which they are worth reading."""

from typing import NamedTuple

from lanes.audit.verdict import OBJECTIONS, Verdict, count
from lanes.models import Audit, Review, State
from lanes.models.audit import Row
from lanes.review.standing import Standing

TONES = {"passed": "good", "failed": "bad", "running": "accent"}


class Headline(NamedTuple):
    icon: str
    text: str

    @property
    def tone(self) -> str:
        return TONES.get(self.icon, "warn")


def headline(standing: Standing) -> Headline | None:
    audit, is_at_gate = standing.ticket.audit, standing.ticket.state == State.AT_GATE
    if audit is None:
        return None
    holding = len(audit.rows(Verdict.PASSED))
    if not audit.verdict:
        return Headline("running", f"Auditing. {holding} of {len(audit.checks)} hold so far.")
    rest = f"{holding} {'holds' if holding == 1 else 'hold'}."
    if failed := audit.rows(Verdict.FAILED):
        verb = "fails" if len(failed) == 1 else "fail"
        return Headline("failed", f"{count(len(failed), 'check')} {verb}. {rest}")
    if unknown := audit.rows(Verdict.UNKNOWN):
        return Headline("unknown", f"{count(len(unknown), 'check')} could not be made. {rest}")
    if is_at_gate and (said := reviews_headline(standing)):
        return said._replace(text=f"{said.text} {count(holding, 'check')} hold.")
    if audit.open_flags:
        return Headline("flagged", f"{count(len(audit.open_flags), 'flag')} to acknowledge. {rest}")
    if audit.acknowledged:
        flags = count(len(audit.acknowledged), "flag")
        return Headline("passed", f"{holding} checks hold, and you acknowledged {flags}.")
    reviews = reviews_passed(standing) if is_at_gate else ""
    return Headline("passed", f"All {holding} checks hold.{reviews}")


def reviews_passed(standing: Standing) -> str:
    outcomes = [standing.reviews[seat].outcome for seat in standing.wanted]
    if Review.Outcome.CHANGES in outcomes:
        return " No finding is open."
    return f" {count(len(outcomes), 'review')} passed." if outcomes else ""


def reviews_headline(standing: Standing) -> Headline | None:
    if blocking := standing.blocking:
        return Headline("failed", f"{count(len(blocking), 'finding')} open.")
    if standing.why_not_passed:
        return Headline("unknown", "A review is missing.")
    return Headline("unknown", "Its plan is not carried out.") if standing.objection else None


def sorted_rows(audit: Audit) -> tuple[list[Row], list[Row]]:
    """Objections, claims and runs; and then the rest, which the page folds away."""
    rank = {verdict: place for place, verdict in enumerate(OBJECTIONS)}
    rows = [row | {"number": number} for number, row in enumerate(audit.checks)]
    rows.sort(key=lambda row: rank.get(row["verdict"], len(rank)))
    return [row for row in rows if is_telling(row)], [row for row in rows if not is_telling(row)]


def quiet_summary(rows: list[Row]) -> str:
    """A check that was not made must not read as one that holds."""
    wordings = {Verdict.PASSED: "Passed", Verdict.NOT_APPLICABLE: "Not checked"}
    groups = {
        wording: ", ".join(row["name"].lower() for row in rows if row["verdict"] == verdict)
        for verdict, wording in wordings.items()
    }
    return " ".join(f"{wording}: {names}." for wording, names in groups.items() if names)


def is_telling(row: Row) -> bool:
    if row["verdict"] != Verdict.PASSED:
        return row["verdict"] in OBJECTIONS or bool(row["claimed"])
    return bool(row["claimed"] or row["runs"] or row["name"] in ("Files", "Scope"))
