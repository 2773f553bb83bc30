"""As much of the Hub's HTTP API as uploading and downloading a model needs, on the loopback interface."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN, USER = "hf_mock", "alice"


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}  # Id: {file name: bytes}
        self.private = {}


def _sha(content):
    return hashlib.sha1(content).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content_Length": len(body)}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def route(self):
        """The repository's id, its files if it exists, and the rest of the path."""
        match = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)/?(.*)", unquote(urlsplit(self.path).path))
        return match[1], self.server.repos.get(match[1]), match[2]

    def signed_in(self):
        return self.headers.get("Authorization") == f"Bearer {TOKEN}"

    def do_GET(self):
        repo_id, files, rest = self.route()
        if repo_id == "api/whoami-v2":
            return (
                self.reply({"name": USER})
                if self.signed_in()
                else self.reply({"error": "Invalid token"}, 401)
            )
        if files is None:
            return self.reply({"error": "Repository not found"}, 404, X_Error_Code="RepoNotFound")
        commit = _sha(b"".join(files.values()))
        if rest.startswith("resolve/") and (name := rest.split("/", 2)[2]) in files:
            return self.reply(files[name], ETag=f'"{_sha(files[name])}"', X_Repo_Commit=commit)
        if re.fullmatch("tree/[^/]+", rest):
            return self.reply(
                [{"type": "file", "path": n, "size": len(c), "oid": _sha(c)} for n, c in files.items()]
            )
        if not rest or rest.startswith("revision/"):
            return self.reply(
                {"id": repo_id, "sha": commit, "siblings": [{"rfilename": name} for name in files]}
            )
        return self.reply(
            {"error": "Entry not found"}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit
        )

    do_HEAD = do_GET

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        repo_id, files, rest = self.route()
        if repo_id == "api/validate-yaml":
            return self.reply({})
        if not self.signed_in():
            return self.reply({"error": "Invalid token"}, 401)
        if repo_id == "api/repos":
            request = json.loads(body)
            if request.get("organization") not in (None, USER):
                return self.reply({"error": "Forbidden"}, 403)
            repo_id = f"{USER}/{request['name']}"
            self.server.repos.setdefault(repo_id, {})
            self.server.private.setdefault(
                repo_id, request.get("private") or request.get("visibility") == "private"
            )
            return self.reply({"url": f"{self.server.url}/{repo_id}"})
        if rest.startswith("preupload/"):
            modes = [
                {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False}
                for f in json.loads(body)["files"]
            ]
            return self.reply({"files": modes})
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
        commit = _sha(b"".join(files.values()))
        return self.reply({"commitUrl": f"{self.server.url}/{repo_id}/commit/{commit}", "commitOid": commit})
