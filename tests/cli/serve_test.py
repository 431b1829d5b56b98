"""`berth serve` as an operator meets it: the demo's API, and a configured service on Proxmox stand-ins."""
import json
import re
import signal
import tempfile
import unittest
import urllib.parse
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import]
from proxmox_cluster import SECRET, TOKEN_ID, Cluster
from proxmox_stand_in import Proxmox
from served import DEMO, Served, until
from stand_in import Fault, Reply, Request, StandIn, run_berth, run_overlapping

ENVIRONMENT = {"PVE": SECRET, "BERTH_CONFIG": ""}
APART = '[[rules]]\nid = "pair"\ntype = "apart"\nvms = ["100", "101"]\n'


class DemoTest(unittest.TestCase):
    def setUp(self) -> None:
        self.served = self.enterContext(Served(*DEMO))
        self.cluster = self.served.get("/v1/status")["clusters"][0]["name"]
        self.base = f"/v1/clusters/{self.cluster}"

    def test_every_operation_of_the_document_is_served_as_it_says(self) -> None:
        document = self.served.document()
        for schema in document["components"]["schemas"].values():
            jsonschema.Draft202012Validator.check_schema(schema)
        for kind, name in re.findall(r'"#/components/(\w+)/(\w+)"', json.dumps(document)):
            self.assertIn(name, document["components"][kind])
        host = next(host for host in self.served.get(f"{self.base}/fleet")["hosts"] if host["guests"])
        until(lambda: bool(self.served.get("/v1/services")["services"]), "the services")
        services = self.served.get("/v1/services")["services"]
        names = {"cluster": self.cluster, "host": host["id"], "vm": host["guests"][0]["id"],
                 "id": self.served.pending_plan("moves")["id"], "service": services[0]["name"],
                 "reservation": "none"}
        for pattern, item in document["paths"].items():
            path = pattern.format(**names)
            methods = {method.upper() for method in item} - {"PARAMETERS"}
            with self.subTest(pattern):
                allowed = self.served.send("PATCH", path).headers["Allow"]
                self.assertEqual(set(allowed.split(", ")) - {"HEAD"}, methods)
                if "GET" in methods:
                    self.served.get(path)
                for method in methods - {"GET"}:
                    status = self.served.call(method, path, {}, token="").status
                    self.assertEqual(status, 400 if path.endswith("-advice") else 401)

    def test_an_approved_plan_is_carried_out_and_audited(self) -> None:
        number = self.served.pending_plan("moves", self.cluster)["id"]
        detail = self.served.get(f"/v1/plans/{number}")["detail"]
        touched = {action.get(key) for action in detail["actions"] for key in ("from", "to", "host")} - {None}
        self.assertEqual({host["id"] for host in detail["hosts"]}, touched)
        self.served.ok("PUT", "/v1/pause", {"paused": True, "reason": "lunch"})
        self.served.ok("POST", f"/v1/plans/{number}/approve")
        until(lambda: "paused by demo" in str(self.served.get(f"/v1/plans/{number}")["outcome"]), "the wait")
        self.assertIn("berth_paused 1", self.served.get("/metrics"))
        self.served.ok("PUT", "/v1/pause", {"paused": False})

        plan = self.served.ended_plan(number)
        self.assertEqual((plan["state"], plan["progress"]["applied_by"]), ("done", "demo"))
        [run] = self.served.get(f"{self.base}/history")["plans"]
        self.assertEqual(run["plan"], plan["history_number"])
        self.assertIn(f"The service's plan {number}: ", run["summary"])
        self.assertEqual(self.served.call("POST", f"/v1/plans/{number}/approve").status, 409)
        trail = [(entry["who"], entry["deed"]) for entry in self.served.get("/v1/audit?limit=3")["entries"]]
        self.assertEqual(trail, [("demo", "resume"), ("demo", "approve"), ("demo", "pause")])

    def test_search_pages_and_bad_requests(self) -> None:
        wanted = urllib.parse.quote("<SCRIPT>")
        [host] = self.served.get(f"{self.base}/fleet?q={wanted}")["hosts"]
        found = [vm["name"] for vm in host["guests"] if vm["matches"]]
        self.assertEqual(found, ["<script>alert(1)</script>"])
        everyone = [host["id"] for host in self.served.get(f"{self.base}/fleet?vms=false")["hosts"]]
        page = self.served.get(f"{self.base}/fleet?offset=2&limit=3")
        self.assertEqual([host["id"] for host in page["hosts"]], everyone[2:5])
        self.assertEqual(page["matching"], len(everyone))
        for path, status in [("/v1/clusters/nowhere/fleet", 404), (f"{self.base}/hosts/nobody/drain", 404),
                             (f"{self.base}/vms/nobody", 404), ("/v1/plans/1x", 404),
                             (f"{self.base}/fleet?limit=1001", 400), (f"{self.base}/fleet?vms=maybe", 400)]:
            self.assertEqual(self.served.call("GET", path).status, status, path)


class Receiver(StandIn):
    def handle(self, request: Request) -> Reply:
        return Reply(200)


class ConfiguredTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.config = self.folder / "berth.toml"

    def add_cluster(self, name: str, rest: str = "", state: str = "berth.db") -> Proxmox:
        cluster = Cluster()
        for vmid in (100, 101):
            cluster.add(vmid)
        node = self.enterContext(Proxmox(cluster))
        (self.folder / f"{name}.toml").write_text(
            f'cluster = "{name}"\nstate = "{state}"\n[proxmox]\nurl = "{node.url}"\ntoken_id = "{TOKEN_ID}"\n'
            f'fingerprint = "{node.fingerprint}"\ntoken_env = "PVE"\n{rest}')
        return node

    def configure(self, *clusters: str, rest: str = "") -> None:
        files = json.dumps([f"{name}.toml" for name in clusters])
        self.config.write_text(f'state = "berth.db"\n[serve]\nclusters = {files}\nevery = "1s"\n{rest}\n')

    def serve(self, **options: Any) -> Served:
        made = run_berth("token", "create", "ada", "--role", "operator", "--config", self.config)
        return self.enterContext(
            Served("--config", self.config, token=made.stdout.strip(), env=ENVIRONMENT, **options))

    def test_a_cluster_that_hangs_holds_up_no_other(self) -> None:
        stuck = self.add_cluster("stuck")
        stuck.inject(Fault.HANG)
        sound = self.add_cluster("sound", APART)
        self.configure("stuck", "sound")
        served = self.serve(wait_until_ready=False)
        self.assertEqual(served.pending_plan("moves")["cluster"], "sound")
        self.assertEqual(served.call("GET", "/v1/clusters/stuck/fleet").status, 503)
        self.assertEqual({request.method for request in sound.requests}, {"GET"})
        stuck.stop()
        until(lambda: "unreachable" in [alert["kind"] for alert in served.get("/v1/alerts")["alerts"]],
              "the alert")
        self.assertIn('berth_cluster_up{cluster="stuck"} 0', served.get("/metrics"))
        refusal = served.call("POST", "/v1/clusters/stuck/hosts/pve1/drain")
        self.assertEqual(refusal.status, 503)
        self.assertIn("cannot be read now", refusal.body["error"])
        self.assertEqual(served.call("GET", "/readyz").status, 200)
        self.assertNotIn(SECRET, served.log())

    def test_a_reload_takes_a_good_file_and_keeps_the_old_one_for_a_bad(self) -> None:
        self.add_cluster("one", APART)
        self.add_cluster("two", '[serve]\npower = "auto"\n')
        self.configure("one")
        served = self.serve()
        number = served.pending_plan("moves")["id"]

        self.configure("one", "two", rest='moves = "automatic"')
        served.process.send_signal(signal.SIGHUP)
        until(lambda: "old configuration stays" in served.log(), "the refusal")
        self.assertRegex(served.log(), r"berth.toml:5: serve.moves.*automatic")
        self.assertEqual(len(served.get("/v1/status")["clusters"]), 1)
        self.assertIn("berth_last_reload_successful 0", served.get("/metrics"))

        self.configure("one", "two", rest='moves = "off"')
        served.process.send_signal(signal.SIGHUP)
        self.assertEqual(served.ended_plan(number)["state"], "superseded")
        autonomy = [cluster["autonomy"] for cluster in served.get("/v1/status")["clusters"]]
        self.assertEqual([(each["moves"], each["power"]) for each in autonomy],
                         [("off", "advise"), ("off", "auto")])
        self.assertEqual(served.call("POST", "/v1/clusters/one/hosts/pve1/drain").status, 409)

    def test_a_credential_that_only_reads_fails_the_plan_and_moves_nothing(self) -> None:
        node = self.add_cluster("one", APART)
        self.configure("one")
        served = self.serve()
        number = served.pending_plan("moves")["id"]
        served.ok("POST", f"/v1/plans/{number}/approve")
        plan = served.ended_plan(number)
        self.assertEqual(plan["state"], "failed")
        self.assertIn("VM.Migrate", plan["outcome"])
        self.assertEqual(node.calls("POST"), [])

    def test_webhooks_hear_an_alert_begin_and_end_and_are_tried_again(self) -> None:
        node = self.add_cluster("one")
        receiver = self.enterContext(Receiver())
        receiver.inject(Fault.UNAVAILABLE, times=1)
        (self.folder / "hook").write_text(f"{receiver.url}/hook/s3cret\n")
        self.configure("one", rest='[[serve.webhooks]]\nurl_file = "hook"\nseverity = "critical"')
        served = self.serve()
        node.inject(Fault.SERVER_ERROR)
        until(lambda: len(receiver.requests) == 2, "the second try")
        node.heal()
        until(lambda: len(receiver.requests) == 3, "the end of the alert")
        bodies = [request.json() for request in receiver.requests]
        self.assertEqual([(body["status"], body["alert"]["kind"]) for body in bodies],
                         [("firing", "unreachable"), ("firing", "unreachable"), ("resolved", "unreachable")])
        self.assertNotIn("s3cret", served.log())

    def test_a_bad_configuration_is_named(self) -> None:
        self.add_cluster("one")
        self.add_cluster("astray", state="other.db")
        self.add_cluster("bossy", '[serve]\nlisten = "127.0.0.1:1"\n')
        for clusters, rest, words in [("one", "", "is sound: 1 cluster"),
                                      ("one", 'power = "auto"', "does nothing without [power]"),
                                      ("one one", "", "second file"),
                                      ("astray", "", "keeps its records elsewhere"),
                                      ("bossy", "", "listen"),
                                      ("missing", "", "missing.toml"),
                                      ("", "", "nothing to serve"),
                                      ("one", 'keep_history = "1h"', "must be from 2d"),
                                      ("one", '[[serve.webhooks]]\nurl = "example"', "must begin with")]:
            self.configure(*clusters.split(), rest=rest)
            result = run_berth("serve", "--check", "--config", self.config, env=ENVIRONMENT)
            self.assertIn(words, result.stdout + result.stderr)
            self.assertEqual(result.returncode, 0 if "sound" in words or "does nothing" in words else 2)


if __name__ == "__main__":
    run_overlapping()
