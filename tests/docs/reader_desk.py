"""Where a page's commands are run as its reader would run them, with stand-ins for the clusters."""
import contextlib
import dataclasses
import gzip
import json
import os
import pty
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from manual_pages import ROOT, Example
from openstack_stand_in import PASSWORD, OpenStack
from proxmox_cluster import SECRET, TOKEN_ID, Cluster
from proxmox_stand_in import Proxmox
from served import Served
from stand_in import Reply, Request, berth_program

# Only these are run. They reach no server but those in the configuration, which are the stand-ins.
RUNNABLE = ["apply", "backup", "capacity", "completion", "doctor", "explain", "export", "forecast",
            "generate", "help", "history", "host", "import", "manual", "place", "plan", "scale replay",
            "serve", "simulate", "snapshot", "token", "tune", "upgrade predict", "upgrade replay"]
# These would bring in another configuration, need another server, or wait.
NOT_RUNNABLE = {"--config", "--listen", "--service", "--wait"}
DAY = 86_400


class Node(Proxmox):
    def handle(self, request: Request) -> Reply:
        """Also knows the token by the id that the manual gives it."""
        credential = request.headers.get("authorization", "").replace("berth@pve!plan", TOKEN_ID)
        return super().handle(dataclasses.replace(request, headers={"authorization": credential}))


class ReaderDesk:
    """A folder with the examples, and a berth.toml for Proxmox that an `init` overrides."""

    def __init__(self, case: unittest.TestCase) -> None:
        self.folder = Path(case.enterContext(tempfile.TemporaryDirectory(prefix="berth-manual-")))
        self.cluster = Cluster()
        self.node = case.enterContext(Node(self.cluster))
        self.cloud = case.enterContext(OpenStack())
        self._has_unknown_cluster = False
        # It never listens, so a request to any address but loopback is refused on this machine.
        dead_end = case.enterContext(socket.socket())
        dead_end.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        home = str(self.folder)
        self.environment = {
            "HOME": home, "XDG_CONFIG_HOME": home, "XDG_STATE_HOME": home, "PATH": home, "TERM": "dumb",
            "BERTH_CONFIG": "", "BERTH_PROXMOX_TOKEN": SECRET, "OS_CLIENT_SECURE_FILE": "",
            "https_proxy": proxy, "http_proxy": proxy, "no_proxy": "", "NO_PROXY": ""}
        self._fill_clusters()
        self._fill_folder()

    def _fill_clusters(self) -> None:
        history = [{"time": self.cluster.now() - age, "cpu": 0.25, "maxcpu": 4}
                   for age in range(DAY, 0, -300)]
        for number, name in enumerate(["pve1", "pve2", "pve2", "pve3"]):
            self.cluster.add(100 + number, name).history = history
        for host in "compute-7", "compute-8", "compute-9":
            self.cloud.add_host(host)
        self.cloud.add_server("web", "compute-7")

    def _fill_folder(self) -> None:
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        self.config = self.folder / "berth/berth.toml"
        self.config.parent.mkdir()
        self.config.write_text(
            f'cluster = "lab"\n[proxmox]\nurl = "{self.node.url}"\ntoken_id = "{TOKEN_ID}"\n'
            f'token_env = "BERTH_PROXMOX_TOKEN"\nfingerprint = "{self.node.fingerprint}"\n')
        login = {"auth_url": self.cloud.url, "application_credential_id": "berth",
                 "application_credential_secret": PASSWORD}
        clouds = {"mycloud": {"auth_type": "v3applicationcredential", "auth": login}}
        (self.folder / "clouds.yaml").write_text(json.dumps({"clouds": clouds}))
        (self.folder / "secure.yaml").write_text("")
        rows = [f"vm{n},tenant,deployment,{300 * n},{900 * n},9,5,8,Unknown,2,4\n" for n in range(1, 20)]
        (self.folder / "vmtable.csv.gz").write_bytes(gzip.compress("".join(rows).encode()))

    def begin_after_the_trial(self) -> None:
        """Berth has its first records, and the token may migrate."""
        self.cluster.allow_migration()
        self._run_on_terminal(["snapshot"]).check_returncode()

    def _words_to_run(self, example: Example) -> list[str] | None:
        words = example.words
        if words[0] == "init":
            known = {"init proxmox pve1.example.com": ["init", "proxmox", self.node.url],
                     "init openstack mycloud": words}.get(" ".join(words))
            self._has_unknown_cluster |= known is None
            return known
        runnable = any(words[:len(command.split())] == command.split() for command in RUNNABLE)
        runnable |= words[:2] == ["upgrade", "plan"] and "--pending" in words
        parts = [part for word in [*words, example.saves_to or ""] for part in word.split("=")]
        stays_here = not any(part in NOT_RUNNABLE or part.startswith(("/", "~", "..")) or "://" in part
                             for part in parts)
        return words if runnable and stays_here and example.is_literal else None

    def run(self, example: Example) -> "subprocess.CompletedProcess[str] | None":
        """None if it cannot be run here."""
        words = self._words_to_run(example)
        if words is None or self._has_unknown_cluster:
            return None
        if words[0] == "serve" and "--check" not in words:
            return self._serve(words)
        result = self._run_on_terminal(words)
        if example.saves_to:
            (self.folder / example.saves_to).write_text(result.stdout)
        return result

    def _serve(self, words: list[str]) -> "subprocess.CompletedProcess[str]":
        own = self.folder / "berth.toml"
        if "--demo" not in words:
            words = [*words, "--config", str(own if own.exists() else self.config)]
        elif "--warm-up" not in words:
            words = [*words, "--warm-up", "0"]  # It would take seconds on every page.
        with Served(*words[1:], env=self.environment) as served:
            return subprocess.CompletedProcess(words, served.stop(), "", served.log())

    def _run_on_terminal(self, words: list[str]) -> "subprocess.CompletedProcess[str]":
        """Any question is answered with yes."""
        keyboard, terminal = pty.openpty()
        os.write(keyboard, b"y\n")
        with open(keyboard, "rb", buffering=0) as screen, tempfile.TemporaryFile("w+") as output:
            process = subprocess.Popen([berth_program(), *words], cwd=self.folder, env=self.environment,
                                       stdin=terminal, stdout=output, stderr=terminal)
            os.close(terminal)
            shown = b""
            with contextlib.suppress(OSError):  # How a terminal reports that its program has ended.
                while piece := screen.read(4096):
                    shown += piece
            process.wait()
            output.seek(0)
            return subprocess.CompletedProcess(words, process.returncode, output.read(), shown.decode())
