"""Runs `berth serve`, and holds each of its replies to its OpenAPI document."""
import json
import os
import re
import signal
import ssl
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import jsonschema  # type: ignore[import]

Found = TypeVar("Found")
DEMO = ("--demo", "--warm-up", "0")


class Reply(NamedTuple):
    status: int
    body: Any
    headers: Mapping[str, str]


def until(probe: Callable[[], Found | None], what: str, seconds: float = 60) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return found


class Served:
    """Use it in `with`. `token` is the demo's, or the one given, and goes with each request."""

    def __init__(self, *words: object, token: str = "", env: Mapping[str, str] | None = None,
                 tls: ssl.SSLContext | None = None, wait_until_ready: bool = True) -> None:
        listen = [] if "--listen" in words else ["--listen", "127.0.0.1:0"]
        self._log = tempfile.TemporaryFile("a+")
        self.process = subprocess.Popen([os.environ["BERTH"], "serve", *map(str, words), *listen], text=True,
                                        stdout=subprocess.PIPE, stderr=self._log,
                                        env={**os.environ, **(env or {})})
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                                   urllib.request.HTTPSHandler(context=tls))
        self._document: Any = None
        try:
            assert self.process.stdout is not None
            address = re.search(r"(https?://\S+?)/(?:#token=(\S+))?$", self.process.stdout.readline())
            assert address, self.log()
            self.url = address[1]
            self.token = address[2] or token
            if wait_until_ready:
                until(lambda: self.send("GET", "/readyz").status == 200, "readiness")
        except BaseException:
            self.stop(signal.SIGKILL)
            raise

    def __enter__(self) -> "Served":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            print(self.log()[-4000:])
        if self.process.poll() is None:
            status = self.stop(signal.SIGKILL if failure else signal.SIGTERM)
            assert failure or status == 0, f"it ended with {status}: {self.log()[-4000:]}"
        self._log.close()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        try:
            self.process.communicate(timeout=90)
        finally:
            self.process.kill()
        return self.process.returncode

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read()

    def send(self, method: str, path: str, body: object = None, token: str | None = None,
             headers: Mapping[str, str] | None = None) -> Reply:
        """Unchecked. `body` is sent as JSON unless it is bytes, and an empty `token` sends none."""
        secret = self.token if token is None else token
        fields = {"Authorization": f"Bearer {secret}"} if secret else {}
        if method != "GET":
            fields["Content-Type"] = "application/json"
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {**fields, **(headers or {})}, method=method)
        try:
            response = self._opener.open(request, timeout=60)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            text = response.read().decode()
            is_json = text and response.headers.get_content_type() == "application/json"
            return Reply(response.status, json.loads(text) if is_json else text, dict(response.headers))

    def document(self) -> Any:
        if self._document is None:
            reply = self.send("GET", "/v1/openapi.json")
            assert reply.status == 200, reply
            self._document = reply.body
        return self._document

    def call(self, method: str, path: str, body: object = None, token: str | None = None) -> Reply:
        """As `send`, but the route, the status and the reply must be as the document says."""
        document = self.document()
        reply = self.send(method, path, body, token)
        operations = [item[method.lower()] for pattern, item in document["paths"].items()
                      if method.lower() in item
                      and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path.partition("?")[0])]
        assert operations, f"{method} {path} is not in the document"
        responses = operations[0]["responses"]
        response = responses.get(str(reply.status), responses.get("default") if reply.status >= 400 else None)
        assert response, f"{method} {path} may not answer {reply}"
        if "$ref" in response:
            response = document["components"]["responses"][response["$ref"].rpartition("/")[2]]
        if "content" in response:
            schema = response["content"][reply.headers["Content-Type"].partition(";")[0]]["schema"]
            validator = jsonschema.Draft202012Validator({**schema, "components": document["components"]})
            validator.validate(reply.body)
        return reply

    def ok(self, method: str, path: str, body: object = None) -> Any:
        reply = self.call(method, path, body)
        assert 200 <= reply.status < 300, f"{method} {path}: {reply.status} {reply.body}"
        return reply.body

    def get(self, path: str) -> Any:
        return self.ok("GET", path)

    def pending_plan(self, kind: str, cluster: str | None = None) -> Any:
        return until(lambda: next((plan for plan in self.get("/v1/plans?open=true")["plans"]
                                   if (plan["kind"], plan["state"]) == (kind, "pending")
                                   and cluster in (None, plan["cluster"])), None), f"a plan for {kind}")

    def ended_plan(self, number: int) -> Any:
        def ended() -> Any:
            plan = self.get(f"/v1/plans/{number}")
            return None if plan["state"] in ("pending", "approved", "running") else plan
        return until(ended, f"the end of plan {number}")
