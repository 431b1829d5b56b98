"""The manual's TOML, JSON and YAML load."""
import json
import subprocess
import tempfile
import tomllib
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]
from manual_pages import ROOT, Block, pages
from reader_desk import ReaderDesk
from stand_in import run_berth, run_overlapping

PAGES = pages()
PLATFORMS = {"proxmox": {"url": "https://127.0.0.1:1", "token_id": "berth@pve!plan", "token_file": "token"},
             "libvirt": {"hosts": [{"id": "kvm1", "uri": "test:///default"}]},
             "openstack": {}}


def blocks_of(language: str) -> list[Block]:
    blocks = [block for page in PAGES for block in page.blocks if block.language == language]
    assert blocks, f"the manual has no {language}"
    return blocks


def toml_of(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml_of(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml_of, value))}]" if isinstance(value, list) else json.dumps(value)


def completed(part: dict[str, Any]) -> dict[str, Any]:
    """Adds what an example takes for granted."""
    platform = next((name for name in PLATFORMS if name in part), "proxmox")
    whole = {"cluster": "lab", **part, platform: PLATFORMS[platform] | part.get(platform, {})}
    if "upgrade" in part:
        whole["upgrade"] = {"windows": ["Sun"], "run": {"shell": ["ssh", "{host}"]}, **part["upgrade"]}
    return whole


def keys_in(value: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each key at any depth, with its table."""
    if isinstance(value, dict):
        yield from ((value, key) for key in value)
        value = list(value.values())
    for item in value if isinstance(value, list) else []:
        yield from keys_in(item)


class Configurations(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                        "-nodes", "-subj", "/CN=berth", "-keyout", "key", "-out", "certificate"],
                       cwd=self.folder, check=True, capture_output=True)
        (self.folder / "secret").write_text("secret")
        (self.folder / "url").write_text("https://127.0.0.1:1")

    def write(self, name: str, part: dict[str, Any]) -> Path:
        """The files that it names become those of `setUp`."""
        whole = json.loads(json.dumps(completed(part)))
        files = {"ca_file": "certificate", "tls_certificate": "certificate", "tls_key": "key",
                 "url_file": "url", "token_file": "secret", "password_file": "secret", "script": "secret"}
        for table, key in keys_in(whole):
            table[key] = files.get(key, table[key])
        for number, other in enumerate(whole.get("serve", {}).get("clusters", [])):
            self.write(Path(other).name, {"cluster": f"other{number}"})
        path = self.folder / name
        path.write_text("".join(f"{key} = {toml_of(value)}\n" for key, value in whole.items()))
        return path

    def fault_in(self, text: str) -> str:
        result = run_berth("serve", "--check", "--config", self.write("berth.toml", tomllib.loads(text)),
                           env={"XDG_STATE_HOME": str(self.folder)})
        return result.stderr if result.returncode else ""

    def test_berth_accepts_each(self) -> None:
        texts = {block.place: block.text for block in blocks_of("toml")}
        texts |= {str(path): path.read_text() for path in ROOT.glob("examples/**/*.toml")}
        self.assertEqual({place: fault for place, text in texts.items() if (fault := self.fault_in(text))},
                         {})

    def test_a_wrong_key_is_caught(self) -> None:
        for table in "plan", "proxmox", "libvirt.guard", "power", "prometheus", "upgrade", "serve":
            self.assertIn("no_such_key", self.fault_in(f"[{table}]\nno_such_key = 1"), table)


class Documents(unittest.TestCase):
    def test_json_parses_and_berth_reads_the_snapshots_and_plans(self) -> None:
        desk = ReaderDesk(self)
        desk.begin_after_the_trial()
        readers = set()
        for block in blocks_of("json"):
            keys = json.loads(block.text).keys()
            command = ["apply", "--yes"] if "actions" in keys else ["plan"] if "hosts" in keys else None
            if command:
                readers.add(command[0])
                (desk.folder / "example.json").write_text(block.text)
                result = run_berth(*command, "example.json", cwd=desk.folder, env=desk.environment)
                self.assertIn(result.returncode, (0, 1), f"{block.place}: {result.stderr}")
        self.assertEqual(readers, {"apply", "plan"})

    def test_yaml_parses(self) -> None:
        texts = {block.place: block.text for block in blocks_of("yaml")}
        texts |= {str(path): path.read_text() for path in ROOT.glob("examples/**/*.yaml")}
        for place, text in texts.items():
            self.assertTrue(all(isinstance(each, dict) for each in yaml.safe_load_all(text)), place)


if __name__ == "__main__":
    run_overlapping()
