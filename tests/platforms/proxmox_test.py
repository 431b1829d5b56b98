"""Runs berth against a stand-in for Proxmox VE. With BERTH_SHARED, every exchange is held to the schema."""
import fcntl
import json
import os
import signal
import sqlite3
import subprocess
import threading
import unittest
from contextlib import closing
from pathlib import Path

from proxmox_case import ProxmoxCase
from proxmox_cluster import AUDIT, GIB, SECRET, TOKEN_ID, Node
from proxmox_schema import Json, official_schema, reference_folder
from proxmox_stand_in import Proxmox
from stand_in import Fault, Reply, build_folder, json_reply, run_berth, run_overlapping

LOCAL_DISK = "lvm:vm-1-disk-0,size=100G"


def together(*sids: str) -> dict[str, str]:
    return {"rule": "pair", "type": "resource-affinity", "affinity": "positive", "resources": ",".join(sids)}


class Inventory(ProxmoxCase):
    def test_a_node_has_its_size_its_tags_and_its_memory_without_the_zfs_cache(self) -> None:
        host = self.snapshot()["hosts"]["pve2"]
        self.assertEqual((host["state"], host["cpus"], host["memory_gib"]), ("on", 32, 128))
        self.assertEqual(host["memory_used_gib"], 24)
        self.assertEqual(host["tags"], ["bridge:vmbr0", "cpu:AMD EPYC 7313 16-Core Processor",
                                        "local-storage:local", "local-storage:lvm", "storage:nas"])

    def test_memory_is_unknown_where_the_cache_cannot_be_told_apart(self) -> None:
        self.cluster.major = 8
        self.cluster.add(100)
        snapshot = self.snapshot()
        self.assertNotIn("memory_used_gib", snapshot["hosts"]["pve1"])
        self.assertNotIn("memory_used_gib", snapshot["vms"]["100"])

    def test_a_guest_has_its_size_use_needs_pool_and_tags(self) -> None:
        self.cluster.add(100, cpu="host,flags=+aes").listed = {"pool": "shop", "tags": "db;prod"}
        self.assertEqual(self.snapshot()["vms"]["100"], {
            "id": "100", "name": "guest100", "host": "pve1", "state": "running", "cpus": 4, "memory_gib": 8,
            "cpu_used": 1, "memory_used_gib": 6, "tenant": "shop", "labels": ["db", "prod"],
            "unconfirmed": True,
            "requires": ["bridge:vmbr0", "cpu:AMD EPYC 7313 16-Core Processor", "storage:nas"]})

    def test_guests_keep_their_states(self) -> None:
        self.cluster.add(100).status = "stopped"
        self.cluster.add(101).status = "io-error"
        self.cluster.add(102).listed = {"template": 1, "status": "stopped"}
        self.cluster.add(103).lock = "migrate"
        vms = self.snapshot()["vms"]
        self.assertEqual([(vm["state"], "moving" in vm) for vm in vms.values()],
                         [("stopped", False), ("paused", False), ("template", False), ("running", True)])

    def test_each_obstacle_is_named(self) -> None:
        add = self.cluster.add
        add(100).lock = "backup"
        add(101, hostpci0="0000:01:00,pcie=1")
        add(102, usb0="mapping=dongle")
        add(103, scsi1=LOCAL_DISK)
        add(104, ide2="local:iso/debian.iso,media=cdrom")
        add(105, scsi1="/dev/disk/by-id/ata-1")
        add(106, kind="lxc")
        add(107, scsi1="gone:vm-107-disk-0")
        add(108, vga="std,clipboard=vnc")
        add(109, virtiofs0="share")
        add(110, usb0="spice", serial0="socket", ide0="lvm:vm-110-cloudinit,media=cdrom",
            scsi1="/dev/sdb,shared=1")
        add(111, kind="lxc").status = "stopped"
        self.assertEqual(self.obstacles(), {
            100: "is locked (backup)",
            101: "has the node's device hostpci0 passed through",
            102: "uses a mapped resource as usb0",
            103: "has the local disk lvm:vm-1-disk-0, and copy_local_disks is off",
            104: "has the local image local:iso/debian.iso in its CD drive",
            105: "uses the node's own /dev/disk/by-id/ata-1",
            106: "is a container, which restarts to move, and restart_containers is off",
            107: "uses the storage gone, which its node does not list",
            108: "uses the VNC clipboard",
            109: "uses a mapped resource as virtiofs0"})

    def test_consent_lifts_only_the_obstacles_that_it_covers(self) -> None:
        self.configure(restart_containers=True, copy_local_disks=True)
        add = self.cluster.add
        add(100, scsi1=LOCAL_DISK)
        add(101, kind="lxc")
        add(102, kind="lxc", mp0="/srv/media,mp=/media")
        add(103, kind="lxc", dev0="/dev/dri/renderD128")
        add(104, kind="lxc", lxc=[["lxc.mount.entry", "/dev/net/tun dev/net/tun none bind"]])
        add(105, scsi1=LOCAL_DISK, parent="before-upgrade")
        add(106, scsi1="lvm:base-9-disk-0/vm-106-disk-0")
        self.assertEqual(list(self.obstacles()), [102, 103, 104, 105, 106])

    def test_a_replicated_vm_goes_only_where_its_replica_is(self) -> None:
        self.configure(copy_local_disks=True)
        self.cluster.add(100, scsi1=LOCAL_DISK, parent="before-upgrade")
        self.cluster.replication = [
            {"id": "100-0", "guest": 100, "jobnum": 0, "target": "pve3", "type": "local"}]
        self.assertEqual(self.plan("--drain", "pve1")["actions"][-1]["to"], "pve3")

    def test_the_precheck_confirms_or_finds_more_where_the_token_may_call_it(self) -> None:
        for vmid in (100, 101):
            self.cluster.permissions[f"/vms/{vmid}"] = dict.fromkeys([*AUDIT, "VM.Migrate"], 1)
        self.cluster.add(100)
        self.cluster.add(101).precheck = {"local_resources": ["future-device0"]}
        self.cluster.add(102)
        vms = self.snapshot()["vms"]
        self.assertEqual(["unconfirmed" in vm for vm in vms.values()], [False, False, True])
        self.assertEqual(vms["101"]["obstacle"], "uses the local resource future-device0")
        self.assertEqual(len(self.server.calls("GET", "/migrate")), 2)

    def test_an_offline_node_and_its_guests_have_the_sizes_last_seen(self) -> None:
        self.cluster.nodes["pve3"].online = False
        self.cluster.add(100, "pve3")
        self.cluster.add(101, "pve3").status = "stopped"
        snapshot = self.snapshot()
        host, vms = snapshot["hosts"]["pve3"], snapshot["vms"]
        self.assertEqual((host["state"], host["cpus"], host["memory_gib"]), ("failed", 32, 128))
        self.assertEqual(host["tags"], snapshot["hosts"]["pve1"]["tags"])
        self.assertEqual(
            [(vm["host"], vm["state"], vm["memory_gib"], vm["migratable"]) for vm in vms.values()],
            [("pve3", "running", 8, False), ("pve3", "stopped", 8, False)])

    def test_a_node_that_does_not_answer_is_failed_and_asked_only_once(self) -> None:
        self.cluster.nodes["pve2"].answers = False
        self.cluster.nodes["pve3"].maintenance = True
        self.cluster.add(100, "pve2")
        self.assertEqual([host["state"] for host in self.snapshot()["hosts"].values()],
                         ["on", "failed", "maintenance"])
        self.assertIn("pve2 is in the cluster but does not answer", self.warnings)
        self.assertEqual(self.server.calls("GET", "/config"), [])

    def test_stale_figures_are_unknown(self) -> None:
        self.cluster.nodes["pve1"].reports = False
        self.cluster.add(100)
        snapshot = self.snapshot()
        self.assertNotIn("memory_used_gib", snapshot["hosts"]["pve1"])
        self.assertNotIn("cpu_used", snapshot["vms"]["100"])
        self.assertIn("pve1 has not reported lately", self.warnings)

    def test_load_is_the_mean_of_the_rows_that_have_figures(self) -> None:
        self.configure('[plan]\nload_window = "30m"')
        self.cluster.add(100).history = [{"cpu": 0.5, "maxcpu": 4}, {}] * 20
        self.cluster.add(101).history = []
        self.assertEqual([vm["cpu_used"] for vm in self.snapshot()["vms"].values()], [2, 1])
        self.assertIn("no load history of the last 30m", self.warnings)

    def test_a_long_window_takes_a_longer_timeframe(self) -> None:
        self.configure('[plan]\nload_window = "6h"')
        self.cluster.add(100)
        self.snapshot()
        [call] = self.server.calls("GET", "/100/rrddata")
        self.assertEqual(call.query["timeframe"], "day")


class KeepingOn(ProxmoxCase):
    def kept(self) -> list[str]:
        return [name for name, host in self.snapshot()["hosts"].items() if host.get("keep_on")]

    def grow(self) -> None:
        self.cluster.nodes |= {f"pve{number}": Node() for number in range(4, 8)}

    def test_quorum_must_outlast_one_more_failure(self) -> None:
        self.assertEqual(self.kept(), ["pve1", "pve2", "pve3"])
        self.grow()
        self.assertEqual(self.kept(), ["pve1", "pve2", "pve3", "pve4", "pve5"])
        self.cluster.nodes["pve2"].online = False
        self.assertEqual(self.kept(), ["pve1", "pve3", "pve4", "pve5", "pve6"])

    def test_votes_count(self) -> None:
        self.grow()
        self.cluster.nodes["pve7"].votes = 3
        self.assertEqual(self.kept(), ["pve1", "pve2", "pve3", "pve4", "pve5", "pve7"])

    def test_ceph_daemons_stay_on(self) -> None:
        self.grow()
        for name, daemon in {"pve1": "mon", "pve6": "mds", "pve7": "osd"}.items():
            self.cluster.nodes[name].ceph = daemon
        self.assertEqual(self.kept(), ["pve1", "pve2", "pve3", "pve6", "pve7"])

    def test_ceph_is_found_though_the_node_that_answers_has_none(self) -> None:
        self.grow()
        self.cluster.nodes["pve1"].storage["pool"] = "rbd"
        self.cluster.nodes["pve7"].ceph = "osd"
        self.assertEqual(self.kept(), ["pve1", "pve2", "pve3", "pve4", "pve7"])

    def test_every_node_stays_on_when_ceph_cannot_be_asked(self) -> None:
        self.grow()
        self.server.inject(Reply(500, reason="got timeout"), "/ceph/metadata")
        self.assertEqual(len(self.kept()), 7)
        self.assertIn("every node is kept on", self.warnings)


class HighAvailability(ProxmoxCase):
    def setUp(self) -> None:
        super().setUp()
        self.services: dict[int, Json] = {
            vmid: self.cluster.add(vmid, ha=True).ha for vmid in (100, 101, 102)}

    def rules(self) -> dict[str, tuple[Json, ...]]:
        return {name: (rule["type"], rule["vms"], rule.get("hosts"), rule.get("soft", False))
                for name, rule in self.snapshot()["rules"].items()}

    def test_rules_in_force_become_rules(self) -> None:
        apart = {"type": "resource-affinity", "affinity": "negative", "resources": "vm:101,vm:102"}
        self.services[102]["failback"] = 0
        self.cluster.rules = [
            together("vm:100", "vm:101"), apart | {"rule": "apart"}, apart | {"rule": "off", "disable": 1},
            apart | {"rule": "clash", "errors": {"resources": ["conflict"]}},
            {"rule": "strict", "type": "node-affinity", "resources": "vm:100", "nodes": "pve1,pve2",
             "strict": 1},
            {"rule": "liked", "type": "node-affinity", "resources": "vm:102", "nodes": "pve1:2,pve3"}]
        self.assertEqual(self.rules(), {"ha:pair": ("together", ["100", "101"], None, False),
                                        "ha:apart": ("apart", ["101", "102"], None, False),
                                        "ha:strict": ("on_hosts", ["100"], ["pve1", "pve2"], False),
                                        "ha:liked": ("on_hosts", ["102"], ["pve1", "pve3"], True)})
        self.assertIn("the HA rule clash conflicts", self.warnings)
        self.assertNotIn("failback", self.warnings)

    def test_the_groups_of_release_eight_become_rules(self) -> None:
        self.cluster.major = 8
        self.services[100]["group"], self.services[101]["group"] = "east", "west"
        self.cluster.groups = [{"group": "east", "nodes": "pve1:2,pve2:1", "restricted": 1},
                               {"group": "west", "nodes": "pve3", "nofailback": 1}]
        self.assertEqual(self.rules(), {"ha-group:east": ("on_hosts", ["100"], ["pve1", "pve2"], False),
                                        "ha-group:east:failback": ("on_hosts", ["100"], ["pve1"], False),
                                        "ha-group:west": ("on_hosts", ["101"], ["pve3"], True)})

    def test_a_drain_that_failback_would_undo_waits_for_maintenance(self) -> None:
        self.cluster.rules = [
            {"rule": "home", "type": "node-affinity", "resources": "vm:100", "nodes": "pve1:2,pve3:1"}]
        plan = self.plan("--drain", "pve1", status=1)
        self.assertEqual([blocker["subject"] for blocker in plan["blockers"]], ["100"])
        self.assertIn("HA failback would refill pve1 with 100", self.warnings)
        self.cluster.nodes["pve1"].maintenance = True
        steps = self.plan("--drain", "pve1")["actions"]
        self.assertIn(("100", "pve3"), [(step.get("vm"), step.get("to")) for step in steps])

    def test_what_the_own_balancer_manages_never_moves(self) -> None:
        self.services[101]["auto-rebalance"] = 0
        self.services[102]["request_state"] = "ignored"
        self.cluster.add(103)
        for crs in ({"ha": "dynamic", "ha-auto-rebalance": 1}, "ha=static,ha-auto-rebalance=1"):
            self.cluster.options = {"crs": crs}
            self.assertEqual(self.obstacles(), {100: "is left to Proxmox's own balancer"})
        self.cluster.options = {"crs": {"ha": "static", "ha-rebalance-on-start": 1}}
        self.assertEqual(self.obstacles(), {})

    def test_a_guest_stays_if_ha_would_take_along_one_that_must_stay(self) -> None:
        self.cluster.add(103, kind="lxc", ha=True)
        self.cluster.rules = [together("vm:100", "vm:101"), together("vm:101", "ct:103") | {"rule": "more"}]
        obstacles = self.obstacles()
        self.assertEqual(list(obstacles), [100, 101, 103])
        self.assertIn("would take 103 along", obstacles[100])

    def test_trouble_and_rules_of_an_unknown_kind_are_obstacles(self) -> None:
        self.services[100]["crm_state"] = "error"
        self.cluster.rules = [{"rule": "new", "type": "rack-affinity", "resources": "vm:101"}]
        self.assertEqual(self.obstacles(), {
            100: "is in the HA state error",
            101: "is under the rule ha:new, of a kind that Berth does not know"})


class Planning(ProxmoxCase):
    def test_an_audit_token_gives_a_plan_that_respects_bridges_cpus_and_proxlb_tags(self) -> None:
        self.cluster.nodes["pve4"] = Node(cpu_model="Intel Xeon")
        for name in ("pve1", "pve4"):
            self.cluster.nodes[name].bridges.append("dmz")
        self.cluster.add(100, net1="virtio=BC:24:11:00:00:02,bridge=dmz")
        self.cluster.add(101, cpu="host").listed = {"tags": "plb_anti_affinity_db"}
        self.cluster.add(102, "pve2").listed = {"tags": "plb_anti_affinity_db"}
        self.cluster.add(103).listed = {"tags": "plb_ignore_me"}
        self.cluster.add(104).listed = {"tags": "plb_pin_pve2"}
        plan = self.plan("--drain", "pve1", "--spare-hosts", "0", status=1)
        self.assertEqual({step["vm"]: step["to"] for step in plan["actions"] if "vm" in step},
                         {"100": "pve4", "101": "pve3", "104": "pve2"})
        self.assertEqual([blocker["subject"] for blocker in plan["blockers"]], ["103"])
        self.assertEqual({request.method for request in self.server.requests}, {"GET"})
        self.assertEqual(self.server.calls("GET", "/migrate"), [])


class Connecting(ProxmoxCase):
    def test_the_certificate_is_verified(self) -> None:
        self.configure(fingerprint=None, ca_file=str(self.server.ca_file))
        self.assertEqual(len(self.snapshot()["hosts"]), 3)
        self.server.requests.clear()
        for fingerprint in (None, "AB" * 32):
            self.configure(fingerprint=fingerprint)
            self.assert_fails("its certificate is not")
        self.assertEqual(self.server.requests, [])

    def test_bad_settings_are_named(self) -> None:
        (self.folder / "wide").write_text(SECRET, encoding="utf-16")
        cases: list[tuple[dict[str, Json], str]] = [
            ({"url": self.server.url.replace("https", "http")}, "must begin with https://"),
            ({"url": []}, "lists no node"),
            ({"token_id": f"{TOKEN_ID}={SECRET}"}, "without the secret"),
            ({"token_id": "berth@pve"}, "must look like"),
            ({"token_file": None}, "needs token_file or token_env"),
            ({"token_file": "wide"}, "save it as UTF-8"),
            ({"token_file": "secrets\token"}, "write paths with /"),
            ({"fingerprints": ["AB" * 32]}, "cannot be combined"),
            ({"fingerprint": None, "fingerprints": []}, "one entry for each url"),
            ({"restart_container": True}, "did you mean restart_containers?")]
        for keys, words in cases:
            with self.subTest(words):
                self.configure(**keys)
                self.assert_fails(words, status=2)

    def test_the_secret_may_be_in_the_environment(self) -> None:
        self.configure(token_file=None, token_env="PVE_SECRET")
        result = run_berth("snapshot", "--config", self.config, env={"PVE_SECRET": SECRET})
        self.assertEqual(result.returncode, 0)
        result = run_berth("snapshot", "--config", self.config, env={"PVE_SECRET": "wrong"})
        self.assertEqual(result.returncode, 3)
        self.assertRegex(" ".join(result.stderr.split()), "401 invalid token value.*check the credential")

    def test_a_reply_that_is_no_json_is_called_so(self) -> None:
        self.server.inject(Reply(200, b"<html>"))
        self.assert_fails("expected an object in JSON")

    def test_rights_that_would_hide_something_are_refused(self) -> None:
        whole = self.cluster.permissions
        cases: list[tuple[Json, str]] = [
            ({"/vms/100": dict.fromkeys(AUDIT, 1)}, "VM.Audit on /;"),
            (whole | {"/": dict.fromkeys(AUDIT, 0)}, "Sys.Audit on /;"),
            (whole | {"/vms/100": {"VM.Migrate": 1}}, "VM.Audit on /vms/100"),
            (whole | {"/sdn": {"Sys.Audit": 1}}, "SDN.Audit on /sdn")]
        for self.cluster.permissions, words in cases:
            self.assert_fails(words)
        self.cluster.permissions = whole
        for path in ("/vms/100", "/pool/secret"):
            self.cluster.acl = [{"path": path, "roleid": "NoAccess", "type": "user", "ugid": "berth@pve"}]
            self.assert_fails(f"VM.Audit on {path}")

    def test_no_fault_in_a_cluster_wide_reply_yields_a_snapshot(self) -> None:
        self.cluster.add(100, ha=True)
        faults: list[Fault | Reply] = [Fault.UNAUTHORIZED, Fault.SERVER_ERROR, Fault.UNAVAILABLE, Fault.EMPTY,
                                       Fault.CUT_OFF, json_reply({"data": None}), Reply(200, b"<html>")]
        for path in ("/access/permissions", "/cluster/status", "/cluster/resources", "/ha/status/current",
                     "/ha/rules", "/cluster/options", "/config/nodes", "/pve2/status", "/pve2/network"):
            for fault in faults:
                with self.subTest(path=path, fault=fault):
                    self.server.inject(fault, path, times=1)
                    self.assert_fails(path)

    def test_empty_and_partial_lists_are_errors(self) -> None:
        cases = [("/cluster/resources", [], "lists 0 of 3 nodes"),
                 ("/cluster/resources", self.server.resources()[:4], "lists 1 of 3 nodes"),
                 ("/cluster/status", [], "does not list every node"),
                 ("/cluster/status", self.server.status()[:3], "does not list every node"),
                 ("/ha/status/current", [], "does not show quorum")]
        for path, rows, words in cases:
            self.server.inject(json_reply({"data": rows}), path, times=1)
            self.assert_fails(words)

    def test_a_guest_whose_configuration_cannot_be_read_stays(self) -> None:
        self.cluster.add(100)
        for fault in (json_reply({"data": {}}), Reply(500)):
            self.server.inject(fault, "/100/config", times=1)
            self.assertEqual(self.obstacles(), {100: "could not be read"})

    def test_a_request_has_a_time_limit(self) -> None:
        self.configure(timeout="500ms")
        self.server.inject(Fault.HANG)
        self.assert_fails("timed out after 500ms")

    def test_without_quorum_it_refuses(self) -> None:
        self.cluster.cut_off = {"pve1"}
        self.assert_fails("the cluster has no quorum")

    def test_reads_fall_back_from_a_node_that_is_down_or_cut_off(self) -> None:
        second = self.enterContext(Proxmox(self.cluster, "pve2"))
        self.configure(url=[self.server.url, second.url + "/api2/json/"], fingerprint=None,
                       fingerprints=[self.server.fingerprint, second.fingerprint])
        self.cluster.cut_off = {"pve1"}
        self.assertEqual(len(self.snapshot()["hosts"]), 3)
        self.assertEqual(self.server.calls("GET", "/resources"), [])
        self.server.inject(Fault.DROP)
        self.assertEqual(len(self.snapshot()["hosts"]), 3)
        second.inject(Fault.UNAVAILABLE)
        self.assert_fails("no node answers")


class Doctor(ProxmoxCase):
    def findings(self, status: int = 0) -> str:
        return " ".join(self.berth("doctor", status=status).stdout.split())

    def test_it_names_what_stands_in_the_way(self) -> None:
        self.cluster.nodes["pve1"].ceph, self.cluster.ceph_health = "mon", "HEALTH_WARN"
        self.cluster.nodes["pve2"].bridges = []
        del self.cluster.nodes["pve3"].storage["nas"]
        self.cluster.options = {"crs": {"ha-auto-rebalance": 1}}
        self.cluster.add(100).listed = {"tags": "plb_affinity_web"}
        self.cluster.add(101, hostpci0="0000:01:00")
        findings = self.findings()
        for words in ("runs Proxmox VE 9.1.1", "has SDN.Audit", "lacks VM.Migrate", "lab has quorum",
                      "HEALTH_WARN", "vmbr0 is missing on pve2", "nas is missing on pve3", "ProxLB's tags",
                      "Proxmox balances HA guests itself", "101 (guest101) has the node's device"):
            self.assertIn(words, findings)

    def test_the_right_to_migrate_may_be_given_on_the_guests_alone(self) -> None:
        self.cluster.allow_migration()
        self.assertIn("has VM.Migrate", self.findings())

    def test_it_does_not_blame_the_token_for_a_certificate(self) -> None:
        for fingerprint in (None, "AB" * 32):
            self.configure(fingerprint=fingerprint)
            findings = self.findings(status=3)
            self.assertIn("pve-root-ca.pem", findings)
            self.assertNotIn("token_id", findings)

    def test_it_reports_failures(self) -> None:
        self.cluster.cut_off = {"pve1"}
        self.assertIn("no quorum", self.findings(status=3))
        del self.cluster.permissions["/"]["Datastore.Audit"]
        self.assertIn("lacks Datastore.Audit on /", self.findings(status=3))
        self.server.inject(Fault.UNAUTHORIZED)
        self.assertIn("check token_id and its secret", self.findings(status=3))


class Moving(ProxmoxCase):
    def setUp(self) -> None:
        super().setUp()
        self.cluster.allow_migration()

    def test_a_drain_is_carried_out_with_few_requests(self) -> None:
        self.configure(restart_containers=True, copy_local_disks=True)
        self.cluster.add(100, scsi1=LOCAL_DISK)
        self.cluster.add(101, ha=True)
        self.cluster.add(102, kind="lxc")
        self.cluster.add(103, "pve2").status = "stopped"
        self.plan("--drain", "pve1")
        self.server.requests.clear()
        moves = self.apply()
        self.assertEqual({move["vm"]: move["to"] for move in moves if move["state"] == "succeeded"},
                         {str(vmid): self.cluster.guests[vmid].node for vmid in (100, 101, 102)})
        forms = [sorted(self.server.calls("POST", f"/{vmid}/migrate")[0].form()) for vmid in (100, 102)]
        self.assertEqual(forms, [["online", "target", "with-local-disks"], ["restart", "target"]])
        self.assertEqual(len(self.server.calls("GET", "/103/config")), 1, "quick looks reuse it")
        self.assertEqual(self.snapshot()["hosts"]["pve1"]["state"], "maintenance")

    def test_an_audit_token_moves_nothing(self) -> None:
        del self.cluster.permissions["/vms"]["VM.Migrate"]
        self.cluster.add(100)
        self.write_plan(100)
        self.berth("apply", self.folder / "plan.json", status=3)
        self.assertIn("lacks VM.Migrate on /vms/100", self.warnings)
        self.assertEqual(json.loads(self.berth("history", "--json").stdout)["plans"], [])
        self.assertEqual(self.cluster.tasks, [])

    def test_others_may_act_during_the_question_and_the_plan_is_checked_after_it(self) -> None:
        guest = self.cluster.add(100)
        self.write_plan(100)
        self.assertEqual(self.answer_after(lambda: self.berth("host", "close", "pve2")), 1)
        self.assertEqual(self.cluster.tasks, [])
        self.berth("host", "open", "pve2")
        history = json.loads(self.berth("history", "pve2", "--json").stdout)
        self.assertEqual([plan["actions"][0]["type"] for plan in history["plans"]], ["close"])
        self.assertEqual([(each["type"], each["host"]) for each in history["other_actions"]],
                         [("open", "pve2")])
        self.assertEqual((self.answer_after(lambda: None), guest.node), (0, "pve2"))

    def test_an_answer_waits_a_while_for_whoever_is_acting(self) -> None:
        guest = self.cluster.add(100)
        self.write_plan(100)

        def act_briefly() -> None:
            lock = next(self.folder.glob("*.lock")).open()
            fcntl.flock(lock, fcntl.LOCK_EX)
            threading.Timer(0.5, lock.close).start()

        self.assertEqual((self.answer_after(act_briefly), guest.node), (0, "pve2"))

    def test_tuned_weights_are_saved_only_from_enough_real_history(self) -> None:
        self.cluster.add(100)
        trace = self.folder / "trace"
        run_berth("generate", trace, "--scenario", "bursty", "--hosts", "10", "--days", "6")
        self.berth("tune", trace, "--save", status=2)
        self.assertIn("synthetic", self.warnings)
        (trace / "synthetic.txt").unlink()

        def terms() -> str:
            return self.berth("place", "--cpus", "1", "--memory", "1G", "--json").stdout

        self.assertIn('"extension"', terms())
        tuned = json.loads(self.berth("tune", trace, "--save", "--weights", "extension=0", "--json").stdout)
        self.assertEqual((tuned["saved"], tuned["weights"]["extension"]), (True, 0))
        self.assertNotIn('"extension"', terms())
        (trace / "vms.csv").write_text("id,start,end,cpus,memory_gib\na,0,9000,1,1\n")
        self.berth("tune", trace, "--save", "--weights", "extension=5", status=1)
        self.assertNotIn('"extension"', terms())

    def test_a_vm_is_approved_by_its_name(self) -> None:
        self.configure('[vms.100]\nautomation = "advise"')
        guest = self.cluster.add(100)
        self.write_plan(100)
        self.berth("apply", self.folder / "plan.json", "--yes", "--approve", "guest10", status=1)
        self.assertIn('did you mean "guest100"', self.warnings)
        self.assertIn("which berth apply --approve gives", self.warnings)
        self.berth("apply", self.folder / "plan.json", "--yes", "--approve", "guest100")
        self.assertEqual(guest.node, "pve2")
        for subject, count in (("100", 2), ("guest100", 2), ("guest10", 0)):
            self.assertEqual(len(json.loads(self.berth("history", subject, "--json").stdout)["plans"]), count)

    def test_a_target_that_has_stopped_reporting_gets_nothing(self) -> None:
        self.cluster.add(100)
        self.cluster.add(101, "pve2")
        self.cluster.nodes["pve3"].maintenance = True
        self.plan("--drain", "pve1")
        self.cluster.nodes["pve2"].reports = False
        self.berth("apply", self.folder / "plan.json", "--yes", status=1)
        self.assertIn("the CPU use of pve2 is no longer known", self.warnings)
        self.assertEqual(self.cluster.tasks, [])

    def test_a_move_that_goes_wrong_is_a_failure_with_its_cause(self) -> None:
        cases = [(False, "fails", "migration problems: online migrate failure - unable to write"),
                 (False, "crashes", "it is on pve2, but no longer runs"),
                 (False, "stays locked", "it is on pve2, but still locked"),
                 (True, "fails", "migration problems: online migrate failure - unable to write"),
                 (True, "fails back", "is back on pve1")]
        for vmid, (ha, fate, words) in enumerate(cases, 100):
            with self.subTest(ha=ha, fate=fate):
                self.cluster.add(vmid, ha=ha).fate = fate
                self.assertFalse(self.assert_move_ends(vmid, "failed", words)["refused"])

    def test_a_request_that_ha_blocks_or_drops_is_a_refusal(self) -> None:
        causes = "migrate resource 'vm:100' to node 'pve2': resource 'vm:8' is in the way; so is 'vm:9'"
        for vmid, fate, words in [(100, "is blocked", causes), (101, "is dropped", "dropped")]:
            self.cluster.add(vmid, ha=True).fate = fate
            move = self.assert_move_ends(vmid, "failed", words)
            self.assertTrue(move["refused"])
            self.assertNotIn("TASK", move["detail"])
        self.assertEqual({step.get("to") for step in self.plan("--drain", "pve1")["actions"]}, {None, "pve3"})
        self.assertEqual(self.snapshot()["rules"], {})

    def test_a_move_is_not_over_until_ha_has_moved_the_companions(self) -> None:
        self.cluster.add(100, ha=True)
        companion = self.cluster.add(101, ha=True)
        companion.fate = "stalls"
        self.cluster.rules = [together("vm:100", "vm:101")]
        self.write_plan(100, 101)
        process = self.start_applying()
        self.wait_for(lambda: companion.lock)
        polls = len(self.server.calls("GET", "/tasks"))
        self.wait_for(lambda: len(self.server.calls("GET", "/tasks")) > polls + 1)
        self.assertIsNone(process.poll())
        companion.fate = "arrives"
        self.assertEqual(process.wait(120), 0)
        self.assertEqual([guest.node for guest in self.cluster.guests.values()], ["pve2", "pve2"])
        self.assertEqual(len(self.server.calls("POST")), 1)

    def test_what_the_precheck_or_a_full_storage_rules_out_is_never_asked_for(self) -> None:
        self.configure(copy_local_disks=True)
        self.cluster.nodes["pve2"].free_gib = 99
        self.cluster.add(100).precheck = {"not_allowed_nodes": {"pve2": {"unavailable_storages": ["old"]}}}
        self.cluster.add(101, scsi1=LOCAL_DISK)
        self.assert_move_ends(100, "failed", "the precheck finds unavailable storages old")
        self.assert_move_ends(101, "failed", "lvm there lacks room for 100.0 GiB")
        self.assertEqual(self.server.calls("POST"), [])

    def test_a_backup_that_begins_at_the_last_moment_bans_no_target(self) -> None:
        self.cluster.add(100)
        self.server.inject(json_reply({"data": None}, 500, "VM is locked (backup)"), method="POST")
        self.assertFalse(self.assert_move_ends(100, "failed", "VM is locked (backup)")["refused"])

    def test_a_request_whose_reply_is_lost_is_found_and_not_repeated(self) -> None:
        self.cluster.clock_offset = -7200
        self.server.inject(Fault.DROP, method="POST")
        self.cluster.add(100)
        self.cluster.add(101, ha=True).fate = "fails"
        self.assert_move_ends(100, "succeeded")
        self.assert_move_ends(101, "failed", "online migrate failure")
        self.assertEqual(len(self.server.calls("POST")), 2)

    def test_a_request_that_never_took_effect_is_made_again_once_that_is_sure(self) -> None:
        self.cluster.add(100)
        self.server.inject(Fault.UNAVAILABLE, method="POST", times=1)
        self.write_plan(100)
        process = self.start_applying()
        self.wait_for(lambda: self.server.calls("GET", "/tasks"))
        process.kill()
        process.wait()
        with closing(sqlite3.connect(self.folder / "berth.db")) as records, records:
            records.execute("UPDATE actions SET asked = asked - 3600000")
        self.assertEqual([(move["state"], move["attempts"]) for move in self.apply()], [("succeeded", 2)])
        self.assertEqual(len(self.cluster.tasks), 1)

    def test_a_new_process_follows_a_move_to_its_end(self) -> None:
        for vmid, ha in [(100, False), (101, True)]:
            guest = self.cluster.add(vmid, ha=ha)
            guest.fate = "stalls"
            self.write_plan(vmid)
            self.server.requests.clear()
            process = self.start_applying()
            self.wait_for(lambda: self.server.calls("GET", "/log"))
            process.kill()
            process.wait()
            guest.fate = "arrives"
            self.assertEqual([(move["state"], move["attempts"]) for move in self.apply()], [("succeeded", 1)])
            self.assertEqual(len(self.server.calls("POST")), 1)

    def test_lost_quorum_and_faults_leave_a_move_open_until_they_pass(self) -> None:
        guest = self.cluster.add(100)
        guest.fate = "stalls"
        self.write_plan(100)
        process = self.start_applying()
        self.wait_for(lambda: self.server.calls("GET", "/log"))
        with self.server.lock:
            self.cluster.cut_off = {"pve1"}
            self.server.requests.clear()
        self.wait_for(lambda: len(self.server.calls("GET", "/cluster/status")) > 1)
        self.server.inject(Fault.SERVER_ERROR, "/tasks/", times=1)
        self.cluster.cut_off, guest.fate = set(), "arrives"
        messages = process.communicate(timeout=120)[1]
        self.assertEqual((process.returncode, guest.node), (0, "pve2"), messages)
        self.assertIn("no quorum", messages)

    def test_progress_is_shown_and_a_guest_that_has_left_is_found_without_its_source(self) -> None:
        guest = self.cluster.add(100, "pve3")
        guest.fate = "stalls"
        self.write_plan(100)
        process = self.start_applying()
        self.assertTrue(any("25% copied" in line for line in process.stderr or []))
        self.cluster.nodes["pve3"].online = False
        self.assertTrue(any("outcome unknown" in line for line in process.stderr or []))
        guest.fate = "arrives"
        messages = process.communicate(timeout=120)[1]
        self.assertEqual((process.returncode, guest.node), (0, "pve2"), messages)

    def interrupt_twice(self, vmid: int) -> "subprocess.Popen[str]":
        """The second asks for what is under way to be aborted."""
        self.write_plan(vmid)
        self.server.requests.clear()
        process = self.start_applying()
        for _ in range(2):
            polls = len(self.server.calls("GET", "/log"))
            self.wait_for(lambda: len(self.server.calls("GET", "/log")) > polls)
            process.send_signal(signal.SIGINT)
        return process

    def test_a_copy_is_aborted(self) -> None:
        guest = self.cluster.add(100)
        guest.fate = "stalls"
        self.assertIn("interrupted by signal", self.interrupt_twice(100).communicate(timeout=120)[1])
        self.assertEqual((guest.node, guest.lock), ("pve1", ""))

    def test_containers_ha_and_a_handover_are_not_aborted(self) -> None:
        self.configure(restart_containers=True)
        self.cluster.add(100, kind="lxc").fate = "stalls"
        self.cluster.add(101, ha=True).fate = "stalls"
        self.cluster.add(102).fate = "stalls in handover"
        for vmid, guest in self.cluster.guests.items():
            process = self.interrupt_twice(vmid)
            self.assertTrue(any("cannot safely be aborted" in line for line in process.stderr or []))
            guest.fate = "arrives"
            process.communicate(timeout=120)
            self.assertEqual((guest.node, self.server.calls("DELETE")), ("pve2", []))

    def test_the_conformance_suite_passes(self) -> None:
        self.cluster.add(100)
        self.assert_conforms("Conformance.*")

    def test_an_ha_guest_conforms_too(self) -> None:
        self.cluster.add(100, ha=True)
        self.assert_conforms("Conformance.AMoveIsFollowed*:Conformance.AnAborted*:*Cold*")

    def assert_conforms(self, tests: str) -> None:
        self.cluster.permissions["/vms"]["VM.PowerMgmt"] = 1
        result = subprocess.run([build_folder() / "tests/app_tests", f"--gtest_filter={tests}"],
                                env={**os.environ, "BERTH_CONFORMANCE_CONFIG": str(self.config)},
                                capture_output=True, text=True, timeout=600, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertGreater(len(self.cluster.tasks), 2)


@unittest.skipUnless(reference_folder(), "BERTH_SHARED is not set, so there is no schema and no recording")
class Recordings(ProxmoxCase):
    """Replies from real clusters, each put in the place of the stand-in's."""

    def setUp(self) -> None:
        super().setUp()
        self.cluster.nodes = {name: Node() for name in ("pve", "pve2-dogfood", "pve3-dogfood")}
        self.server.node = "pve"
        files = sorted(Path(reference_folder() or "", "recorded").glob("*.json"))
        self.exchanges = [exchange for file in files for exchange in json.loads(file.read_text())]

    def recorded(self, ending: str) -> list[Json]:
        found = [json.loads(exchange["body"])["data"] for exchange in self.exchanges
                 if exchange["method"] == "GET" and exchange["path"].endswith(ending)]
        self.assertTrue(found)
        return found

    def test_the_schema_check_passes_real_replies_and_catches_mistakes(self) -> None:
        schema = official_schema()
        assert schema
        for path in ("/version", "/cluster/resources", "/cluster/ha/status/current"):
            for data in self.recorded(path):
                self.assertEqual(schema.reply_faults("GET", path, data), [])
        wrong_type = [{"id": "a", "type": "node", "mem": "1"}]
        self.assertTrue(schema.reply_faults("GET", "/cluster/resources", wrong_type))
        self.assertTrue(schema.reply_faults("GET", "/version", {}))
        path = "/nodes/pve/qemu/100/migrate"
        self.assertEqual(schema.request_faults("POST", path, {"target": "b", "online": "1"}), [])
        self.assertTrue(schema.request_faults("PUT", path, {"target": "b"}))
        self.assertTrue(schema.request_faults("POST", path, {}))
        self.assertTrue(schema.request_faults("POST", path, {"target": "b", "online": "true"}))
        self.assertTrue(schema.request_faults("POST", path, {"target": "b", "restart": "1"}))

    def test_every_index_is_read(self) -> None:
        [whole] = self.recorded("/cluster/resources")
        storage = [row for row in whole if row["type"] == "storage"]
        indexes = [whole + guests for guests in self.recorded("?type=vm")]
        for rows in indexes + [nodes + storage for nodes in self.recorded("?type=node")]:
            guests = {row["vmid"]: row for row in rows if row["type"] == "qemu"}
            self.cluster.guests.clear()
            for vmid, row in guests.items():
                self.cluster.add(vmid, row["node"]).history = []
            self.server.heal()
            self.server.inject(json_reply({"data": rows}), "/cluster/resources")
            snapshot = self.snapshot()
            self.assertIn("local-storage:local-lvm", snapshot["hosts"]["pve"]["tags"])
            # The stand-in answers for a guest that is too new to have figures.
            self.assertEqual({int(vmid): (vm["host"], vm["memory_gib"] * GIB, "moving" in vm)
                              for vmid, vm in snapshot["vms"].items()},
                             {vmid: (row["node"], row.get("maxmem", 8 * GIB), "lock" in row)
                              for vmid, row in guests.items()})

    def test_a_guest_that_ha_runs_and_the_list_lacks_is_an_error(self) -> None:
        self.cluster.add(9301, "pve")
        rows = next(rows for rows in self.recorded("/ha/status/current")
                    if any(row.get("sid") == "vm:9302" and row["crm_state"] == "started" for row in rows))
        self.server.inject(json_reply({"data": rows}), "/ha/status/current")
        self.assertIn("HA runs guest 9302", self.berth("snapshot", status=3).stderr)

    def test_every_ha_status_is_read(self) -> None:
        self.cluster.add(9301, "pve")
        self.cluster.add(9302, "pve")
        self.cluster.options = {"crs": {"ha": "dynamic", "ha-auto-rebalance": 1}}
        for rows in self.recorded("/ha/status/current"):
            self.server.inject(json_reply({"data": rows}), "/ha/status/current", times=1)
            vm = self.snapshot()["vms"]["9301"]
            states = [row["crm_state"] for row in rows if row.get("sid") == "vm:9301"]
            self.assertEqual(vm.get("automation") == "never", bool(states))
            self.assertEqual("moving" in vm, states == ["migrate"])

    def test_ha_guests_stay_while_ha_is_disarmed(self) -> None:
        self.cluster.add(9301, "pve", ha=True)
        service = self.server.ha_status()[-1]
        for state, obstacles in [("disarmed", {9301: "is an HA guest, and HA is disarmed"}), ("standby", {})]:
            rows = next(rows for rows in self.recorded("/ha/status/current")
                        if any(row.get("armed-state") == state for row in rows))
            self.server.inject(json_reply({"data": [*rows, service]}), "/ha/status/current", times=1)
            self.assertEqual(self.obstacles(), obstacles)

    def test_the_version_is_read(self) -> None:
        for data in {data["version"]: data for data in self.recorded("/version")}.values():
            self.server.inject(json_reply({"data": data}), "/version", times=1)
            self.assertIn(f"Proxmox VE {data['version']}", " ".join(self.berth("doctor").stdout.split()))

    def test_a_task_is_followed_from_running_to_stopped(self) -> None:
        self.cluster.allow_migration()
        self.cluster.add(100, "pve")
        statuses = {data["status"]: data for data in self.recorded("!sdk:/status")}
        self.server.inject(json_reply({"data": statuses["running"]}), "%21test%3A/status", times=3)
        self.server.inject(json_reply({"data": statuses["stopped"]}), "%21test%3A/status")
        self.server.inject(json_reply({"data": []}), "/log")
        self.write_plan(100, target="pve2-dogfood")
        self.assertEqual(self.apply()[0]["state"], "succeeded")
        self.assertEqual(len(self.server.calls("GET", "%3A/status")), 4)


if __name__ == "__main__":
    run_overlapping()
