"""The C++ tests of the records again, with a real PostgreSQL in the place of SQLite."""
import os
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from postgres_rig import Postgres
from stand_in import build_folder

# The leases' tests mostly wait, and end sessions, so each run has a database of its own.
RUNS = [("store_tests", "*-Postgres.*Holder*"),
        ("store_tests", "Postgres.AFrozenHolder*"),
        ("store_tests", "Postgres.AHolder*"),
        ("app_tests", "Apply.*:Export.*:Guard*:UpgradeJournal.*"),
        ("app_tests", "KeptHistory.*:Learning.*"),
        ("app_tests", "Served*:PlacementTest.*"),
        ("app_tests", "Loop.*")]


class PostgresTest(unittest.TestCase):
    def test_the_records_behave_as_in_sqlite(self) -> None:
        server = Postgres()
        self.addCleanup(server.remove)

        def run(number: int) -> "subprocess.CompletedProcess[str]":
            program, names = RUNS[number]
            return subprocess.run([build_folder() / "tests" / program, f"--gtest_filter={names}"],
                                  env={**os.environ, "BERTH_TEST_POSTGRES": server.create(f"run{number}")},
                                  capture_output=True, text=True, timeout=600, check=False)

        with ThreadPoolExecutor(len(RUNS)) as pool:
            results = list(pool.map(run, range(len(RUNS))))
        for number, result in enumerate(results):
            with self.subTest(RUNS[number]):
                self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
                self.assertNotIn("SKIPPED", result.stdout)
                self.assertTrue(server.query("SELECT 1 FROM pg_tables WHERE schemaname LIKE 'berth-test-%'",
                                             f"run{number}"))


if __name__ == "__main__":
    unittest.main()
