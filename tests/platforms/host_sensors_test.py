"""What BMCs and Prometheus add to a cluster's snapshots, plans and diagnoses."""
import json
from typing import Any

from proxmox_case import ProxmoxCase
from proxmox_cluster import Node
from redfish_stand_in import RedfishStandIn
from stand_in import Fault, StandIn, run_overlapping


class HostSensorsTest(ProxmoxCase):
    def setUp(self) -> None:
        super().setUp()
        self.bmcs = {name: self.enterContext(RedfishStandIn("bmc-pw")) for name in ("pve2", "pve3")}
        (self.folder / "bmc-password").write_text("bmc-pw")
        self.use_bmcs()

    def use_bmcs(self, common: str = "", rest: str = "") -> None:
        hosts = "".join(f'[power.hosts.{name}]\nredfish = "{bmc.url}"\n' for name, bmc in self.bmcs.items())
        self.configure(f'[power]\nuser = "berth"\npassword_file = "bmc-password"\n{common}\n{hosts}{rest}')

    def power(self) -> dict[str, Any]:
        return {host["id"]: host for host in json.loads(self.berth("power", "--json").stdout)["hosts"]}

    def state_of(self, host: str) -> Any:
        return self.snapshot()["hosts"][host].get("state", "on")

    def test_a_lost_host_is_off_only_if_its_bmc_says_so_and_it_runs_nothing(self) -> None:
        self.cluster.nodes["pve3"].online = False
        self.assertEqual(self.state_of("pve3"), "failed")
        self.bmcs["pve3"].power_state = "Off"
        self.assertEqual(self.state_of("pve3"), "off")
        self.bmcs["pve3"].inject(Fault.SERVER_ERROR, times=1)
        self.assertEqual(self.state_of("pve3"), "failed")
        self.assertIn("the BMC of pve3 could not be read", self.warnings)
        self.cluster.add(100, "pve3", ha=True)
        self.assertEqual(self.state_of("pve3"), "failed")

    def test_a_bmc_that_contradicts_the_platform_is_suspected(self) -> None:
        self.bmcs["pve2"].power_state = "Off"
        self.assertEqual(self.state_of("pve2"), "on")
        self.assertIn("is that the right BMC?", self.warnings)
        self.assertEqual(self.power()["pve2"]["curve"]["source"], "typical")

    def test_lists_state_watts_health_and_curves(self) -> None:
        self.use_bmcs(rest="[hosts.pve2]\nwatts = [90, 310]")
        self.bmcs["pve3"].health["memory"] = "Critical"
        hosts = self.power()
        self.assertEqual([(host["power"], host["watts"], host["health"], host["curve"]["source"])
                          for host in hosts.values()],
                         [(None, None, None, "typical"), ("on", 212, "ok", "given"),
                          ("on", 212, "degraded", "scaled")])
        self.assertEqual(hosts["pve2"]["curve"]["watts"], [90, 310])
        self.assertIn("pve3: memory health is Critical", self.berth("power").stdout)
        seen = self.snapshot()["hosts"]
        self.assertEqual(seen["pve3"]["degraded"], "memory health is Critical")
        self.assertEqual([host.get("watts_estimated", False) for host in seen.values()], [True, False, True])

    def test_readings_accumulate_into_a_fitted_curve(self) -> None:
        # Each guest uses 4 of the host's 32 cpus.
        for guests in (0, 2, 4, 6):
            self.assertTrue(self.power()["pve3"]["curve"]["estimated"])
            for vmid in range(100, 100 + guests):
                guest = self.cluster.add(vmid, "pve3")
                guest.history = [{"maxcpu": 4, "cpu": 1}] * 59
                guest.listed = {"cpu": 1}
            self.bmcs["pve3"].watts = 212 + 25 * guests
            self.power()
            self.power()
        curve = self.power()["pve3"]["curve"]
        self.assertEqual((curve["source"], curve["estimated"]), ("fitted", False))
        self.assertEqual(curve["watts"], list(range(212, 413, 20)))

    def test_packing_says_what_it_saves_even_with_switching_off(self) -> None:
        self.cluster.nodes.update(pve4=Node(), pve5=Node())  # Quorum needs all of three.
        self.cluster.add(100)
        flags = ("--goal", "pack", "--spare-hosts", "0")
        self.assertIs(self.plan(*flags)["power"]["estimated"], True)
        self.use_bmcs(rest="[defaults]\nwatts = [100, 300]")
        plan = self.plan(*flags)
        switched = [action for action in plan["actions"] if action["type"] == "power_off"]
        self.assertTrue(switched)
        self.assertEqual(plan["power"], {"watts_saved": 100 * len(switched), "estimated": False})

    def test_a_dead_prometheus_is_a_warning(self) -> None:
        server = self.enterContext(StandIn())
        server.inject(Fault.UNAVAILABLE)
        self.use_bmcs(rest=f'[prometheus]\nurl = "{server.url}"\nhost_fault_query = "faults"')
        self.assertEqual(self.power()["pve2"]["health"], "ok")
        self.assertIn("Prometheus did not give hosts' faults", self.warnings)

    def test_doctor_checks_each_bmc(self) -> None:
        self.use_bmcs("enabled = true", f'[power.hosts.pve9]\nredfish = "{self.bmcs["pve2"].url}"')
        self.bmcs["pve3"].power_state = "Off"
        report = " ".join(self.berth("doctor", status=3).stdout.split())
        for finding in ("on by redfish, drawing 212 W", "its BMC says that it is off", "has no such host"):
            self.assertIn(finding, report)
        self.assertEqual([bmc.resets for bmc in self.bmcs.values()], [[], []])


if __name__ == "__main__":
    run_overlapping()
