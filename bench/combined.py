#!/usr/bin/python3
"""Measure `berth` beside each paper's policy alone, on a fleet with churn, load, failures and upgrades."""
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import Json, parser_for, print_table, run_json

SEEDS = range(1, 6)
# Five days are too short for the usual classes, by which `dvla` would find no VM to be long-lived.
SCENARIO = ["--scenario", "combined", "--class-edges", "10m,1h,6h,1d,3d"]
RUNS = ["best-fit", "dvla", "lr-mmt", "gp-threshold", "cost-matrix", "acela", "berth",
        "best-fit --upgrades berth"]
COLUMNS = {"energy_kwh": ("kWh", ",.0f"), "packing_density": ("Packing density", ".1%"),
           "overload_share": ("Overload", ".2%"), "migrations": ("Migrations", ",.0f"),
           "drain_migrations": ("Of them, drains", ",.0f"), "crashed_vms": ("VMs crashed", ".1f"),
           "wait_s": ("Wait (s)", ",.0f"), "upgrades_completed": ("Upgrades completed", ".0f"),
           "upgrades_cancelled": ("Cancelled", ".1f")}


def replay(berth: Path, flags: str, seed: int) -> Json:
    run: Json = run_json([berth, "simulate", *SCENARIO, "--seed", seed, "--json", "--policy",
                          *flags.split()])["runs"][0]
    if run["rejected"]:
        raise SystemExit(f"{flags} rejected {run['rejected']} VMs with seed {seed}, so it cannot be compared")
    return run


def main() -> None:
    berth = parser_for(__doc__).parse_args().berth

    def row(flags: str) -> list[str]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = list(pool.map(lambda seed: replay(berth, flags, seed), SEEDS))
        # A seed without a failure has no count of crashes.
        return [f"`{flags}`", *(format(statistics.mean(run[key] or 0 for run in runs), spec)
                                for key, (_, spec) in COLUMNS.items())]

    print_table(f"Everything together (synthetic; means of {len(SEEDS)} seeds)",
                ["Policy", *(heading for heading, _ in COLUMNS.values())], map(row, RUNS))


if __name__ == "__main__":
    main()
