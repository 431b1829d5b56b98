"""`berth export` and then `berth simulate`, on the Proxmox stand-in."""
import csv
import json
import sqlite3
import unittest
from contextlib import closing

from proxmox_case import ProxmoxCase
from proxmox_schema import Json
from stand_in import run_berth


class Export(ProxmoxCase):
    def setUp(self) -> None:
        super().setUp()
        self.trace = self.folder / "trace"
        for vmid, node in ((100, "pve1"), (101, "pve2"), (102, "pve3")):
            self.cluster.add(vmid, node)
        self.configure('[[rules]]\ntype = "apart"\nvms = [100, 101]')

    def snapshot_and_wait(self, minutes: int) -> None:
        """Ages the records, rather than wait."""
        self.berth("snapshot")
        seen = ["seen_first", "seen_last", "seen_until"]
        times = {"watches": ["first_look", "last_look"], "host_sightings": seen,
                 "vm_sightings": [*seen, "previous_look"]}
        with closing(sqlite3.connect(self.folder / "berth.db")) as records, records:
            for table, columns in times.items():
                changes = ", ".join(f"{column} = {column} - {minutes * 60_000}" for column in columns)
                records.execute(f"UPDATE {table} SET {changes}")

    def simulate(self, *args: str) -> str:
        result = run_berth("simulate", self.trace, "--policy", "best-fit", "--move-budget", "100000%", *args)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return " ".join(result.stdout.split())

    def test_snapshots_build_a_history_whose_rules_and_baseline_the_replay_uses(self) -> None:
        self.cluster.add(103, "pve3")
        self.snapshot_and_wait(20)
        del self.cluster.guests[103]
        self.snapshot_and_wait(20)
        summary = json.loads(self.berth("export", self.trace, "--json").stdout)
        self.assertEqual([summary[key] for key in ("vms", "ended", "rules", "survivors_only")],
                         [4, 1, 1, False])
        with open(self.trace / "vms.csv", newline="") as file:
            self.assertEqual([row["id"] for row in csv.DictReader(file) if row["end"]], ["103"])

        runs: list[Json] = json.loads(self.simulate("--json"))["runs"]
        policy, actual = runs
        self.assertEqual((actual["policy"], actual["record_placed_share"]), ("actual", 1))
        self.assertAlmostEqual(actual["mean_hosts"], 3)
        self.assertTrue(2 <= policy["mean_hosts"] < 3, policy)
        self.assertEqual((policy["breach_vm_hours"], actual["breach_vm_hours"]), (0, 0))
        self.assertIn("Savings are against what the fleet really used", self.simulate())
        self.assertIn("Every host is marked keep_on", self.simulate())

        self.berth("export", self.trace, status=2)
        self.assertIn("--force", self.warnings)
        self.assertIn("later than --from", " ".join(
            self.berth("export", self.trace, "--force", "--from", "7d", status=1).stdout.split()))

    def test_a_backup_or_a_silent_node_leaves_the_past_alone(self) -> None:
        def needs() -> list[tuple[str, str]]:
            self.berth("export", self.trace, "--force")
            with open(self.trace / "vms.csv", newline="") as file:
                return [(row.get("migratable", "true"), row["requires"]) for row in csv.DictReader(file)]

        self.snapshot_and_wait(20)
        before = needs()
        self.assertEqual({movable for movable, _ in before}, {"true"})
        self.cluster.guests[100].lock = "backup"
        self.cluster.nodes["pve3"].online = False
        self.assertEqual(set(self.obstacles()), {100, 102})
        self.assertEqual(needs(), before)

    def test_a_first_run_offers_survivors_and_labels_them(self) -> None:
        self.assertIn("--survivors", self.berth("export", self.trace, status=1).stdout)
        self.assertFalse(self.trace.exists())
        summary = self.berth("export", self.trace, "--survivors", "--from", "1h").stdout
        self.assertIn("survivors only", summary)
        self.assertTrue((self.trace / "cpu.csv").exists())
        self.assertIn("is not the whole history", self.simulate())

    def test_a_failure_writes_nothing(self) -> None:
        self.snapshot_and_wait(20)
        self.berth("export", self.trace, "--step", "0", status=2)
        self.berth("export", self.trace, "--from", "yesterday", status=2)
        (self.folder / "berth.db").write_text("Not a database. " * 20)
        self.berth("export", self.trace, status=2)
        self.assertRegex(self.warnings, "cannot use the state file.*berth.db.*set `state` in berth.toml")
        (self.folder / "berth.db").unlink()
        (self.folder / "token").write_text("wrong\n")
        self.berth("export", self.trace, status=3)
        self.assertFalse(self.trace.exists())


if __name__ == "__main__":
    unittest.main()
