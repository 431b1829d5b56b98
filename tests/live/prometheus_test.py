"""Reads a real Prometheus, back-filled with series as the usual exporters write them."""
import csv
import json
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from adapter_probe import ProbeError, probe
from proxmox_case import ProxmoxCase
from stand_in import run_berth

MINUTE = 60
HOUR = 3600
MIB = 2**20
NOW = int(time.time()) // HOUR * HOUR
START = NOW - 12_000 * MINUTE
END = int(time.time()) + HOUR  # So that series stay fresh however slowly the tests run.
GAP = range(NOW - 10 * HOUR, NOW - 9 * HOUR)
MOVED = NOW - 5 * HOUR
WENT_STALE = NOW - 2 * HOUR


def host_load(moment: int) -> float:
    return 0.05 + moment // HOUR % 8 / 10


def series(name: str, value: Callable[[int], float], moments: Iterable[int] | None = None) -> Iterator[str]:
    for moment in range(NOW - 24 * HOUR, END, MINUTE) if moments is None else moments:
        yield f"{name} {value(moment)} {moment}\n"


def history() -> Iterator[str]:
    whole = range(START, END, MINUTE)
    until_stale = range(NOW - 24 * HOUR, WENT_STALE, MINUTE)
    with_gap = [moment for moment in range(NOW - 24 * HOUR, END, MINUTE) if moment not in GAP]
    for copy in "abcd":
        yield from series(f'minutes{{copy="{copy}"}}', lambda moment: (moment - START) / MINUTE, whole)

    for labels, ratio, moments in (('id="qemu/100",cluster="lab"', 0.25, whole),
                                   ('id="lxc/101",cluster="lab"', 0.5, with_gap),
                                   ('id="qemu/102",cluster="lab"', 0.1, until_stale),
                                   ('id="qemu/100",cluster="other"', 0.9, None)):
        yield from series(f"pve_cpu_usage_ratio{{{labels}}}", lambda _: ratio, moments)
        yield from series(f"pve_cpu_usage_limit{{{labels}}}", lambda _: 4, moments)
        yield from series(f"pve_memory_usage_bytes{{{labels}}}", lambda _: 512 * MIB, moments)
    yield from series('pve_cpu_usage_ratio{id="node/pve1",cluster="lab"}', host_load)
    yield from series('node_watts{host="pve1.example.org:9290"}',
                      lambda moment: 100 + 200 * host_load(moment))
    yield from series('sensor_state{host="pve1",name="Fan 1"}', lambda _: 0)
    yield from series('sensor_state{host="pve2",name="PSU 2"}', lambda _: 2)
    yield from series('sensor_state{host="pve3",name="Fan 3"}', lambda _: 2, until_stale)

    # Both hosts report the domain for an hour around its migration.
    for host, span in (("a", range(NOW - 24 * HOUR, MOVED + HOUR, MINUTE)),
                       ("b", range(MOVED, END, MINUTE))):
        labels = f'domain="mail",instance="{host}:9177"'
        yield from series(f"libvirt_domain_info_cpu_time_seconds_total{{{labels}}}",
                          lambda moment: 1.5 * (moment - span[0]), span)
        yield from series(f"libvirt_domain_memory_stats_rss_bytes{{{labels}}}", lambda _: 256 * MIB, span)
        yield from series(f'libvirt_domain_openstack_info{{{labels},instance_id="5e1f"}}', lambda _: 1, span)
    yield "# EOF\n"


def is_ready(url: str) -> bool:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/-/ready", timeout=5):
            return True
    except OSError:
        return False


class PrometheusTest(ProxmoxCase):
    url: str

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="berth-prometheus-")))
        (folder / "history.txt").write_text("".join(history()))
        (folder / "prometheus.yml").write_text("scrape_configs: []\n")
        subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", "--quiet",
                        "--max-block-duration=1000h", "history.txt", "data"], cwd=folder, check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        cls.url = f"http://{address}"
        server = cls.enterClassContext(subprocess.Popen(
            ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=error",
             "--query.max-samples=40000", f"--web.listen-address={address}"], cwd=folder))
        cls.addClassCleanup(server.kill)
        deadline = time.monotonic() + 90
        while not is_ready(cls.url):
            assert server.poll() is None and time.monotonic() < deadline, "Prometheus did not start"
            time.sleep(0.1)

    def load(self, vms: dict[str, str], start: int, step: int = 300, **settings: str) -> Any:
        """Samples of time, thousandths of a cpu and MiB, up to NOW. `vms` gives each id's name."""
        snapshot = self.folder / "snapshot.json"
        snapshot.write_text(json.dumps({
            "hosts": [{"id": "a", "cpus": 16, "memory_gib": 64}],
            "vms": [{"id": vm, "name": name, "host": "a", "cpus": 4, "memory_gib": 1}
                    for vm, name in vms.items()]}))
        return probe({"url": self.url, **settings}, "load", snapshot, start, NOW, step)

    def test_joins_a_range_that_is_too_long_or_too_heavy_for_one_query(self) -> None:
        expected = [[START + index * MINUTE, index] for index in range(12_001)]
        for query, count in (('minutes{copy="a"}', 1), ("minutes", 4)):
            result = probe({"url": self.url}, "range", query, START, NOW, MINUTE)
            self.assertEqual(len(result["series"]), count)
            self.assertTrue(all(found["points"] == expected for found in result["series"]))

    def test_takes_scalars_and_leaves_out_nan_and_infinity(self) -> None:
        table = {"url": self.url}
        self.assertEqual(probe(table, "instant", "2 + 2", NOW)["series"],
                         [{"labels": {}, "points": [[NOW, 4]]}])
        for query in ("minutes / 0", "-minutes / 0", "minutes * 0 / 0"):
            self.assertEqual(probe(table, "instant", query, NOW)["series"], [])

    def test_a_bad_query_is_refused_in_the_servers_words(self) -> None:
        with self.assertRaisesRegex(ProbeError, "^refused.*parse error"):
            probe({"url": self.url}, "instant", "rate(", NOW)

    def test_proxmox_history_is_whole_and_keeps_its_gaps(self) -> None:
        load = self.load({"100": "web", "101": "db"}, START, MINUTE, preset="proxmox", filter='cluster="lab"',
                         shortest_step="1m")
        self.assertEqual(set(load), {"100", "101", "102"})
        minutes = range(START + MINUTE, NOW + 1, MINUTE)
        self.assertTrue(load["100"] == [[moment, 1000, 512] for moment in minutes])
        self.assertEqual({cpu for _, cpu, _ in load["101"]}, {2000})
        self.assertEqual([moment for moment, _, _ in load["101"] if GAP.start < moment < GAP.stop], [])
        self.assertLessEqual(load["102"][-1][0], WENT_STALE)

    def test_a_migration_does_not_double_the_load(self) -> None:
        expected = [[moment, 1500, 256] for moment in range(NOW - 8 * HOUR + 300, NOW + 1, 300)]
        self.assertEqual(self.load({"7": "mail"}, NOW - 8 * HOUR, step=1, preset="libvirt"), {"7": expected})
        self.assertEqual(self.load({"5e1f": "web"}, NOW - 8 * HOUR, preset="openstack"), {"5e1f": expected})

    def test_a_name_counts_only_if_it_is_unique_and_no_id(self) -> None:
        self.assertEqual(self.load({"7": "mail", "8": "mail"}, NOW - HOUR, preset="libvirt"), {})
        self.assertEqual(set(self.load({"7": "mail", "mail": "x"}, NOW - HOUR, preset="libvirt")), {"mail"})

    def test_memory_without_cpu_leaves_cpu_unknown(self) -> None:
        only_now = f'label_replace(vector(time()) == {NOW}, "domain", "mail", "", "") * 0 + 2'
        load = self.load({"7": "mail"}, NOW - 600, preset="libvirt", cpu_query=only_now)
        self.assertEqual(load, {"7": [[NOW - 300, None, 256], [NOW, 2000, 256]]})

    def use_prometheus(self) -> None:
        self.configure(f'''[prometheus]
            url = "{self.url}"
            preset = "proxmox"
            filter = 'cluster="lab"'
            host_watts_query = "avg_over_time(node_watts[$step])"
            host_fault_query = "sensor_state"''')
        for vmid in (100, 101, 102):
            self.cluster.add(vmid)

    def test_its_load_replaces_the_platforms_unless_it_is_stale(self) -> None:
        self.use_prometheus()
        self.cluster.guests[102].listed = {"cpu": 0.75}
        vms = self.snapshot()["vms"]
        self.assertEqual([vms[vmid]["cpu_used"] for vmid in ("100", "101", "102")], [1, 2, 3])
        self.assertIn("102 (guest102)", self.warnings)

    def test_its_load_is_exported_and_replayed(self) -> None:
        self.use_prometheus()
        trace = self.folder / "trace"
        summary = json.loads(self.berth("export", trace, "--survivors", "--from", "12h", "--json").stdout)
        self.assertEqual((summary["vms"], summary["step_s"]), (3, 300))
        self.assertIn("Gaps in the load history", " ".join(summary["caveats"]))
        with open(trace / "cpu.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertGreater(len(rows), 140)
        self.assertEqual({(row["100"], row["101"], row["102"]) for row in rows}, {("25", "50", "10")})

        replay = run_berth("simulate", trace, "--policy", "best-fit", "--json")
        self.assertEqual(replay.returncode, 0, replay.stderr)
        policy, actual = json.loads(replay.stdout)["runs"]
        cpus = sum(host["cpus"] for host in self.snapshot()["hosts"].values())
        self.assertAlmostEqual(actual["mean_load"], (1 + 2 + 0.4) / cpus)
        self.assertAlmostEqual(policy["mean_load"], actual["mean_load"])

    def test_gives_hosts_their_curves_and_faults(self) -> None:
        self.use_prometheus()
        first, second, third = json.loads(self.berth("power", "--json").stdout)["hosts"]
        self.assertEqual((first["curve"]["source"], first["curve"]["watts"]),
                         ("fitted", list(range(100, 301, 20))))
        self.assertTrue(100 < first["watts"] < 300)
        self.assertEqual([host["degraded"] for host in (first, second, third)],
                         [None, "Prometheus reports PSU 2", None])

    def test_doctor_names_what_has_no_recent_value(self) -> None:
        self.use_prometheus()
        report = " ".join(self.berth("doctor").stdout.split())
        self.assertIn("no recent value for 1 of 3: 102", report)
        self.assertIn("no recent value for 2 of 3: pve2 and pve3", report)


if __name__ == "__main__":
    unittest.main()
