"""Berth against real Keystone, Nova and Placement."""
import csv
import json
import os
import subprocess
import sys
import time
import unittest
import uuid
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "support"))

from adapter_probe import ProbeError, probe  # noqa: E402
from openstack_client import Adapter, Move, OpenStackCase  # noqa: E402
from openstack_rig import IMAGE, KEYSTONE, PASSWORD, UEFI_IMAGE, Cloud, wait_until  # noqa: E402
from openstack_servers import BRIEF_PATH, BRIEF_SECONDS  # noqa: E402
from stand_in import build_folder, run_berth  # noqa: E402

AUTH = {"auth_url": KEYSTONE, "username": "admin", "password": PASSWORD, "project_name": "admin",
        "user_domain_name": "Default", "project_domain_id": "default"}
HOST = "OS-EXT-SRV-ATTR:host"


class RealCloud(OpenStackCase):
    """The zone east has node1 to node3, and west has node4. Only node1 and node2 have fast disks."""

    cloud: Cloud
    providers: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.cloud = Cloud(cls.enterClassContext(ExitStack()))
        for name, metadata, hosts in [("east", {"availability_zone": "east"}, ["node1", "node2", "node3"]),
                                      ("west", {"availability_zone": "west"}, ["node4"]),
                                      ("fast", {"disk": "fast"}, ["node1", "node2"])]:
            number = cls.nova("POST", "/os-aggregates", {"aggregate": {"name": name}})["aggregate"]["id"]
            cls.nova("POST", f"/os-aggregates/{number}/action", {"set_metadata": {"metadata": metadata}})
            for host in hosts:
                cls.nova("POST", f"/os-aggregates/{number}/action", {"add_host": {"host": host}})
        for name in "plain", "picky":
            flavor = {"id": name, "name": name, "vcpus": 2, "ram": 2048, "disk": 1}
            cls.nova("POST", "/flavors", {"flavor": flavor})
        cls.nova("POST", "/flavors/picky/os-extra_specs", {"extra_specs": {
            "aggregate_instance_extra_specs:disk": "fast", "trait:COMPUTE_VOLUME_EXTEND": "required"}})
        listed = cls.cloud.call("placement", "GET", "/resource_providers")["resource_providers"]
        cls.providers = {provider["name"]: provider["uuid"] for provider in listed}

    @classmethod
    def nova(cls, method: str, path: str, body: object = None) -> Any:
        return cls.cloud.call("compute", method, path, body)

    def setUp(self) -> None:
        super().setUp()
        self.write_cloud(auth=AUTH)
        self.configure(timeout="2m")
        self.addCleanup(self.clear_cloud)

    def clear_cloud(self) -> None:
        for server in self.nova("GET", "/servers")["servers"]:
            self.nova("DELETE", f"/servers/{server['id']}")
        wait_until(lambda: not self.nova("GET", "/servers")["servers"], "the servers to go")
        for service in self.nova("GET", "/os-services?binary=nova-compute")["services"]:
            if service["status"] == "disabled" or service["forced_down"]:
                self.nova("PUT", f"/os-services/{service['id']}", {"status": "enabled", "forced_down": False})

    def server(self, vm: str) -> Any:
        return self.nova("GET", f"/servers/{vm}")["server"]

    def service(self, host: str) -> Any:
        return self.nova("GET", f"/os-services?binary=nova-compute&host={host}")["services"][0]

    def boot(self, host: str, flavor: str = "plain", group: str | None = None, **fields: object) -> str:
        fields.update(name=f"on-{host}", flavorRef=flavor, networks="none", host=host)
        fields.setdefault("imageRef", IMAGE)
        body = {"server": fields, "os:scheduler_hints": {"group": group} if group else {}}
        vm: str = self.nova("POST", "/servers", body)["server"]["id"]
        wait_until(lambda: self.server(vm)["status"] != "BUILD", "a server to boot")
        self.assertEqual(self.server(vm)["status"], "ACTIVE", self.server(vm))
        return vm

    def add_group(self, policy: str, **more: object) -> Any:
        body = {"server_group": dict(more, name="web", policy=policy)}
        return self.nova("POST", "/os-server-groups", body)["server_group"]["id"]

    def fill_disk(self, host: str) -> None:
        """Berth does not count disks, so only the scheduler knows."""
        path = f"/allocations/{uuid.uuid4()}"
        self.cloud.call("placement", "PUT", path, {
            "allocations": {self.providers[host]: {"resources": {"DISK_GB": 100}}},
            "consumer_generation": None, "project_id": "other", "user_id": "other"})
        self.addCleanup(self.cloud.call, "placement", "DELETE", path)

    def plan_drain(self, host: str) -> dict[str, str]:
        """Saves the plan, and returns the target of each VM."""
        plan = self.berth("plan", "--drain", host, "--spare-hosts", "0", "--json").stdout
        (self.folder / "plan.json").write_text(plan)
        return {step["vm"]: step["to"] for step in json.loads(plan)["actions"] if step["type"] == "migrate"}

    def outcome(self, adapter: Adapter, move: Move) -> Any:
        wait_until(lambda: adapter.ask("poll", move)["stage"] != "under way", "the move to end")
        return adapter.ask("poll", move)

    def test_snapshot_and_history(self) -> None:
        group = self.add_group("anti-affinity", rules={"max_server_per_host": 2})
        for _ in range(3):
            self.add_group("soft-affinity")
        picky = self.boot("node1", "picky", group, availability_zone="east", tags=["gold"],
                          metadata={"a": "b"})
        stopped, locked = self.boot("node2", group=group), self.boot("node4")
        deleted = self.boot("node3")
        self.nova("POST", f"/servers/{stopped}/action", {"os-stop": None})
        wait_until(lambda: self.server(stopped)["status"] == "SHUTOFF", "a server to stop")
        self.nova("POST", f"/servers/{locked}/action", {"lock": None})
        self.nova("DELETE", f"/servers/{deleted}")
        wait_until(lambda: len(self.nova("GET", "/servers")["servers"]) == 3, "the deletion")
        self.nova("PUT", f"/os-services/{self.service('node3')['id']}", {"forced_down": True})

        self.configure(page_size=1, timeout="2m")
        seen = self.snapshot()
        self.assertEqual([host.get("state", "on") for host in seen["hosts"].values()],
                         ["on", "on", "failed", "on"])
        self.assertLessEqual({"cpus": 14, "memory_gib": 32, "reserved_memory_gib": 2, "cpu_overcommit": 3,
                              "memory_overcommit": 1.25}.items(), seen["hosts"]["node1"].items())
        vms = seen["vms"]
        self.assertEqual({name: vm["host"] for name, vm in vms.items()},
                         {picky: "node1", stopped: "node2", locked: "node4"})
        self.assertEqual(vms[picky]["requires"],
                         ["spec:disk=fast", "trait:COMPUTE_VOLUME_EXTEND", "zone:east"])
        self.assertEqual([name for name, host in seen["hosts"].items()
                          if set(vms[picky]["requires"]) <= set(host["tags"])], ["node1", "node2"])
        self.assertEqual(vms[picky]["labels"], ["a=b", "gold"])
        self.assertEqual((vms[stopped]["state"], vms[stopped]["reserved"]), ("stopped", True))
        self.assertEqual(vms[locked]["obstacle"], "is locked")
        rule, = seen["rules"].values()
        self.assertEqual((rule["type"], rule["max"], rule["vms"]), ("apart", 2, sorted([picky, stopped])))

        history = self.adapter().ask("deletions", since=0)
        self.assertAlmostEqual(history["vms"][deleted][1], time.time(), delta=600)
        self.assertNotIn(stopped, history["vms"])
        self.assertEqual(history["complete_from"], min(end for _, end in history["vms"].values()))

    def test_an_export_has_the_lives_of_deleted_servers_and_replays(self) -> None:
        def delete(vm: str) -> None:
            self.nova("DELETE", f"/servers/{vm}")
            wait_until(lambda: vm not in str(self.nova("GET", "/servers")), "the deletion")

        # Nova's record counts as complete from its oldest deletion. Times are whole seconds.
        delete(self.boot("node3"))
        complete = time.time()
        group = self.add_group("anti-affinity")
        kept = [self.boot(host, group=group) for host in ("node1", "node2")]
        wait_until(lambda: time.time() > complete + 2, "the record to span two steps")
        gone = self.boot("node3")
        created = self.server(gone)["created"]
        delete(gone)
        deleted = time.time()
        self.berth("export", "trace", "--step", "1s")

        with open(self.folder / "trace/vms.csv", newline="") as file:
            rows = {row["id"]: row for row in csv.DictReader(file)}
        self.assertEqual({vm for vm, row in rows.items() if not row["end"]}, set(kept))
        self.assertEqual(datetime.fromisoformat(rows[gone]["start"]), datetime.fromisoformat(created))
        self.assertAlmostEqual(datetime.fromisoformat(rows[gone]["end"]).timestamp(), deleted, delta=30)
        rule, = json.loads((self.folder / "trace/rules.json").read_text())["rules"]
        self.assertEqual((rule["type"], sorted(rule["vms"])), ("apart", sorted(kept)))

        replay = run_berth("simulate", self.folder / "trace", "--policy", "best-fit", "--json")
        self.assertEqual(replay.returncode, 0, replay.stderr)
        policy, actual = json.loads(replay.stdout)["runs"]
        self.assertEqual((policy["rejected"], policy["breach_vm_hours"]), (0, 0))
        self.assertEqual((actual["breach_vm_hours"], actual["record_vms_left_out"]), (0, 0))
        self.assertGreaterEqual(min(policy["peak_hosts"], actual["peak_hosts"]), 2)

    def test_a_drain_outlasts_its_tokens_and_the_host_reopens(self) -> None:
        group = self.add_group("anti-affinity")
        self.boot("node2", group=group)
        apart = self.boot("node1", group=group)
        picky = self.boot("node1", "picky", metadata={"copy_seconds": str(BRIEF_SECONDS)})
        targets = self.plan_drain("node1")
        self.assertEqual(targets, {apart: "node3", picky: "node2"})
        self.write_cloud(auth={**AUTH, "auth_url": KEYSTONE + BRIEF_PATH})
        self.berth("apply", "plan.json", "--yes")
        self.assertEqual({vm: self.server(vm)[HOST] for vm in targets}, targets)
        self.assertGreater(self.cloud.log("keystone").count(f"POST {BRIEF_PATH}"), 1)
        self.assertLessEqual({"status": "disabled", "disabled_reason": "Closed by Berth"}.items(),
                             self.service("node1").items())
        self.berth("host", "open", "node1")
        self.assertEqual(self.service("node1")["status"], "enabled")

    def test_the_plan_after_a_refusal_avoids_that_host(self) -> None:
        vm = self.boot("node1")
        refusing = self.plan_drain("node1")[vm]
        self.fill_disk(refusing)
        result = self.berth("apply", "plan.json", "--yes", status=1)
        self.assertIn("No valid host", result.stdout + result.stderr)
        self.assertEqual(self.server(vm)[HOST], "node1")
        other = self.plan_drain("node1")[vm]
        self.assertEqual({refusing, other}, {"node2", "node3"})
        self.berth("apply", "plan.json", "--yes")
        self.assertEqual(self.server(vm)[HOST], other)

    def test_moves_are_found_without_their_handle_and_can_be_aborted(self) -> None:
        vm = self.boot("node1", availability_zone="east", metadata={"copy_seconds": "600"})
        self.configure(page_size=1, timeout="2m")
        adapter = self.adapter()
        self.assertEqual(adapter.ask("look"), {vm: "node1"})
        self.assertEqual(adapter.ask("poll", Move(vm, "node1", "node2", asked_at=time.time() - 600))["stage"],
                         "never started")
        refused = replace(adapter.start(Move(vm, "node1", "node4")), handle="")
        self.assertEqual(self.outcome(adapter, refused)["stage"], "refused")

        aborted = adapter.start(Move(vm, "node1", "node2"))
        self.assertTrue(adapter.ask("abort", aborted))
        self.assertIn("cancelled", self.outcome(adapter, aborted)["detail"])

        self.nova("DELETE", f"/servers/{vm}/metadata/copy_seconds")
        chosen = replace(adapter.start(Move(vm, "node1", "node4", platform_chooses=True)), handle="")
        arrival = self.outcome(adapter, chosen)
        self.assertEqual((arrival["stage"], arrival["host"]), ("arrived", self.server(vm)[HOST]))
        self.assertEqual(adapter.ask("look"), {vm: arrival["host"]})

    def test_a_cold_move_obeys_the_scheduler_and_locks_and_keeps_uefi_variables(self) -> None:
        def ask(verb: str, vm: str, *hosts: str) -> Any:
            return probe(self.table, verb, "openstack", vm, *hosts)

        plain, uefi = self.boot("node1", availability_zone="east"), self.boot("node1", imageRef=UEFI_IMAGE)
        self.nova("POST", f"/servers/{plain}/action", {"lock": None})
        self.assertRaisesRegex(ProbeError, "^refused: .*is locked", ask, "stop", plain, "node1")
        self.nova("POST", f"/servers/{plain}/action", {"unlock": None})
        self.assertRaisesRegex(ProbeError, "^refused: .*has UEFI", ask, "check", uefi, "node1", "node2")
        for vm in plain, uefi:
            ask("stop", vm, "node1")
            wait_until(lambda: self.server(vm)["status"] == "SHUTOFF", "a server to stop")
        self.assertRaisesRegex(ProbeError, "^refused: .*has UEFI", ask, "move", uefi, "node1", "node2")
        self.assertRaisesRegex(ProbeError, "^refused: .*No valid host", ask, "move", plain, "node1", "node4")
        self.assertEqual([self.server(vm)[HOST] for vm in (plain, uefi)], ["node1", "node1"])

        self.assertFalse(ask("move_step", plain, "node1", "node2"))
        wait_until(lambda: self.server(plain)["status"] == "VERIFY_RESIZE", "the migration to finish")
        self.assertRaisesRegex(ProbeError, "^broken: .*another resize", ask, "move", plain, "node3", "node2")
        self.assertTrue(ask("move", plain, "node1", "node2"))
        self.assertEqual((self.server(plain)[HOST], self.server(plain)["status"]), ("node2", "SHUTOFF"))

    def test_a_host_that_someone_else_disabled_stays_theirs(self) -> None:
        theirs = {"status": "disabled", "disabled_reason": "bad fan"}
        self.nova("PUT", f"/os-services/{self.service('node2')['id']}", theirs)
        self.berth("host", "close", "node2")
        self.assertIn("bad fan", self.berth("host", "open", "node2", status=1).stderr)
        self.assertLessEqual(theirs.items(), self.service("node2").items())

    def test_the_requests_that_try_a_users_rights_change_nothing(self) -> None:
        vm = self.boot("node1")
        actions = self.nova("GET", f"/servers/{vm}/os-instance-actions")
        with self.assertRaisesRegex(AssertionError, ": 409 "):
            self.nova("DELETE", f"/servers/{vm}/migrations/0")
        with self.assertRaisesRegex(AssertionError, ": 404 "):
            self.nova("PUT", "/os-services/00000000-0000-0000-0000-000000000000", {"status": "enabled"})
        after = self.nova("GET", f"/servers/{vm}/os-instance-actions")
        self.assertEqual(len(after["instanceActions"]), len(actions["instanceActions"]))

    def test_a_wrong_password_is_reported_but_not_shown(self) -> None:
        self.write_cloud(auth={**AUTH, "password": "not-this-one"})
        complaint = self.berth("snapshot", status=3).stderr
        self.assertIn("does not accept the credential", complaint)
        self.assertNotIn("not-this-one", complaint)

    def use_application_credential(self, name: str, role: str, **more: object) -> None:
        user = self.cloud.call("identity", "GET", "/users?name=admin")["users"][0]["id"]
        body = {"application_credential": dict(more, name=name, roles=[{"name": role}])}
        made, = self.cloud.call("identity", "POST", f"/users/{user}/application_credentials", body).values()
        self.write_cloud(auth_type="v3applicationcredential", interface="internal", auth={
            "auth_url": KEYSTONE, "application_credential_id": made["id"],
            "application_credential_secret": made["secret"]})

    def test_a_credential_that_may_only_get_can_plan_but_not_apply(self) -> None:
        vm = self.boot("node1")
        self.use_application_credential("trial", "admin", access_rules=[
            {"service": service, "method": "GET", "path": "/**"} for service in ("compute", "placement")])
        self.berth("doctor")
        self.assertIn(vm, self.plan_drain("node1"))
        result = self.berth("apply", "plan.json", "--yes", status=1)
        self.assertIn("401", result.stdout + result.stderr)
        self.assertEqual((self.server(vm)[HOST], self.service("node1")["status"]), ("node1", "enabled"))

    def test_doctor_tells_application_credentials_apart_by_their_role(self) -> None:
        for role, status, finding in ("admin", 0, "may migrate"), ("reader", 3, "get_all_tenants"):
            self.use_application_credential(role, role)
            self.assertIn(finding, " ".join(self.berth("doctor", status=status).stdout.split()))

    def test_conformance(self) -> None:
        self.boot("node1")
        self.configure(timeout="10s")  # It takes twice this to rule out a request that was never sent.
        result = subprocess.run([build_folder() / "tests/app_tests", "--gtest_filter=Conformance.*"],
                                env={**os.environ, "BERTH_CONFORMANCE_CONFIG": str(self.config)},
                                capture_output=True, text=True, timeout=900, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn("OK ] Conformance.AVmIsStoppedMovedCold", result.stdout)


if __name__ == "__main__":
    unittest.main()
