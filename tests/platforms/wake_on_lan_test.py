"""Wake-on-LAN and shutdown commands."""
import socket
import tempfile
import unittest
from pathlib import Path
from typing import Any

from adapter_probe import ProbeError, probe


class WakeOnLanTest(unittest.TestCase):
    def setUp(self) -> None:
        self.listener = self.enterContext(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        self.listener.bind(("127.0.0.1", 0))
        self.listener.settimeout(30)

    def call(self, verb: str, **settings: object) -> Any:
        host: dict[str, object] = {"mac": "52:54:00:AB:cd:0f"}
        table = {"enabled": True, "broadcast": "127.0.0.1", "wake_port": self.listener.getsockname()[1],
                 "hosts": {"a": host | settings}}
        return probe(table, verb, "a")

    def test_sends_the_magic_packet_and_confirms_nothing(self) -> None:
        self.call("switch_on", shutdown_command=["true"])
        self.assertEqual(self.listener.recv(1000), b"\xff" * 6 + bytes.fromhex("525400abcd0f") * 16)
        self.assertIsNone(self.call("is_on"))
        self.assertEqual(self.call("read"), [None, ""])

    def test_a_host_is_managed_only_with_a_shutdown_command(self) -> None:
        self.assertIs(self.call("manages"), False)
        self.assertIs(self.call("manages", shutdown_command=["true"]), True)
        self.assertIs(self.call("manages", shutdown_command=["true"], enabled=False), False)
        self.assertRegex(self.call("diagnose")[0], "^warning")
        with self.assertRaisesRegex(ProbeError, "^refused"):
            self.call("switch_on")

    def test_the_command_runs_without_a_shell(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            mark = Path(folder, "a b; $USER *")
            self.call("switch_off", shutdown_command=["touch", str(mark)])
            self.assertEqual(list(Path(folder).iterdir()), [mark])

    def test_a_command_that_fails_or_hangs_may_have_worked(self) -> None:
        with self.assertRaisesRegex(ProbeError, "^broken.*status 1"):
            self.call("switch_off", shutdown_command=["false"])
        with self.assertRaisesRegex(ProbeError, "^unreachable"):
            self.call("switch_off", shutdown_command=["sleep", "100"], timeout="0.2s")


if __name__ == "__main__":
    unittest.main()
