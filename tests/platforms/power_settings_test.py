"""Mistakes in [power]. Each is refused before anything is contacted."""
import unittest

from adapter_probe import ProbeError, probe

LOGIN = {"user": "berth", "password_env": "RIGHT_PASSWORD"}
IPMI = {"ipmi": "127.0.0.1", **LOGIN}
WAKE = {"mac": "52:54:00:00:00:01", "broadcast": "127.0.0.1", "wake_port": 9}


class PowerSettingsTest(unittest.TestCase):
    def test_each_mistake_is_named(self) -> None:
        mistakes: list[tuple[dict[str, object], str]] = [
            ({}, "needs ipmi, redfish or mac"),
            ({"ipmi": "127.0.0.1"}, "needs user"),
            ({"ipmi": "127.0.0.1", "user": "berth"}, "needs password_file"),
            ({**IPMI, "password": "x"}, "password: unknown key"),
            ({**IPMI, "redfish": "https://127.0.0.1"}, "keep one"),
            ({**IPMI, "ipmi": "127.0.0.1:623"}, "the port has a key of its own"),
            ({**IPMI, "ipmi": "-h"}, "expected a host name"),
            ({**IPMI, "cipher": 0}, "cipher"),
            ({**IPMI, "privilege": "root"}, "privilege"),
            ({**IPMI, "system": "1"}, "only for a host with redfish"),
            ({**IPMI, "enabled": "yes"}, "true or false"),
            ({**WAKE, "broadcast": None}, "needs broadcast"),
            ({**WAKE, "wake_port": None}, "needs wake_port"),
            ({**WAKE, "wake_port": 65536}, "wake_port"),
            ({**WAKE, "broadcast": "everyone"}, "IPv4"),
            ({**WAKE, "mac": "52:54:00:00:00"}, "MAC address"),
            ({**WAKE, "mac": "52:54:00:00:00:0g"}, "MAC address"),
            ({**WAKE, "shutdown_command": "ssh a poweroff"}, "a list"),
            ({**WAKE, "shutdown_command": []}, "needs a program")]
        for host, cause in mistakes:
            with self.subTest(cause), self.assertRaisesRegex(ProbeError, f"^input: table: hosts.a.*{cause}"):
                probe({"hosts": {"a": host}}, "manages", "a")


if __name__ == "__main__":
    unittest.main()
