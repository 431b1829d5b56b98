"""How the program behaves in a shell: on a terminal, in pipes, and over files that exist."""
import fcntl
import json
import os
import pty
import signal
import struct
import subprocess
import termios
import tomllib
import unittest
from pathlib import Path

from proxmox_case import ProxmoxCase
from stand_in import berth_program, run_berth

EXAMPLES = Path(__file__).parents[2] / "examples"
PLAN = ("plan", f"{EXAMPLES}/small-cluster.json", "--drain", "pve2")
SCALE = ("scale", "replay", f"{EXAMPLES}/web-requests.csv", "--capacity", "50", "--policy", "hpa")


def on_terminal(*args: str | Path, columns: int = 80, **variables: str) -> str:
    """What both streams show."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "COLUMNS": "", **variables}
    shown = b""
    with subprocess.Popen([berth_program(), *args], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        try:
            while part := os.read(ours, 4096):
                shown += part
        except OSError:  # Linux ends a terminal with EIO.
            pass
    os.close(ours)
    return "\n".join(line.rpartition("\r")[2] for line in shown.decode().split("\r\n"))


class TerminalTest(unittest.TestCase):
    def test_only_a_willing_terminal_gets_colour(self) -> None:
        self.assertIn("\x1b[1mActions", on_terminal(*PLAN))
        self.assertNotIn("\x1b", on_terminal(*PLAN, NO_COLOR="1"))
        self.assertNotIn("\x1b", on_terminal(*PLAN, TERM="dumb"))
        piped = run_berth(*PLAN, env={"TERM": "xterm"})
        self.assertNotIn("\x1b", piped.stdout + piped.stderr)

    def test_json_is_the_same_on_a_terminal(self) -> None:
        self.assertEqual(on_terminal(*SCALE, "--json"), run_berth(*SCALE, "--json").stdout)

    def test_text_fits_a_narrow_terminal_and_a_pipe_ignores_columns(self) -> None:
        for args in (PLAN, SCALE):
            for shown in (on_terminal(*args, columns=64, NO_COLOR="1"),
                          on_terminal(*args, columns=200, NO_COLOR="1", COLUMNS="64")):
                lines = [line for line in shown.splitlines() if not line.startswith("berth: ")]
                self.assertIn(max(map(len, lines)), range(50, 65), shown)
        self.assertEqual(run_berth(*PLAN, env={"COLUMNS": "64"}).stdout, run_berth(*PLAN).stdout)


class PipeTest(unittest.TestCase):
    def test_a_dash_gives_a_file_standard_output_to_itself(self) -> None:
        done = run_berth(*SCALE, "--decisions", "-")
        self.assertRegex(done.stdout, r"\Atime,replicas\n(\d+,\d+\n)+\Z")
        self.assertIn("replica-hours", done.stderr)
        for rival in (["--json"], ["--report", "-"]):
            refused = run_berth(*SCALE, "--decisions", "-", *rival)
            self.assertEqual((refused.returncode, refused.stdout), (2, ""))
            self.assertIn("cannot share standard output", refused.stderr)

    def test_a_closed_pipe_ends_a_listing_quietly(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([berth_program(), "manual"], stdout=writer, stderr=subprocess.PIPE, check=False)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))


class ClusterTest(ProxmoxCase):
    def setUp(self) -> None:
        super().setUp()
        self.cluster.add(100)
        self.cluster.allow_migration()

    def test_json_is_one_document_with_a_version(self) -> None:
        for line in ["doctor", "snapshot", "plan", "place --cpus 1 --memory 1G", "explain 100", "capacity",
                     "power", "apply --drain pve1 -y", "host open pve1", "host close pve1", "history",
                     "upgrade status", "upgrade resume", "token create a --role viewer", "token list",
                     "token revoke a", "serve --check", "init --propose", "init --print",
                     f"backup {self.folder}/copy.db", f"export {self.folder}/trace"]:
            done = run_berth(*line.split(), "--json", "--config", self.config)
            self.assertIn(done.returncode, (0, 1), line + done.stderr)
            self.assertEqual(json.loads(done.stdout)["version"], 1, line)
        self.assertEqual(json.loads(run_berth(*SCALE, "--json").stdout)["version"], 1)

    def test_a_backup_replaces_only_a_backup_unless_forced(self) -> None:
        self.berth("snapshot")
        notes = self.folder / "notes.txt"
        notes.write_text("mine")
        self.assertIn("--force", self.berth("backup", notes, status=2).stderr)
        self.assertEqual(notes.read_text(), "mine")
        self.berth("backup", notes, "--force")
        self.assertTrue(notes.read_bytes().startswith(b"SQLite"))
        self.berth("backup", notes)
        self.berth("backup", "-", status=2)

    def test_a_report_replaces_neither_the_configuration_nor_another_output(self) -> None:
        for flags in (["--report", "berth.toml"], ["--report", "a", "--decisions", "./a"]):
            done = run_berth(*SCALE, *flags, cwd=self.folder, env={"BERTH_CONFIG": ""})
            self.assertEqual(done.returncode, 2)
            self.assertIn("would replace", done.stderr)

    def test_no_output_is_kept_unless_all_can_be_written(self) -> None:
        done = run_berth(*SCALE, "--decisions", self.folder / "counts.csv", "--report", "/dev/full")
        self.assertEqual(done.returncode, 2)
        self.assertFalse((self.folder / "counts.csv").exists())

    def test_a_migration_is_seen_through_when_nothing_reads_its_progress(self) -> None:
        self.write_plan(100)
        reader, writer = os.pipe()
        os.close(reader)
        process = self.start("--yes", stderr=writer)
        os.close(writer)
        self.assertEqual(process.wait(120), 0)
        self.assertEqual(self.cluster.guests[100].node, "pve2")

    def test_a_plans_summary_cannot_steer_the_terminal(self) -> None:
        self.write_plan(100)
        plan = self.folder / "plan.json"
        for actions in (json.loads(plan.read_text())["actions"], []):
            changes = {"summary": "\x1b[32m", "actions": actions}
            plan.write_text(json.dumps(json.loads(plan.read_text()) | changes))
            shown = self.berth("apply", plan, status=1 if actions else 0).stdout
            self.assertIn(r"\x1b[32m", shown)
            self.assertNotIn("\x1b", shown)

    def test_init_prints_without_touching_the_file(self) -> None:
        before = self.config.read_text()
        self.assertIn("libvirt", tomllib.loads(self.berth("init", "libvirt", "--print").stdout))
        self.assertEqual(self.config.read_text(), before)

    def test_history_goes_back_by_a_duration_or_to_a_date(self) -> None:
        self.write_plan(100)
        self.apply()
        for flags, plans in [("--since 1h", 1), ("--since 3600", 1), ("--from 2020-01-01", 1),
                             ("--since 2099-01-01", 0), ("--since 4070908800", 0), ("--since 13.02.2099", 0)]:
            found = json.loads(self.berth("history", "--json", *flags.split()).stdout)
            self.assertEqual(len(found["plans"]), plans, flags)


if __name__ == "__main__":
    unittest.main()
