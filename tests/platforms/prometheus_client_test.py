"""The Prometheus client against replies that a healthy server does not give."""
import base64
import unittest
from typing import Any

from adapter_probe import PASSWORD, ProbeError, probe
from stand_in import Fault, Reply, StandIn, json_reply


def vector(*values: str, **extra: object) -> Reply:
    result = [{"metric": {"n": str(index)}, "value": [60, value]} for index, value in enumerate(values)]
    body: dict[str, object] = {"status": "success", "data": {"resultType": "vector", "result": result}}
    return json_reply(body | extra)


class PrometheusClientTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = self.enterContext(StandIn())

    def ask(self, reply: Reply | Fault, query: str = "up", **settings: object) -> Any:
        self.server.heal()
        self.server.inject(reply)
        return probe({"url": self.server.url + "/prom", **settings}, "instant", query, 60)

    def test_sends_the_query_as_written_with_either_credential(self) -> None:
        query = 'a{b=~"c&d=é+%20"}'
        self.ask(vector(), query, token_env="RIGHT_PASSWORD")
        self.ask(vector(), user="me", password_env="RIGHT_PASSWORD")
        bearer, basic = self.server.requests
        self.assertEqual((bearer.path, bearer.form()["query"]), ("/prom/api/v1/query", query))
        self.assertEqual(bearer.headers["authorization"], f"Bearer {PASSWORD}")
        self.assertEqual(basic.headers["authorization"],
                         "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode())

    def test_refuses_half_a_credential_or_two(self) -> None:
        with self.assertRaisesRegex(ProbeError, "^input.*needs user together"):
            self.ask(vector(), user="me")
        with self.assertRaisesRegex(ProbeError, "^input.*keep one"):
            self.ask(vector(), user="me", token_env="RIGHT_PASSWORD")

    def test_leaves_out_what_is_not_a_number(self) -> None:
        result = self.ask(vector("NaN", "+Inf", "1.5e3", "-Inf"))
        self.assertEqual(result["series"], [{"labels": {"n": "2"}, "points": [[60, 1500]]}])

    def test_passes_on_remarks_about_the_query(self) -> None:
        remark = "PromQL info: metric might not be a counter"
        self.assertEqual(self.ask(vector("1", warnings=[remark]))["warnings"], [remark])

    def test_takes_nothing_from_a_partial_or_broken_reply(self) -> None:
        replies: list[tuple[Reply | Fault, str]] = [
            (vector("1", warnings=["remote_read: no route"]), "^broken.*may be partial.*no route"),
            (vector("1", isPartial=True), "^broken.*partial"),
            (vector("1", status="error"), "^broken"),
            (vector("many"), "^broken.*not a number"),
            (Reply(200, b"<html>Sign in</html>"), "^broken"),
            (json_reply({"status": "error", "error": "query timed out"}, 503), "^broken.*query timed out"),
            (Fault.EMPTY, "^broken"),
            (Fault.UNAUTHORIZED, "^denied")]
        for reply, pattern in replies:
            with self.subTest(pattern), self.assertRaisesRegex(ProbeError, pattern):
                self.ask(reply)
        with self.assertRaisesRegex(ProbeError, "^unreachable"):
            self.ask(Fault.HANG, timeout="0.3s")

    def test_a_range_fails_whole_if_one_part_does(self) -> None:
        self.server.inject(json_reply({"status": "success", "data": {"resultType": "matrix", "result": []}}),
                           times=1)
        self.server.inject(Fault.SERVER_ERROR)
        with self.assertRaisesRegex(ProbeError, "^broken"):
            probe({"url": self.server.url}, "range", "up", 0, 11_000, 1)
        forms = [request.form() for request in self.server.requests]
        self.assertEqual([(form["start"], form["end"]) for form in forms],
                         [("0", "10999"), ("11000", "11000")])

    def test_refuses_an_endless_range_without_asking(self) -> None:
        with self.assertRaisesRegex(ProbeError, "^refused.*a longer step"):
            probe({"url": self.server.url}, "range", "up", 0, 10**9, 1)
        self.assertEqual(self.server.requests, [])


if __name__ == "__main__":
    unittest.main()
