#!/usr/bin/python3
"""Try Berth's stated limits from both sides, under a cap on memory and processor time.

Past a limit, input must be refused with a message that names it. Exits 1 if any case ends otherwise.
Seconds are processor time, but for the API they are wall time, and MiB is the service's peak so far.
"""
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from common import parser_for, print_table
from limit_cases import Case, cases
from limit_requests import REQUESTS, running_demo

MEMORY_GIB = 4
FAULT = "**fault**"


class Row(NamedTuple):
    case: str
    outcome: str
    seconds: str
    mib: str


@contextmanager
def serving(reply: Path) -> Iterator[int]:
    """The port of a server that gives every request this gzipped answer."""
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            with suppress(ConnectionError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + reply.read_bytes())

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def judge(case: Case, status: int, said: str) -> str:
    if case.refusal is None and status in (0, 1):
        return "taken"
    if case.refusal is not None and status in (2, 3) and re.search(case.refusal, said.replace(",", "")):
        return "refused"
    return f"{FAULT}: status {status}, {' '.join(said.split())[-200:]}"


def run_case(case: Case, berth: Path, seconds: int) -> Row:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder, "reply.gz")) as port:
        for name, content in case.files().items():
            if isinstance(content, str):
                content = content.replace("PORT", str(port)).replace("HERE", folder).encode()
            Path(folder, name).write_bytes(content)
        # A child of this process would report this process's memory as its own peak.
        timed = ["time", "--quiet", "--format=%U %S %M", "--output=cost", "timeout", "--signal=KILL",
                 "--foreground", str(20 * seconds)]
        caps = ["prlimit", f"--data={MEMORY_GIB << 30}", f"--cpu={seconds}", "--core=0"]
        done = subprocess.run([*timed, *caps, str(berth), *case.command.split()], cwd=folder, text=True,
                              capture_output=True,
                              env={"PATH": "/usr/bin:/bin", "HOME": folder, "XDG_STATE_HOME": folder})
        user, system, peak_kib = map(float, Path(folder, "cost").read_text().split())
    return Row(case.name, judge(case, done.returncode, done.stdout + done.stderr), f"{user + system:.1f}",
               f"{peak_kib / 1024:.0f}")


def request_rows(berth: Path, only: str) -> Iterator[Row]:
    chosen = [request for request in REQUESTS if re.search(only, f"API: {request[0]}")]
    if not chosen:
        return
    # The cap counts the untouched stack of each connection's thread, so those are kept small.
    with running_demo(["prlimit", f"--data={MEMORY_GIB << 30}", f"--stack={2 << 20}", str(berth)]) as demo:
        for name, expected, attempt in chosen:
            began = time.perf_counter()
            reply = attempt(demo)
            outcome = reply.split()[0] if re.match(expected, reply) else f"{FAULT}: {reply[:200]}"
            yield Row(f"API: {name}", outcome, f"{time.perf_counter() - began:.1f}", f"{demo.peak_mib():.0f}")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="run the cases whose names match")
    parser.add_argument("--quick", action="store_true", help="leave out the cases that read gigabytes")
    parser.add_argument("--seconds", type=int, default=120, help="the cap on each case's processor time")
    args = parser.parse_args()
    if not args.berth.is_file():
        parser.error(f"{args.berth} does not exist; run make first")
    berth = args.berth.resolve()
    outcomes = []

    def rows() -> Iterator[Row]:
        for case in cases():
            if re.search(args.only, case.name) and not (args.quick and case.slow):
                yield run_case(case, berth, args.seconds)
        yield from request_rows(berth, args.only)

    def noted(row: Row) -> Row:
        outcomes.append(row.outcome)
        return row

    print_table(f"Limits, under a cap of {MEMORY_GIB} GiB and {args.seconds} s",
                ["Case", "Outcome", "Seconds", "MiB"], map(noted, rows()))
    return 1 if any(outcome.startswith(FAULT) for outcome in outcomes) else 0


if __name__ == "__main__":
    sys.exit(main())
