"""The Redfish adapter against a stand-in."""
import time
import unittest
from typing import Any

from adapter_probe import PASSWORD, ProbeError, probe
from redfish_stand_in import RedfishStandIn, error_reply, link
from stand_in import Fault, json_reply, run_overlapping


class RedfishTest(unittest.TestCase):
    def setUp(self) -> None:
        self.bmc = self.enterContext(RedfishStandIn(PASSWORD))

    def call(self, verb: str, **settings: object) -> Any:
        host: dict[str, object] = {"redfish": self.bmc.url}
        table = {"enabled": True, "user": "berth", "password_env": "RIGHT_PASSWORD",
                 "hosts": {"a": host | settings}}
        return probe(table, verb, "a")

    def assert_fails(self, pattern: str, verb: str, **settings: object) -> None:
        with self.assertRaisesRegex(ProbeError, pattern):
            self.call(verb, **settings)

    def test_switches_and_reads_by_old_and_new_schemas(self) -> None:
        for self.bmc.modern in (False, True):
            self.bmc.resets.clear()
            self.assertEqual(self.call("read"), [212, ""])
            for verb, state in (("switch_off", False), ("switch_on", True)):
                self.call(verb)
                self.call(verb)
                self.assertIs(self.call("is_on"), state)
            self.assertEqual(self.bmc.resets, [("Node1", "GracefulShutdown"), ("Node1", "On")])

    def test_reads_but_never_switches_unless_enabled(self) -> None:
        table = {"hosts": {"a": {"redfish": self.bmc.url + "/redfish/v1/", "user": "berth",
                                 "password_env": "RIGHT_PASSWORD"}}}
        self.assertIs(probe(table, "manages", "a"), False)
        self.assertIs(probe(table, "is_on", "a"), True)
        self.assertIsNone(probe(table, "is_on", "unlisted"))
        for verb in ("switch_on", "switch_off"):
            with self.assertRaisesRegex(ProbeError, "^refused"):
                probe(table, verb, "a")
        self.assertEqual({request.method for request in self.bmc.requests}, {"GET"})

    def test_never_forces_a_host_off(self) -> None:
        self.bmc.reset_types = ["On", "ForceOff", "PushPowerButton"]
        for self.bmc.modern in (False, True):
            self.assert_fails("^refused.*does not offer GracefulShutdown", "switch_off")
            self.assertRegex(self.call("diagnose")[0], "^bad.*GracefulShutdown")
        self.assertEqual(self.bmc.resets, [])

    def test_leaves_on_a_host_that_it_could_not_wake(self) -> None:
        self.bmc.reset_types = ["GracefulShutdown"]
        self.assert_fails("^refused.*does not offer On", "switch_off")
        self.assertEqual(self.bmc.resets, [])

    def test_copes_with_unlisted_or_unusual_reset_types(self) -> None:
        self.bmc.reset_types = None
        self.call("switch_off")
        self.bmc.reset_types = ["ForceOn"]
        self.call("switch_on")
        self.assertEqual([reset for _, reset in self.bmc.resets], ["GracefulShutdown", "ForceOn"])

    def test_only_off_is_off(self) -> None:
        for self.bmc.power_state in ("PoweringOn", "PoweringOff", "Paused"):
            self.assertIs(self.call("is_on"), True)
        for self.bmc.power_state in (None, "Unknown"):
            self.assert_fails("^broken.*PowerState", "is_on")

    def test_never_guesses_among_systems_or_shares_out_an_enclosure(self) -> None:
        self.bmc.systems = ["Node1", "Node2", "Node3"]
        self.bmc.page_size = 1
        self.assert_fails("^refused.*Node1, Node2 or Node3", "switch_off")
        self.assert_fails("^refused", "switch_off", system="Node4")
        self.assertEqual(self.call("read", system="Node3"), [None, ""])
        self.call("switch_off", system="Node3")
        self.assertEqual(self.bmc.resets, [("Node3", "GracefulShutdown")])

    def test_names_faults_and_leaves_absent_watts_unknown(self) -> None:
        self.bmc.health["system"] = "Warning"
        for self.bmc.watts in (None, 0):
            self.assertEqual(self.call("read"), [None, "system health is Warning"])
        self.bmc.inject(error_reply(403, "That needs a licence."), path="/Power")
        self.assertEqual(self.call("read"), [None, "system health is Warning"])
        self.bmc.health.update(memory="Critical", chassis="Warning")
        self.assertEqual(self.call("read")[1], "memory health is Critical and chassis health is Warning")
        self.assertRegex(self.call("diagnose")[0], "^warning.*degraded")

    def test_tells_failures_apart(self) -> None:
        self.assert_fails("^denied", "is_on", password_env="WRONG_PASSWORD")
        for fault, kind in ((Fault.SERVER_ERROR, "broken"), (Fault.EMPTY, "broken"),
                            (Fault.CUT_OFF, "broken|unreachable")):
            self.bmc.inject(fault, path="Node1", times=1)
            self.assert_fails(f"^({kind})", "is_on")
        self.bmc.inject(error_reply(400, "The host is in setup."), method="POST")
        self.assert_fails("^refused.*The host is in setup", "switch_off")

    def test_a_lost_reply_leaves_the_outcome_in_doubt(self) -> None:
        self.bmc.inject(Fault.DROP, method="POST")
        self.assert_fails("^(broken|unreachable)", "switch_off")
        self.assertEqual(len(self.bmc.resets), 1)

    def test_follows_no_link_to_another_server(self) -> None:
        with RedfishStandIn(PASSWORD) as other:
            for target in (other.url, f"@127.0.0.1:{other.port}", f"//127.0.0.1:{other.port}"):
                self.bmc.inject(json_reply({"Systems": link(target + "/redfish/v1/Systems")}), times=1)
                self.assert_fails("^broken.*not a path on this controller", "is_on")
            self.assertEqual(other.requests, [])

    def test_verifies_tls(self) -> None:
        self.bmc = self.enterContext(RedfishStandIn(PASSWORD, tls=True))
        self.assert_fails("certificate", "is_on")
        self.assertEqual(self.bmc.requests, [])
        self.assertIs(self.call("is_on", fingerprint=self.bmc.fingerprint), True)
        self.assertIs(self.call("is_on", ca_file=str(self.bmc.ca_file)), True)

    def test_dead_controllers_do_not_add_up(self) -> None:
        with RedfishStandIn(PASSWORD) as dead:
            dead.inject(Fault.HANG)
            hosts = {"a": {"redfish": self.bmc.url, "timeout": "60s"}}
            hosts.update({f"dead{number}": {"redfish": dead.url} for number in range(300)})
            table = {"user": "berth", "password_env": "RIGHT_PASSWORD", "timeout": "3s",
                     "survey_time": "2s", "hosts": hosts}
            began = time.monotonic()
            answers = probe(table, "survey", *hosts)
            self.assertLess(time.monotonic() - began, 60)
        self.assertEqual(answers.pop("a"), [True, ""])
        self.assertTrue(all(on is None and failure for on, failure in answers.values()))
        self.assertIn("survey_time", answers["dead299"][1])


if __name__ == "__main__":
    run_overlapping()
