"""TLS, tokens and placement, on the real program."""
import json
import os
import signal
import socket
import ssl
import subprocess
import tempfile
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from served import DEMO, Reply, Served, until

# libvirt's test driver lives inside the process.
CONFIG = """
cluster = "lab"
state = "berth.db"
libvirt.hosts = [{id = "a", uri = "test:///default"}]
serve = {tls_certificate = "chain.pem", tls_key = "key.pem"}
"""


class ConfiguredTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.config = self.folder / "berth.toml"
        self.config.write_text(CONFIG)

    def berth(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([os.environ["BERTH"], *words, "--config", self.config], capture_output=True,
                              text=True, timeout=60)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def certify(self, chain: str = "chain.pem") -> ssl.SSLContext:
        """Writes a new key. Returns a client's context that trusts only its certificate."""
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                        "-nodes", "-days", "2", "-subj", "/CN=berth", "-keyout", "key.pem", "-out", chain,
                        "-addext", "subjectAltName=IP:127.0.0.1"],
                       cwd=self.folder, check=True, capture_output=True)
        return ssl.create_default_context(cafile=self.folder / chain)

    @staticmethod
    def shakes_hands(served: Served, context: ssl.SSLContext) -> bool:
        try:
            with socket.create_connection(("127.0.0.1", int(served.url.rpartition(":")[2])), 10) as plain:
                context.wrap_socket(plain, server_hostname="127.0.0.1").close()
            return True
        except (ssl.SSLError, ConnectionError):
            return False

    def test_tokens_are_made_used_and_revoked_while_it_serves_tls(self) -> None:
        with Served("--config", self.config, tls=self.certify()) as served:
            self.assertRegex(served.url, "^https://")
            token = self.berth("token", "create", "otto", "--role", "operator").stdout.strip()
            viewer = json.loads(self.berth("token", "create", "vera", "--role", "viewer", "--json").stdout)

            def pause(secret: str, **headers: str) -> int:
                return served.send("PUT", "/v1/pause", {"paused": True}, secret, headers).status

            self.assertEqual([pause(""), pause(viewer["token"])], [401, 403])
            self.assertEqual(pause(token, Host="other.example"), 403)
            self.assertEqual(pause(token, Origin=served.url.replace("https", "http")), 403)
            self.assertEqual(pause(token, Origin=served.url), 200)
            listed = self.berth("token", "list", "--json").stdout
            self.assertEqual([(each["name"], each["role"]) for each in json.loads(listed)["tokens"]],
                             [("otto", "operator"), ("vera", "viewer")])
            self.berth("token", "revoke", "otto")
            self.assertIn("no such token", self.berth("token", "revoke", "otto", status=2).stderr)
            until(lambda: served.send("GET", "/healthz", token=token).status == 401, "the revocation", 10)
            trail = served.get("/v1/audit")["entries"]
            self.assertEqual((trail[0]["deed"], trail[1]["who"]), ("revoke token", "otto"))
            self.assertNotIn(token, listed + served.log() + json.dumps(trail))

    def test_a_reload_takes_a_new_certificate_only_with_its_key_and_old_tls_is_refused(self) -> None:
        first = self.certify()
        with Served("--config", self.config, tls=first) as served:
            second = self.certify("next.pem")
            served.process.send_signal(signal.SIGHUP)
            until(lambda: "tls_key: cannot be used" in served.log(), "the refusal")
            self.assertTrue(self.shakes_hands(served, first))
            (self.folder / "next.pem").replace(self.folder / "chain.pem")
            served.process.send_signal(signal.SIGHUP)
            until(lambda: self.shakes_hands(served, second), "the new certificate")
            self.assertFalse(self.shakes_hands(served, first))

            second.maximum_version = ssl.TLSVersion.TLSv1_2
            self.assertTrue(self.shakes_hands(served, second))
            with warnings.catch_warnings(action="ignore"):
                second.set_ciphers("DEFAULT:@SECLEVEL=0")
                second.minimum_version = second.maximum_version = ssl.TLSVersion.TLSv1_1
            self.assertFalse(self.shakes_hands(served, second))


class PlacementTest(unittest.TestCase):
    def test_parallel_schedulers_get_no_more_than_the_capacity(self) -> None:
        cluster = "/v1/clusters/dublin"
        size: dict[str, Any] = {"cpus": 4, "memory_gib": 16}
        with Served(*DEMO, "--speed", "1", "--autonomy", "off") as served:
            def place(name: str, **more: Any) -> Reply:
                return served.call("POST", f"{cluster}/placements", {**size, "id": name, **more})

            def room() -> Any:
                return served.get(f"{cluster}/capacity?cpus=4&memory_gib=16")["more_vms"]

            def advise() -> Reply:
                return served.call("POST", f"{cluster}/placement-advice", size, token="")

            until(lambda: advise().status == 200, "advice")
            advice = advise().body["host"]
            before = room()
            first = place("a/b")
            self.assertEqual((first.status, first.body["host"]), (201, advice))
            self.assertEqual(place("a/b").body, first.body)
            with ThreadPoolExecutor(8) as pool:
                replies = list(pool.map(lambda number: place(f"vm{number}", use_spare=True),
                                        range(before + 5)))
            self.assertEqual(sorted(reply.status for reply in replies), [201] * (before - 1) + [409] * 6)
            self.assertTrue(place("one more").body["ruled_out"])
            self.assertEqual(room(), 0)
            self.assertEqual([served.call("DELETE", f"{cluster}/placements/a%2Fb").status for _ in "12"],
                             [200, 404])
            self.assertEqual(room(), 1)

            self.assertEqual(served.call("POST", f"{cluster}/placements", size, token="").status, 401)
            for key, value in (("cpus", 0), ("hold_s", 601), ("hosts", []), ("hosts", ["x"]),
                               ("rules", ["x"]), ("cpu", 1), ("tenant", "a" * 256)):
                self.assertEqual(place("bad", **{key: value}).status, 400, key)
            self.assertEqual(served.call("GET", f"{cluster}/capacity?cpus=1").status, 400)


if __name__ == "__main__":
    unittest.main()
