"""One controller simulated by OpenIPMI's ipmi_sim, whose chassis is a few files."""
import socket
import subprocess
import tempfile
import time
from pathlib import Path

# ipmi_sim calls it as "hook get power" and "hook set power|shutdown VALUE".
HOOK = """#!/bin/sh
cd "$(dirname "$0")"
turn() { echo "$1" >next && mv next power; }
case "$1 $2" in
  "get power") echo "power:$(cat power)" ;;
  "set power") echo "power $3" >>switches; turn "$3" ;;
  "set shutdown") echo shutdown >>switches; turn 0 ;;
esac
"""

SETTINGS = """name "bmc"
set_working_mc 0x20
startlan 1
  addr 127.0.0.1 {port}
  priv_limit admin
  allowed_auths_admin md5
  guid 0123456789abcdef0123456789abcdef
endlan
chassis_control "{hook}"
user 2 true "berth" "{password}" operator 10 md5
"""

BOARD = """mc_setbmc 0x20
mc_add 0x20 0 no-device-sdrs 0x01 1 0 0x9f 0x0001 0x0001
mc_enable 0x20
"""


class SimulatedBmc:
    """The host starts switched on. The user is `berth`."""

    def __init__(self, password: str) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="berth-ipmi-")
        self._folder = Path(self._scratch.name)
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as free:
            free.bind(("127.0.0.1", 0))
            self.port: int = free.getsockname()[1]
        hook = self._folder / "hook"
        files = {"hook": HOOK, "board": BOARD, "power": "1\n", "switches": "",
                 "settings": SETTINGS.format(port=self.port, hook=hook, password=password)}
        for name, text in files.items():
            (self._folder / name).write_text(text)
        hook.chmod(0o755)

    def __enter__(self) -> "SimulatedBmc":
        self._process = subprocess.Popen(["ipmi_sim", "-n", "-c", "settings", "-f", "board", "-s", "."],
                                         cwd=self._folder, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + 60
        while not subprocess.check_output(["ss", "-Hlun", f"sport = {self.port}"]):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise AssertionError("ipmi_sim did not start")
            time.sleep(0.05)
        return self

    def __exit__(self, *_: object) -> None:
        self.die()
        self._scratch.cleanup()

    def die(self) -> None:
        self._process.kill()
        self._process.wait()

    def is_on(self) -> bool:
        return (self._folder / "power").read_text() == "1\n"

    def cut_power(self) -> None:
        (self._folder / "power").write_text("0\n")

    def switches(self) -> list[str]:
        """What the chassis was told: "shutdown", "power 1", or "power 0" for a hard stop."""
        return (self._folder / "switches").read_text().splitlines()
