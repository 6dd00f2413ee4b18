"""One repository on a stand-in for GitHub, with real git behind it."""

import secrets

from tests.support.github_server import Answer, GitHubServer, route
from tests.support.repos import Repo

MISSING = Answer(404, {"message": "Not Found"})
MERGED_AT = "2026-01-01T00:00:00Z"


class GitHubSite(GitHubServer):
    kind, variable, repository = "github", "GH_ENTERPRISE_TOKEN", "acme/shop"

    def __init__(self, description, folder, repo):
        super().__init__(description, folder, f"test_{secrets.token_hex(16)}")
        self.url = f"{self.root}/{self.repository}"
        self.bare = Repo(folder / f"{self.repository}.git")
        repo.git("clone", "--quiet", "--bare", "--template=", ".", self.bare.path)
        self.bare.git("config", "user.name", "GitHub")
        self.bare.git("config", "user.email", "github@example.com")
        self.git_url = str(self.bare.path)
        self.items, self.statuses, self.runs, self.suites = {}, {}, {}, []
        self.required, self.rules, self.mergeable_state, self.settings = [], [], "clean", {}
        self.is_protected, self.notices_pushes = False, True

    # What a test does and sees. tests/support/gitea_site.py has the same.

    def add_issue(self, title, body="", labels=(), **more):
        number = len(self.items) + 1
        fields = {"number": number, "title": title, "body": body or None, "state": "open"}
        lists = {"labels": list(labels), "comments": [], "blockers": [], "reviews": []}
        self.items[number] = fields | lists | more
        return number

    def block(self, number, blocker):
        self.items[number]["blockers"].append(blocker)

    def close(self, number):
        self.items[number]["state"] = "closed"

    def state_of(self, number):
        return "merged" if self.items[number].get("merge") else self.items[number]["state"]

    def comments_on(self, number):
        return self.items[number]["comments"]

    def pulls(self):
        return {number: item["body"] for number, item in self.items.items() if "head" in item}

    def report(self, commit, name, state, description=""):
        self.statuses[commit, name] = {"context": name, "state": state, "description": description}

    def status_of(self, commit):
        return self.statuses.get((commit, "sentinel"), {}).get("state")

    def review(self, number, verdict, body, line=None, author="colleague"):
        state = {"changes": "CHANGES_REQUESTED", "comment": "COMMENTED", "approve": "APPROVED"}
        review = {"state": state[verdict], "body": body, "user": {"login": author}}
        reviews = self.items[number]["reviews"]
        reviews.append((review | {"id": len(reviews) + 1}, line))

    def merge_by_hand(self, number, method="merge", message="Merged by hand"):
        with self.lock:
            pull, base = self.items[number], self.bare.tip("main")
            head = pull["sha"] = self.head_of(pull)
            tree = self.bare.git("merge-tree", "--write-tree", base, head)
            parents = ["-p", base, *(["-p", head] if method == "merge" else [])]
            commit = self.bare.git("commit-tree", *parents, "-m", message, tree)
            self.bare.git("update-ref", "refs/heads/main", commit)
            pull.update(merge=commit, state="closed")

    def count(self, verb, ending):
        return sum(seen.verb == verb and seen.path.endswith(ending) for seen in self.seen)

    # The API.

    def head_of(self, pull):
        return pull.get("sha") or self.bare.tip(pull["head"])

    def notice_push(self, pull):
        """A pull request counts as merged once a push has put its head into its base."""
        if self.notices_pushes and pull["state"] == "open" and pull["head"] != pull["base"]:
            head = self.head_of(pull)
            for line in self.bare.git("rev-list", "--merges", "--parents", "main").splitlines():
                if line.endswith(head):
                    pull.update(sha=head, merge=line.split()[0], state="closed")

    def shown_issue(self, item):
        shown = {name: item[name] for name in ("number", "title", "body", "state")}
        shown |= {"user": {"login": "reporter"}, "html_url": f"{self.url}/issues/{item['number']}"}
        if "head" in item:
            shown["pull_request"] = {"merged_at": MERGED_AT if item.get("merge") else None}
        return shown | {"labels": [{"name": name} for name in item["labels"]]}

    def listed_pull(self, pull):
        return {name: pull[name] for name in ("number", "title", "body", "state")} | {
            "html_url": f"{self.url}/pull/{pull['number']}",
            "head": {"ref": pull["head"], "sha": self.head_of(pull)},
            "base": {"ref": pull["base"]},
            "merge_commit_sha": pull.get("merge", "7e57" * 10),
        }

    @route("GET", "")
    def get_repository(self):
        usual = {"permissions": {"push": True}, "allow_merge_commit": True}
        return usual | {"default_branch": "main"} | self.settings

    @route("GET", "/issues", pages="")
    def list_issues(self, labels, state):
        found = [item for item in reversed(self.items.values()) if item["state"] == state]
        wanted = labels.lower()
        return [self.shown_issue(i) for i in found if wanted in map(str.lower, i["labels"])]

    @route("GET", "/issues/{issue_number}")
    def get_issue(self, number):
        return self.shown_issue(self.items[int(number)]) if int(number) in self.items else MISSING

    @route("PATCH", "/issues/{issue_number}")
    def edit_issue(self, number, **fields):
        self.items[int(number)].update(fields)
        return self.get_issue(number)

    @route("GET", "/issues/{issue_number}/dependencies/blocked_by", pages="")
    def list_blockers(self, number):
        return [self.get_issue(blocker) for blocker in self.items[int(number)]["blockers"]]

    @route("GET", "/issues/{issue_number}/comments", pages="")
    def list_comments(self, number):
        return [{"body": body} for body in self.comments_on(int(number))]

    @route("POST", "/issues/{issue_number}/comments")
    def add_comment(self, number, body):
        self.comments_on(int(number)).append(body)
        return Answer(201, {"body": body})

    @route("GET", "/pulls", pages="")
    def list_pulls(self, head, state="open"):
        pulls = [item for item in self.items.values() if f"acme:{item.get('head')}" == head]
        return [self.listed_pull(pull) for pull in pulls if state in ("all", pull["state"])]

    @route("POST", "/pulls")
    def open_pull(self, **fields):
        """Unlike GitHub it would open a second, so that only Sentinel can prevent that."""
        return Answer(201, self.get_pull(self.add_issue(**fields)))

    @route("GET", "/pulls/{pull_number}")
    def get_pull(self, number):
        pull = self.items[int(number)]
        self.notice_push(pull)
        merger = {"login": "colleague"} if "merge" in pull else None
        more = {"merged": "merge" in pull, "merged_by": merger, "draft": False}
        return self.listed_pull(pull) | more | {"mergeable_state": self.mergeable_state}

    @route("PATCH", "/pulls/{pull_number}")
    def edit_pull(self, number, **fields):
        self.items[int(number)].update(fields)
        return self.get_pull(number)

    @route("PUT", "/pulls/{pull_number}/merge")
    def merge(self, number, merge_method, commit_title, commit_message, sha=None):
        """As for an administrator, whom protection does not stop."""
        pull = self.items[int(number)]
        if pull["state"] != "open":
            return Answer(405, {"message": "Pull Request is not mergeable"})
        if sha not in (None, self.head_of(pull)):
            return Answer(409, {"message": "Head branch was modified."})
        self.merge_by_hand(int(number), merge_method, f"{commit_title}\n\n{commit_message}")
        return {"merged": True, "sha": pull["merge"]}

    @route("GET", "/pulls/{pull_number}/reviews", pages="")
    def list_reviews(self, number):
        return [review for review, _ in self.items[int(number)]["reviews"]]

    @route("GET", "/pulls/{pull_number}/comments", pages="")
    def list_review_comments(self, number):
        return [
            dict(zip(("path", "line", "body"), line, strict=True), pull_request_review_id=r["id"])
            for r, line in self.items[int(number)]["reviews"]
            if line
        ]

    @route("GET", "/collaborators/{username}/permission")
    def get_permission(self, login):
        return {"permission": "write" if login == "colleague" else "read"}

    @route("POST", "/statuses/{sha}")
    def set_status(self, commit, context, state, description):
        self.report(commit, context, state, description)
        return Answer(201, self.statuses[commit, context])

    @route("GET", "/commits/{ref}/status", pages="statuses")
    def list_statuses(self, commit):
        return [status for (sha, _), status in list(self.statuses.items()) if sha == commit]

    @route("GET", "/commits/{ref}/check-runs", pages="check_runs")
    def list_runs(self, commit, filter):
        return self.runs.get(commit, [])

    @route("GET", "/commits/{ref}/check-suites", pages="check_suites")
    def list_suites(self, commit):
        return self.suites

    @route("GET", "/check-runs/{check_run_id}/annotations", pages="")
    def list_annotations(self, run):
        return [{"path": "shop/prices.py", "start_line": 2, "message": "Line too long"}]

    @route("GET", "/actions/jobs/{job_id}/logs")
    def get_log(self, job):
        return Answer(302, None, {"Location": f"{self.root}/log"})

    @route("GET", "/branches/{branch}")
    def get_branch(self, name):
        protection = {"required_status_checks": {"contexts": self.required}}
        return {"protected": self.is_protected or bool(self.required), "protection": protection}

    @route("GET", "/rules/branches/{branch}", pages="")
    def list_rules(self, name):
        return self.rules
