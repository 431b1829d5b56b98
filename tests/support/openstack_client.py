"""Berth's side of the OpenStack tests: its files, its commands, and its adapter on its own."""
import json
import subprocess
import tempfile
import time
import unittest
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from stand_in import build_folder, run_berth


@dataclass
class Move:
    vm: str
    source: str
    target: str
    platform_chooses: bool = False
    asked_at: float = field(default_factory=time.time)
    handle: str = ""


class Adapter:
    """One process, so that it keeps its token and what it has read."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def ask(self, call: str, move: Move | None = None, **more: object) -> Any:
        assert self._process.stdin is not None and self._process.stdout is not None
        line = json.dumps({"call": call, **(asdict(move) if move else {}), **more})
        print(line, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def start(self, move: Move) -> Move:
        move.handle = self.ask("start", move)
        assert isinstance(move.handle, str), move.handle
        return move


class OpenStackCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="berth-openstack-")))
        self.config = self.folder / "berth.toml"
        self.clouds = self.folder / "clouds.yaml"
        self.configure()

    def configure(self, **keys: object) -> None:
        """Writes the table [openstack]. None leaves a key out."""
        table: dict[str, object] = {"cloud": "lab", "clouds_file": str(self.clouds), **keys}
        self.table = {key: value for key, value in table.items() if value is not None}
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in self.table.items()]
        head = 'version = 1\ncluster = "lab"\nstate = "berth.db"\n[openstack]\n'
        self.config.write_text(head + "".join(lines))

    def write_cloud(self, **entry: object) -> None:
        self.clouds.write_text(json.dumps({"clouds": {"lab": entry}}))

    def berth(self, *args: str | Path, status: int = 0,
              env: dict[str, str] | None = None) -> "subprocess.CompletedProcess[str]":
        result = run_berth(*args, "--config", self.config, cwd=self.folder, env=env, timeout=600)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def snapshot(self) -> dict[str, dict[str, Any]]:
        """Its hosts, VMs and rules, each by id."""
        document = json.loads(self.berth("snapshot").stdout)
        return {part: {item["id"]: item for item in document.get(part, [])}
                for part in ("hosts", "vms", "rules")}

    def adapter(self) -> Adapter:
        return Adapter(self.enterContext(subprocess.Popen(
            [str(build_folder() / "tests/openstack_probe"), json.dumps(self.table)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)))
