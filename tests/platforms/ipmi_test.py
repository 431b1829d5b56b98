"""What the simulator cannot show: a meter, faults, and how ipmitool is called."""
import os
import tempfile
import unittest
from pathlib import Path
from typing import Any

from adapter_probe import PASSWORD, ProbeError, probe

IPMITOOL = """#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >words
echo "$IPMITOOL_PASSWORD" >password
case "$*" in
  *"chassis status") cat status ;;
  *"dcmi power reading") cat meter ;;
esac
"""


class IpmiTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "ipmitool").write_text(IPMITOOL)
        (self.folder / "ipmitool").chmod(0o755)

    def read(self, status: str = "System Power         : on\n", watts: int = 231,
             state: str = "activated") -> Any:
        (self.folder / "status").write_text(status)
        (self.folder / "meter").write_text(f"\n    Instantaneous power reading:    {watts:8} Watts\n"
                                           f"    Minimum during sampling period:       12 Watts\n"
                                           f"    Power reading state is:         {state}\n\n")
        table = {"hosts": {"a": {"ipmi": "127.0.0.1", "user": "berth", "password_env": "RIGHT_PASSWORD"}}}
        return probe(table, "read", "a", env={"PATH": f"{self.folder}:{os.environ['PATH']}"})

    def test_the_password_goes_through_the_environment(self) -> None:
        self.read()
        self.assertNotIn(PASSWORD, (self.folder / "words").read_text())
        self.assertEqual((self.folder / "password").read_text(), PASSWORD + "\n")

    def test_only_a_working_meter_gives_watts(self) -> None:
        self.assertEqual(self.read(), [231, ""])
        self.assertIsNone(self.read(state="deactivated")[0])
        self.assertIsNone(self.read(watts=0)[0])
        self.assertIsNone(self.read(watts=65535)[0])

    def test_names_the_chassis_faults(self) -> None:
        status = "System Power : on\nMain Power Fault : false\nDrive Fault : true\nCooling/Fan Fault : true\n"
        self.assertEqual(self.read(status)[1], "drive fault and cooling/fan fault")

    def test_an_empty_status_is_not_taken_for_off(self) -> None:
        with self.assertRaisesRegex(ProbeError, "^broken.*no power state"):
            self.read("")


if __name__ == "__main__":
    unittest.main()
