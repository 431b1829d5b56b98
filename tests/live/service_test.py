"""`berth serve` on three real libvirt daemons, while its replicas, database and disk fail."""
import errno
import json
import os
import signal
import sqlite3
import time
import unittest
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import libvirt_test
from libvirt_rig import Guest, Host, run
from libvirt_test import TOO_SLOW, LibvirtCase, rig
from postgres_rig import PASSWORD, PORT, Postgres, Relay
from served import Served, until
from stand_in import berth_program

TAKEOVER_S = 15
CONNECT_TIMEOUT_S = 5
# Several rounds of the loop, in which a service that acted blindly would begin its next move.
WATCH_S = 3


def setUpModule() -> None:
    os.environ["BERTH"] = berth_program()
    libvirt_test.setUpModule()


class ServiceCase(LibvirtCase):
    """All guests start on the first host, against a rule that they be apart. They move one at a time."""
    verified = False  # Until then, a replica's log is shown at the end.

    def break_rule(self, count: int, moves: str, records: str, libvirt: str = TOO_SLOW) -> None:
        # libvirt's logs outlive a test, so the names are its own.
        self.guests = [rig.boot(f"{self.folder.name}-{number}", self.first) for number in range(count)]
        self.configure(libvirt, f'[plan]\nspare_hosts = 0\n[serve]\nmoves = "{moves}"\nevery = "2s"\n'
                                f'[[rules]]\ntype = "apart"\nvms = {[guest.name for guest in self.guests]}')
        self.config.write_text(self.config.read_text().replace('state = "berth.db"', records))
        self.token = self.berth("token", "create", "tester", "--role", "operator").stdout.strip()

    def break_rule_with_postgres(self, moves: str) -> Postgres:
        server = Postgres()
        self.addCleanup(server.remove)
        os.environ["BERTH_DATABASE"] = server.create("berth")
        self.break_rule(3, moves, 'database.url_env = "BERTH_DATABASE"')
        return server

    def serve(self, **env: str) -> Served:
        served = Served("--config", self.config, token=self.token, env=env)
        self.addCleanup(self.end, served)
        return served

    def end(self, served: Served) -> None:
        if served.process.poll() is None:
            served.stop(signal.SIGKILL)
        with served:
            if not self.verified:
                print(served.log())

    def migrations(self) -> list[tuple[Guest, Host]]:
        """Each one that has begun, by libvirt's logs."""
        return [(guest, host) for guest in self.guests for host in rig.hosts
                for _ in range(host.launches(guest.name) - (host is self.first))]

    def await_copying(self) -> tuple[Guest, Host]:
        """It goes on until `let_arrive`."""
        return until(lambda: next((move for move in self.migrations()
                                   if move[1].state(move[0].name) == "paused (migrating)"), None),
                     "a migration")

    def let_arrive(self, guest: Guest, target: Host) -> None:
        self.first.virsh("migrate-setspeed", guest.name, "10000")
        until(lambda: guest.name not in self.first.domains(), f"{guest.name} on {target.name}")

    def assert_mended_once(self, served: Served) -> Any:
        """libvirt saw just the migrations that the journal has, and each of them once."""
        plans = until(lambda: list(served.get("/v1/plans")["plans"]), "a plan")
        plan = served.ended_plan(plans[-1]["id"])
        self.assertEqual(plan["state"], "done", plan)
        seen = self.migrations()
        self.assertEqual(len(seen), len(self.guests) - 1)
        self.assertCountEqual([(action["vm"], action["to"], action["state"], action["attempts"])
                               for action in plan["progress"]["actions"]],
                              [(guest.name, host.name, "succeeded", 1) for guest, host in seen])
        homes = {guest: self.first for guest in self.guests} | dict(seen)
        self.assertEqual(len(set(homes.values())), len(self.guests))
        for guest, home in homes.items():
            self.assert_only_on(guest, home)
        until(lambda: not [alert for alert in served.get("/v1/alerts")["alerts"]
                           if alert["kind"].startswith(("rule", "records", "task"))], "the alerts' end")
        self.assertEqual(len(served.get("/v1/plans")["plans"]), 1)
        self.verified = True
        return plan


def owns(served: Served) -> bool:
    return bool(served.get("/v1/status")["clusters"][0]["owned"])


class AutoTest(ServiceCase):
    def test_it_repairs_a_broken_rule_unasked_and_a_backup_has_the_plan(self) -> None:
        self.break_rule(2, "auto", 'state = "berth.db"', libvirt="")
        served = self.serve()
        self.assertEqual(self.assert_mended_once(served)["decided_by"], "auto")
        self.berth("backup", self.folder / "copy.db")
        self.assertEqual(served.stop(), 0)
        (self.folder / "copy.db").replace(self.folder / "berth.db")
        self.assertEqual(len(json.loads(self.berth("history", "--json").stdout)["plans"]), 1)


class ReplicasTest(ServiceCase):
    def take_over(self, active: Served, fail: Callable[[], object]) -> None:
        move = self.await_copying()
        standby = self.serve()
        self.assertEqual((owns(active), owns(standby)), (True, False))
        failed = time.monotonic()
        fail()
        until(lambda: owns(standby), "the takeover", TAKEOVER_S)
        print(f"\n{self.id()}: taken over after {time.monotonic() - failed:.1f} s")
        self.let_arrive(*move)
        self.let_arrive(*self.await_copying())
        self.assert_mended_once(standby)

    def test_a_survivor_finishes_the_plan_of_one_that_was_killed(self) -> None:
        self.break_rule_with_postgres("auto")
        active = self.serve()
        self.take_over(active, lambda: active.stop(signal.SIGKILL))

    def test_one_that_is_cut_off_from_the_database_gives_way_and_then_stands_by(self) -> None:
        self.break_rule_with_postgres("auto")
        relay = self.enterContext(Relay())
        active = self.serve(BERTH_DATABASE=os.environ["BERTH_DATABASE"].replace(str(PORT), str(relay.port)))
        self.take_over(active, relay.passing.clear)
        self.verified = False
        asked = time.monotonic()
        self.assertEqual([active.send("GET", "/v1/plans").status for _ in range(10)], [503] * 10)
        self.assertLess(time.monotonic() - asked, CONNECT_TIMEOUT_S, "requests waited for the database")
        relay.passing.set()
        until(lambda: active.send("GET", "/readyz").status == 200 and not owns(active), "its return")
        self.assert_mended_once(active)


class FaultsTest(ServiceCase):
    served: Served

    def pause(self, paused: bool) -> int:
        return self.served.call("PUT", "/v1/pause", {"paused": paused, "reason": "drill"}).status

    def outlast(self, fail: Callable[[], object], heal: Callable[[], object]) -> None:
        """The fault comes just after two writes were acknowledged, and again in mid-plan."""
        self.served = self.serve()
        number = self.served.pending_plan("moves")["id"]
        self.assertEqual(self.pause(True), 200)
        self.served.ok("POST", f"/v1/plans/{number}/approve")
        fail()
        if self.served.process.poll() is None:
            self.assertEqual(self.pause(False), 503)
        heal()
        until(lambda: bool(self.served.get(f"/v1/plans/{number}")["outcome"]), "the plan's reason to wait")
        plan = self.served.get(f"/v1/plans/{number}")
        self.assertEqual((plan["state"], plan["decided_by"]), ("approved", "tester"))
        self.assertEqual(self.served.get("/v1/status")["paused"]["reason"], "drill")
        self.assertEqual([entry["deed"] for entry in self.served.get("/v1/audit")["entries"]][:2],
                         ["approve", "pause"])
        self.assertEqual(self.migrations(), [])

        self.assertEqual(self.pause(False), 200)
        move = self.await_copying()
        fail()
        self.let_arrive(*move)
        time.sleep(WATCH_S)
        self.assertEqual(self.migrations(), [move])
        if self.served.process.poll() is None:
            until(lambda: [alert for alert in self.served.get("/v1/alerts")["alerts"]
                           if alert["kind"] == "records_failed"], "an alert")
            self.assertTrue(self.served.get("/v1/status")["records_problem"])
            self.assertIn("berth_records_up 0", self.served.get("/metrics"))
        heal()
        self.let_arrive(*self.await_copying())
        self.assert_mended_once(self.served)

    def test_a_crash_of_the_database(self) -> None:
        server = self.break_rule_with_postgres("advise")
        self.outlast(server.crash, server.start)
        server.crash()
        refusal = self.berth("history", status=2).stderr
        self.assertIn("Connection refused", refusal)
        self.assertNotIn(PASSWORD, refusal + self.served.log())

    def test_a_full_disk(self) -> None:
        disk = self.folder / "disk"
        disk.mkdir()
        run("mount", "-t", "tmpfs", "-o", "size=4m", "none", disk)
        self.addCleanup(run, "umount", disk)
        self.break_rule(3, "advise", 'state = "disk/berth.db"')
        self.outlast(lambda: self.fill(disk), (disk / "ballast").unlink)

    def fill(self, disk: Path) -> None:
        # Between Berth's transactions, since the end of one would free the room of its journal.
        with closing(sqlite3.connect(disk / "berth.db")) as records:
            records.execute("BEGIN IMMEDIATE")
            with self.assertRaises(OSError) as refusal:
                (disk / "ballast").write_bytes(bytes(8 << 20))
        self.assertEqual(refusal.exception.errno, errno.ENOSPC)

    def test_a_kill_and_a_restart(self) -> None:
        def restart() -> None:
            self.served = self.serve()

        self.break_rule(3, "advise", 'state = "berth.db"')
        self.outlast(lambda: self.served.stop(signal.SIGKILL), restart)


if __name__ == "__main__":
    unittest.main()
