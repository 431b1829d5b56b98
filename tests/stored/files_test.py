"""The files that released versions wrote must still be read, and mean what they did.

A sample is never changed or made again. A format's new version adds one, and a test of its contents.
tests/app/stored_records_test.cpp reads the records themselves.
"""
import gzip
import json
import os
import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from proxmox_case import ProxmoxCase
from proxmox_cluster import Node
from redfish_stand_in import RedfishStandIn
from scale_run import ScaleRun
from stand_in import Reply, Request, StandIn, json_reply, run_berth, run_overlapping
from upgrade_hosts import UpgradeHosts

SAMPLES = Path(__file__).parent


def newer(name: str) -> str:
    text, count = re.subn(r'^(\W*version"? ?[:=] )1', r"\g<1>999", (SAMPLES / name).read_text(), count=1)
    assert count == 1, f"{name} does not begin with its version"
    return text


class Prometheus(StandIn):
    """Gives a fresh 35 as the load, and has no history."""

    def handle(self, request: Request) -> Reply:
        form = request.form()
        value = form.get("time") if "timestamp(" in form["query"] else "35"
        known = "time" in form and "load" in form["query"]
        result = [{"metric": {}, "value": [0, value]}] if known else []
        return json_reply({"status": "success", "data": {"resultType": "vector", "result": result}})


class StoredFilesTest(ProxmoxCase):
    def answer(self, *args: str | Path) -> Any:
        result = run_berth(*args, "--json", cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def assert_has(self, found: dict[str, Any], **wanted: object) -> None:
        self.assertEqual({key: found.get(key) for key in wanted}, wanted)

    def use_configuration(self) -> None:
        """The sample, with stand-ins for its servers."""
        text = (SAMPLES / "configuration-1.toml").read_text()
        for name, server in {"https://pve1.example.com:8006": self.server,
                             "http://prometheus.example.com:9090": self.enterContext(Prometheus()),
                             "https://bmc3.example.com": self.enterContext(RedfishStandIn("pw"))}.items():
            text = text.replace(name, server.url)
        self.config.write_text(text)
        shutil.copy(self.server.ca_file, self.folder / "pve-root-ca.pem")
        shutil.copy(SAMPLES / "pending-1.csv", self.folder / "pending.csv")
        (self.folder / "bmc-password").write_text("pw")
        for vmid, node in (100, "pve1"), (101, "pve2"), (102, "pve2"), (103, "pve1"):
            self.cluster.add(vmid, node)

    def use_records(self) -> Path:
        path = self.folder / "berth.db"
        path.write_bytes(gzip.decompress((SAMPLES / "database-10.db.gz").read_bytes()))
        return path

    def scale_with(self, model: str) -> tuple[Any, str]:
        """Returns a round, and the log."""
        (self.folder / "models").mkdir()
        (self.folder / "models/web.json").write_text(model)
        with ScaleRun(self.config, os.environ) as run:
            decided = run.expect("web", times=2)[-1]
            self.assertEqual(run.stop(), 0)
        return decided, run.log.read_text()

    def test_a_newer_version_is_refused_and_the_present_one_has_a_sample(self) -> None:
        def refusal(name: str, *args: str | Path, target: str = "") -> str:
            (self.folder / (target or Path(name).name)).write_text(newer(name))
            result = run_berth(*args, cwd=self.folder)
            self.assertEqual(result.returncode, 2, result.stderr)
            return result.stderr

        def refusal_of_records() -> str:
            with closing(sqlite3.connect(self.use_records())) as records:
                records.execute("PRAGMA user_version = 999")
            return self.berth("history", status=2).stderr

        self.use_configuration()
        shutil.copytree(SAMPLES / "trace-1-exported", self.folder / "trace")
        refusals: dict[str, Callable[[], str]] = {
            "snapshot-{}.json": lambda: refusal("snapshot-1.json", "capacity", "snapshot-1.json"),
            "plan-{}.json": lambda: refusal("plan-1.json", "apply", "plan-1.json", "--config", self.config),
            "configuration-{}.toml": lambda: refusal("configuration-1.toml", "history", "--config",
                                                     "configuration-1.toml"),
            "trace-{}-exported/rules.json": lambda: refusal("trace-1-exported/rules.json", "simulate",
                                                            "trace", target="trace/rules.json"),
            "scale-model-{}.json": lambda: self.scale_with(newer("scale-model-1.json"))[1],
            "database-{}.db.gz": refusal_of_records,
            "database-{}.sql.gz": refusal_of_records}
        for sample, refuse in refusals.items():
            words = " ".join(refuse().split())
            present = re.search(r"version 999\b.*? (\d+); upgrade Berth", words)
            assert present, f"{sample}: {words}"
            self.assertTrue((SAMPLES / sample.format(present[1])).exists(), sample.format(present[1]))

    def test_a_snapshot_gives_the_same_hosts_and_vms(self) -> None:
        plan = self.answer("plan", SAMPLES / "snapshot-1.json", "--drain", "pve2", "--spare-hosts", "0")
        self.assertEqual(plan["cluster"], "lab")
        hosts = {host["id"]: host["before"] for host in plan["hosts"]}
        self.assertEqual({name: (host["state"], host["vms"]) for name, host in hosts.items()},
                         {"pve1": ("maintenance", 0), "pve2": ("on", 2), "pve3": ("on", 1),
                          "pve4": ("on", 0)})
        self.assert_has(hosts["pve2"], cpus_allocated_share=8 / 32, memory_allocated_share=16 / 128,
                        cpu_used_share=2 / 32, memory_used_share=24 / 128)
        self.assertEqual({action["vm"] for action in plan["actions"] if "vm" in action}, {"101", "102"})

    def test_a_plan_is_carried_out(self) -> None:
        self.cluster.nodes["pve4"] = Node()
        self.cluster.allow_migration()
        for vmid in 101, 102:
            self.cluster.add(vmid, "pve2")
        # All but its date, since no plan may be applied for ever.
        plan = json.loads((SAMPLES / "plan-1.json").read_text()) | {"created": self.cluster.now()}
        (self.folder / "plan.json").write_text(json.dumps(plan))
        self.assertEqual([(move["vm"], move["state"]) for move in self.apply()],
                         [("101", "succeeded"), ("102", "succeeded")])
        self.assertEqual([guest.node for guest in self.cluster.guests.values()], ["pve4", "pve3"])
        self.assertEqual(self.snapshot()["hosts"]["pve2"]["state"], "maintenance")

    def test_a_configuration_sets_what_it_did(self) -> None:
        self.use_configuration()
        seen = self.snapshot()
        self.assert_has(seen["hosts"]["pve2"], cpu_overcommit=4, reserved_memory_gib=8, rack="r2",
                        link_gbps=25, watts=[90, 310])
        self.assert_has(seen["vms"]["100"], automation="advise", tenant="shop")
        self.assert_has(seen["vms"]["103"], migratable=False)
        self.assert_has(seen["rules"]["webs"], type="apart", vms=["100", "101"])
        self.assert_has(self.plan()["settings"], spare_hosts=0, hot_cpu=0.8, cooldown_s=7200, max_moves=20,
                        copy_mode="hybrid", downtime_limit_s=0.5)
        self.assertEqual([host["power"] for host in self.answer("power", "--config", self.config)["hosts"]],
                         [None, None, "on"])
        self.berth("serve", "--check")

    def test_pending_upgrades_are_scheduled(self) -> None:
        self.use_configuration()
        schedule = self.answer("upgrade", "plan", "--config", self.config)
        self.assert_has(schedule["totals"], hosts=3, upgrades=3)
        first = schedule["windows"][0]["visits"][0]
        self.assert_has(first, host="pve1", reason="has priority 3")
        self.assert_has(first["upgrades"][0], type="bios", version="2", predicted_s=1200)
        self.assert_has(first["outages"][0], vm="103", maintenance="stop-and-start")

    def test_a_scaling_model_is_taken_up_whole(self) -> None:
        self.use_configuration()
        sample = (SAMPLES / "scale-model-1.json").read_text()
        decided, log = self.scale_with(sample)
        self.assertNotIn("not used", log)
        self.assertEqual(decided["load"], 35)
        # With no history to learn from, it saves the model that it read.
        saved = json.loads((self.folder / "models/web.json").read_text())
        self.assertEqual(saved["model"], json.loads(sample)["model"])
        self.assertGreater(len(saved["model"]), 1000)

    def test_traces_are_replayed(self) -> None:
        def replay(name: str) -> tuple[Any, Any]:
            report = self.answer("simulate", SAMPLES / name, "--policy", "best-fit")
            return report["trace"], report["runs"][-1]

        trace, actual = replay("trace-1-exported")
        self.assert_has(trace, hosts=3, vms=3, begin_s=1798526407.696, finish_s=1798530007.696,
                        survivors_only=True, all_kept_on=True)
        self.assertEqual(len(trace["caveats"]), 2)
        self.assert_has(actual, policy="actual", host_hours=2, breach_vm_hours=0, out_of_memory_share=0)
        self.assertAlmostEqual(actual["energy_kwh"], (3 * 90 + 220 * 3 / 32) / 1000)

        trace, run = replay("trace-1-upgrades")
        self.assert_has(trace, hosts=4, vms=45, standing_vms=40, synthetic=True, begin_s=1740960000)
        self.assertEqual(run["upgrades_completed"] + run["upgrades_pending"], 12)
        self.assertAlmostEqual(run["mean_load"], 0.267, 2)

        trace, run = replay("trace-1-failures")
        self.assert_has(trace, hosts=4, vms=108, standing_vms=6, dated=True)
        self.assertEqual(run["host_failures"], 1)
        self.assertGreater(min(run["batch_finished"], run["web_vm_hours"]), 0)

    def test_an_upgrade_that_was_cut_short_is_finished_without_running_its_command_again(self) -> None:
        self.use_records()
        self.cluster.nodes["pve4"] = Node()
        self.cluster.permissions["/vms"]["VM.PowerMgmt"] = 1
        stopped = self.cluster.add(103, "pve1")
        stopped.status = "stopped"
        hosts = UpgradeHosts(self.folder, self.cluster.nodes)
        hosts.write("pve1", staged="2\n")
        shutil.copytree(SAMPLES / "markers-1", hosts.folder / "markers")
        (self.folder / "pending.csv").write_text("host,type,version\npve1,bios,2\npve3,bios,2\npve3,nic,7\n")
        # The visit has a gate of this name to release.
        self.configure(hosts.tables('soak = "0s"') + '[[upgrade.gates]]\nname = "ceph"\ncommand = "true"')
        self.berth("apply", "--abandon")
        self.berth("upgrade", "run", "--yes")
        self.assertEqual(set(hosts.runs().values()), {0})
        self.assertEqual((hosts.read("pve1", "version"), stopped.status), ("2\n", "running"))
        self.assertEqual(self.snapshot()["hosts"]["pve1"]["state"], "on")
        # Another version of the markers would have a folder of its own.
        self.assertEqual([folder.name for folder in (hosts.folder / "markers").iterdir()], ["v1"])


if __name__ == "__main__":
    run_overlapping()
