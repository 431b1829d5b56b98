"""A base for HTTP servers that stand in for a remote system, and a way to run berth against them.

    class Clock(StandIn):
        def handle(self, request: Request) -> Reply:
            return json_reply({"time": 0})

    with Clock(tls=True) as server:
        server.inject(Fault.CUT_OFF, path="/time")
        result = run_berth("doctor", "--config", config)
"""
import enum
import hashlib
import json
import os
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import traceback
import unittest
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

SKIPPED = 77  # The exit status that ctest reports as a skip.


@dataclass
class Request:
    method: str
    path: str  # As sent, with its escapes.
    query: dict[str, str]
    headers: dict[str, str]  # Names are in lower case.
    body: bytes

    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    reason: str | None = None


def json_reply(value: object, status: int = 200, reason: str | None = None) -> Reply:
    return Reply(status, json.dumps(value).encode(), {"Content-Type": "application/json"}, reason)


class Fault(enum.Enum):
    HANG = enum.auto()  # No answer until the server stops.
    UNAUTHORIZED = enum.auto()  # 401
    SERVER_ERROR = enum.auto()  # 500
    UNAVAILABLE = enum.auto()  # 503
    EMPTY = enum.auto()  # 200 with no body.
    DROP = enum.auto()  # The request takes effect, and the connection closes without a reply.
    CUT_OFF = enum.auto()  # The request takes effect, and half of its reply is sent.
    CUT_IN_HEADERS = enum.auto()  # The same, with only the status line.


FAULT_STATUS = {Fault.UNAUTHORIZED: 401, Fault.SERVER_ERROR: 500, Fault.UNAVAILABLE: 503, Fault.EMPTY: 200}


@dataclass
class Injection:
    fault: Fault | Reply
    path: str
    method: str | None
    times: int | None

    def matches(self, request: Request) -> bool:
        return self.times != 0 and self.path in request.path and self.method in (None, request.method)


Server = TypeVar("Server", bound="StandIn")


class StandIn:
    """Listens on a free loopback port from `start`, or within `with`. Subclasses define `handle`."""

    def __init__(self, tls: bool = False) -> None:
        self.requests: list[Request] = []
        self.lock = threading.RLock()  # Held during `handle`.
        self.stopping = threading.Event()
        self._injections: list[Injection] = []
        self._crashes: list[str] = []
        self._folder = tempfile.TemporaryDirectory(prefix="berth-stand-in-")
        self.ca_file = Path(self._folder.name, "certificate.pem")  # With `tls`, as is the fingerprint.
        self.fingerprint = ""
        self._listener = Listener(self, self._make_certificate() if tls else None)
        self.port = self._listener.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self._thread = threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True)

    def handle(self, request: Request) -> Reply:
        return Reply(404)

    def inject(self, fault: Fault | Reply, path: str = "", method: str | None = None,
               times: int | None = None) -> None:
        """Spoils, or answers, the requests whose path contains `path`: all, or the next `times`."""
        with self.lock:
            self._injections.append(Injection(fault, path, method, times))

    def heal(self) -> None:
        with self.lock:
            self._injections.clear()

    def start(self: Server) -> Server:
        self._thread.start()
        return self

    def stop(self) -> None:
        """Fails the test if `handle` ever raised. It may be called twice."""
        self.stopping.set()
        if self._thread.is_alive():
            self._listener.shutdown()
        self._listener.server_close()
        self._folder.cleanup()
        if self._crashes:
            raise AssertionError("the stand-in failed:\n" + self._crashes[0])

    def __enter__(self: Server) -> Server:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def respond(self, request: Request) -> tuple[Reply, Fault | None]:
        """The reply, and any fault in sending it."""
        with self.lock:
            self.requests.append(request)
            fault = self._take_fault(request)
            if isinstance(fault, Reply):
                return fault, None
            if fault is Fault.HANG:
                return Reply(), fault
            if fault is not None and fault in FAULT_STATUS:
                return Reply(FAULT_STATUS[fault]), None
            try:
                return self.handle(request), fault
            except Exception:
                self._crashes.append(traceback.format_exc())
                return Reply(500), None

    def _take_fault(self, request: Request) -> Fault | Reply | None:
        for injection in self._injections:
            if injection.matches(request):
                if injection.times is not None:
                    injection.times -= 1
                return injection.fault
        return None

    def _make_certificate(self) -> ssl.SSLContext:
        key = Path(self._folder.name, "key.pem")
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
             "-days", "2", "-subj", "/CN=stand-in", "-addext", "subjectAltName=IP:127.0.0.1",
             "-keyout", str(key), "-out", str(self.ca_file)], check=True, capture_output=True)
        digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(self.ca_file.read_text())).digest()
        self.fingerprint = digest.hex(":").upper()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.ca_file, key)
        return context


class Listener(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, stand_in: StandIn, tls: ssl.SSLContext | None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.stand_in = stand_in
        self.tls = tls

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        if self.tls is not None:
            # The handshake is left to the connection's own thread.
            connection = self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        return connection, address

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients that hang up or refuse the certificate are part of the tests.
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Listener

    def serve(self) -> None:
        stand_in = self.server.stand_in
        if stand_in.stopping.is_set():
            self.close_connection = True
            return
        target = urlsplit(self.path)
        reply, fault = stand_in.respond(Request(
            self.command, target.path, dict(parse_qsl(target.query, keep_blank_values=True)),
            {name.lower(): value for name, value in self.headers.items()},
            self.rfile.read(int(self.headers.get("Content-Length", "0")))))
        if fault is not None:
            self.close_connection = True
        if fault is Fault.HANG:
            stand_in.stopping.wait()
        elif fault is Fault.CUT_IN_HEADERS:
            self.wfile.write(f"HTTP/1.1 {reply.status} OK\r\n".encode())
        elif fault is not Fault.DROP:
            self.send_response(reply.status, reply.reason)
            for name, value in {"Content-Length": str(len(reply.body)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body[:len(reply.body) // 2] if fault is Fault.CUT_OFF else reply.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps quiet, since `requests` is the log."""


class Overlapping(unittest.TestSuite):
    """Runs several tests at once, for those that share nothing and mostly wait for a program."""

    def run(self, result: unittest.TestResult, debug: bool = False) -> unittest.TestResult:
        with ThreadPoolExecutor(8) as pool:
            for running in [pool.submit(case.run, result) for case in cases_of(self)]:
                running.result()
        return result


def cases_of(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases_of(test) if isinstance(test, unittest.TestSuite) else [test]


def run_overlapping() -> None:
    """In place of `unittest.main`. Fixtures of a class or a module are not set up."""
    loader = unittest.TestLoader()
    loader.suiteClass = lambda tests: Overlapping(tests)
    unittest.main(testLoader=loader)


def build_folder() -> Path:
    return Path(os.environ.get("BERTH_BUILD", Path(__file__).parents[2] / "build")).resolve()


def berth_program() -> str:
    return os.environ.get("BERTH", str(build_folder() / "berth"))


def run_berth(*args: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None,
              stdin: str = "", timeout: float = 120) -> "subprocess.CompletedProcess[str]":
    """Runs the program to its end, with `env` added to the environment."""
    return subprocess.run([berth_program(), *map(str, args)], cwd=cwd, env={**os.environ, **(env or {})},
                          input=stdin, capture_output=True, text=True, timeout=timeout, check=False)
