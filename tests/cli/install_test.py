"""What `cmake --install` puts in place, and what completion offers."""
import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from stand_in import run_berth


def offered(line: str) -> list[str]:
    result = run_berth("completion", "bash", "--line", line)
    assert result.returncode == 0, result.stderr
    return [entry.partition("\t")[0] for entry in result.stdout.splitlines()]


def commands(path: str = "berth") -> Iterator[tuple[str, list[str]]]:
    """Each command and its options, as --help gives them."""
    text = run_berth(*path.split()[1:], "--help").stdout
    yield path, [name for name in re.findall(r"^  (?:-[\w-]+, )?(--[\w-]+)", text, re.M) if name != "--help"]
    listing = text.partition("\nOptions:\n")[0] if f"Usage: {path} COMMAND" in text else ""
    for name in re.findall(r"^  (\w+)", listing, re.M):
        yield from commands(f"{path} {name}")


class InstallTest(unittest.TestCase):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["cmake", "--install", os.environ["BERTH_BUILD"], "--prefix", cls.prefix], check=True,
                       stdout=subprocess.DEVNULL)

    def test_the_man_page_and_completion_have_every_command_and_option(self) -> None:
        page = subprocess.run(["man", "--warnings=w", "-l", self.prefix / "share/man/man1/berth.1"],
                              env={**os.environ, "MANWIDTH": "120"}, text=True, capture_output=True,
                              check=True)
        self.assertEqual(page.stderr, "")
        first, *rest = re.split(r"^   (berth [a-z ]+)$", page.stdout, flags=re.M)
        sections = {"berth": first, **dict(zip(rest[::2], rest[1::2]))}
        known = dict(commands())
        self.assertIn("--role", known["berth token create"])
        self.assertEqual(set(sections), set(known))
        for path, options in known.items():
            for option in options:
                self.assertRegex(sections[path], rf"\n +(-[\w-]+, )?{option}\b")
            self.assertCountEqual(offered(path + " --"), ["--help", *options])

    def test_completion_knows_where_the_cursor_is(self) -> None:
        for line, expected in {
            "berth token ": ["create", "list", "revoke"],
            "/opt/berth  upgrade   ru": ["run"],
            "berth init ": ["libvirt", "openstack", "proxmox"],
            'berth init --cluster "a b" pro': ["proxmox"],
            "berth plan --goal ": ["relieve", "even", "pack"],
            "berth plan --goal=e": ["--goal=even"],
            "berth simulate --policy best-fit,be": ["best-fit,best-fit", "best-fit,berth"],
            "berth plan --goal even ": ["<files>"],
            "berth plan --config ": ["<files>"],
            "berth plan --max-moves ": [],
            "berth plan --json --js": [],
            "berth plan --drain a --dr": ["--drain"],
            "berth nonsense ": [],
            "berth help upgrade st": ["status"],
            "berth simulate --policy be": ["best-fit", "berth"],
            "berth upgrade predict --policy=ac": ["--policy=acela"],
            "berth import hu": ["huawei"],
            "berth apply -y --ye": [],
            'berth plan "unclosed': ["<files>"],
        }.items():
            self.assertEqual(offered(line), expected, line)

    def test_the_unit_runs_the_installed_program(self) -> None:
        unit = (self.prefix / "lib/systemd/system/berth.service").read_text()
        self.assertIn(f"\nExecStart={self.prefix}/bin/berth serve ", unit)
        self.assertTrue(os.access(self.prefix / "bin/berth", os.X_OK))

    def test_the_example_configuration_is_sound_with_any_one_platform(self) -> None:
        example = (self.prefix / "share/doc/berth/examples/berth.toml").read_text()
        example = re.sub(r"\w+\.example\.com", "127.0.0.1", example).replace("/var/lib/berth/", "")
        (self.prefix / "proxmox.token").write_text("secret\n")
        (self.prefix / "clouds.yaml").write_text(
            "clouds: {mycloud: {auth_type: v3applicationcredential, auth: {auth_url: 'https://127.0.0.1/v3', "
            "application_credential_id: a, application_credential_secret: b}}}")
        platforms = re.findall(r"^# \[.*\n(?:# .*\n)+", example, re.M)
        self.assertEqual(len(platforms), 3)
        for table in ["", *platforms]:
            (self.prefix / "berth.toml").write_text(example.replace(table, table.replace("# ", "")))
            result = run_berth("serve", "--check", "--config", self.prefix / "berth.toml")
            self.assertEqual(result.returncode, 0 if table else 2, result.stderr)


if __name__ == "__main__":
    unittest.main()
