"""Switches a host through the real ipmitool and ipmi_sim, and checks the Redfish stand-in."""
import json
import subprocess
import time
import unittest
from typing import Any

from adapter_probe import PASSWORD, ProbeError, probe
from ipmi_rig import SimulatedBmc
from proxmox_case import ProxmoxCase
from proxmox_cluster import Cluster, Node
from proxmox_stand_in import Proxmox
from redfish_stand_in import RedfishStandIn
from stand_in import Reply, Request


class WiredProxmox(Proxmox):
    """The node pve5 is online while the chassis has power."""

    def __init__(self, cluster: Cluster, bmc: SimulatedBmc) -> None:
        super().__init__(cluster)
        self.bmc = bmc

    def handle(self, request: Request) -> Reply:
        self.cluster.nodes["pve5"].online = self.bmc.is_on()
        return super().handle(request)


class ApplyTest(ProxmoxCase):
    """The simulated chassis powers the last of five Proxmox nodes."""

    def setUp(self) -> None:
        super().setUp()
        self.bmc = self.enterContext(SimulatedBmc(PASSWORD))
        self.cluster.nodes.update({"pve4": Node(), "pve5": Node()})
        self.cluster.allow_migration()
        self.cluster.add(100)
        self.server = self.enterContext(WiredProxmox(self.cluster, self.bmc))
        (self.folder / "bmc-password").write_text(PASSWORD)
        self.use_bmc(enabled=True)

    def use_bmc(self, enabled: bool, rest: str = "") -> None:
        self.configure(f'''[power.hosts.pve5]
            enabled = {json.dumps(enabled)}
            ipmi = "127.0.0.1"
            port = {self.bmc.port}
            cipher = 3
            user = "berth"
            password_file = "bmc-password"
            timeout = "30s"
            {rest}''')

    def switch(self, action: str, status: int = 0) -> None:
        (self.folder / "plan.json").write_text(json.dumps({
            "version": 1, "cluster": "lab", "created": int(time.time()),
            "actions": [{"type": action, "host": "pve5", "reason": "a test"}]}))
        self.berth("apply", self.folder / "plan.json", "--yes", status=status)

    def test_packing_powers_a_host_off_and_another_plan_powers_it_on(self) -> None:
        plan = self.plan("--goal", "pack")
        self.assertEqual([(action["type"], action["host"]) for action in plan["actions"]],
                         [("power_off", "pve5")])
        self.apply()
        self.assertFalse(self.bmc.is_on())
        self.assertEqual(self.snapshot()["hosts"]["pve5"]["state"], "off")
        self.switch("power_on")
        self.assertEqual(self.snapshot()["hosts"]["pve5"].get("state", "on"), "on")
        self.assertEqual(self.bmc.switches(), ["shutdown", "power 1"])

    def test_nothing_is_switched_unless_enabled_empty_and_free_to_sleep(self) -> None:
        self.use_bmc(enabled=False)
        self.switch("power_off")
        self.assertIn("will be left on", self.warnings)
        self.use_bmc(enabled=True, rest="[hosts.pve5]\nkeep_on = true")
        self.switch("power_off", status=1)
        self.use_bmc(enabled=True)
        self.cluster.add(101, "pve5")
        self.switch("power_off", status=1)
        self.assertEqual(self.bmc.switches(), [])


class IpmiTest(unittest.TestCase):
    def setUp(self) -> None:
        self.bmc = self.enterContext(SimulatedBmc(PASSWORD))

    def call(self, verb: str, **settings: object) -> Any:
        table = {"enabled": True, "user": "berth", "password_env": "RIGHT_PASSWORD", "cipher": 3,
                 "timeout": "30s", "hosts": {"a": {"ipmi": "127.0.0.1", "port": self.bmc.port, **settings}}}
        return probe(table, verb, "a")

    def test_switches_off_only_gracefully_and_only_once(self) -> None:
        for verb, state in (("switch_off", False), ("switch_on", True)):
            self.call(verb)
            self.call(verb)
            self.assertIs(self.call("is_on"), state)
        self.assertEqual(self.bmc.switches(), ["shutdown", "power 1"])

    def test_reading_needs_only_the_user_privilege(self) -> None:
        self.assertEqual(self.call("read", privilege="user"), [None, ""])
        with self.assertRaisesRegex(ProbeError, "^denied.*privilege"):
            self.call("switch_off", privilege="user")
        self.bmc.cut_power()
        with self.assertRaisesRegex(ProbeError, "^denied.*privilege"):
            self.call("switch_on", privilege="user")
        self.assertEqual(self.bmc.switches(), [])

    def test_tells_failures_apart(self) -> None:
        mistakes: list[tuple[dict[str, object], str]] = [
            ({"password_env": "WRONG_PASSWORD"}, "^denied.*password is wrong"),
            ({"user": "nobody"}, "^denied.*does not know the user"),
            ({"cipher": 17}, "^refused.*set `cipher`")]
        for settings, pattern in mistakes:
            with self.subTest(pattern), self.assertRaisesRegex(ProbeError, pattern):
                self.call("is_on", **settings)
        self.bmc.die()
        with self.assertRaisesRegex(ProbeError, "^unreachable"):
            self.call("is_on", timeout="1s")


class RedfishStandInTest(unittest.TestCase):
    """The DMTF's own client must find its way around the stand-in that other tests rely on."""

    def test_redfishtool_reads_and_resets_it(self) -> None:
        for modern in (False, True):
            with self.subTest(modern=modern), RedfishStandIn("pw", modern=modern) as bmc:
                def redfishtool(*words: str) -> "subprocess.CompletedProcess[str]":
                    return subprocess.run(
                        ["redfishtool", "-r", f"127.0.0.1:{bmc.port}", "-S", "Never", "-T", "60",
                         "-u", bmc.user, "-p", bmc.password, *words],
                        capture_output=True, text=True, timeout=90)

                self.assertEqual(redfishtool("Systems", "-1", "reset", "GracefulShutdown").returncode, 0)
                self.assertIn("not supported", redfishtool("Systems", "-1", "reset", "Nmi").stderr)
                self.assertEqual(json.loads(redfishtool("Systems", "-1", "get").stdout)["PowerState"], "Off")
                self.assertEqual(bmc.resets, [("Node1", "GracefulShutdown")])
                if not modern:
                    power = json.loads(redfishtool("Chassis", "-1", "Power").stdout)
                    self.assertEqual(power["PowerControl"][0]["PowerConsumedWatts"], bmc.watts)


if __name__ == "__main__":
    unittest.main()
