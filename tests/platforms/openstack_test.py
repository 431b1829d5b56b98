"""The OpenStack adapter against a stand-in, for what a real cloud will not do on request."""
import time
from typing import Any

from openstack_client import Move, OpenStackCase
from openstack_stand_in import HOST, LONG_AGO, PASSWORD, STATE, TASK, OpenStack, Record, stamp, stock
from stand_in import Fault, Reply, json_reply, run_berth, run_overlapping

LISTS = ["/auth/tokens", "/os-services", "/servers/detail", "/os-server-groups", "/os-hypervisors",
         "/resource_providers", "/inventories", "/traits", "/os-aggregates"]


class CloudCase(OpenStackCase):
    tls = False

    def setUp(self) -> None:
        super().setUp()
        self.cloud = self.enterContext(OpenStack(self.tls))
        for host in "a", "b", "c":
            self.cloud.add_host(host)
        self.vm = self.cloud.add_server("vm", "a")
        self.auth: Record = {"auth_url": self.cloud.url, "username": "berth", "password": PASSWORD,
                             "project_name": "own", "domain_name": "Default"}
        self.write_cloud(auth=self.auth)

    def complaint(self, status: int = 3) -> str:
        result = self.berth("snapshot", status=status)
        self.assertEqual(result.stdout, "")
        for secret in PASSWORD, *self.cloud.tokens:
            self.assertNotIn(secret, result.stderr)
        return result.stderr

    def login(self) -> Any:
        return self.cloud.sent("POST", "/auth/tokens")[-1].json()["auth"]


class CloudsFile(CloudCase):
    def test_merges_anchors_and_takes_the_password_from_secure_yaml(self) -> None:
        self.clouds.write_text(f"""
            common: &common {{auth_url: "{self.cloud.url}/v3/", user_domain_id: default, username: nobody}}
            clouds:
              lab:
                auth: {{<<: [*common], username: 'o"brien', project_id: 123}}""")
        (self.folder / "secure.yaml").write_text(f"clouds: {{lab: {{auth: {{password: {PASSWORD}}}}}}}")
        self.snapshot()
        self.assertEqual(self.login()["identity"]["password"]["user"],
                         {"name": 'o"brien', "domain": {"id": "default"}, "password": PASSWORD})
        self.assertEqual(self.login()["scope"], {"project": {"id": "123"}})

    def test_finds_the_file_and_the_cloud_as_the_clients_do(self) -> None:
        self.configure(cloud=None, clouds_file=None)
        (self.folder / "secure.yaml").write_text("")
        env = {"OS_CLIENT_CONFIG_FILE": "", "OS_CLIENT_SECURE_FILE": ""}
        self.assertIn('has "lab"', self.berth("snapshot", status=2, env={**env, "OS_CLOUD": ""}).stderr)
        self.berth("snapshot", env={**env, "OS_CLOUD": "lab"})
        moved = self.clouds.rename(self.folder / "elsewhere.yaml")
        self.berth("snapshot", env={**env, "OS_CLOUD": "lab", "OS_CLIENT_CONFIG_FILE": str(moved)})

    def test_the_table_may_give_the_password(self) -> None:
        self.write_cloud(auth={**self.auth, "password": None})
        self.assertIn("has no password", self.complaint(2))
        self.configure(password_env="CLOUD_PASSWORD")
        self.berth("snapshot", env={"CLOUD_PASSWORD": PASSWORD})

    def test_an_application_credential_asks_for_no_scope(self) -> None:
        self.write_cloud(auth_type="v3applicationcredential", auth={
            **self.auth, "application_credential_name": "ro", "application_credential_secret": PASSWORD})
        self.snapshot()
        self.assertEqual(self.login(), {"identity": {
            "methods": ["application_credential"], "application_credential": {
                "name": "ro", "user": {"name": "berth", "domain": {"name": "Default"}}, "secret": PASSWORD}}})

    def test_a_bad_file_is_explained_without_its_secret(self) -> None:
        start = "clouds:\n lab:\n  auth:\n   auth_url: " + self.cloud.url
        for text, cause in [(f"{start}\n   password: *{PASSWORD}", "line 5"),
                            (f'{start}\n   password: "\\{PASSWORD}', "not valid YAML"),
                            (f"{start}\n   password: [{PASSWORD}]", "expected one value"),
                            (f"{start}\n     password:{PASSWORD}", "has a space"),
                            (start.replace("//", f"//me:{PASSWORD}@"), "must not hold a user"),
                            ("[" * 100_000, "nested deeper"),
                            ("[" * 33 + "]" * 33, "nested deeper"),
                            ("a: &a 1\nb: [" + "*a, " * 1001 + "]", "limit of 1000 aliases"),
                            ("&all {<<: [*all, *all]}", "limit of 100 sections"),
                            ("#" * (2 << 20), "limit"),
                            ("clouds: {other: {}}", 'no cloud "lab", only "other"'),
                            ("", "has no cloud")]:
            with self.subTest(cause):
                self.clouds.write_text(text)
                self.assertIn(cause, self.complaint(2))
        self.assertEqual(self.cloud.requests, [])

    def test_region_and_interface_choose_the_endpoint(self) -> None:
        for service in self.cloud.catalog:
            service["endpoints"] = [
                {"interface": interface, "region_id": region,
                 "url": f"{self.cloud.url}/{service['type'] if chosen else 'wrong/' + region}"}
                for interface, region, chosen in [("public", "one", False), ("public", "two", False),
                                                  ("internal", "one", False), ("internal", "two", True)]]
        self.assertIn("choose one by interface and region_name", self.complaint())
        self.write_cloud(auth=self.auth, region_name="two", interface="internalURL")
        self.assertIn("vm", self.snapshot()["vms"])

    def test_init_writes_a_table_that_works(self) -> None:
        self.config.unlink()
        (self.folder / "secure.yaml").write_text("")
        env = {"OS_CLIENT_CONFIG_FILE": str(self.clouds), "OS_CLIENT_SECURE_FILE": ""}
        result = run_berth("init", "openstack", "lab", cwd=self.folder, env=env)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn('"vm"', self.berth("snapshot", env=env).stdout)


class Certificates(CloudCase):
    tls = True

    def test_an_unknown_authority_gets_no_password(self) -> None:
        self.assertIn("certificate", self.complaint())
        self.assertEqual(self.cloud.requests, [])

    def test_cacert_is_trusted(self) -> None:
        self.write_cloud(auth=self.auth, cacert=str(self.cloud.ca_file))
        self.assertIn("vm", self.snapshot()["vms"])

    def test_verify_false_needs_a_fingerprint_instead(self) -> None:
        self.write_cloud(auth=self.auth, verify=False)
        self.assertIn("give ca_file or fingerprint", self.complaint(2))
        self.configure(fingerprint=self.cloud.fingerprint)
        self.assertIn("vm", self.snapshot()["vms"])

    def test_the_catalog_cannot_lead_the_token_to_plain_http(self) -> None:
        self.configure(fingerprint=self.cloud.fingerprint)
        self.cloud.catalog[0]["endpoints"][0]["url"] = self.cloud.url.replace("https", "http")
        self.assertIn("compute_endpoint_override", self.complaint())
        self.write_cloud(auth=self.auth, compute_endpoint_override=f"{self.cloud.url}/compute")
        self.assertIn("vm", self.snapshot()["vms"])


class Failures(CloudCase):
    def test_no_spoilt_reply_gives_a_snapshot(self) -> None:
        faults: list[Fault | Reply] = [Fault.SERVER_ERROR, Fault.UNAUTHORIZED, Fault.EMPTY, Fault.CUT_OFF,
                                       json_reply({}), Reply(200, b"<html>")]
        for path in LISTS:
            for fault in faults:
                with self.subTest(path=path, fault=fault):
                    self.cloud.heal()
                    self.cloud.inject(fault, path)
                    self.assertIn(path, self.complaint())

    def test_a_call_has_a_time_limit(self) -> None:
        self.configure(timeout="2s")
        self.cloud.inject(Fault.HANG, "/inventories")
        self.assertIn("2s", self.complaint())

    def test_a_refusal_names_the_policy(self) -> None:
        refusal = json_reply({"forbidden": {"message": "Policy forbids x:list"}}, 403)
        self.cloud.inject(refusal, "/os-services")
        self.assertIn("Policy forbids x:list", self.complaint())
        self.cloud.heal()
        refusal = json_reply({"errors": [{"detail": "Access was denied.\n\n Policy forbids y  "}]}, 403)
        self.cloud.inject(refusal, "/placement")
        self.assertIn("Forbidden: Policy forbids y", self.complaint())

    def test_an_old_nova_is_refused(self) -> None:
        self.cloud.version = 65
        self.assertIn("this Nova has 2.65", self.complaint())

    def test_a_revoked_token_is_replaced_once(self) -> None:
        adapter = self.adapter()
        adapter.ask("look")
        self.cloud.tokens.clear()
        self.assertEqual(adapter.ask("look"), {"vm": "a"})
        self.assertEqual(len(self.cloud.sent("POST")), 2)
        self.cloud.inject(Fault.UNAUTHORIZED, "/compute")
        self.assertTrue(adapter.ask("look")["did_nothing"])
        self.assertEqual(len(self.cloud.sent("POST")), 3)

    def test_a_token_is_renewed_by_its_life_not_by_keystones_clock(self) -> None:
        self.snapshot()
        self.assertEqual(len(self.cloud.tokens), 1)
        self.cloud.token_seconds = 0.001
        self.snapshot()
        self.assertGreater(len(self.cloud.tokens), 5)

    def test_a_cell_that_is_down_is_an_error(self) -> None:
        self.cloud.servers["far"] = {"id": "far", "status": "UNKNOWN", "tenant_id": "blue", "links": []}
        self.assertIn("cell that is down", self.complaint())
        del self.cloud.servers["far"]
        self.cloud.services["d"] = {"binary": "nova-compute", "host": "d", "status": "UNKNOWN"}
        self.assertIn('the cell of "d" is down', self.complaint())

    def test_lists_that_disagree_are_an_error(self) -> None:
        del self.cloud.providers["a"]
        self.assertIn('"a" has servers, but no', self.complaint())
        del self.cloud.services["a"]
        self.assertIn("which Nova does not list", self.complaint())
        self.cloud.services.clear()
        self.assertIn("list no hypervisor", self.complaint())

    def test_hidden_hosts_are_an_error(self) -> None:
        del self.vm[HOST]
        self.assertIn("os-extended-server-attributes", self.complaint())


class Pages(CloudCase):
    def setUp(self) -> None:
        super().setUp()
        self.configure(page_size=2)
        for number in range(5):
            self.cloud.add_server(f"vm{number}", "b")
            self.cloud.add_group(f"g{number}", "affinity", ["vm", f"vm{number}"])

    def page(self, **link: str) -> Reply:
        return json_reply({"servers": [self.vm], "servers_links": [{"rel": "next", **link}]})

    def test_every_page_is_read(self) -> None:
        self.cloud.hypervisors = {"gone": {"id": "gone", "orphan": True}, **self.cloud.hypervisors}
        self.assertEqual([len(part) for part in self.snapshot().values()], [3, 6, 5])

    def test_a_later_page_that_fails_is_an_error(self) -> None:
        self.cloud.inject(self.page(href=f"{self.cloud.link_base}?marker=vm"), "/servers/detail", times=1)
        self.cloud.inject(Fault.UNAVAILABLE, "/servers/detail", times=1)
        self.assertIn("503", self.complaint())

    def test_a_loop_is_an_error(self) -> None:
        self.cloud.inject(self.page(href=f"{self.cloud.link_base}?marker=vm"), "/servers/detail")
        self.assertIn("loop", self.complaint())

    def test_a_link_to_another_origin_is_not_followed(self) -> None:
        other = self.enterContext(OpenStack())
        self.cloud.link_base = f"{other.url}/compute"
        self.assertIn("another server", self.complaint())
        self.assertEqual(other.requests, [])

    def test_groups_that_slide_between_pages_are_an_error(self) -> None:
        self.cloud.inject(json_reply({"server_groups": self.cloud.groups[:3]}), "/os-server-groups", times=1)
        del self.cloud.groups[0]
        self.assertIn("changed while it was being read", self.complaint())

    def test_a_quick_look_at_a_large_cloud_takes_three_requests(self) -> None:
        for number in range(300):
            self.cloud.add_host(f"host{number}")
            self.cloud.add_server(f"guest{number}", f"host{number}")
        self.configure(page_size=100)
        self.cloud.clock_lead = -3600
        adapter = self.adapter()
        self.assertEqual(len(adapter.ask("look")), 306)
        self.assertLess(len(self.cloud.requests), 330)
        self.cloud.requests.clear()
        self.vm.update({HOST: "c", "updated": self.cloud.now()})
        self.cloud.servers["vm0"].update(status="DELETED", updated=self.cloud.now())
        self.cloud.servers["vm1"].update({TASK: "migrating", "updated": self.cloud.now()})
        seen = adapter.ask("look")
        self.assertEqual((len(seen), seen["vm"], seen["vm1"]), (305, "c", "b moving"))
        self.assertEqual(len(self.cloud.requests), 3)

        self.cloud.add_host("new")
        self.cloud.add_server("newcomer", "new", updated=self.cloud.now())
        self.assertEqual(adapter.ask("look")["newcomer"], "new")
        self.assertEqual(len(self.cloud.sent("GET", "/inventories")), 1)


class Inventory(CloudCase):
    def hosts_for(self, vm: str) -> str:
        seen = self.snapshot()
        needs = set(seen["vms"][vm].get("requires", []))
        return "".join(name for name, host in seen["hosts"].items() if needs <= set(host["tags"]))

    def aggregate(self, host: str, **metadata: str) -> None:
        self.cloud.aggregates.append({"name": f"with-{host}", "hosts": [host], "metadata": metadata})

    def test_states_of_hosts(self) -> None:
        self.cloud.add_host("down", state="down")
        self.cloud.add_host("forced", forced_down=True)
        self.cloud.add_host("disabled", status="disabled")
        self.cloud.add_service("starting")
        self.cloud.add_host("metal")
        self.cloud.hypervisors["metal"]["hypervisor_type"] = "ironic"
        self.cloud.add_server("machine", "metal")
        self.cloud.providers["c"]["inventories"]["VCPU"] = stock(16, 16)
        self.assertEqual({name: host.get("state", "on") for name, host in self.snapshot()["hosts"].items()},
                         {"a": "on", "b": "on", "c": "maintenance", "disabled": "maintenance",
                          "down": "failed", "forced": "failed"})
        self.assertIn('"starting"', self.berth("snapshot").stderr)

    def test_dedicated_cpus_and_nested_devices(self) -> None:
        self.cloud.providers["a"]["inventories"]["PCPU"] = stock(8, 2)
        for card in "gpu0", "gpu1":
            self.cloud.add_provider(card, "a", VGPU=stock(4))
        self.vm["flavor"]["extra_specs"] = {"hw:cpu_policy": "dedicated", "hw:numa_nodes": "2",
                                            "hw:mem_page_size": "1048576", "resources1:VGPU": "1"}
        seen = self.snapshot()
        self.assertEqual([(host["cpus"], host["dedicated_cpus"], host["devices"])
                          for host in seen["hosts"].values()][:2], [(22, 6, {"VGPU": 8}), (16, 0, {})])
        vm = seen["vms"]["vm"]
        self.assertEqual((vm["dedicated_cpus"], vm["numa_cells"], vm["hugepages"], vm["devices"]),
                         (True, 2, "1048576KiB", {"VGPU": 1}))

    def test_servers_that_cannot_move_say_why(self) -> None:
        cases: dict[str, Record] = {
            "locked": {"locked": True}, "ERROR": {STATE: "error"}, "confirmed": {STATE: "resized"},
            "image_uploading": {TASK: "image_uploading"}, "suspended": {STATE: "suspended"},
            "soft-delete": {STATE: "soft-delete", "status": "SOFT_DELETED"},
            "PCI": {"specs": {"pci_passthrough:alias": "a1:2"}},
            "cannot read": {"specs": {"hw:numa_nodes": "x"}},
            "may not read": {"flavor": {"vcpus": 1, "ram": 512}}}
        for word, fields in cases.items():
            self.cloud.add_server(word, "b", **fields)
        vms = self.snapshot()["vms"]
        for word in cases:
            self.assertFalse(vms[word]["migratable"], word)
            self.assertIn(word, vms[word]["obstacle"])

    def test_servers_without_a_host_are_absent(self) -> None:
        self.cloud.add_server("unscheduled", None)
        self.cloud.add_server("shelved", None)[STATE] = "shelved_offloaded"
        self.assertEqual(list(self.snapshot()["vms"]), ["vm"])

    def test_only_a_newer_nova_frees_a_server_from_its_zone(self) -> None:
        self.cloud.services["c"]["zone"] = "west"
        self.assertEqual(self.hosts_for("vm"), "ab")
        self.cloud.version = 96
        for pinned, hosts in ("nova", "ab"), (None, "abc"):
            self.vm["pinned_availability_zone"] = pinned
            self.assertEqual(self.hosts_for("vm"), hosts)

    def test_extra_specs_are_matched_as_the_scheduler_does(self) -> None:
        self.aggregate("a", level="10", disk="ssd, nvme")
        self.aggregate("b", level="9", disk="sata")
        self.cloud.providers["a"]["traits"] = ["HW_CPU_X86_AVX2"]
        scope = "aggregate_instance_extra_specs:"
        for key, value, hosts in [(scope + "disk", "nvme", "a"), (scope + "disk", "<or> sata <or> ssd", "ab"),
                                  (scope + "disk", "<in> at", "b"), (scope + "level", ">= 10", "a"),
                                  (scope + "level", "= 9", "ab"), (scope + "level", "s> 5", "b"),
                                  (scope + "level", "!= 9.0", "a"), ("disk", "sata", "b"),
                                  ("note", "x", "abc"), ("trait:HW_CPU_X86_AVX2", "required", "a"),
                                  ("trait:HW_CPU_X86_AVX2", "forbidden", "bc")]:
            with self.subTest(key=key, value=value):
                self.vm["flavor"]["extra_specs"] = {key: value}
                self.assertEqual(self.hosts_for("vm"), hosts)

    def test_hosts_kept_for_a_project_take_no_other(self) -> None:
        self.aggregate("c", filter_tenant_id="red")
        self.cloud.add_server("theirs", "c", tenant_id="red")
        self.assertEqual((self.hosts_for("vm"), self.hosts_for("theirs")), ("ab", "abc"))

    def test_server_groups_are_rules(self) -> None:
        self.cloud.add_server("twin", "a")
        self.cloud.add_group("pairs", "anti-affinity", ["vm", "twin", "shelved"], max_server_per_host=2)
        self.cloud.add_group("near", "soft-affinity", ["vm", "twin"])
        self.cloud.add_group("alone", "anti-affinity", ["vm"])
        self.assertEqual({name: (rule["type"], rule["vms"], rule.get("max", 1), rule.get("soft", False))
                          for name, rule in self.snapshot()["rules"].items()},
                         {"group/pairs": ("apart", ["twin", "vm"], 2, False),
                          "group/near": ("together", ["twin", "vm"], 1, True)})

    def test_history_is_complete_only_from_the_oldest_deletion_left(self) -> None:
        adapter = self.adapter()
        self.assertAlmostEqual(adapter.ask("deletions", since=0)["complete_from"], time.time(), delta=60)
        for name, age in ("first", 1000), ("second", 3000), ("stillborn", 10):
            self.cloud.add_server(name, "a", status="DELETED", updated=stamp(LONG_AGO + age))
        self.cloud.servers["stillborn"]["OS-SRV-USG:launched_at"] = None
        self.assertEqual(adapter.ask("deletions", since=LONG_AGO + 500)["complete_from"], LONG_AGO + 1000)
        self.assertEqual(adapter.ask("deletions", since=LONG_AGO + 2000),
                         {"complete_from": LONG_AGO + 2000, "vms": {"second": [LONG_AGO, LONG_AGO + 3000]}})

    def test_a_user_that_may_not_write_is_told_so_before_anything_is_done(self) -> None:
        self.cloud.roles = ["planner"]
        forbidden = json_reply({"forbidden": {"message": "Policy forbids it"}}, 403)
        missing = json_reply({"itemNotFound": {"message": "No such thing"}}, 404)
        cases = [(forbidden, missing, 3), (missing, forbidden, 3), (missing, missing, 1)]
        for services, aborts, status in cases:
            self.cloud.heal()
            self.cloud.inject(services, "/os-services/00000000-", "PUT")
            self.cloud.inject(aborts, "/vm/migrations/0", "DELETE")
            self.assertIn("may not apply plans" if status == 3 else "no terminal to ask on",
                          self.berth("apply", "--drain", "a", status=status).stderr)
        self.assertIn("no record", self.berth("history").stdout)
        self.assertEqual((self.cloud.actions, self.cloud.services["a"]["status"]), ([], "enabled"))

    def test_doctor_names_what_is_wrong_and_changes_nothing(self) -> None:
        self.cloud.roles = ["reader"]
        self.cloud.clock_lead = 600
        self.cloud.services["b"]["state"] = self.cloud.services["nova-scheduler"]["state"] = "down"
        report = self.berth("doctor", status=1).stdout
        for finding in "2.93", "Without the admin role", "nova-compute is down", "No nova-scheduler", "clock":
            self.assertIn(finding, " ".join(report.split()))
        self.assertEqual({(request.method, request.path) for request in self.cloud.requests
                          if request.method != "GET"}, {("POST", "/v3/auth/tokens")})
        self.assertIn("server groups of other projects", self.berth("snapshot").stderr)


class Moves(CloudCase):
    def setUp(self) -> None:
        super().setUp()
        self.nova = self.adapter()
        self.move = Move("vm", "a", "b")

    def stage(self) -> Any:
        return self.nova.ask("poll", self.move)["stage"]

    def test_a_move_is_followed_to_its_confirmed_end(self) -> None:
        self.nova.start(self.move)
        request, = self.cloud.sent("POST", "/action")
        self.assertEqual(request.json(), {"os-migrateLive": {"host": "b", "block_migration": "auto"}})
        self.assertEqual(request.headers["openstack-api-version"], "compute 2.69")
        self.assertEqual(self.stage(), "under way")
        self.cloud.migrations[0].update(status="running", memory_total_bytes=400, memory_remaining_bytes=100)
        self.assertEqual(self.nova.ask("poll", self.move)["progress"], 0.75)
        self.vm.update({HOST: "b", TASK: None})
        self.assertEqual(self.stage(), "under way")  # The source is still cleaning up.
        self.cloud.end_migration("completed")
        self.assertEqual(self.stage(), "arrived")

    def test_the_scheduler_may_choose(self) -> None:
        self.move.platform_chooses = True
        self.nova.start(self.move)
        self.assertIsNone(self.cloud.migrations[0]["dest_compute"])
        self.cloud.migrations[0]["dest_compute"] = "c"
        self.cloud.end_migration("completed")
        self.assertEqual(self.nova.ask("poll", self.move)["host"], "c")

    def test_only_a_verdict_on_the_target_is_a_refusal(self) -> None:
        for refusal, stage in [("No valid host was found.", "refused"), ("", "refused"), (None, "failed"),
                               ("Compute service of a is unavailable at this time.", "failed")]:
            with self.subTest(refusal):
                self.nova.start(self.move)
                self.vm[TASK] = None
                self.cloud.migrations[0]["status"] = "error"
                self.assertEqual(self.stage(), "under way")  # The conductor has yet to give its reason.
                self.cloud.end_migration("error", refusal)
                status = self.nova.ask("poll", self.move)
                self.assertEqual(status["stage"], stage)
                self.assertIn(refusal or "Nova", status["detail"])

    def test_a_server_left_in_error_has_not_arrived(self) -> None:
        self.nova.start(self.move)
        self.cloud.end_migration("error")
        self.vm.update({HOST: "b", STATE: "error"})
        self.assertEqual(self.stage(), "failed")

    def test_a_lost_answer_is_made_up_for_despite_a_wrong_clock(self) -> None:
        for lead in -3600, 3600:
            with self.subTest(lead):
                self.cloud.clock_lead = lead
                self.move = Move("vm", "a", "b")
                self.cloud.inject(Fault.CUT_IN_HEADERS, "/action", times=1)
                self.assertFalse(self.nova.ask("start", self.move)["did_nothing"])
                self.assertEqual(self.stage(), "under way")
                self.cloud.end_migration("error", "No valid host was found.")
                self.assertEqual(self.stage(), "refused")
        self.assertEqual(len(self.cloud.actions), 2)

    def test_an_older_attempt_is_not_taken_for_one_that_never_started(self) -> None:
        self.cloud.clock_lead = 3000
        self.nova.start(Move("vm", "a", "b"))
        self.cloud.end_migration("error", "No valid host was found.")
        self.cloud.clock_lead = 3600
        self.move.asked_at = time.time()
        self.assertEqual(self.stage(), "under way")
        self.move.asked_at -= 61
        self.assertEqual(self.stage(), "never started")

    def test_no_spoilt_reply_settles_a_move(self) -> None:
        self.nova.start(self.move)
        self.cloud.end_migration("completed")
        faults: list[Fault | Reply] = [Fault.UNAVAILABLE, Fault.EMPTY, Fault.CUT_OFF, json_reply({})]
        for path in "/servers/vm", "/os-instance-actions", "/os-migrations":
            for fault in faults:
                self.cloud.inject(fault, path)
                self.assertIn("error", self.nova.ask("poll", self.move), (path, fault))
                self.cloud.heal()
        self.cloud.inject(Reply(404, b"<html>"), times=1)
        self.assertIn("error", self.nova.ask("poll", self.move))
        del self.cloud.servers["vm"]
        self.assertEqual(self.nova.ask("poll", self.move)["detail"], "the server was deleted")

    def test_a_server_that_was_locked_or_moved_meanwhile_is_left_alone(self) -> None:
        self.assertTrue(self.nova.ask("start", Move("vm", "c", "b"))["did_nothing"])
        self.vm["locked"] = True
        self.assertIn("is locked", self.nova.ask("start", self.move)["error"])
        self.assertEqual(self.cloud.actions, [])

    def test_an_abort_waits_until_nova_can_take_it(self) -> None:
        self.nova.start(self.move)
        self.assertTrue(self.nova.ask("abort", self.move))
        self.cloud.migrations[0]["status"] = "queued"
        self.assertEqual([self.stage(), self.stage()], ["under way", "failed"])
        self.assertEqual(len(self.cloud.sent("DELETE")), 1)

    def test_no_abort_near_the_end_or_of_anothers_move(self) -> None:
        self.nova.start(self.move)
        for status, target in ("post-migrating", "b"), ("running", "c"):
            self.cloud.migrations[0].update(status=status, dest_compute=target)
            self.assertFalse(self.nova.ask("abort", self.move))
        self.assertEqual(self.cloud.sent("DELETE"), [])


if __name__ == "__main__":
    run_overlapping()
