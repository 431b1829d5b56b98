"""Has the independent auditor in BERTH_SHARED check Berth's output. The argument is the program."""
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

SKIPPED = 77
BERTH = sys.argv.pop(1)
SHARED = Path(os.environ.get("BERTH_SHARED", ""))


def output_of(*command: object) -> Any:
    return json.loads(subprocess.check_output([str(word) for word in command]))


class Replays(unittest.TestCase):
    def audited(self, trace: str | Path, *flags: str) -> Any:
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch) / "events.csv"
            reported = output_of(BERTH, "simulate", trace, "--json", "--events", log, *flags)["runs"][0]
            for metric, value in output_of(sys.executable, SHARED / "audit.py", "replay", trace, log).items():
                self.assertAlmostEqual(reported[metric], value, delta=value / 1000, msg=(metric, flags))
        return reported

    def test_every_policy_keeps_to_its_budget_on_a_generated_fleet(self) -> None:
        with tempfile.TemporaryDirectory() as trace:
            output_of(BERTH, "generate", trace, "--hosts", 60, "--days", 4, "--unmovable", "10%", "--json")
            for policy in "best-fit first-fit spread random la-binary nilas lava dvla".split():
                run = self.audited(trace, "--policy", policy, "--move-budget", "1%", "--class-edges", "1h,1d")
                self.assertLessEqual(run["moves_per_vm_day"], 0.01)

    def test_best_fit_packs_a_public_trace_as_expected(self) -> None:
        run = self.audited(SHARED / "data" / "alibaba-2025", "--policy", "best-fit")
        self.assertAlmostEqual(run["packing_density"], 0.965, delta=0.001)

    def test_energy_and_overload_hold_while_vms_move(self) -> None:
        run = self.audited(SHARED / "data" / "planetlab", "--policy", "best-fit", "--move-budget", "20%")
        self.assertGreater(run["migrations"], 0)

    def test_power_policies_replay_a_public_day_soundly(self) -> None:
        trace = SHARED / "data" / "planetlab"
        for policy in ("gp-threshold", "cost-matrix"):
            run = self.audited(trace, "--policy", policy, "--forecaster", "persistence")
            self.assertLess(run["mean_hosts_on"], 200)

    def test_berth_meets_its_energy_targets_on_a_public_day(self) -> None:
        run = self.audited(SHARED / "data" / "planetlab", "--policy", "berth")
        self.assertLessEqual(run["energy_kwh"], 160)
        self.assertLessEqual(run["migrations"], 2200)
        self.assertLessEqual(run["overload_share"], 0.028)

    def test_requests_that_wait_for_a_boot_are_answered_in_turn(self) -> None:
        with tempfile.TemporaryDirectory() as trace:
            output_of(BERTH, "generate", trace, "--hosts", 12, "--days", 2, "--start-empty", "--json")
            rows = (f"h{host},96,384,{120 * (host % 2)},100 300" for host in range(12))
            Path(trace, "hosts.csv").write_text("\n".join(["id,cpus,memory_gib,boot_s,watts", *rows]))
            for policy in ("lr-mmt", "gp-threshold", "cost-matrix", "berth"):
                run = self.audited(trace, "--policy", policy, "--spare-hosts", "0")
                self.assertGreater(run["power_ons"], 0)

    def test_drains_and_visits_are_sound_and_keep_to_a_given_budget(self) -> None:
        with tempfile.TemporaryDirectory() as trace:
            size = ["--hosts", 10, "--days", 2, "--seed", 3]
            output_of(BERTH, "generate", trace, "--scenario", "combined", *size, "--json")
            Path(trace, "failures.csv").unlink(missing_ok=True)  # The auditor knows no failures.
            run = self.audited(trace, "--policy", "berth", "--move-budget", "50%", "--forecaster=persistence")
            self.assertGreater(run["drain_migrations"], 0)
            self.assertLessEqual(run["moves_per_vm_day"], 0.5)


class Plans(unittest.TestCase):
    def test_every_case_has_its_right_outcome(self) -> None:
        cases = sorted((SHARED / "cases").glob("*.json"))
        self.assertTrue(cases)
        subprocess.run([sys.executable, SHARED / "audit.py", "cases", BERTH, *cases], check=True)


if __name__ == "__main__":
    if "BERTH_SHARED" not in os.environ:
        print("Skipped: BERTH_SHARED does not name the folder with the auditor and the public traces.")
        sys.exit(SKIPPED)
    unittest.main()
