"""The routes of history, forecasts, models and savings, on a demo that has run by itself for some days."""
import statistics
import unittest
from datetime import datetime
from typing import Any

from served import Reply, Served, until

BASE = "/v1/clusters/frankfurt/"


def seconds(point: Any) -> float:
    return datetime.fromisoformat(point["time"].replace("Z", "+00:00")).timestamp()


class LearningRoutesTest(unittest.TestCase):
    served: Served

    @classmethod
    def setUpClass(cls) -> None:
        cls.served = cls.enterClassContext(Served("--demo", "--hosts", 12, "--warm-up", "2d"))

    def get(self, path: str) -> Any:
        return self.served.get(BASE + path)

    def post(self, path: str, token: str | None = None) -> Reply:
        return self.served.call("POST", BASE + path, token=token)

    def test_the_steps_are_even_and_suit_the_span_and_the_looks(self) -> None:
        # The warm-up's looks are too far apart for steps of 5 minutes.
        for span, step in ("1d", 1800), ("7d", 1800), ("90d", 21600):
            series = self.get(f"series?span={span}")
            points = series["points"]
            self.assertEqual(series["step_s"], step)
            self.assertEqual({seconds(b) - seconds(a) for a, b in zip(points, points[1:])}, {step})
            known = [point for point in points if point["cpus_used"] is not None]
            self.assertTrue(known)
            self.assertTrue(all(point["cpus_used"] <= point["cpus_used_peak"] for point in known))

    def test_a_busy_host_has_hourly_loads(self) -> None:
        host = max(self.get("fleet")["hosts"], key=lambda host: int(host["vms"]))
        points = self.get(f"hosts/{host['id']}/series?span=2d")["points"]
        self.assertGreater(max(point["cpu_used_share"] or 0 for point in points), 0)

    def test_the_stated_accuracy_is_that_of_the_points_shown(self) -> None:
        forecast = self.get("forecast?span=2d&lead=3h")
        self.assertGreaterEqual(len(forecast["ahead"]) * forecast["step_s"], 23 * 3600)
        scored = [point for point in forecast["past"] if None not in point.values()]
        accuracy = forecast["accuracy"]
        self.assertEqual(accuracy["outcomes"], len(scored))
        self.assertAlmostEqual(accuracy["error"],
                               statistics.mean(abs(p["actual"] - p["median"]) for p in scored), 3)
        self.assertAlmostEqual(accuracy["band_held"],
                               statistics.mean(p["lower"] <= p["actual"] <= p["upper"] for p in scored), 3)

    def test_savings_add_up_and_are_priced(self) -> None:
        savings = self.get("savings")
        total = savings["total"]
        self.assertGreater(total["kwh"], 0)
        self.assertAlmostEqual(total["kwh"], sum(day["kwh"] for day in savings["days"]), 2)
        self.assertAlmostEqual(total["money"], total["kwh"] * savings["price_per_kwh"], 3)

    def test_predictions_follow_a_rollback_and_an_adoption(self) -> None:
        predictions = self.get("predictions?limit=1000")
        model = predictions["model"]
        self.assertIsNotNone(model, predictions["note"])
        remaining = [vm["remaining_s"] or float("inf") for vm in predictions["vms"]]
        self.assertEqual(remaining, sorted(remaining))
        self.assertEqual(len(self.get("predictions?offset=1&limit=2")["vms"]), 2)
        self.assertEqual([vm["name"] for vm in self.get("predictions?q=SCRIPT")["vms"]],
                         ["<script>alert(1)</script>"])

        self.assertEqual(self.post(f"models/{model}/adopt").status, 409)
        self.assertEqual(self.post(f"models/{model}/rollback", token="").status, 401)
        self.assertEqual(self.post(f"models/{model}/rollback").body["state"], "rolled_back")
        until(lambda: bool(self.get("predictions")["model"] != model), "the rollback to show")
        self.assertEqual(self.post(f"models/{model}/rollback").status, 409)

        adopted = self.post(f"models/{model}/adopt").body
        until(lambda: bool(self.get("predictions")["model"] == model), "the adoption to show")
        self.assertIn(model, [kind["in_use"] for kind in self.get("models")["kinds"]])
        deeds = [entry["deed"] for entry in self.served.get("/v1/audit")["entries"]
                 if entry["who"] == adopted["decided_by"]]
        self.assertEqual(deeds[:2], ["adopt", "rollback"])

    def test_bad_requests_are_told_why(self) -> None:
        for method, path, status, words in [("GET", "series?span=soon", 400, "span"),
                                            ("GET", "series?span=0", 400, "from 1h"),
                                            ("GET", "forecast?lead=2d", 400, "lead"),
                                            ("GET", "predictions?limit=0", 400, "limit"),
                                            ("GET", "hosts/nowhere/series", 404, "nowhere"),
                                            ("POST", "models/999/adopt", 404, "999"),
                                            ("POST", "models/1x/rollback", 404, "1x")]:
            with self.subTest(path):
                reply = self.served.call(method, BASE + path)
                self.assertEqual(reply.status, status)
                self.assertIn(words, reply.body["error"])


if __name__ == "__main__":
    unittest.main()
