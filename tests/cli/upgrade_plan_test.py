"""`berth upgrade plan` on snapshots, as a user runs it."""
import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

MONDAY = 1772409600  # 2026-03-02, at midnight in UTC.
NIGHTLY = ("--window", "22:00-04:00", "--time-zone", "UTC")


class UpgradePlan(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cluster: dict[str, Any] = {
            "cluster": "lab",
            "hosts": [{"id": name, "cpus": 16, "memory_gib": 64} for name in "abc"],
            "vms": [{"id": "web", "host": "a", "cpus": 2, "memory_gib": 8, "cpu_used": 1}]}

    def run_plan(self, pending: str, *flags: str) -> "subprocess.CompletedProcess[str]":
        (self.folder / "cluster.json").write_text(json.dumps(self.cluster))
        (self.folder / "pending.csv").write_text(pending)
        command = [os.environ["BERTH"], "upgrade", "plan", "cluster.json", "--pending", "pending.csv",
                   "--from", str(MONDAY), *flags]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def plan(self, pending: str, *flags: str) -> Any:
        done = self.run_plan(pending, "--json", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def refusal(self, pending: str, *flags: str) -> str:
        done = self.run_plan(pending, *flags)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        return " ".join(done.stderr.split())

    def configure(self, text: str) -> tuple[str, str]:
        (self.folder / "berth.toml").write_text(f'cluster = "lab"\n{text}\n[libvirt]\n')
        return "--config", "berth.toml"

    def test_it_says_how_many_nights_and_that_estimates_are_cautious(self) -> None:
        done = self.run_plan("host,type,version\n*,bios,2\n", *NIGHTLY)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("3 upgrades on 3 hosts take 2 windows", done.stdout)
        self.assertIn("cautious", done.stdout)

    def test_a_history_shortens_the_campaign(self) -> None:
        runs = "".join(f"{MONDAY - 3600 * run},bios,{300 + run % 60},2\n" for run in range(1, 400))
        (self.folder / "history.csv").write_text("start,type,duration_s,version\n" + runs)
        plan = self.plan("host,type,version\n*,bios,2\n", "--history", "history.csv", *NIGHTLY)
        self.assertEqual(plan["totals"]["windows"], 1)
        self.assertLess(plan["windows"][0]["visits"][0]["upgrades"][0]["predicted_s"], 500)

    def test_types_that_differ_only_in_case_are_pointed_out(self) -> None:
        self.assertIn('"bios" and "BIOS" count as two types',
                      self.refusal("host,type,version\n*,bios,2\nb,BIOS,2\n", *NIGHTLY))
        (self.folder / "history.csv").write_text(f"start,type,duration_s\n{MONDAY - 3600},bios,300\n")
        done = self.run_plan("host,type,version\nb,BIOS,2\n", "--history", "history.csv", *NIGHTLY)
        self.assertIn("count as two types", " ".join(done.stderr.split()))

    def test_other_words_for_known_columns_are_pointed_out(self) -> None:
        done = self.run_plan("host,type,version,Due date,Reboot required,Depends on\nb,bios,2\n", *NIGHTLY)
        for name in ("deadline", "reboot", "prerequisites"):
            self.assertIn(f"did you mean {name}?", " ".join(done.stderr.split()))

    def test_a_table_saved_by_a_spreadsheet_gives_the_same_plan(self) -> None:
        clean = "host,type,version,prerequisites,deadline\na,bmc,1.10,,\na,bios,2,bmc,2026-03-20\n"
        saved = ("\ufeffUpgrades for March\r\n\r\nHost;Type;Version;Prerequisites;Deadline\r\n"
                 "a;bmc;1.10;;\r\n;;;;\r\na;bios;2;bmc;20.03.2026\r\n")
        self.assertEqual(self.plan(saved, *NIGHTLY), self.plan(clean, *NIGHTLY))

    def test_blockers_come_first_and_a_maintenance_setting_lifts_them(self) -> None:
        self.cluster["vms"][0]["migratable"] = False
        pending = "host,type,version\n*,bios,2\n"
        done = self.run_plan(pending, *NIGHTLY)
        self.assertEqual(done.returncode, 1)
        self.assertLess(done.stdout.index("web on a is not migratable"), done.stdout.index("Visits"))
        plan = self.plan(pending, *NIGHTLY, *self.configure('[vms.web]\nmaintenance = "stop-and-start"'))
        outages = [outage for window in plan["windows"] for visit in window["visits"]
                   for outage in visit["outages"]]
        self.assertEqual([(outage["vm"], outage["downtime_s"]) for outage in outages], [("web", 4140)])

    def test_the_configuration_gives_windows_types_and_blackouts(self) -> None:
        plan = self.plan("host,type,version\nb,bios,2\nb,me,1\n", *self.configure(
            '[apply]\ntime_zone = "UTC"\nblackouts = ["2026-03-02..2026-03-03"]\n'
            '[upgrade]\nwindows = ["Tue,Wed 02:00-03:00"]\ntime_zone = "Europe/Berlin"\n'
            '[upgrade.types.bios]\nworst_case = "20m"\nsubsumes = ["me"]\n'
            '[upgrade.types.me]\nworst_case = "5m"'))
        self.assertEqual(plan["windows"][0]["visits"][0]["start"], "2026-03-04T01:00:00Z")
        self.assertEqual([upgrade["type"] for upgrade in plan["subsumed"]], ["me"])

    def test_it_waits_for_the_forecast_trough(self) -> None:
        rows = "".join(f"{MONDAY - 3600 * hour},{10 - 8 * math.cos((hour + 5) * math.pi / 12):.2f}\n"
                       for hour in range(240, 0, -1))
        (self.folder / "load.csv").write_text("time,cpus\n" + rows)
        plan = self.plan("host,type,version\na,bios,2\n", "--window", "00:00-09:00", "--time-zone", "UTC",
                         "--load", "load.csv")
        self.assertIn(plan["windows"][0]["visits"][0]["start"][11:16], ("04:00", "05:00"))

    def test_it_warns_of_a_misspelt_prerequisite_but_not_of_another_short_name(self) -> None:
        for name, warned in ("bcm", True), ("BMC", True), ("bic", False):
            done = self.run_plan(f"host,type,version,prerequisites\na,bmc,1,\na,bios,2,{name}\n", *NIGHTLY)
            self.assertEqual("did you mean bmc?" in done.stderr, warned, name)

    def test_a_space_parts_prerequisites_unless_it_belongs_to_a_type(self) -> None:
        plan = self.plan("host,type,version,prerequisites\nb,bios,2,system firmware\n"
                         "b,system firmware,1,bmc nic\nb,bmc,1,\nb,nic,1,\n", *NIGHTLY)
        self.assertEqual([[upgrade["type"] for upgrade in visit["upgrades"]]
                          for window in plan["windows"] for visit in window["visits"]],
                         [["bmc", "nic"], ["system firmware"], ["bios"]])

    def test_it_says_on_which_night_the_clocks_change(self) -> None:
        done = self.run_plan("host,type,version\nb,bios,2\n", "--window", "2026-10-25 01:00-04:00",
                             "--time-zone", "Europe/Berlin")
        self.assertIn("01:00 to 04:00 (clocks go back)", done.stdout)

    def test_a_subsumed_upgrade_may_be_longer_than_any_window(self) -> None:
        plan = self.plan("host,type,version,subsumes\nb,bios,2,me\nb,me,1,\n", *NIGHTLY,
                         *self.configure('[upgrade.types.me]\nworst_case = "9h"'))
        self.assertEqual(plan["totals"]["upgrades"], 1)

    def test_nothing_waits_for_the_one_long_night_of_the_year(self) -> None:
        self.assertIn("the longest has 4h", self.refusal(
            "host,type,version\n*,bios,2\n", "--window", "00:00-04:00", "--time-zone", "Europe/Berlin",
            "--worst-case", "4h"))

    def test_visits_in_a_window_of_several_days_name_their_day(self) -> None:
        done = self.run_plan("host,type,version\n*,bios,2\n", "--window", "Sat,Sun", "--time-zone", "UTC",
                             "--soak", "1d")
        self.assertRegex(done.stdout, r" c +Sun 08 01:06 ")

    def test_errors_name_their_cause(self) -> None:
        bios = "host,type,version\na,bios,2\n"
        self.assertIn("bios needs bmc, which needs bios", self.refusal(
            "host,type,version,prerequisites\na,bios,2,bmc\na,bmc,1,bios\n", *NIGHTLY))
        self.assertIn("pending.csv:2: bios 2 on a is longer than any window",
                      self.refusal(bios, "--window", "01:00-02:00", "--time-zone", "UTC"))
        self.assertIn("is not a day of the week", self.refusal(bios, "--window", "Mom 01:00-02:00"))
        self.assertRegex(self.refusal("host,type,version\nz,bios,2\n", *NIGHTLY),
                         "pending.csv:2: host: .z. is not")
        self.assertIn("day number", self.refusal("host,type,version,deadline\na,bios,2,46407\n", *NIGHTLY))
        self.assertIn("on line 2", self.refusal(bios + "*,bios,2\n", *NIGHTLY))
        self.assertIn("upgrade.storage",
                      self.refusal(bios, *NIGHTLY, *self.configure('[upgrade]\nstorage = ["z"]')))

    def test_the_page_draws_each_visit_and_keeps_names_as_text(self) -> None:
        self.cluster["hosts"][2]["id"] = '"><img src=x>'
        self.plan("host,type,version\n*,<b>,2\n", "--report", "page.html", *NIGHTLY)
        page = (self.folder / "page.html").read_text()
        self.assertEqual(page.count('class="bar finish"'), 3)
        self.assertNotIn("<img", page)
        self.assertNotIn("<b>", page)


if __name__ == "__main__":
    unittest.main()
