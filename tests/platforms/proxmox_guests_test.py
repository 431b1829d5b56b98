"""Stopping, starting and cold-moving Proxmox guests. Each call is a process of its own."""
import tomllib
import unittest
from typing import Any

from adapter_probe import ProbeError, probe
from proxmox_case import ProxmoxCase
from proxmox_cluster import Guest


class Guests(ProxmoxCase):
    def setUp(self) -> None:
        super().setUp()
        self.cluster.allow_migration()
        self.configure(token_file=str(self.folder / "token"))

    def ask(self, verb: str, vmid: int, *nodes: str) -> Any:
        return probe(tomllib.loads(self.config.read_text())["proxmox"], verb, "proxmox", vmid, *nodes)

    def add_stopped(self, vmid: int, ha: bool = False, **config: Any) -> Guest:
        guest = self.cluster.add(vmid, ha=ha, **config)
        guest.status = "stopped"
        if guest.ha:
            guest.ha.update(crm_state="stopped", request_state="stopped")
        return guest

    def assert_stays(self, vmid: int, cause: str) -> None:
        self.assertRaisesRegex(ProbeError, f"^refused: .*{cause}", self.ask, "move", vmid, "pve1", "pve2")
        self.assertEqual(self.cluster.guests[vmid].node, "pve1")

    def test_containers_stop_move_and_start_with_one_request_each(self) -> None:
        for vmid, ha in (100, False), (101, True):
            guest = self.cluster.add(vmid, kind="lxc", ha=ha)
            for _ in range(3):
                self.ask("stop", vmid, "pve1")
            self.wait_for(lambda: self.ask("move_step", vmid, "pve1", "pve2"))
            self.assertEqual((guest.node, guest.status), ("pve2", "stopped"))
            for _ in range(3):
                self.ask("start", vmid, "pve2")
            self.assertEqual(guest.status, "running")
            self.assertEqual([call.path.rsplit("/", 1)[1] for call in self.server.calls("POST")
                              if f"/lxc/{vmid}/" in call.path], ["shutdown", "migrate", "start"])

    def test_a_guest_that_ignores_a_shutdown_is_not_killed(self) -> None:
        for vmid, ha, seconds in (100, False, 600), (101, True, 365 * 86400):
            self.cluster.add(vmid, ha=ha).fate = "stalls"
            for _ in range(3):
                self.ask("stop", vmid, "pve1")
            self.assertEqual([call.form() for call in self.server.calls("POST", f"{vmid}/status/shutdown")],
                             [{"forceStop": "0", "timeout": str(seconds)}])
            self.assertRaisesRegex(ProbeError, "^refused: .*still shutting", self.ask, "start", vmid, "pve1")

    def test_a_locked_or_paused_guest_is_not_stopped(self) -> None:
        self.cluster.add(100).lock = "backup"
        self.cluster.add(101).status = "paused"
        for vmid, cause in (100, "is locked"), (101, "is paused"):
            self.assertRaisesRegex(ProbeError, f"^refused: .*{cause}", self.ask, "stop", vmid, "pve1")
        self.assertEqual(self.server.calls("POST"), [])

    def test_a_mapped_device_is_swapped_where_the_target_has_one(self) -> None:
        guest = self.add_stopped(100, hostpci0="mapping=gpu")
        guest.precheck = {"local_resources": ["hostpci0"], "mapped-resources": ["hostpci0"],
                          "not_allowed_nodes": {"pve2": {"unavailable-resources": ["hostpci0"]}}}
        self.assert_stays(100, "unavailable resources hostpci0")
        self.assertTrue(self.ask("move", 100, "pve1", "pve3"))
        self.assertEqual(guest.node, "pve3")

    def test_nothing_is_left_behind_or_taken_along(self) -> None:
        self.add_stopped(100, ha=True, hostpci0="0000:01:00.0")
        self.add_stopped(101, tpmstate0="lvm:vm-101-disk-1,size=4M")
        self.add_stopped(102, kind="lxc", mp0="/srv/data,mp=/data")
        self.add_stopped(103, ha=True)
        self.cluster.add(104, ha=True)
        self.cluster.rules.append({"rule": "pair", "type": "resource-affinity", "affinity": "positive",
                                   "resources": "vm:103,vm:104"})
        for vmid, cause in enumerate(["passed through", "local disk", "node's own", "take 104 along"], 100):
            self.assert_stays(vmid, cause)
        self.assertEqual(self.server.calls("POST"), [])

    def test_a_running_guest_is_checked_as_if_it_were_stopped(self) -> None:
        self.cluster.permissions["/vms"]["VM.PowerMgmt"] = 1
        self.cluster.add(100, kind="lxc")
        self.cluster.add(101, hostpci0="mapping=gpu", vga="std,clipboard=vnc").precheck = {
            "local_resources": ["clipboard=vnc"],
            "not_allowed_nodes": {"pve2": {"unavailable-resources": ["gpu"]}}}
        self.ask("check", 100, "pve1", "pve2")
        self.ask("check", 101, "pve1", "pve3")
        self.assertRaisesRegex(ProbeError, "^refused: .*gpu", self.ask, "check", 101, "pve1", "pve2")
        self.assertEqual(self.server.calls("POST"), [])

    def test_a_failed_move_gives_its_cause(self) -> None:
        for vmid, ha, fate, cause in [(100, False, "fails", "unable to write"),
                                      (101, True, "fails", "unable to write"),
                                      (102, True, "is blocked", "cannot migrate"),
                                      (103, True, "is dropped", "dropped the request")]:
            self.add_stopped(vmid, ha).fate = fate
            self.assert_stays(vmid, cause)
        self.add_stopped(104).fate = "stays locked"
        self.assertRaisesRegex(ProbeError, "^broken: .*still locked", self.ask, "move", 104, "pve1", "pve2")


if __name__ == "__main__":
    unittest.main()
