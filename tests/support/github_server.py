"""The HTTP side of a stand-in for GitHub: logins, pages, tags, limits and git."""

import json
import re
import subprocess
import traceback
from base64 import b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import RLock, Thread
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.repos import GIT_ENVIRONMENT

ROUTES = []
REPOSITORY = "/repos/{owner}/{repo}"


class Answer(NamedTuple):
    status: int
    body: object = None
    headers: dict = {}


class Seen(NamedTuple):
    verb: str
    path: str
    status: int
    has_token: bool


def route(verb, template, pages=None):
    """`pages` is "" for a list that has pages, or the name of such a list inside the reply."""
    pattern = re.compile(re.sub(r"\{\w+\}", "([^/]+)", "/api/v3" + REPOSITORY + template))
    return lambda handle: ROUTES.append((verb, pattern, template, pages, handle)) or handle


class GitHubServer:
    def __init__(self, description, folder, token):
        self.description, self.folder, self.token = description, folder, token
        self.seen, self.faults, self.lock = [], [], RLock()
        self.page_size, self.log = 100, b""
        # (verb, end of a path) -> a function that is called once, in place of the answer.
        self.mishaps = {}
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.http.site = self
        self.root = f"http://127.0.0.1:{self.http.server_port}"
        Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.http.shutdown()
        self.http.server_close()
        assert not self.faults, self.faults[0]

    def answer(self, verb, url, headers, body):
        """None drops the connection."""
        if headers["Authorization"] != f"token {self.token}":
            return Answer(401, {"message": "Bad credentials"})
        assert headers["X-GitHub-Api-Version"]
        assert headers["Accept"] == "application/vnd.github+json"
        for key in self.mishaps:
            if key[0] == verb and url.path.endswith(key[1]):
                return self.mishaps.pop(key)(lambda: self.answer(verb, url, headers, body))
        found = (r for r in ROUTES if r[0] == verb and r[1].fullmatch(url.path))
        _, pattern, template, pages, handle = next(found)
        owner, name, *values = map(unquote, pattern.fullmatch(url.path).groups())
        operation = self.description.operation(verb, REPOSITORY + template)
        query, fields = dict(parse_qsl(url.query)), json.loads(body) if body else None
        self.description.check_request(operation, query, fields)
        page, size = int(query.pop("page", 1)), min(int(query.pop("per_page", 30)), self.page_size)
        if f"{owner}/{name}" != self.repository:
            return Answer(404, {"message": "Not Found"})
        answer = handle(self, *values, **query, **fields or {})
        status, given, sent = answer if isinstance(answer, Answer) else Answer(200, answer)
        if pages is not None and status == 200:
            items, given = given, given[(page - 1) * size : page * size]
            if pages:
                given = {pages: given, "total_count": len(items)}
            if len(items) > page * size:
                following = urlencode(query | {"per_page": size, "page": page + 1})
                sent = {"Link": f'<{self.root}{url.path}?{following}>; rel="next"'}
        reply = self.description.reply(operation, status, given)
        if verb == "GET" and status == 200:
            sent = sent | {"ETag": f'W/"{sha256(json.dumps(reply).encode()).hexdigest()}"'}
            if headers["If-None-Match"] == sent["ETag"]:
                return Answer(304, None, {"ETag": sent["ETag"]})
        return Answer(status, reply, sent)

    def serve_git(self, verb, url, headers, body):
        login = b64encode(f"x-access-token:{self.token}".encode()).decode()
        if headers["Authorization"] != f"Basic {login}":
            return Answer(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        variables = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "somebody",
            "REQUEST_METHOD": verb,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers["Content-Type"] or "",
            "HTTP_CONTENT_ENCODING": headers["Content-Encoding"] or "",
        }
        command, env = ["git", "http-backend"], GIT_ENVIRONMENT | variables
        output = subprocess.run(command, input=body, env=env, capture_output=True).stdout
        head, _, data = output.partition(b"\r\n\r\n")
        return Answer(200, data, dict(line.split(": ", 1) for line in head.decode().splitlines()))


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        site, url = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        serve = site.serve_git if ".git/" in url.path else site.answer
        with site.lock:
            try:
                is_log = url.path == "/log"
                answer = (
                    Answer(200, site.log)
                    if is_log
                    else serve(self.command, url, self.headers, body)
                )
            except Exception:
                site.faults.append(f"{self.command} {self.path}\n{traceback.format_exc()[:3000]}")
                answer = Answer(500)
            status = answer.status if answer else 0
            site.seen.append(Seen(self.command, url.path, status, "Authorization" in self.headers))
        if answer:
            self.reply(*answer)

    def reply(self, status, body, headers):
        data = (
            body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        )
        self.send_response(status)
        kind = {"Content-Type": "application/json; charset=utf-8", "Content-Length": len(data)}
        for name, value in (kind | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = handle_any

    def log_message(self, *arguments):
        pass
