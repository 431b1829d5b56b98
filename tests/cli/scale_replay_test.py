"""Runs `berth scale replay`, and `berth forecast` with its network, as a user would."""
import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BERTH = os.environ["BERTH"]


class ScaleReplay(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.series = self.folder / "load.csv"
        rows = [f"{hour * 3600},{50 + 20 * math.sin(hour * math.pi / 12) + hour % 5:.2f},{hour % 7}"
                for hour in range(90) if hour != 85]
        self.series.write_text("\n".join(["time,<b>requests,Queue length", *rows]))

    def replay(self, *flags: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([BERTH, "scale", "replay", str(self.series), *map(str, flags)],
                              capture_output=True, text=True)

    def test_compares_three_policies_and_writes_the_decisions_of_berth(self) -> None:
        decisions, page = self.folder / "decisions.csv", self.folder / "page.html"
        done = self.replay("--capacity", 5, "--from", 80 * 3600 + 5, "--price", 2, "--json",
                           "--decisions", decisions, "--report", page)
        runs = json.loads(done.stdout)["runs"]
        self.assertEqual([run["policy"] for run in runs], ["hpa", "starix", "berth"])
        header, *rows = (line.split(",") for line in decisions.read_text().splitlines())
        self.assertEqual(header, ["time", "replicas"])
        self.assertEqual([row[0] for row in rows[:2]], ["288005", "291600"])
        self.assertEqual(runs[2]["cost"], 2 * sum(int(row[1]) for row in rows))
        self.assertEqual(runs[2]["holding_rows"], 1)
        self.assertIn("&#60;b&#62;requests", page.read_text())
        self.assertNotIn("<b>requests", page.read_text())

    def test_says_when_there_was_too_little_history(self) -> None:
        self.assertIn("berth acted reactively for", self.replay("--capacity", 5, "--policy", "berth").stdout)

    def test_sets_berth_against_the_hpa_in_either_order(self) -> None:
        self.assertRegex(self.replay("--capacity", 5, "--policy", "berth", "--policy", "hpa").stdout,
                         r"berth used \S+ \w+ replica-hours than an HPA")

    def test_a_long_chart_shows_the_busiest_row_of_each_stretch(self) -> None:
        self.series.write_text("time,load\n" + "".join(f"{row * 60},{70 if row == 701 else 7}\n"
                                                       for row in range(1400)))
        page = self.folder / "page.html"
        self.replay("--capacity", 1, "--policy", "hpa", "--report", page)
        text = page.read_text()
        whole = json.JSONDecoder().raw_decode(text, text.index('"whole":') + len('"whole":'))[0]
        points = zip(whole["times_s"], whole["load"], whole["runs"][0]["replicas"])
        self.assertEqual([point for point in points if point[1] > 7], [(701 * 60, 70, 100)])

    def test_another_metric_may_have_a_capacity(self) -> None:
        def hours(*flags: str) -> float:
            done = self.replay("--capacity", 500, "--policy", "hpa", "--json", *flags)
            return float(json.loads(done.stdout)["runs"][0]["replica_hours"])
        self.assertEqual(hours(), 90)
        self.assertGreater(hours("--capacity", "queue_length=1"), 270)

    def test_bad_flags_are_named(self) -> None:
        for flags, cause in [("--capacity 0", "--capacity: must be above zero"),
                             ("--capacity 1 --capacity 2", "two capacities"),
                             ("--capacity 1 --capacity disk=2", "choose from"),
                             ("--capacity 1 --from 999999", "--from: 999999 is outside the series"),
                             ("--capacity 1 --shortfall 0", "shortfall: must be"),
                             ("--capacity 1 --policy vpa", "hpa, starix or berth"),
                             ("--capacity 1 --max-rise 1.5/1m", "--max-rise: takes whole replicas"),
                             ("--capacity 1 --min-replicas 5 --max-replicas 2", "5 is above max replicas, 2"),
                             (f"--capacity 1 --decisions {self.series}", "would replace a file")]:
            done = self.replay(*flags.split())
            self.assertEqual(done.returncode, 2, flags)
            self.assertIn(cause, done.stderr)

    def test_forecast_tests_the_network_only_on_request(self) -> None:
        for model in ("auto", "starix"):
            found = json.loads(subprocess.check_output(
                [BERTH, "forecast", str(self.series), "--backtest", "2h", "--json", "--model", model]))
            self.assertEqual(found["backtest"][-1]["model"] == "starix", model == "starix")


if __name__ == "__main__":
    unittest.main()
