"""A newcomer's way from `berth init` to a plan, against the Proxmox stand-in."""
import json
import os
import pty
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path
from typing import Any

from proxmox_cluster import SECRET, TOKEN_ID, Cluster
from proxmox_stand_in import Proxmox
from stand_in import Fault, Reply, Request, berth_program, run_berth, run_overlapping

Result = subprocess.CompletedProcess[str]


class Node(Proxmox):
    def handle(self, request: Request) -> Reply:
        """Also knows the token by the id that `init` writes."""
        credential = request.headers.get("authorization", "").replace("berth@pve!plan", TOKEN_ID)
        return super().handle(Request(request.method, request.path, request.query,
                                      {"authorization": credential}, request.body))


class Trial(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.config = self.folder / "berth.toml"
        self.cluster = Cluster()
        for vmid in (100, 101, 102):
            self.cluster.add(vmid)
        self.node = self.enterContext(Node(self.cluster))
        self.environment = {"BERTH_PROXMOX_TOKEN": SECRET, "BERTH_CONFIG": "",
                            "XDG_STATE_HOME": str(self.folder), "XDG_CONFIG_HOME": str(self.folder)}

    def tearDown(self) -> None:
        self.assertEqual({request.method for request in self.node.requests} - {"GET"}, set())

    def berth(self, *args: str, status: int = 0, stdin: str = "") -> Result:
        result = run_berth(*args, cwd=self.folder, env=self.environment, stdin=stdin)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertNotIn(SECRET, result.stdout + result.stderr)
        return result

    def answer(self, *args: str, status: int = 0) -> Any:
        return json.loads(self.berth(*args, "--json", status=status).stdout)

    def configure(self, top: str = "", secret: str = 'token_env = "BERTH_PROXMOX_TOKEN"',
                  rest: str = "") -> None:
        self.config.write_text(
            f'cluster = "site"\n{top}\n[proxmox]\nurl = "{self.node.url}"\ntoken_id = "{TOKEN_ID}"\n'
            f'fingerprint = "{self.node.fingerprint}"\n{secret}\n{rest}\n')


class InitTest(Trial):
    def test_three_commands_lead_to_a_plan(self) -> None:
        address = f"127.0.0.1:{self.node.port}"
        done = self.berth("init", "proxmox", address, "--fingerprint", self.node.fingerprint)
        self.assertIn("3 hosts and 3 VMs", done.stdout)
        self.assertNotIn(SECRET, self.config.read_text())
        written = tomllib.loads(self.config.read_text())
        self.assertEqual(written["cluster"], "lab")
        self.assertIn("cpu_overcommit", written["defaults"])
        self.assertIn("pve1: could be drained", self.berth("doctor").stdout)
        self.assertIn("berth apply plan.json", self.berth("plan", "--drain", "pve1").stderr)
        proposed = tomllib.loads(self.berth("init", "--propose").stdout)
        self.assertEqual(proposed["defaults"], written["defaults"])

    def test_an_unconfirmed_certificate_is_shown_and_gets_nothing(self) -> None:
        result = self.berth("init", "proxmox", self.node.url, status=3, stdin="y\n")
        self.assertIn(self.node.fingerprint, result.stderr)
        self.assertNotIn(self.node.fingerprint, self.config.read_text())
        self.assertEqual(self.node.requests, [])

    def test_a_terminal_asks_about_the_certificate(self) -> None:
        for typed, status in [(b"\n", 3), (b"y\n", 0)]:
            keyboard, terminal = pty.openpty()
            self.addCleanup(os.close, keyboard)
            self.addCleanup(os.close, terminal)
            os.write(keyboard, typed)
            result = subprocess.run([berth_program(), "init", "proxmox", self.node.url, "--force"],
                                    cwd=self.folder, env={**os.environ, **self.environment}, stdin=terminal,
                                    stderr=terminal, stdout=subprocess.DEVNULL, timeout=120)
            self.assertEqual(result.returncode, status)
            self.assertEqual(self.node.fingerprint in self.config.read_text(), status == 0)

    def test_each_node_has_its_own_fingerprint(self) -> None:
        with Node(self.cluster, "pve2") as other:
            self.berth("init", "proxmox", self.node.url, other.url,
                       "--fingerprint", self.node.fingerprint, "--fingerprint", other.fingerprint)
            self.berth("doctor")

    def test_a_missing_secret_still_gives_a_file(self) -> None:
        self.environment["BERTH_PROXMOX_TOKEN"] = ""
        result = self.berth("init", "proxmox", self.node.url, "--ca-file", str(self.node.ca_file), status=1)
        self.assertIn("token_env", result.stderr)
        self.environment["BERTH_PROXMOX_TOKEN"] = SECRET
        self.berth("plan")

    def test_it_replaces_a_file_only_by_force(self) -> None:
        self.config.write_text("mine")
        self.assertIn("--force", self.berth("init", status=2).stderr)
        self.assertEqual(self.config.read_text(), "mine")
        self.berth("init", "--force")
        self.assertIn("needs a table for its platform", self.berth("doctor", status=2).stderr)

    def test_it_writes_no_password(self) -> None:
        self.berth("init", "proxmox", f"https://root:{SECRET}@127.0.0.1:{self.node.port}", status=2)
        self.assertEqual(list(self.folder.iterdir()), [])


class InquiryTest(Trial):
    def test_a_snapshot_plans_as_the_cluster_does(self) -> None:
        for vmid in (100, 101):
            self.cluster.guests[vmid].listed["tags"] = "berth_apart_db;prod"
        self.configure()
        live = self.answer("plan")
        saved = self.berth("plan", "-", "--json", stdin=self.berth("snapshot").stdout)
        self.assertEqual(live["cluster"], "site")
        self.assertIn("berth_apart_db", live["actions"][0]["reason"])
        self.assertEqual(json.loads(saved.stdout)["actions"], live["actions"])

    def test_flags_beat_the_plan_table(self) -> None:
        self.configure(rest="[plan]\nmax_moves = 1")
        self.assertEqual(len(self.answer("plan", "--drain", "pve1", status=1)["actions"]), 2)
        self.assertEqual(len(self.answer("plan", "--drain", "pve1", "--max-moves", "9")["actions"]), 4)

    def test_the_other_questions_are_answered(self) -> None:
        self.configure()
        for placement, host in ("berth", "pve1"), ("spread", "pve2"):
            answer = self.answer("place", "--cpus", "2", "--memory", "4G", "--placement", placement)
            self.assertEqual(answer["host"], host)
        self.assertIn("pve1", self.berth("explain", "guest100").stdout)
        self.assertIn("summary", self.answer("capacity"))
        self.berth("plan", "-", "--config", "berth.toml", status=2)

    def test_the_file_is_looked_for_in_order(self) -> None:
        self.configure()
        text = self.config.read_text()
        self.config.unlink()
        (self.folder / "berth").mkdir()
        for name in ("berth/berth.toml", "berth.toml", "variable.toml"):
            (self.folder / name).write_text(text.replace('"site"', f'"{name}"'))
            self.environment["BERTH_CONFIG"] = name if name == "variable.toml" else ""
            self.assertEqual(self.answer("snapshot")["cluster"], name)
        self.assertEqual(self.answer("snapshot", "--config", "berth.toml")["cluster"], "berth.toml")

    def test_reading_needs_no_state_file_but_overlooks_no_damaged_one(self) -> None:
        self.configure(top='state = "berth.toml/berth.db"')
        self.assertIn("no state file", self.berth("plan").stderr)
        self.assertRegex(self.berth("doctor").stdout, "warning +state")
        self.configure(top='state = "berth.toml"')
        self.assertIn("not a database", self.berth("plan", status=2).stderr)
        self.assertRegex(self.berth("doctor", status=1).stdout, "bad +state")

    def test_a_failing_cluster_gives_no_plan(self) -> None:
        for fault in (Fault.UNAUTHORIZED, Fault.SERVER_ERROR, Fault.EMPTY, Fault.CUT_OFF, Fault.HANG):
            with self.subTest(fault):
                self.configure(rest='timeout = "200ms"' if fault is Fault.HANG else "")
                self.node.heal()
                self.node.inject(fault)
                self.assertEqual(self.berth("plan", status=3).stdout, "")
                findings = self.answer("doctor", status=3)["findings"]
                self.assertIn("bad", [found["verdict"] for found in findings])


class DoctorTest(Trial):
    def test_it_says_what_holds_a_vm_and_so_a_host(self) -> None:
        self.configure(rest="[vms.guest101]\nmigratable = false\n[vms.gone]\ntenant = 't'")
        report = self.berth("doctor").stdout
        self.assertIn("101 (guest101) cannot be moved: it is marked so in berth.toml", report)
        self.assertIn("pve1: a drain would leave 1 VM", report)
        self.assertIn('vms.gone: the cluster has no VM "gone"', report)

    def test_it_minds_who_can_read_a_secret(self) -> None:
        token = self.folder / "token"
        token.write_text(SECRET + "\r\n")
        self.configure(secret='token_file = "token"')
        for mode, verdict in [(0o644, "warning"), (0o600, "good")]:
            token.chmod(mode)
            self.assertRegex(self.berth("doctor").stdout, f"{verdict} +secrets")

    def test_a_misplaced_secret_is_not_shown(self) -> None:
        (self.folder / "two").write_text(f"{SECRET}\n{SECRET}\n")
        for secret, cause in [(f'token = "{SECRET}"', "may not be written here"),
                              (f'token_file = "{SECRET}"', "cannot be read"),
                              (f'token_env = "{SECRET}"', "is not set"), ('token_file = "two"', "one line"),
                              ('token_file = "/dev/zero"', "limit"), ('token_file = "."', "cannot be read"),
                              ('token_file = "two"\ntoken_env = "A"', "not both")]:
            self.configure(secret=secret)
            self.assertIn(cause, self.berth("doctor", status=2).stderr)


if __name__ == "__main__":
    run_overlapping()
