"""GitHub, and GitHub Enterprise."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from urllib.parse import quote

from lanes.forge.common import Common, Json, line_comment, login_of
from lanes.forge.interface import (
    STATUS_NAME,
    Access,
    Advance,
    CheckState,
    CiCheck,
    ForgeError,
    PeerReview,
    Pull,
    ReviewVerdict,
)
from lanes.forge.job_logs import end_of_log
from lanes.forge.remote import Remote

MOST_ANNOTATIONS = 10
CONCLUSIONS: dict[str, CheckState] = {
    "success": "passed",
    "neutral": "skipped",
    "skipped": "skipped",
    # A workflow that waits for somebody to allow it. That is nothing for a coder to mend.
    "action_required": "waiting",
}
VERDICTS: dict[str, ReviewVerdict] = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "changes",
    "COMMENTED": "commented",
    "DISMISSED": "dismissed",
}
# An administrator's token could merge past protection, so Sentinel never tries.
OBSTACLES = {
    "clean": "",
    "has_hooks": "",
    "unstable": "Not every check has passed.",
    "blocked": "Branch protection blocks it. A required review may be missing.",
    "behind": "Its branch must be up to date. Use “Update branch” there, and it is audited again.",
    "dirty": "GitHub finds a conflict.",
}


class GitHub(Common):
    # GitHub asks for a second between changes.
    WRITE_GAP = 1.0
    VERSION = "2022-11-28"
    BLOCKERS = "dependencies/blocked_by"

    def each(self, path: str, key: str = "", **query: object) -> Iterator[Json]:
        for page in self.api.pages(f"{self.path}/{path}", per_page=100, **query):
            yield from page[key] if key else page

    def access(self) -> Access:
        found = self.api.get(self.path)
        return Access(
            can_push=found.get("permissions", {}).get("push", True),
            allows_merge_commits=found.get("allow_merge_commit", True),
            allows_squash=found.get("allow_squash_merge", True),
        )

    def find_pull(self, branch: str) -> Pull | None:
        owner = self.path.split("/")[2]
        for found in self.each("pulls", head=f"{owner}:{branch}", state="all"):
            if found["head"]["ref"] == branch:
                return self.pull(found["number"])
        return None

    def obstacle(self, pull: Json) -> str:
        return OBSTACLES.get(pull["mergeable_state"], "GitHub is working out whether it can merge.")

    def checks(self, commit: str, base: str) -> list[CiCheck]:
        runs = self.each(f"commits/{commit}/check-runs", "check_runs", filter="latest")
        checks = [*self.statuses(commit, "state"), *map(check_from, runs)]
        # A job that needs another has no run until that one ends. A suite that has no runs at
        # all belongs to an app that may never start any.
        if all(check.state != "waiting" for check in checks):
            checks += [
                CiCheck((suite["app"] or {}).get("name", "A check suite"), "waiting")
                for suite in self.each(f"commits/{commit}/check-suites", "check_suites")
                if suite["status"] != "completed" and suite["latest_check_runs_count"]
            ]
        missing = self.required_checks(base) - {STATUS_NAME, *(check.name for check in checks)}
        return checks + [CiCheck(name, "waiting") for name in sorted(missing)]

    def required_checks(self, base: str) -> set[str]:
        protection = self.api.get(f"{self.path}/branches/{quote(base)}")["protection"]
        names = set(protection.get("required_status_checks", {}).get("contexts", ()))
        for rule in self.rules(base) or ():
            required = rule.get("parameters", {}).get("required_status_checks", ())
            names.update(check["context"] for check in required)
        return names

    def rules(self, base: str) -> list[Json] | None:
        """None if the token is not let see them."""
        try:
            return self.each_if_any(f"rules/branches/{quote(base)}")
        except ForgeError as error:
            if error.status != 403:
                raise
            # A private repository on the free plan has no rulesets.
            return [] if "Upgrade to GitHub" in str(error) else None

    def failure_details(self, check: CiCheck) -> list[str]:
        """Whatever can be had: the failure goes back to the lane either way."""
        details: list[str] = []
        if check.run_id:
            with suppress(ForgeError):
                notes = self.each(f"check-runs/{check.run_id}/annotations")
                for note in islice(notes, MOST_ANNOTATIONS):
                    details.append(f"{note['path']}:{note['start_line']}: {note['message']}")
                if "/actions/runs/" in check.url:
                    log = self.api.location(f"{self.path}/actions/jobs/{check.run_id}/logs")
                    details += end_of_log(log)
        return details

    def reviews(self, number: int) -> list[PeerReview]:
        can_write = cache(self.can_write)
        return [
            PeerReview(review["id"], author, VERDICTS[review["state"]], review["body"])
            for review in self.each(f"pulls/{number}/reviews")
            if review["state"] in VERDICTS
            and (author := login_of(review["user"]))
            and can_write(author)
        ]

    def can_write(self, login: str) -> bool:
        try:
            found = self.api.get(f"{self.path}/collaborators/{quote(login)}/permission")
        except ForgeError as error:
            if error.is_missing:
                return False
            raise
        return found["permission"] in ("admin", "write")

    def review_comments(self, number: int, review: int) -> list[str]:
        return [
            line_comment(comment, comment.get("line") or comment.get("original_line"))
            for comment in self.each(f"pulls/{number}/comments")
            if comment["pull_request_review_id"] == review
        ]

    def merge(self, number: int, head: str, message: str, *, squash: bool) -> None:
        title, _, rest = message.partition("\n")
        self.api.send(
            "PUT",
            f"{self.path}/pulls/{number}/merge",
            sha=head,
            merge_method="squash" if squash else "merge",
            commit_title=title,
            commit_message=rest.strip(),
        )

    def can_advance(self, base: str, *, squash: bool) -> bool:
        """A push merges a pull request only by putting its head into the default branch."""
        found = self.api.get(self.path)
        if squash or base != found["default_branch"] or not found.get("allow_merge_commit"):
            return False
        return not self.is_protected(base) and self.rules(base) == []

    def advance(self, remote: Remote, move: Advance) -> None:
        remote.swap({move.base: (move.onto, move.commit), move.branch: (move.head, move.head)})


def check_from(run: Json) -> CiCheck:
    is_over = run["status"] == "completed"
    state = CONCLUSIONS.get(run["conclusion"], "failed") if is_over else "waiting"
    said = filter(None, [run["conclusion"], run["output"]["title"], run["output"]["summary"]])
    return CiCheck(run["name"], state, ": ".join(said), run["html_url"] or "", run["id"])
