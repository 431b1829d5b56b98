"""Tries the API's limits on a demo that it starts, at their defaults."""
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

KIB = 1 << 10
CLOSED = "closed"


@dataclass(frozen=True)
class Demo:
    process: int
    port: int

    def connect(self, source: int = 1) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), 30, (f"127.0.0.{source}", 0))

    def ask(self, request: str, source: int = 1) -> str:
        with self.connect(source) as link:
            return answer(link, request)

    def threads(self) -> int:
        return len(list(Path(f"/proc/{self.process}/task").iterdir()))

    def peak_mib(self) -> float:
        return int(Path(f"/proc/{self.process}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def running_demo(capped_berth: list[str]) -> Iterator[Demo]:
    words = ["serve", "--demo", "--warm-up", "0", "--speed", "1", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(capped_berth + words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as child:
        try:
            port = re.search(r":(\d+)/", child.stdout.readline() if child.stdout else "")
            if not port:
                raise SystemExit("berth serve --demo did not start")
            demo = Demo(child.pid, int(port[1]))
            while not demo.ask(get("/readyz")).startswith("200"):
                time.sleep(0.1)
            yield demo
        finally:
            child.terminate()


def get(path: str = "/healthz", more: str = "") -> str:
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{more}\r\n"


def post(body: str, chunked: bool = False) -> str:
    head = ("POST /v1/clusters/frankfurt/placement-advice HTTP/1.1\r\nHost: localhost\r\n"
            "Connection: close\r\nContent-Type: application/json\r\n")
    if chunked:
        return f"{head}Transfer-Encoding: chunked\r\n\r\n{len(body):x}\r\n{body}\r\n0\r\n\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n{body}"


def answer(link: socket.socket, request: str) -> str:
    """The status and the body, or CLOSED."""
    reply = b""
    with suppress(ConnectionError):
        link.sendall(request.encode())
    with suppress(ConnectionError):
        while part := link.recv(64 * KIB):
            reply += part
    head, _, body = reply.decode().partition("\r\n\r\n")
    return f"{head.split()[1]} {body.strip()}" if reply else CLOSED


def after_connections(demo: Demo, count: int, addresses: int) -> str:
    threads = demo.threads()
    with ExitStack() as held:
        for number in range(count):
            held.enter_context(demo.connect(10 + number % addresses))
        reply = demo.ask(get(), source=10)
    # Each connection has a thread, and counts until that has ended.
    while demo.threads() > threads + 2:
        time.sleep(0.1)
    return reply


def dribble(demo: Demo) -> str:
    with demo.connect() as link, suppress(ConnectionError):
        for letter in get():
            link.sendall(letter.encode())
            time.sleep(0.5)
        return answer(link, "")
    return CLOSED


def burst(demo: Demo, request: str, count: int, source: int) -> str:
    """They go ahead on one connection, so that this program's speed does not count."""
    replies = demo.ask(request.replace("Connection: close\r\n", "") * (count - 1) + request, source)
    return "429" if "HTTP/1.1 429" in replies else replies


WRONG_TOKEN = "Authorization: Bearer wrong\r\n"
VM = '{"cpus": 1, "memory_gib": 1}'
# A name, what the outcome must begin with as a regular expression, and the attempt.
REQUESTS: list[tuple[str, str, Callable[[Demo], str]]] = [
    ("a body of 256 KiB", "200", lambda demo: demo.ask(post(VM.ljust(256 * KIB)))),
    ("one byte more", "413.*262144", lambda demo: demo.ask(post(VM.ljust(256 * KIB + 1)))),
    ("the same in chunks", "413.*262144", lambda demo: demo.ask(post(VM.ljust(256 * KIB + 1), chunked=True))),
    ("200,000 levels", "400.*32 levels", lambda demo: demo.ask(post("[" * 200_000))),
    ("15 KiB of headers", "200", lambda demo: demo.ask(get(more=f"X: {'x' * 15 * KIB}\r\n"))),
    ("17 KiB of headers", "431.*16384", lambda demo: demo.ask(get(more=f"X: {'x' * 17 * KIB}\r\n"))),
    ("a URL of 1 MiB", "414|431", lambda demo: demo.ask(get("/" + "x" * KIB * KIB))),
    ("the 128th connection from an address", "200", lambda demo: after_connections(demo, 127, 1)),
    ("the 129th", CLOSED, lambda demo: after_connections(demo, 128, 1)),
    ("the 512th connection in all", "200", lambda demo: after_connections(demo, 511, 8)),
    ("the 513th", CLOSED, lambda demo: after_connections(demo, 512, 8)),
    ("a request at two bytes a second", CLOSED, dribble),
    ("400 requests at once", "200", lambda demo: burst(demo, get("/v1/plans"), 400, source=2)),
    ("1,000 requests at once", "429", lambda demo: burst(demo, get("/v1/plans"), 1000, source=3)),
    ("10 wrong tokens", "401", lambda demo: burst(demo, get("/v1/plans", WRONG_TOKEN), 10, source=4)),
    ("11 wrong tokens", "429", lambda demo: burst(demo, get("/v1/plans", WRONG_TOKEN), 11, source=5)),
]
