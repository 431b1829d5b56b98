"""Berth against three real libvirt daemons."""
import json
import os
import signal
import sqlite3
import subprocess
import tempfile
import time
import tomllib
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from adapter_probe import ProbeError, probe
from libvirt_rig import PATIENCE_S, Guest, Host, Rig, run, wait_until
from redfish_stand_in import RedfishStandIn
from stand_in import berth_program, build_folder, run_berth

# The guest rewrites 16 MiB many times a second, so pre-copy at this rate never ends.
TOO_SLOW = "bandwidth_mib_per_s = 8\nauto_converge = false"
rig_folder = tempfile.TemporaryDirectory(prefix="berth-")
rig = Rig(Path(rig_folder.name))


def setUpModule() -> None:
    unittest.addModuleCleanup(rig_folder.cleanup)
    unittest.addModuleCleanup(rig.stop)
    rig.start()


class LibvirtCase(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="berth-")
        self.addCleanup(folder.cleanup)
        self.addCleanup(rig.clear)
        self.folder = Path(folder.name)
        self.config = self.folder / "berth.toml"
        self.plan_file = self.folder / "plan.json"
        self.first, self.second, self.third = rig.hosts
        self.configure()

    def configure(self, libvirt: str = "", tables: str = "", unsafe: bool = True) -> None:
        """libvirt takes the rig's folder for local storage, and so has to be told that it is safe."""
        hosts = "".join(f'[[libvirt.hosts]]\nid = "{host.name}"\nuri = "{host.uri}"\n'
                        f'migration_uri = "tcp://{host.address}"\n' for host in rig.hosts)
        self.config.write_text(
            'version = 1\ncluster = "rig"\nstate = "berth.db"\n'
            f'[libvirt]\nshared_paths = ["{rig.shared}"]\nunsafe_migration = {str(unsafe).lower()}\n'
            f"{libvirt}\n{hosts}[defaults]\ncpu_overcommit = 8\n{tables}\n")

    def berth(self, *args: str | Path, status: int = 0) -> "subprocess.CompletedProcess[str]":
        result = run_berth(*args, "--config", self.config)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def snapshot(self, part: str) -> dict[str, Any]:
        return {entry["id"]: entry for entry in json.loads(self.berth("snapshot").stdout)[part]}

    def plan_drain(self, *flags: str) -> Host:
        """Plans to move the first host's one VM, and returns where to."""
        plan = self.berth("plan", "--drain", self.first.name, "--spare-hosts", "0", "--json", *flags).stdout
        self.plan_file.write_text(plan)
        (move,) = [action for action in json.loads(plan)["actions"] if action["type"] == "migrate"]
        return next(host for host in rig.hosts if host.name == move["to"])

    def apply(self, status: int = 0) -> str:
        result = self.berth("apply", self.plan_file, "--yes", status=status)
        return result.stdout + result.stderr

    def begin_apply(self) -> "subprocess.Popen[bytes]":
        with (self.folder / "apply.log").open("wb") as log:
            process = subprocess.Popen([berth_program(), "apply", self.plan_file, "--yes", "--config",
                                        self.config], stdout=log, stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def slow_post_copy(self, guest: Guest) -> None:
        """It would then last 16 seconds, which is long enough to be seen on a busy machine."""
        self.first.virsh("migrate-setspeed", "--postcopy", guest.name, "1")

    def hasten_post_copy(self, guest: Guest) -> None:
        self.first.virsh("migrate-setspeed", "--postcopy", guest.name, "10000")

    def assert_only_on(self, guest: Guest, home: Host, boots: int = 1) -> None:
        self.assertEqual([host.name for host in rig.hosts if guest.name in host.domains()], [home.name])
        self.assertIn(guest.name, home.domains("--persistent", "--state-running"))
        self.assertEqual(guest.boots_when_intact(), boots)


class InventoryTest(LibvirtCase):
    def test_a_snapshot_has_load_labels_and_what_holds_a_vm_in_place(self) -> None:
        rig.boot("web", self.first)
        self.first.virsh("metadata", "web", "urn:berth", "--key", "berth", "--live",
                         "--set", "<vm><label>shop</label></vm>")
        rig.define("spare", self.second)
        self.second.virsh("attach-disk", "spare", rig.boot_disk, "vdb", "--config")
        vms = self.snapshot("vms")
        web, spare = vms["web"], vms["spare"]
        self.assertEqual((web["host"], web["cpus"], web["memory_gib"] * 1024), ("kvm1", 1, 32))
        self.assertEqual(web["labels"], ["shop"])
        self.assertIn(f"storage:{rig.shared}", web["requires"])
        for figure in ("cpu_used", "memory_used_gib", "dirty_mib_per_s"):
            self.assertGreater(web[figure], 0, figure)
        self.assertEqual((spare["state"], spare["migratable"]), ("stopped", False))
        self.assertIn("has a local disk (vdb", spare["obstacle"])
        self.assertRegex(self.berth("doctor").stdout, r"libvirt \d.* and QEMU \d.*with write access")

    def test_snapshots_are_exported_and_replayed(self) -> None:
        rig.boot("exported", self.first)
        self.berth("snapshot")
        seen = time.time()
        wait_until(lambda: time.time() > seen + 2, "the record to span two steps")
        self.berth("export", self.folder / "trace", "--step", "1s")
        replay = run_berth("simulate", self.folder / "trace", "--policy", "best-fit", "--json")
        self.assertEqual((replay.returncode, replay.stderr), (0, ""))
        self.assertEqual([(row["policy"], row["peak_hosts"], row["breach_vm_hours"])
                          for row in json.loads(replay.stdout)["runs"]],
                         [("best-fit", 1, 0), ("actual", 1, 0)])

    def test_a_read_only_socket_is_enough_to_plan(self) -> None:
        guest = rig.boot("reader", self.first)
        self.config.write_text(self.config.read_text().replace("libvirt-sock", "libvirt-sock-ro"))
        self.plan_drain()
        self.assertIn("read-only", self.berth("doctor").stdout)
        self.assertIn("read only", self.apply(status=3))
        self.assertIn("no record", self.berth("history").stdout)
        self.assert_only_on(guest, self.first)

    def test_dead_and_hung_daemons_are_named_and_hide_no_other_host(self) -> None:
        self.configure('timeout = "5s"')
        size = self.snapshot("hosts")["kvm2"]["memory_gib"]
        self.second.kill_daemon()
        assert self.third.daemon is not None
        self.third.daemon.send_signal(signal.SIGSTOP)
        self.addCleanup(self.third.daemon.send_signal, signal.SIGCONT)
        result = self.berth("snapshot")
        hosts = json.loads(result.stdout)["hosts"]
        self.assertEqual([host.get("state", "on") for host in hosts], ["on", "failed", "failed"])
        self.assertEqual(hosts[1]["memory_gib"], size)
        self.assertIn("libvirt on kvm2: cannot connect", result.stderr)
        self.assertIn("libvirt on kvm3: gave no answer in 5s", result.stderr)

    def test_it_conforms(self) -> None:
        guest = rig.boot("conformist", self.first)
        result = subprocess.run([build_folder() / "tests/app_tests", "--gtest_filter=Conformance.*"],
                                env={**os.environ, "BERTH_CONFORMANCE_CONFIG": str(self.config)},
                                capture_output=True, text=True, timeout=4 * PATIENCE_S, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertRegex(result.stdout, r"OK \] Conformance.AMoveIsFollowed")
        self.assertRegex(result.stdout, r"OK \] Conformance.AVmIsStoppedMovedCold")
        self.assert_only_on(guest, self.first, boots=2)


class MigrationTest(LibvirtCase):
    def test_pre_copy_drains_a_host_and_keeps_autostart(self) -> None:
        guest = rig.boot("pre", self.first)
        self.first.virsh("autostart", guest.name)
        target = self.plan_drain()
        self.assertNotIn("post-copy", self.apply())
        self.assert_only_on(guest, target)
        self.assertEqual(target.domains("--autostart"), [guest.name])

    def test_hybrid_switches_to_post_copy_when_rounds_stop_shrinking(self) -> None:
        self.configure(TOO_SLOW)
        guest = rig.boot("hybrid", self.first)
        self.slow_post_copy(guest)
        target = self.plan_drain("--copy-mode", "hybrid")
        process = self.begin_apply()
        wait_until(lambda: target.state(guest.name) == "running (post-copy)", "post-copy begins")
        self.hasten_post_copy(guest)
        self.assertEqual(process.wait(PATIENCE_S), 0)
        self.assert_only_on(guest, target)

    def test_a_migration_that_overruns_is_aborted(self) -> None:
        self.configure(TOO_SLOW, '[apply]\nmigration_timeout = "2s"')
        guest = rig.boot("slow", self.first)
        target = self.plan_drain("--downtime-limit", "123ms")
        process = self.begin_apply()
        wait_until(lambda: target.launches(guest.name), "the migration begins")
        self.assertEqual(self.first.virsh("migrate-getmaxdowntime", guest.name), "123")
        self.assertEqual(process.wait(PATIENCE_S), 1)
        self.assertIn("abort", (self.folder / "apply.log").read_text())
        self.assert_only_on(guest, self.first)

    def test_a_move_outlives_berth_and_is_neither_lost_nor_repeated(self) -> None:
        self.configure(TOO_SLOW)
        guest = rig.boot("orphan", self.first)
        target = self.plan_drain()
        process = self.begin_apply()
        wait_until(lambda: target.state(guest.name) == "paused (migrating)", "the migration begins")
        process.kill()
        process.wait()
        seen = self.snapshot("vms")[guest.name]
        self.assertEqual((seen["host"], seen["moving"]), (self.first.name, True))

        process = self.begin_apply()
        wait_until(lambda: "copied" in (self.folder / "apply.log").read_text(), "Berth follows it again")
        self.first.virsh("migrate-setspeed", guest.name, "10000")
        self.assertEqual(process.wait(PATIENCE_S), 0, (self.folder / "apply.log").read_text())
        self.assert_only_on(guest, target)
        self.assertEqual([host.launches(guest.name) for host in (self.first, target)], [1, 1])

    def test_post_copy_is_resumed_after_both_berth_and_the_source_daemon_died(self) -> None:
        self.configure(TOO_SLOW)
        guest = rig.boot("broken", self.first)
        self.slow_post_copy(guest)
        target = self.plan_drain("--copy-mode", "post")
        process = self.begin_apply()
        wait_until(lambda: target.state(guest.name) == "running (post-copy)", "post-copy begins")
        process.kill()  # First, or it might resume the copy itself.
        process.wait()
        # An emulated CPU takes an interrupt under QEMU's global lock. If a page for that were still
        # missing, the target could never accept the connection that brings it.
        guest.await_tick()
        self.first.virsh("domjobabort", "--postcopy", guest.name)
        wait_until(lambda: all("post-copy failed" in host.state(guest.name) for host in (self.first, target)),
                   "both ends pause")
        self.hasten_post_copy(guest)
        self.first.kill_daemon()
        self.first.start()
        self.assertIn("broken is stalled", self.apply())
        self.assert_only_on(guest, target)
        self.assertEqual(target.launches(guest.name), 1)

    def test_a_stale_plan_is_refused(self) -> None:
        guest = rig.boot("stale", self.first)
        target = self.plan_drain()
        other = self.second if target is self.third else self.third
        self.first.virsh("migrate", "--live", "--p2p", "--persistent", "--undefinesource", "--unsafe",
                         guest.name, other.uri, f"tcp://{other.address}")
        self.assertRegex(self.apply(status=1), "the plan is stale.*is not on kvm1")
        self.assert_only_on(guest, other)
        self.assertEqual(target.launches(guest.name), 0)

    def test_libvirt_may_refuse_what_it_thinks_unsafe(self) -> None:
        self.configure(unsafe=False)
        guest = rig.boot("careful", self.first)
        self.plan_drain()
        self.assertIn("Unsafe migration", " ".join(self.apply(status=1).split()))
        self.assert_only_on(guest, self.first)

    def test_a_stopped_vm_moves_offline(self) -> None:
        guest = rig.define("asleep", self.first)
        target = self.plan_drain("--move-stopped")
        self.apply()
        self.assertEqual((self.first.domains(), target.domains("--inactive")), ([], [guest.name]))


class GuestsTest(LibvirtCase):
    """Each call is a process of its own."""

    def ask(self, verb: str, guest: Guest, *hosts: Host) -> Any:
        table = tomllib.loads(self.config.read_text())["libvirt"]
        return probe(table, verb, "libvirt", guest.name, *(host.name for host in hosts))

    def define_with(self, name: str, old: str, new: str) -> Guest:
        guest = Guest(rig, name, "qcow2", "")
        guest.definition.write_text(guest.definition.read_text().replace(old, new))
        self.first.virsh("define", guest.definition)
        return guest

    def copy_definition(self, guest: Guest, host: Host) -> None:
        guest.definition.write_text(self.first.virsh("dumpxml", "--inactive", guest.name))
        host.virsh("define", guest.definition)

    def assert_stays(self, guest: Guest, cause: str) -> None:
        with self.assertRaisesRegex(ProbeError, f"^refused: .*{cause}"):
            self.ask("move", guest, self.first, self.second)
        self.assertEqual([guest.name in host.domains() for host in rig.hosts], [True, False, False])

    def test_a_vm_that_would_vanish_or_cannot_listen_is_not_stopped(self) -> None:
        guest = rig.boot("fleeting", self.first)
        self.first.virsh("suspend", guest.name)
        self.assertRaisesRegex(ProbeError, "^refused: .*is paused", self.ask, "stop", guest, self.first)
        self.first.virsh("resume", guest.name)
        self.copy_definition(guest, self.second)
        self.assertRaisesRegex(ProbeError, "already active on kvm1", self.ask, "start", guest, self.second)
        self.first.virsh("undefine", guest.name)
        self.assertRaisesRegex(ProbeError, "^refused: .*is transient", self.ask, "stop", guest, self.first)
        self.assertEqual(guest.boots_when_intact(), 1)

    def test_a_stop_that_meets_qemu_as_it_exits_succeeds(self) -> None:
        guest = rig.boot("leaver", self.first)
        qemu = self.first.qemu_of(guest.name)
        os.kill(qemu, signal.SIGSTOP)
        with ThreadPoolExecutor(1) as pool:
            try:
                stop = pool.submit(self.ask, "stop", guest, self.first)
                wait_until(lambda: stop.done() or "occupied" in self.first.virsh("domcontrol", guest.name),
                           "the request waits for QEMU")
            finally:
                os.kill(qemu, signal.SIGKILL)
            stop.result()
        self.assertEqual(self.first.domains("--inactive"), [guest.name])

    def test_a_cold_move_is_resumed_and_keeps_variables_password_and_autostart(self) -> None:
        variables = rig.shared / "uefi.vars"
        variables.write_text("boot order")
        guest = self.define_with(
            "uefi", "</os>", f"<loader type='pflash' readonly='yes'>{rig.boot_disk}</loader>"
            f"<nvram>{variables}</nvram></os><cputune><vcpupin vcpu='0' cpuset='0'/></cputune>"
            "<devices><graphics type='vnc' passwd='sesame'/></devices>")
        self.first.virsh("autostart", guest.name)
        self.copy_definition(guest, self.second)  # As if Berth had died after defining it.
        self.assertTrue(self.ask("move", guest, self.first, self.second))
        self.assertEqual((self.first.domains(), self.second.domains("--autostart", "--all")), ([], ["uefi"]))

        self.second.virsh("autostart", "--disable", guest.name)  # As if it had died after undefining it.
        self.second.virsh("metadata", guest.name, "urn:berth:autostart", "--key", "a", "--set", "<owed/>")
        self.assertRaisesRegex(ProbeError, "^refused: .*unfinished", self.ask, "start", guest, self.second)
        self.assertTrue(self.ask("move", guest, self.first, self.second))
        self.assertEqual(self.second.domains("--autostart", "--inactive"), [guest.name])
        definition = self.second.virsh("dumpxml", "--security-info", guest.name)
        self.assertIn("sesame", definition)
        self.assertNotIn("urn:berth", definition)
        self.assertEqual(variables.read_text(), "boot order")
        self.second.virsh("undefine", "--keep-nvram", guest.name)

    def test_nothing_is_left_behind(self) -> None:
        disk = "<disk type='file'><source file='{}'/><target dev='vdb' bus='virtio'/>{}</disk></devices>"
        key = "5e" * 16
        secret = f"<encryption format='luks'><secret type='passphrase' uuid='{key}'/></encryption>"
        for name, old, new, cause in [
                ("local", "</devices>", disk.format(rig.boot_disk, ""), "has a local disk"),
                ("sealed", "</devices>", disk.format(rig.shared / "sealed", secret), "lacks the secret"),
                ("port", "</devices>", "<parallel type='dev'><source path='/dev/null'/></parallel></devices>",
                 "its host's ports"),
                ("efi", "</os>", f"<loader type='pflash' readonly='yes'>{rig.boot_disk}</loader></os>",
                 "firmware's variables")]:
            with self.subTest(name):
                self.assert_stays(self.define_with(name, old, new), cause)
                self.first.virsh("undefine", "--keep-nvram", name)
        guest = rig.define("history", self.first)
        self.first.virsh("snapshot-create-as", guest.name, "before")
        self.assert_stays(guest, "has snapshots")

    def test_a_second_name_for_the_source_is_no_target(self) -> None:
        self.config.write_text(self.config.read_text().replace(self.second.uri, self.first.uri + "&no_tty=1"))
        self.assert_stays(rig.define("twin", self.first), "is the host that twin is on")


class GuardTest(LibvirtCase):
    def setUp(self) -> None:
        super().setUp()
        self.bmc = RedfishStandIn(password="secret").start()
        self.addCleanup(self.bmc.stop)
        (self.folder / "password").write_text(self.bmc.password)
        (self.folder / "password").chmod(0o600)

    def opt_in(self, guard: str, rules: str = "") -> None:
        self.configure(tables=f'mtbf_s = 86400\n[libvirt.guard]\n{guard}\n[power.hosts.kvm1]\n'
                              f'redfish = "{self.bmc.url}"\nuser = "{self.bmc.user}"\n'
                              f'password_file = "password"\n{rules}')

    def guard(self, status: int = 0) -> str:
        report = json.loads(self.berth("guard", "--once", "--json", status=status).stdout)
        return "\n".join(report["done"] + report["problems"])

    def age_checkpoints(self) -> None:
        with closing(sqlite3.connect(self.folder / "berth.db")) as records, records:
            records.execute("UPDATE checkpoints SET asked = asked - 86400000")

    def test_vms_restart_once_and_only_when_their_host_is_confirmed_off(self) -> None:
        solver, web, eager = (rig.boot(name, self.first) for name in ("solver", "shop", "eager"))
        self.first.virsh("autostart", eager.name)
        self.opt_in('checkpoint = ["solver"]\nroll_back = ["solver"]\nrestart = ["solver", "shop", "eager"]',
                    '[[rules]]\ntype = "on_hosts"\nvms = ["solver"]\nhosts = ["kvm1", "kvm3"]\n'
                    '[[rules]]\ntype = "apart"\nvms = ["solver", "shop"]')
        self.assertIn("eager could not be restarted: it starts with its host", self.guard(status=1))

        self.first.cut_power()
        self.assertIn("kvm1 does not answer, but still has power", self.guard(status=1))
        self.assertEqual(self.second.domains() + self.third.domains(), [])

        self.bmc.power_state = "Off"
        self.assertIn("restarted solver on kvm3 from its checkpoint", self.guard(status=1))
        self.assertNotIn("restarted s", self.guard(status=1))

        self.bmc.power_state = "On"
        self.first.start()
        self.assertIn("removed the old definition of shop from kvm1", self.guard(status=1))
        self.assert_only_on(solver, self.third, boots=1)
        self.assert_only_on(web, self.second, boots=2)
        self.assert_only_on(eager, self.first, boots=2)
        self.assertEqual(self.third.virsh("snapshot-list", "--name", solver.name), "")

    def test_checkpoints_are_bounded_consistent_and_no_bar_to_migration(self) -> None:
        guest = rig.boot("batch", self.first)
        rig.boot("plain", self.second, disk_format="raw")
        self.opt_in('checkpoint = ["batch", "plain"]\nkeep = 1')
        report = self.guard(status=1)
        self.assertIn("took a checkpoint of batch", report)
        self.assertRegex(report, "plain gets no checkpoint: .*has a raw disk")
        self.assertNotIn("took", self.guard(status=1))

        target = self.plan_drain()
        self.apply()
        self.age_checkpoints()
        self.assertIn("took a checkpoint of batch", self.guard(status=1))
        image = json.loads(run("qemu-img", "info", "--force-share", "--output=json", guest.disk))
        self.assertEqual([kept["vm-state-size"] > 16 << 20 for kept in image["snapshots"]], [True])
        self.assert_only_on(guest, target)


if __name__ == "__main__":
    unittest.main()
