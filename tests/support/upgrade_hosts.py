"""Stand-ins for what an upgrade does to a host: each is a folder, reached through a script that acts as ssh.

Nothing is really upgraded or rebooted. A test steers a host with files: `silent` cuts it off, `hold` keeps
its command running, `broken` makes that fail, `health` is its gate's exit status, and `frail` spoils that
at the next boot.
"""
import json
from collections.abc import Iterable
from pathlib import Path

# Like ssh, it joins its words for a shell at the far end, and a login may print anything.
REACH = """#!/bin/sh
export HOST_FOLDER="$(dirname "$0")/$1"
shift
if [ -e "$HOST_FOLDER/silent" ]; then echo "ssh: No route to host" >&2; exit 255; fi
printf 'Welcome!'
exec sh -c "$*"
"""

FIRMWARE = """cd "$HOST_FOLDER" || exit 9
case $1 in
inventory) cat offer ;;
version) cat version ;;
run)
  printf '%s\\n' "$BERTH_VERSION" >>runs
  while [ -e hold ] && [ -e boot_id ]; do sleep 0.02; done
  if [ -e broken ]; then echo "the flash chip is locked"; exit 7; fi
  printf '%s\\n' "$BERTH_VERSION" >staged ;;
esac
"""

REBOOT = 'cd "$HOST_FOLDER" || exit 9; [ ! -e frail ] || echo 1 >health; mv staged version; echo >>boots'


class UpgradeHosts:
    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder = folder / "hosts"
        self.names = list(names)
        for name in self.names:
            (self.folder / name).mkdir(parents=True)
            self.write(name, boot_id=f"{name}-", boots="", version="1\n", offer="2\n", runs="", health="0")
        (self.folder / "reach").write_text(REACH)
        (self.folder / "reach").chmod(0o755)
        (folder / "firmware.sh").write_text(FIRMWARE)
        (folder / "pending.csv").write_text("host,type,version\n*,bios,2\n")

    def tables(self, upgrade: str = "", run: str = "", reboot: str = REBOOT) -> str:
        """For berth.toml, with a window that is always open."""
        boot_id = 'cd "$HOST_FOLDER" && cat boot_id && wc -l <boots'
        return f"""
            [upgrade]
            windows = ["Mon-Sun"]
            time_zone = "UTC"
            pending = "pending.csv"
            spare_hosts = 0
            {upgrade}
            [upgrade.run]
            shell = ["{self.folder}/reach", "{{host}}"]
            markers = "{self.folder}/markers"
            reboot = {json.dumps(reboot)}
            boot_id = {json.dumps(boot_id)}
            poll = "20ms"
            {run}
            [upgrade.commands.bios]
            script = "firmware.sh"
            [[upgrade.gates]]
            name = "sensors"
            command = 'echo "fan 2 has stopped"; exit "$(cat "$HOST_FOLDER/health")"'
            timeout = "200ms"
            """

    def write(self, host: str, **files: str) -> None:
        for name, text in files.items():
            (self.folder / host / name).write_text(text)

    def remove(self, host: str, name: str) -> None:
        (self.folder / host / name).unlink()

    def read(self, host: str, name: str) -> str:
        path = self.folder / host / name
        return path.read_text() if path.exists() else ""

    def runs(self) -> dict[str, int]:
        return {name: self.read(name, "runs").count("\n") for name in self.names}

    def versions(self) -> set[str]:
        return {self.read(name, "version").strip() for name in self.names}
