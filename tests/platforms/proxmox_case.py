"""What the tests of the Proxmox adapter share: a stand-in, a configuration for it, and ways to run berth."""
import json
import os
import pty
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from proxmox_cluster import SECRET, TOKEN_ID, Cluster
from proxmox_schema import Json
from proxmox_stand_in import Proxmox
from stand_in import berth_program, run_berth

Result = subprocess.CompletedProcess[str]


class ProxmoxCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.config = self.folder / "berth.toml"
        self.warnings = ""
        self.cluster = Cluster()
        self.server = self.enterContext(Proxmox(self.cluster))
        (self.folder / "token").write_text(SECRET + "\n")
        (self.folder / "token").chmod(0o600)
        self.configure()

    def configure(self, rest: str = "", **keys: object) -> None:
        """A key of [proxmox] that is None is left out."""
        usual = {"url": self.server.url, "token_id": TOKEN_ID, "token_file": "token",
                 "fingerprint": self.server.fingerprint}
        lines = [f"{key} = {json.dumps(value)}" for key, value in (usual | keys).items() if value is not None]
        head = 'version = 1\ncluster = "lab"\nstate = "berth.db"\n[proxmox]'
        self.config.write_text("\n".join([head, *lines, rest, ""]))

    def berth(self, *args: str | Path, status: int = 0) -> Result:
        result = run_berth(*args, "--config", self.config)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertNotIn(SECRET, result.stdout + result.stderr)
        self.warnings = " ".join(result.stderr.split())
        return result

    def assert_fails(self, words: str, status: int = 3) -> None:
        self.assertEqual(self.berth("snapshot", status=status).stdout, "")
        self.assertIn(words, self.warnings)

    def snapshot(self) -> dict[str, dict[str, Json]]:
        """Its hosts, VMs and rules, each by id."""
        document = json.loads(self.berth("snapshot").stdout)
        return {part: {entry["id"]: entry for entry in document[part]} for part in ("hosts", "vms", "rules")}

    def obstacles(self) -> dict[int, str]:
        return {int(vmid): vm["obstacle"] for vmid, vm in self.snapshot()["vms"].items()
                if not vm.get("migratable", True)}

    def plan(self, *args: str, status: int = 0) -> Json:
        text = self.berth("plan", "--json", *args, status=status).stdout
        (self.folder / "plan.json").write_text(text)
        return json.loads(text)

    def write_plan(self, *vmids: int, target: str = "pve2") -> None:
        moves = [{"type": "migrate", "vm": str(vmid), "from": self.cluster.guests[vmid].node, "to": target,
                  "reason": "a test"} for vmid in vmids]
        plan = {"version": 1, "cluster": "lab", "created": int(time.time()), "actions": moves}
        (self.folder / "plan.json").write_text(json.dumps(plan))

    def apply(self, status: int = 0) -> list[Json]:
        """The migrations, as they ended."""
        self.berth("apply", self.folder / "plan.json", "--yes", status=status)
        warnings = self.warnings
        plans = json.loads(self.berth("history", "--json").stdout)["plans"]
        self.warnings = warnings
        latest: Json = max(plans, key=lambda plan: int(plan["plan"]))
        return [action for action in latest["actions"] if action["type"] == "migrate"]

    def assert_move_ends(self, vmid: int, state: str, words: str = "") -> Json:
        self.write_plan(vmid)
        [move] = self.apply(status=0 if state == "succeeded" else 1)
        self.assertEqual(move["state"], state)
        self.assertIn(words, move["detail"])
        return move

    def start_applying(self) -> "subprocess.Popen[str]":
        return self.start("--yes", stderr=subprocess.PIPE)

    def start(self, *flags: str, stderr: int, stdin: int = subprocess.DEVNULL) -> "subprocess.Popen[str]":
        process = self.enterContext(subprocess.Popen(
            [berth_program(), "apply", str(self.folder / "plan.json"), *flags, "--config", str(self.config)],
            stdin=stdin, stdout=subprocess.DEVNULL, stderr=stderr, text=True))
        self.addCleanup(process.kill)
        return process

    def answer_after(self, meanwhile: Callable[[], object]) -> int:
        """Applies the plan on a terminal, and agrees to it once `meanwhile` is over. Returns the status."""
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        process = self.start(stdin=terminal, stderr=terminal)
        os.close(terminal)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(keyboard, 4096)
        meanwhile()
        os.write(keyboard, b"y\n")
        return process.wait(120)

    def wait_for(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it did not happen in time")
            time.sleep(0.02)
