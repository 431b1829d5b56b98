"""berth upgrade run and inventory with real shells, on the Proxmox stand-in."""
import datetime
import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

from proxmox_case import ProxmoxCase
from served import Served, until
from stand_in import berth_program, run_overlapping
from upgrade_hosts import UpgradeHosts

EXAMPLES = Path(__file__).parents[2] / "examples/upgrade"

# Its replies have the shapes of Ceph 16's.
CEPH = """#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >>ceph.calls
case $* in
status*) cat ceph.status ;;
"node ls"*) echo '{"mon":{"pve1":["a"]},"osd":{"pve1":[0,3],"pve2":[1],"stor9":[2]},"mgr":{}}' ;;
"osd dump"*) echo '{"flags_set":['"$(cat ceph.flag)"'"sortbitwise"],"osds":[{"osd":0,"up":1,"in":1}]}' ;;
"osd set noout") echo '"noout",' >ceph.flag ;;
"osd unset noout") : >ceph.flag ;;
*ok-to-stop*) [ ! -e ceph.busy ] || { echo "Error EBUSY: unsafe to stop osd(s)" >&2; exit 16; } ;;
*) exit 22 ;;
esac
"""


class UpgradeCase(ProxmoxCase):
    def setUp(self) -> None:
        super().setUp()
        self.hosts = UpgradeHosts(self.folder, self.cluster.nodes)
        self.pending = self.folder / "pending.csv"
        self.pending.write_text("host,type,version\npve1,bios,2\n")
        self.set_up()

    def set_up(self, rest: str = "", upgrade: str = "", run: str = "", **commands: str) -> None:
        self.configure(self.hosts.tables(f'soak = "0s"\n{upgrade}', run, **commands) + rest)

    def upgrade(self, *flags: str, status: int = 0) -> Any:
        return json.loads(self.berth("upgrade", "run", "--yes", "--json", *flags, status=status).stdout)

    def run_until_command_runs(self) -> "subprocess.Popen[str]":
        self.hosts.write("pve1", hold="")
        process = self.enterContext(subprocess.Popen(
            [berth_program(), "upgrade", "run", "--yes", "--config", str(self.config)],
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True))
        self.addCleanup(process.kill)
        self.wait_for(lambda: self.hosts.runs()["pve1"] or process.poll() is not None)
        return process


class RunTest(UpgradeCase):
    def test_a_stale_list_downgrades_a_host_only_on_request(self) -> None:
        self.hosts.write("pve1", version="2.10\n")
        self.pending.write_text("host,type,version\npve1,bios,2.9\n")
        self.upgrade()
        self.assertIn("--allow-downgrade", self.warnings)
        before = self.berth("history", "--json").stdout
        self.berth("upgrade", "run", "--allow-downgrade", status=1)
        self.assertEqual(self.berth("history", "--json").stdout, before)
        self.assertEqual(self.hosts.runs()["pve1"], 0)
        self.upgrade("--allow-downgrade")
        self.assertEqual(self.hosts.read("pve1", "version"), "2.9\n")

    def test_a_version_stays_text_through_the_remote_shell(self) -> None:
        version = "2'; touch a; $(touch b) `touch c` \"\\ *"
        self.pending.write_text('host,type,version\npve1,bios,"' + version.replace('"', '""') + '"\n')
        [visit] = self.upgrade()["visits"]
        self.assertEqual(self.hosts.read("pve1", "version"), version + "\n")
        self.assertEqual([path for path in self.folder.rglob("[abc]")], [])
        self.assertGreater(visit["upgrades"][0]["duration_s"], 0)
        self.assertIn("bios 2'; touch a", self.berth("history", "pve1").stdout)
        self.assertEqual(self.upgrade()["visits"], [])

    def test_nothing_is_done_unasked_or_outside_a_window(self) -> None:
        self.assertIn("First window", self.berth("upgrade", "run", status=1).stdout)
        self.assertIn("add --yes", self.warnings)
        later = datetime.date.today() + datetime.timedelta(days=10)
        self.config.write_text(self.config.read_text().replace("Mon-Sun", str(later)))
        self.assertIn(f"waits until {later} 00:00 UTC", self.upgrade(status=1)["stopped"])
        self.assertEqual(self.hosts.read("pve1", "runs"), "")

    def test_interrupts_kill_no_command_and_the_next_run_repeats_none(self) -> None:
        process = self.run_until_command_runs()
        os.killpg(process.pid, signal.SIGINT)
        assert process.stderr is not None
        self.assertTrue(any("stopping" in line for line in iter(process.stderr.readline, "")))
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.wait(), 1)
        self.assertIn("bios 2, as a canary: ", self.berth("upgrade", "status").stdout)
        self.berth("upgrade", "inventory", status=3)
        self.assertIn("pve1: is being upgraded", self.warnings)
        self.hosts.remove("pve1", "hold")
        self.upgrade()
        self.assertEqual((self.hosts.runs()["pve1"], self.hosts.read("pve1", "version")), (1, "2\n"))

    def test_a_command_past_its_timeout_goes_on_and_its_host_is_in_repair(self) -> None:
        self.config.write_text(self.config.read_text().replace('.sh"', '.sh"\ntimeout = "100ms"'))
        self.hosts.write("pve1", hold="")
        self.assertIn("was left to run", self.upgrade(status=1)["halted"])
        self.berth("upgrade", "clear", "pve1", status=1)
        self.assertIn("still running", self.warnings)
        self.berth("host", "open", "pve1", status=1)
        self.hosts.remove("pve1", "hold")
        self.wait_for(lambda: list(self.hosts.folder.glob("markers/v1/*/status")))
        self.berth("upgrade", "clear", "pve1")
        self.berth("upgrade", "resume")
        self.upgrade()
        self.assertEqual((self.hosts.runs()["pve1"], self.hosts.read("pve1", "version")), (1, "2\n"))

    def test_a_command_that_dies_without_a_status_is_not_run_again(self) -> None:
        self.config.write_text(self.config.read_text().replace('.sh"', '.sh"\nrun = "kill -9 $PPID"'))
        self.assertIn("was cut short", self.upgrade(status=1)["halted"])

    def test_a_failing_reboot_and_an_unknown_gate_are_named(self) -> None:
        self.set_up(run='patience = "50ms"', reboot="echo not allowed; exit 1")
        self.hosts.write("pve1", health="3")
        self.assertIn("the gate sensors cannot tell", self.upgrade(status=3)["halted"])
        self.assertEqual(self.hosts.read("pve1", "runs"), "")
        self.hosts.write("pve1", health="0")
        self.berth("upgrade", "resume")
        self.assertIn("the reboot command ended with status 1: not allowed", self.upgrade(status=1)["halted"])

    def test_a_host_that_still_fails_a_gate_is_cleared_only_by_force(self) -> None:
        self.hosts.write("pve1", frail="")
        self.upgrade(status=1)
        self.berth("upgrade", "clear", "pve1", status=1)
        self.assertIn("fan 2 has stopped", self.warnings)
        self.berth("upgrade", "clear", "pve1", "--force")

    def test_a_guest_that_proxmox_would_not_move_cold_is_not_stopped(self) -> None:
        self.cluster.allow_migration()
        self.cluster.add(100, hostpci0="0000:01:00.0")
        self.set_up('[vms.100]\nmaintenance = "cold-migrate"')
        for words in "lacks VM.PowerMgmt on /vms/100", "device hostpci0 passed through":
            self.assertIn(words, self.upgrade(status=1)["visits"][0]["detail"])
            findings = json.loads(self.berth("doctor", "--json").stdout)["findings"]
            self.assertIn(words, findings[-1]["finding"])
            self.cluster.permissions["/vms"]["VM.PowerMgmt"] = 1
        self.assertEqual(self.server.calls("POST"), [])

    def test_berth_hands_over_the_host_that_has_its_boot_id(self) -> None:
        self.set_up(run=f"hand_over = 'echo $BERTH_HOST $BERTH_SUCCESSOR >>{self.folder}/handed'")
        self.pending.write_text("host,type,version\npve1,bios,2\npve3,bios,2\n")
        usual = self.config.read_text()
        own = "[ $BERTH_HOST != pve1 ] || exec cat /proc/sys/kernel/random/boot_id; "
        self.config.write_text(usual.replace('boot_id = "', 'boot_id = "' + own))
        self.assertEqual(self.upgrade()["handed_over_from"], "pve1")
        self.assertEqual(self.hosts.runs(), {"pve1": 0, "pve2": 0, "pve3": 1})
        self.berth("upgrade", "run", "--yes", status=1)
        self.assertEqual((self.folder / "handed").read_text(), "pve1 pve3\n")
        self.config.write_text(usual)
        self.upgrade("--own-host", "pve3")
        self.assertEqual(self.hosts.runs(), {"pve1": 1, "pve2": 0, "pve3": 1})

    def test_bad_settings_are_named(self) -> None:
        usual = self.config.read_text()
        for old, new, words in [("commands.bios", "commands.nic", 'has no table for "bios"'),
                                ('"{host}"', '"pve1"', "must have {host} in it"),
                                ('script = "firmware.sh"', 'run = "true"', "needs `version`"),
                                ('script = "firmware.sh"', 'script = "."', "is no file"),
                                ("\n            reboot =", "\n#", "needs a command in `reboot`"),
                                ("poll =", "pol =", "did you mean poll")]:
            self.config.write_text(usual.replace(old, new))
            self.berth("upgrade", "run", "--yes", status=2)
            self.assertIn(words, self.warnings)


class CephTest(UpgradeCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "ceph").write_text(CEPH)
        (self.folder / "ceph").chmod(0o755)
        self.flag = self.folder / "ceph.flag"
        self.flag.write_text("")
        self.report()
        self.set_up(f'[[upgrade.gates]]\ntype = "ceph"\ncommand = ["{self.folder}/ceph"]\n'
                    'tolerate = ["MON_DISK_LOW"]\ntimeout = "1ms"', run='patience = "50ms"')

    def report(self, check: str = "MON_DISK_LOW", severity: str = "HEALTH_WARN",
               state: str = "active+clean+scrubbing") -> None:
        checks = {check: {"severity": severity, "summary": {"message": "so it says"}, "muted": False}}
        groups = [{"state_name": "active+clean", "count": 8}, {"state_name": state, "count": 1}]
        (self.folder / "ceph.status").write_text(json.dumps(
            {"health": {"status": severity, "checks": checks}, "mgrmap": {"available": True},
             "pgmap": {"pgs_by_state": groups, "num_pgs": 9}}))

    def test_noout_is_restored_after_a_crash(self) -> None:
        process = self.run_until_command_runs()
        process.kill()
        process.wait()
        self.assertIn("noout", self.flag.read_text())
        self.hosts.remove("pve1", "hold")
        self.upgrade()
        self.assertEqual(self.flag.read_text(), "")
        calls = (self.folder / "ceph.calls").read_text().splitlines()
        self.assertLess(calls.index("osd ok-to-stop 0 3"), calls.index("osd set noout"))
        self.assertIn("mon ok-to-stop a", calls)

    def test_somebody_elses_noout_is_left_set(self) -> None:
        self.flag.write_text('"noout",')
        self.upgrade()
        self.assertIn("known to be Ceph's stor9;", self.warnings)
        self.assertIn("noout", self.flag.read_text())

    def test_no_host_goes_down_while_ceph_objects_or_cannot_tell(self) -> None:
        def assert_kept_up(words: str, status: int = 1) -> None:
            self.assertIn(words, self.upgrade(status=status)["visits"][0]["detail"])

        self.report(check="OSD_DOWN")
        assert_kept_up("Ceph reports OSD_DOWN")
        self.report(severity="HEALTH_ERR")
        assert_kept_up("Ceph reports MON_DISK_LOW")
        self.report(state="active+undersized")
        assert_kept_up("not all placement groups")
        self.report()
        (self.folder / "ceph.busy").touch()
        assert_kept_up("unsafe to stop")
        (self.folder / "ceph.status").write_text("{}")
        assert_kept_up("has no health", status=3)
        self.assertEqual((self.hosts.read("pve1", "runs"), self.flag.read_text()), ("", ""))


class InventoryTest(UpgradeCase):
    def test_it_keeps_what_the_operator_has_added(self) -> None:
        self.pending.write_text("Host;Type;Version;Priority\n*;bios;2;5\npve3;nic;9;1\n")
        self.hosts.write("pve2", offer="3\nModel = R640, rev. 2\n")
        self.hosts.write("pve3", offer="")
        self.berth("upgrade", "inventory")
        self.assertEqual(self.pending.read_text(), "host,type,version,priority,model\npve3,nic,9,1,\n"
                                                   'pve1,bios,2,5,\npve2,bios,3,,"R640, rev. 2"\n')

    def test_a_silent_or_garbled_host_is_never_up_to_date(self) -> None:
        before = self.pending.read_text()
        for offer in ("2\n3\n", "=cmd()\n"):
            self.hosts.write("pve1", offer=offer)
            self.berth("upgrade", "inventory", status=3)
            self.assertIn("it may print one version", self.warnings)
        self.hosts.write("pve1", silent="")
        self.berth("upgrade", "inventory", status=3)
        self.assertIn("No route to host", self.warnings)
        self.assertEqual(self.pending.read_text(), before)
        self.berth("upgrade", "inventory", "--keep-silent", status=1)
        self.assertEqual(self.pending.read_text(), before + "pve2,bios,2\npve3,bios,2\n")

    def test_an_address_that_ssh_would_misread_is_refused(self) -> None:
        self.set_up(run='addresses = { pve1 = "-v" }')
        self.berth("upgrade", "inventory", status=3)
        self.assertIn("is no plain address", self.warnings)

    def test_an_upgrade_that_a_host_has_lost_is_done_again(self) -> None:
        self.upgrade()
        self.hosts.write("pve1", version="1\n")
        self.berth("upgrade", "inventory")
        self.upgrade()
        self.assertEqual(self.hosts.runs(), {"pve1": 2, "pve2": 1, "pve3": 1})

    def test_the_apt_example_installs_what_it_found(self) -> None:
        tools = self.folder / "tools"
        tools.mkdir()
        (tools / "dpkg").write_text("#!/bin/sh\n")
        (tools / "apt-get").write_text("""#!/bin/sh
            case $* in
            *--simulate*) [ -e "$HOST_FOLDER/staged" ] || echo 'Inst tar [1.1] (1.2 Debian [amd64])' ;;
            *dist-upgrade) touch "$HOST_FOLDER/staged" ;;
            esac""")
        for tool in tools.iterdir():
            tool.chmod(0o755)
        self.set_up(reboot='echo >>"$HOST_FOLDER/boots"')
        variables = f'env = {{ PATH = "{tools}:/usr/bin:/bin", FOLDER = "{self.folder}/apt" }}'
        script = f'"{EXAMPLES}/apt.sh"\n{variables}'
        self.config.write_text(self.config.read_text().replace('"firmware.sh"', script))
        self.berth("upgrade", "inventory")
        self.assertRegex(self.pending.read_text(), r"packages\npve1,bios,set-\w{12},1\n")
        self.assertEqual([visit["outcome"] for visit in self.upgrade()["visits"]], ["upgraded"] * 3)


class ServedTest(UpgradeCase):
    PATH = "/v1/clusters/lab/upgrades"

    def serve(self, upgrades: str) -> Served:
        self.set_up(f'[serve]\nevery = "1s"\nmoves = "off"\npower = "off"\nupgrades = "{upgrades}"')
        name = f"ada-{upgrades}"
        return Served("--config", self.config,
                      token=self.berth("token", "create", name, "--role", "operator").stdout.strip())

    def test_an_approved_visit_outlasts_a_shutdown_of_the_service(self) -> None:
        self.hosts.write("pve1", hold="")
        with self.serve("advise") as served:
            number = served.pending_plan("upgrade")["id"]
            shown = served.get(self.PATH)
            self.assertEqual((shown["plan"], shown["visits"]), (number, []))
            self.assertEqual(served.get(f"/v1/plans/{number}")["detail"]["visits"][0]["host"], "pve1")
            self.assertEqual(shown["calendar"]["windows"][0]["visits"][0]["host"], "pve1")
            served.ok("POST", f"/v1/plans/{number}/approve")
            self.wait_for(lambda: self.hosts.runs()["pve1"])
        self.hosts.remove("pve1", "hold")
        with Served("--config", self.config) as served:
            self.assertEqual(served.ended_plan(number)["outcome"], "1 upgrade done")
            [visit] = served.get(self.PATH)["visits"]
        self.assertEqual((visit["by"], visit["outcome"]), ("ada-advise", "upgraded"))
        self.assertEqual(self.hosts.runs()["pve1"], 1)

    def test_a_halt_is_an_alert_until_an_operator_resumes(self) -> None:
        self.hosts.write("pve1", broken="")
        with self.serve("auto") as served:
            def is_raised() -> bool:
                return "upgrade_halted" in [alert["kind"] for alert in served.get("/v1/alerts")["alerts"]]

            until(is_raised, "the alert")
            self.assertIn("the flash chip is locked", served.get(self.PATH)["halted"])
            self.assertEqual(served.call("POST", self.PATH + "/resume", token="").status, 401)
            # The rollout may still have the lease.
            until(lambda: served.call("POST", self.PATH + "/resume").status == 200, "the resumption")
            shown = served.get(self.PATH)
            self.assertEqual((shown["halted"], shown["in_repair"]), (None, ["pve1"]))
            self.assertEqual(served.call("POST", self.PATH + "/resume").status, 409)
            entry = served.get("/v1/audit")["entries"][0]
            self.assertEqual((entry["who"], entry["deed"]), ("ada-auto", "resume upgrades"))
            until(lambda: not is_raised(), "the alert's end")

    def test_an_edited_list_is_noticed_and_a_dismissal_holds(self) -> None:
        with self.serve("advise") as served:
            served.ok("POST", f"/v1/plans/{served.pending_plan('upgrade')['id']}/dismiss")
            self.pending.write_text("host,type,version\npve1,bmc,2\n")
            until(lambda: "bmc" in str(served.get(self.PATH)["problem"]), "the problem")
            self.assertIsNone(served.get(self.PATH)["calendar"])
            self.pending.write_text("host,type,version\npve1,bios,2\npve2,bios,2\n")
            until(lambda: served.get(self.PATH)["calendar"] is not None, "the calendar")
            self.assertEqual(served.get(self.PATH)["calendar"]["totals"]["hosts"], 2)
            self.assertIsNone(served.get(self.PATH)["plan"])
            self.assertEqual(served.call("GET", "/v1/clusters/other/upgrades").status, 404)
            self.assertEqual(served.get("/v1/services"), {"autonomy": None, "services": []})


if __name__ == "__main__":
    run_overlapping()
