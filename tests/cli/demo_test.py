"""What `berth serve --demo` promises a visitor."""
import tempfile
import unittest
from pathlib import Path

from served import DEMO, Served
from stand_in import run_overlapping

BASE = "/v1/clusters/frankfurt"


class DemoTest(unittest.TestCase):
    def test_a_rule_needs_repair_any_host_can_be_drained_and_packing_saves_hosts(self) -> None:
        with Served(*DEMO, "--hosts", 8) as served:
            plan = served.pending_plan("moves", "frankfurt")
            self.assertIn("to repair rules", plan["summary"])
            for host in served.get(f"{BASE}/fleet")["hosts"]:
                self.assertEqual(served.get(f"{BASE}/hosts/{host['id']}/drain")["blockers"], [], host["id"])
            served.ok("POST", f"/v1/plans/{plan['id']}/approve")
            self.assertEqual(served.ended_plan(plan["id"])["state"], "done")
            self.assertIn("powers off", served.pending_plan("power", "frankfurt")["summary"])

    def test_the_warm_up_leaves_a_history_and_the_end_leaves_no_files(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with Served("--demo", "--hosts", 8, "--warm-up", "16h", env={"TMPDIR": str(scratch)}) as served:
            self.assertGreater(served.get(f"{BASE}/savings")["total"]["money"], 0)
            self.assertGreater(served.get(f"{BASE}/forecast")["accuracy"]["outcomes"], 10)
            points = served.get(f"{BASE}/series?span=12h")["points"]
            self.assertGreater(sum(point["hosts_on"] is not None for point in points), 0.8 * len(points))
            self.assertEqual(len(list(scratch.iterdir())), 1)
        self.assertEqual(list(scratch.iterdir()), [])


if __name__ == "__main__":
    run_overlapping()
