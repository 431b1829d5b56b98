"""Keeps Berth's threads busy at the same time. ThreadSanitizer makes a process that raced exit with 66."""
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from served import DEMO, Served

BASE = "/v1/clusters/frankfurt"
LOAD_SECONDS = 30
VM = {"cpus": 1, "memory_gib": 1}
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def read_everything(served: Served) -> None:
    fleet = served.send("GET", f"{BASE}/fleet").body
    names = {"{cluster}": "frankfurt", "{host}": fleet["hosts"][0]["id"], "{id}": "1"}
    for path, methods in served.document()["paths"].items():
        for name, value in names.items():
            path = path.replace(name, value)
        if "get" in methods:
            assert served.send("GET", path).status != 500, path


def place_and_release(served: Served) -> None:
    served.send("POST", f"{BASE}/placement-advice", VM)
    reply = served.send("POST", f"{BASE}/placements", VM)
    if reply.status < 300:
        served.send("DELETE", f"{BASE}/placements/{reply.body['reservation']['id']}")


def approve_and_pause(served: Served) -> None:
    for plan in served.send("GET", "/v1/plans?open=true").body["plans"]:
        served.send("POST", f"/v1/plans/{plan['id']}/approve")
    time.sleep(2)
    for paused in (True, False):
        assert served.send("PUT", "/v1/pause", {"paused": paused}).status < 300


class LoadTest(unittest.TestCase):
    def berth(self, *words: object) -> None:
        done = subprocess.run([os.environ["BERTH"], *map(str, words)], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_demo_serves_many_clients_while_it_acts(self) -> None:
        clients = [read_everything, place_and_release] * 2 + [approve_and_pause]
        with Served(*DEMO, "--hosts", 8) as served, ThreadPoolExecutor(len(clients)) as pool:
            first = served.pending_plan("moves", "frankfurt")["id"]
            deadline = time.monotonic() + LOAD_SECONDS

            def keep_asking(client: Callable[[Served], None]) -> None:
                while time.monotonic() < deadline:
                    client(served)
                    time.sleep(0.02)

            list(pool.map(keep_asking, clients))
            self.assertNotEqual(served.get(f"/v1/plans/{first}")["state"], "pending")

    def test_policies_are_replayed_and_tuned_side_by_side(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for scenario, hosts, days in [("churn", 8, 16), ("combined", 6, 1)]:
                trace = Path(folder, scenario)
                self.berth("generate", trace, "--scenario", scenario, "--hosts", hosts, "--days", days)
                self.berth("simulate", trace, "--policy", "all", "--threads", 4)
            self.berth("tune", Path(folder, "churn"), "--rounds", 1, "--effort", 1, "--threads", 4)

    def test_models_are_trained_side_by_side(self) -> None:
        self.berth("upgrade", "replay", "--hosts", 12, "--weeks", 1)
        with tempfile.TemporaryDirectory() as folder:
            series = Path(folder, "series.csv")
            series.write_text("".join((EXAMPLES / "web-requests.csv").read_text().splitlines(True)[:200]))
            self.berth("forecast", series, "--backtest", "2h")
            self.berth("scale", "replay", series, "--capacity", 100)


if __name__ == "__main__":
    unittest.main()
