"""The C++ tests of the records again, with a real PostgreSQL in the place of SQLite."""
import gzip
import os
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
SAMPLES = Path(__file__).parents[1] / "stored"


def run_tests(program: str, names: str, address: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([build_folder() / "tests" / program, f"--gtest_filter={names}"],
                          env={**os.environ, "BERTH_TEST_POSTGRES": address},
                          capture_output=True, text=True, timeout=600, check=False)


class PostgresTest(unittest.TestCase):
    server: Postgres

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = Postgres()
        cls.addClassCleanup(cls.server.remove)

    def test_the_dumps_of_every_release_hold_the_same_records_as_its_sqlite_file(self) -> None:
        addresses = []
        for dump in SAMPLES.glob("database-*.sql.gz"):
            addresses.append(self.server.create("stored" + dump.name.split(".")[0].removeprefix("database-")))
            subprocess.run([self.server.programs / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1",
                            addresses[-1]],
                           input=gzip.decompress(dump.read_bytes()), stdout=subprocess.DEVNULL, check=True)
        result = run_tests("app_tests", "StoredRecords.*", addresses[0])
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertEqual(self.server.query("SELECT DISTINCT state FROM actions", "stored10"), ["succeeded"])

    def test_the_records_behave_as_in_sqlite(self) -> None:
        server = self.server

        def run(number: int) -> "subprocess.CompletedProcess[str]":
            return run_tests(*RUNS[number], server.create(f"run{number}"))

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
