"""Tests the HTTP client, through support/http_probe.cpp."""
import gzip
import os
import subprocess
import unittest
from pathlib import Path

from stand_in import Fault, Reply, Request, StandIn, build_folder, json_reply, run_overlapping

HELLO = 'ok application/json "hello"'


class Greeter(StandIn):
    def handle(self, request: Request) -> Reply:
        return json_reply("hello")


def probe(*calls: str, ca_file: Path | str = "", pin: str = "", timeout_ms: int = 60_000,
          token: str = "s3cret", proxy: str = "") -> str:
    words = [str(build_folder() / "tests/http_probe"), str(ca_file), pin, str(timeout_ms), token, *calls]
    environment = {**os.environ, "http_proxy": proxy, "all_proxy": proxy, "no_proxy": "", "NO_PROXY": ""}
    return subprocess.run(words, env=environment, capture_output=True, text=True, check=True).stdout.strip()


class TlsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = self.enterContext(Greeter(tls=True))
        self.by_other_name = f"https://localhost:{self.server.port}"

    def assert_untrusted(self, outcome: str) -> None:
        self.assertRegex(outcome, f'^denied .*fingerprint = "{self.server.fingerprint}"')
        self.assertEqual(self.server.requests, [])

    def test_an_unknown_certificate_gets_no_request_and_is_shown(self) -> None:
        outcome = probe("GET", self.server.url)
        self.assert_untrusted(outcome)
        self.assertIn("ca_file", outcome)

    def test_an_authority_is_trusted(self) -> None:
        self.assertEqual(probe("GET", self.server.url, ca_file=self.server.ca_file), HELLO)
        self.assertEqual(self.server.requests[0].headers["authorization"], "s3cret")

    def test_an_authority_vouches_only_for_the_name_in_the_certificate(self) -> None:
        self.assert_untrusted(probe("GET", self.by_other_name, ca_file=self.server.ca_file))

    def test_another_authority_or_pin_gets_no_request(self) -> None:
        with Greeter(tls=True) as other:
            self.assert_untrusted(probe("GET", self.server.url, ca_file=other.ca_file))
            self.assert_untrusted(probe("POST", self.server.url, pin=other.fingerprint))

    def test_a_pin_holds_in_any_spelling_and_for_any_name(self) -> None:
        self.assertEqual(probe("GET", self.server.url, pin=self.server.fingerprint), HELLO)
        bare = self.server.fingerprint.replace(":", "").lower()
        self.assertEqual(probe("GET", self.by_other_name, pin=bare), HELLO)

    def test_a_pin_is_checked_on_every_connection(self) -> None:
        with Greeter(tls=True) as other:
            outcomes = probe("GET", other.url, "GET", self.server.url, pin=other.fingerprint).splitlines()
        self.assertEqual(outcomes[0], HELLO)
        self.assert_untrusted(outcomes[1])

    def test_a_file_without_certificates_is_named_as_the_cause(self) -> None:
        self.assertRegex(probe("GET", self.server.url, ca_file=__file__), "^denied .*PEM")


class CallTest(unittest.TestCase):
    def setUp(self) -> None:
        self.server = self.enterContext(Greeter())

    def test_each_fault_has_its_kind_and_shows_no_secret(self) -> None:
        for fault, expected in [(Fault.UNAUTHORIZED, "^denied .*401"), (Reply(409), "^refused .*409"),
                                (Reply(500, b"why", reason="no quorum"), "^broken .*500 no quorum: why"),
                                (Fault.DROP, "^unreachable .*without a reply"),
                                (Fault.CUT_OFF, "^broken .*cut off"),
                                (Fault.CUT_IN_HEADERS, "^broken .*cut off")]:
            assert isinstance(fault, (Fault, Reply))
            with self.subTest(fault):
                self.server.inject(fault, times=1)
                outcome = probe("GET", self.server.url + "/vms?key=s3cret")
                self.assertRegex(outcome, expected)
                self.assertIn(f"GET {self.server.url}/vms", outcome)
                self.assertNotIn("s3cret", outcome)

    def test_a_silent_server_times_out(self) -> None:
        self.server.inject(Fault.HANG)
        outcome = probe("GET", self.server.url, timeout_ms=200)
        self.assertRegex(outcome, "^unreachable .*timed out after 200ms")

    def test_an_action_whose_reply_is_lost_is_not_sent_again(self) -> None:
        self.server.inject(Fault.DROP, method="POST", times=1)
        self.assertRegex(probe("GET", self.server.url, "POST", self.server.url), "\nunreachable ")
        self.assertEqual([request.method for request in self.server.requests], ["GET", "POST"])

    def test_a_redirect_is_not_followed(self) -> None:
        self.server.inject(Reply(302, headers={"Location": self.server.url + "/elsewhere"}), times=1)
        self.assertRegex(probe("GET", self.server.url), "^broken .*follows no redirect")
        self.assertEqual(len(self.server.requests), 1)

    def test_a_line_break_in_a_header_is_refused(self) -> None:
        self.assertRegex(probe("GET", self.server.url, token="a\r\nX-Other: b"), "^refused .*line break")
        self.assertEqual(self.server.requests, [])

    def test_only_http_is_spoken(self) -> None:
        self.assertRegex(probe("GET", f"ftp://127.0.0.1:{self.server.port}/"), "^refused .*http or https")

    def test_loopback_never_goes_through_a_proxy(self) -> None:
        with Greeter() as proxy:
            self.assertEqual(probe("GET", self.server.url, proxy=proxy.url), HELLO)
            self.assertEqual(proxy.requests, [])

    def test_the_limit_on_size_counts_after_decompression(self) -> None:
        self.server.inject(Reply(200, gzip.compress(bytes(257 << 20), 1), {"Content-Encoding": "gzip"}))
        self.assertRegex(probe("GET", self.server.url), "^broken .*limit of 256 MiB")


if __name__ == "__main__":
    run_overlapping()
