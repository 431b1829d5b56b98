"""An upgrade rolled across three real libvirt daemons with guests running. The firmware is a stand-in."""
import json
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from libvirt_rig import Guest, Host, Rig, wait_until
from stand_in import berth_program, run_berth
from upgrade_hosts import UpgradeHosts

rig_folder = tempfile.TemporaryDirectory(prefix="berth-")
rig = Rig(Path(rig_folder.name))


def setUpModule() -> None:
    unittest.addModuleCleanup(rig_folder.cleanup)
    unittest.addModuleCleanup(rig.stop)
    rig.start()


class RollingUpgradeTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="berth-")))
        self.config = self.folder / "berth.toml"
        self.hosts = UpgradeHosts(self.folder, (host.name for host in rig.hosts))
        listed = "".join(f'[[libvirt.hosts]]\nid = "{host.name}"\nuri = "{host.uri}"\n'
                         f'migration_uri = "tcp://{host.address}"\n' for host in rig.hosts)
        self.config.write_text(
            'version = 1\ncluster = "rig"\nstate = "berth.db"\n'
            f'[libvirt]\nshared_paths = ["{rig.shared}"]\nunsafe_migration = true\n{listed}'
            '[defaults]\ncpu_overcommit = 8\n'
            '[vms.dongle]\nmigratable = false\nmaintenance = "stop-and-start"\n'
            '[vms.legacy]\nmigratable = false\nmaintenance = "cold-migrate"\n'
            + self.hosts.tables(upgrade='soak = "200ms"', run="max_failures = 2"))
        # The priorities fix the order, so that the test knows whose turn it is.
        (self.folder / "pending.csv").write_text(
            "host,type,version,priority\nkvm1,bios,2,3\nkvm2,bios,2,2\nkvm3,bios,2,1\n")

    def berth(self, *args: str, status: int = 0) -> str:
        result = run_berth(*args, "--config", self.config)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout if "--json" in args else " ".join((result.stdout + result.stderr).split())

    def status(self, status: int) -> Any:
        return json.loads(self.berth("upgrade", "status", "--json", status=status))

    def closed(self) -> list[str]:
        hosts = json.loads(run_berth("snapshot", "--config", self.config).stdout)["hosts"]
        return [host["id"] for host in hosts if host.get("state") == "maintenance"]

    def run_until_command_runs(self, host: Host) -> "subprocess.Popen[bytes]":
        self.hosts.write(host.name, hold="")
        with (self.folder / "run.log").open("ab") as log:
            process = subprocess.Popen([berth_program(), "upgrade", "run", "--yes", "--config", self.config],
                                       stdout=log, stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        wait_until(lambda: self.hosts.runs()[host.name] or process.poll() is not None, "its command runs")
        self.assertIsNone(process.poll(), (self.folder / "run.log").read_text())
        self.assertEqual(host.domains("--state-running", "--state-paused"), [])
        return process

    def assert_runs_once(self, guest: Guest, boots: int) -> None:
        self.assertEqual(sum(guest.name in host.domains("--state-running") for host in rig.hosts), 1)
        self.assertEqual(guest.boots_when_intact(), boots)

    def test_it_rolls_through_a_kill_a_failing_command_and_a_failing_gate(self) -> None:
        first, _, third = rig.hosts
        with ThreadPoolExecutor() as pool:
            web, dongle, legacy = pool.map(rig.boot, ["web", "dongle", "legacy"], [first, first, third])

        # Berth is killed while the canary's command runs, which goes on without it.
        process = self.run_until_command_runs(first)
        process.kill()
        process.wait()
        self.assertEqual(first.domains(), ["dongle"])
        self.assertIn("in the middle of an upgrade", self.berth("host", "open", "kvm1", status=1))
        self.hosts.remove("kvm1", "hold")
        wait_until(lambda: self.hosts.read("kvm1", "staged"), "the command has ended")

        # The next run finishes that visit. Then kvm2's command fails, which uses up the cap.
        self.hosts.write("kvm2", broken="")
        output = self.berth("upgrade", "run", "--yes", status=1)
        self.assertIn("kvm2: marked for repair: bios 2 ended with status 7: the flash chip is locked", output)
        self.assertEqual(self.hosts.runs(), {"kvm1": 1, "kvm2": 1, "kvm3": 0})
        status = self.status(1)
        self.assertEqual((status["in_repair"], status["halted"]), (["kvm2"], None))
        self.assertEqual(self.closed(), ["kvm2"])

        # Mended, it is upgraded. kvm3 then fails its gate, which uses up the failure budget.
        self.hosts.remove("kvm2", "broken")
        self.berth("upgrade", "clear", "kvm2")
        self.hosts.write("kvm3", frail="")
        self.berth("upgrade", "run", "--yes", status=1)
        self.assertRegex(self.status(1)["halted"], "2 hosts failed.*kvm3.*sensors objects.*fan 2 has stopped")
        self.assertEqual(self.closed(), ["kvm3"])

        self.hosts.write("kvm3", health="0")
        self.berth("upgrade", "clear", "kvm3")
        self.assertIn("halted", self.berth("upgrade", "run", "--yes", status=1))
        self.berth("upgrade", "resume")
        self.berth("upgrade", "run", "--yes")
        self.assertEqual(self.hosts.versions(), {"2"})
        self.assertEqual(self.hosts.runs(), {"kvm1": 1, "kvm2": 2, "kvm3": 1})
        self.assertEqual(self.closed(), [])
        self.assertIn("dongle", first.domains("--state-running"))
        self.assertEqual(third.domains(), [])
        for guest, boots in (web, 1), (dongle, 2), (legacy, 2):
            self.assert_runs_once(guest, boots)
        visits = json.loads(self.berth("history", "--json"))["visits"]
        self.assertEqual([(visit["host"], visit["outcome"]) for visit in visits],
                         [("kvm1", "upgraded"), ("kvm2", "failed"), ("kvm2", "upgraded"), ("kvm3", "failed")])


if __name__ == "__main__":
    unittest.main()
