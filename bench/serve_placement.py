#!/usr/bin/env python3
"""Measures placement over HTTP with wrk, against the demo's simulated fleet of 10,000 hosts."""
import json
import os
import re
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import Json, parser_for, print_table

HOSTS = 10_000
CLUSTER = "/v1/clusters/frankfurt"
CONNECTIONS = 8
TARGET_RATE = 10_000
TARGET_P99_MS = 5
# How long, and how many reservations are kept. The demo looks once a minute, so the second spans a look.
RUNS = {"Reserve": (4, 0), "Reserve and release": (70, 20_000)}


def wait_for_advice(url: str) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    question = urllib.request.Request(f"{url}{CLUSTER}/placement-advice", b'{"cpus": 1, "memory_gib": 1}',
                                      {"Content-Type": "application/json"})
    for _ in range(600):
        try:
            opener.open(question).close()
            return
        except urllib.error.HTTPError:
            time.sleep(0.2)
    raise SystemExit("the demo never placed a VM")


def cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def wait_until_idle(process: int) -> None:
    """The first plans are made at start-up."""
    for _ in range(30):
        before = cpu_seconds(process)
        time.sleep(1)
        if cpu_seconds(process) - before < 0.1:
            return


@contextmanager
def demo(berth: Path) -> Iterator[tuple[str, str]]:
    """Its URL and its token."""
    command = [str(berth), "serve", "--demo", "--hosts", str(HOSTS), "--speed", "1",
               "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as service:
        try:
            found = service.stdout and re.search(r"(http://\S+)/#token=(\S+)", service.stdout.readline())
            if not found:
                raise SystemExit(f"{' '.join(command)} did not start")
            wait_for_advice(found[1])
            wait_until_idle(service.pid)
            yield found[1], found[2]
        finally:
            service.terminate()


def load(url: str, token: str, seconds: int, kept: int) -> Json:
    script = Path(__file__).with_suffix(".lua")
    printed = subprocess.run(["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}", "-s", str(script),
                              f"{url}{CLUSTER}/placements", "--", "bench", str(kept)],
                             env={**os.environ, "BERTH_TOKEN": token}, capture_output=True, text=True,
                             check=True).stdout
    result: Json = json.loads(printed.splitlines()[-1])
    return result


def row(berth: Path, name: str) -> list[str]:
    with demo(berth) as (url, token):
        result = load(url, token, *RUNS[name])
    rate = result["placed"] / result["seconds"]
    met = rate >= TARGET_RATE and result["p99_ms"] < TARGET_P99_MS and result["failed"] == 0
    return [name, f"{rate:,.0f}", f"{result['requests'] / result['seconds']:,.0f}",
            *(f"{result[key]:.2f} ms" for key in ("p50_ms", "p99_ms", "most_ms")),
            f"{result['failed']:,}", "met" if met else "missed"]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--quick", action="store_true", help="only the first run, of a few seconds")
    args = parser.parse_args()
    print_table(f"Placement over HTTP on {HOSTS:,} simulated hosts, with {CONNECTIONS} connections",
                ["Run", "Placements/s", "Requests/s", "Median", "99th percentile", "Slowest", "Failed",
                 "Target"],
                (row(args.berth, name) for name in list(RUNS)[:1 if args.quick else None]))


if __name__ == "__main__":
    main()
