"""Switches a host through the real ipmitool and ipmi_sim, and checks the Redfish stand-in."""
import json
import subprocess
import unittest
from typing import Any

from adapter_probe import PASSWORD, ProbeError, probe
from ipmi_rig import SimulatedBmc
from redfish_stand_in import RedfishStandIn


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
        for settings, pattern in (({"password_env": "WRONG_PASSWORD"}, "^denied.*password is wrong"),
                                  ({"user": "nobody"}, "^denied.*does not know the user"),
                                  ({"cipher": 17}, "^refused.*set `cipher`")):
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
                         "-u", bmc.user, "-p", bmc.password, *words], capture_output=True, text=True, timeout=90)

                self.assertEqual(redfishtool("Systems", "-1", "reset", "GracefulShutdown").returncode, 0)
                self.assertIn("not supported", redfishtool("Systems", "-1", "reset", "Nmi").stderr)
                self.assertEqual(json.loads(redfishtool("Systems", "-1", "get").stdout)["PowerState"], "Off")
                self.assertEqual(bmc.resets, [("Node1", "GracefulShutdown")])
                if not modern:
                    power = json.loads(redfishtool("Chassis", "-1", "Power").stdout)
                    self.assertEqual(power["PowerControl"][0]["PowerConsumedWatts"], bmc.watts)


if __name__ == "__main__":
    unittest.main()
