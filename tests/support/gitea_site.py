"""One repository on a real Gitea, and what a test does and sees there."""

import json
import secrets
from base64 import b64encode
from contextlib import contextmanager
from unittest.mock import patch
from urllib.parse import urlencode
from urllib.request import Request

from bench.gitea import SETTINGS, USER, opener, running_gitea, wait_for

PEOPLE = (USER, "colleague", "stranger")
SCOPES = ["write:repository", "write:issue"]
# By default it waits half a second for its database, which is too little on a busy machine.
MORE_SETTINGS = """
[server]
LFS_START_SERVER = true
[database]
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
"""


@contextmanager
def gitea_with_people():
    """Its address, and a token for each of PEOPLE that can do no more than the manual asks."""
    with patch("bench.gitea.SETTINGS", SETTINGS + MORE_SETTINGS), running_gitea() as server:
        for name in PEOPLE[1:]:
            form = {"user_name": name, "email": f"{name}@example.com"}
            form |= {"password": server.password, "retype": server.password}
            opener.open(f"{server.url}/user/sign_up", urlencode(form).encode()).close()
        yield server, {name: new_token(server, name) for name in PEOPLE}


def new_token(server, name):
    login = b64encode(f"{name}:{server.password}".encode()).decode()
    url = f"{server.url}/api/v1/users/{name}/tokens"
    return call("POST", url, f"Basic {login}", {"name": "test", "scopes": SCOPES})["sha1"]


def call(verb, url, authorization, fields):
    headers = {"Authorization": authorization, "Content-Type": "application/json"}
    data = None if verb == "GET" else json.dumps(fields).encode()
    with opener.open(Request(url, data, headers, method=verb)) as response:
        return json.loads(response.read() or "null")


class GiteaSite:
    kind, variable = "gitea", "GITEA_TOKEN"

    def __init__(self, server, tokens, repo):
        self.name = f"shop-{secrets.token_hex(4)}"
        self.root, self.tokens, self.token = server.url, tokens, tokens[USER]
        self.repository = f"{USER}/{self.name}"
        self.url = f"{self.root}/{self.repository}"
        server.api("user/repos", name=self.name, default_branch="main")
        self.api("PUT", "collaborators/colleague", permission="write")
        self.git_url = self.url.replace("://", f"://colleague:{tokens['colleague']}@") + ".git"
        repo.git("push", "--quiet", self.git_url, "main")
        wait_for(lambda: self.api("GET", "branches/main"))

    def api(self, verb, path, author=USER, **fields):
        url = f"{self.root}/api/v1/repos/{self.repository}/{path}"
        return call(verb, url, f"token {self.tokens[author]}", fields)

    def add_issue(self, title, body="", labels=()):
        known = {label["name"]: label["id"] for label in self.api("GET", "labels")}
        for name in set(labels) - set(known):
            known[name] = self.api("POST", "labels", name=name, color="#00aa00")["id"]
        ids = [known[name] for name in labels]
        return self.api("POST", "issues", title=title, body=body, labels=ids)["number"]

    def block(self, number, blocker):
        self.api("POST", f"issues/{number}/dependencies", index=blocker, owner=USER, repo=self.name)

    def close(self, number):
        self.api("PATCH", f"issues/{number}", state="closed")

    def state_of(self, number):
        issue = self.api("GET", f"issues/{number}")
        return "merged" if (issue["pull_request"] or {}).get("merged") else issue["state"]

    def comments_on(self, number):
        return [comment["body"] for comment in self.api("GET", f"issues/{number}/comments")]

    def pulls(self):
        return {pull["number"]: pull["body"] for pull in self.api("GET", "pulls?state=all")}

    def report(self, commit, name, state, description=""):
        self.api("POST", f"statuses/{commit}", context=name, state=state, description=description)

    def status_of(self, commit):
        statuses = self.api("GET", f"commits/{commit}/status")["statuses"] or ()
        return next((s["status"] for s in statuses if s["context"] == "sentinel"), None)

    def review(self, number, verdict, body, line=None, author="colleague"):
        event = {"changes": "REQUEST_CHANGES", "comment": "COMMENT", "approve": "APPROVED"}[verdict]
        lines = [dict(zip(("path", "new_position", "body"), line, strict=True))] if line else []
        self.api("POST", f"pulls/{number}/reviews", author, event=event, body=body, comments=lines)

    def merge_by_hand(self, number):
        wait_for(lambda: self.api("POST", f"pulls/{number}/merge", "colleague", Do="merge") or True)
