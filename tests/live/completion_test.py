"""Presses Tab in real shells."""
import os
import pty
import select
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = os.environ["BERTH_BUILD"]
LINES = {
    "berth upg": "berth upgrade",
    "berth upgrade ru": "berth upgrade run",
    "berth init prox": "berth init proxmox",
    "berth plan --goa": "berth plan --goal",
    "berth plan --goal e": "berth plan --goal even",
    "berth plan --goal=e": "berth plan --goal=even",
    "berth plan clu": "berth plan cluster.json",
    "berth plan --config clu": "berth plan --config cluster.json",
    "berth plan --config=clu": "berth plan --config=cluster.json",
    "berth plan --max-moves clu": "berth plan --max-moves clu",
}


class CompletionTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"HOME": str(self.folder), "PATH": f"{BUILD}:/usr/bin:/bin", "TERM": "vt100"}
        (self.folder / "cluster.json").touch()

    def check_typing(self, command: list[str], setup: str) -> None:
        """Completes each line, goes to its start with Ctrl-A, and has it echoed instead of run."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        shell = self.enterContext(
            subprocess.Popen(["setsid", "--ctty", *command], stdin=theirs, stdout=theirs, stderr=theirs,
                             cwd=self.folder, env=self.environment))
        self.addCleanup(shell.kill)
        os.close(theirs)
        inputs = [setup, *(f"{line}\t\x01echo >>lines \x05" for line in LINES)]
        for number, keys in enumerate(inputs):
            os.write(ours, f"{keys}; PS1='ready''{number}>'\n".encode())
            seen = b""
            while f"ready{number}>".encode() not in seen:
                self.assertTrue(select.select([ours], [], [], 30)[0], seen)
                seen += os.read(ours, 4096)
        self.assertEqual((self.folder / "lines").read_text().splitlines(), list(LINES.values()))

    def test_bash(self) -> None:
        self.check_typing(["bash", "--norc"], "source <(berth completion bash)")

    def test_zsh_loads_it_from_its_path(self) -> None:
        self.check_typing(["zsh", "--no-rcs"], "berth completion zsh >_berth; fpath+=$PWD; bindkey -e; "
                                               "autoload compinit; compinit -u -D")

    def test_fish(self) -> None:
        script = "berth completion fish | source; for line in $argv; echo (complete -C $line | cut -f 1); end"
        found = subprocess.check_output(["fish", "--no-config", "-c", script, *LINES], text=True,
                                        cwd=self.folder, env=self.environment)
        self.assertEqual(found.splitlines(),
                         ["" if typed == whole else whole.split()[-1] for typed, whole in LINES.items()])


if __name__ == "__main__":
    unittest.main()
