"""A stand-in for the hub and for the makers' file stores, on loopback."""

import hashlib
import json
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

NO_SUCH_FILE = (404, {"X-Error-Code": "EntryNotFound"}, b"")


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


class Request(NamedTuple):
    method: str
    path: str
    token: str | None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        self.server.requests.append(Request(self.command, path, self.headers.get("Authorization")))
        answer = self.server.answer_to(path)
        if callable(answer):
            answer = answer(self)
        if isinstance(answer, bytes):
            answer = (200, {}, answer)
        status, headers, body = answer
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if wanted and status == 200 and self.server.knows_ranges:
            status = 206
            body = body[int(wanted[1]) : int(wanted[2]) + 1]
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.server.bytes_sent += len(body)
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`routes` maps a path to bytes, to (status, headers, body), or to a function that gives either."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes = {}
        self.requests = []
        self.repos = set()
        self.knows_ranges = True
        self.bytes_sent = 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def answer_to(self, path):
        if path in self.routes:
            return self.routes[path]
        if listing := re.fullmatch("/api/models/(.+?)/tree/.+", path):
            return 404, {"X-Error-Code": "RevisionNotFound" if listing[1] in self.repos else "RepoNotFound"}, b""
        return NO_SUCH_FILE

    def add_repo(self, repo, files, revision="main"):
        """Each file is bytes, a path, or an object to write as JSON. Gives the commit."""
        contents = {name: _content(file) for name, file in files.items()}
        etags = {name: hashlib.sha1(content).hexdigest() for name, content in contents.items()}
        commit = revision if len(revision) == 40 else hashlib.sha1(repr(etags).encode()).hexdigest()
        listing = [{"type": "file", "path": name, "size": len(content)} for name, content in contents.items()]
        self.repos.add(repo)
        for ref in (revision, commit):
            self.routes[f"/api/models/{repo}/tree/{ref}"] = json.dumps(listing).encode()
            for name, content in contents.items():
                headers = {"ETag": f'"{etags[name]}"', "X-Repo-Commit": commit}
                self.routes[f"/{repo}/resolve/{ref}/{name}"] = 200, headers, content
        return commit

    def fail_once(self, path, answer):
        usual = self.routes[path]
        answers = iter([answer])
        self.routes[path] = lambda _: next(answers, usual)

    def downloaded(self):
        """The names of the files that were sent."""
        sent = (request.path for request in self.requests if request.method == "GET")
        return {path.rpartition("/")[2] for path in sent if not path.startswith("/api/")}

    def handle_error(self, *_):
        pass

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def _content(file):
    if isinstance(file, bytes):
        return file
    return file.read_bytes() if hasattr(file, "read_bytes") else json.dumps(file).encode()
