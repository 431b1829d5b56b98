#!/usr/bin/python3
"""Measure `berth upgrade plan` on 10,000 hosts with 100,000 VMs. The target is 5 s.

The cluster, its pending upgrades and their history are synthetic and seeded.
"""
import json
import os
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from clusters import HOSTS_PER_RACK, large_cluster
from common import measure, parser_for, print_table

HOSTS, VMS = 10_000, 100_000
MEDIAN_MINUTES = {"bios": 14, "bmc": 9, "nic": 5, "disk": 7}
HISTORY_RUNS = 400  # For each type. Training has its own benchmark.
FIRST_NIGHT = 1_772_409_600
REPEATS = 3


def write_inputs(folder: Path) -> None:
    (folder / "cluster.json").write_text(json.dumps(large_cluster(HOSTS // HOSTS_PER_RACK, VMS, seed=1)))
    (folder / "pending.csv").write_text(
        "host,type,version\n" + "".join(f"*,{name},2\n" for name in MEDIAN_MINUTES))
    rng = random.Random(1)
    runs = (f"{FIRST_NIGHT - 7200 * run},{name},2,{60 * minutes * rng.lognormvariate(0, 0.4):.0f}\n"
            for name, minutes in MEDIAN_MINUTES.items() for run in range(1, HISTORY_RUNS + 1))
    (folder / "history.csv").write_text("start,type,version,duration_s\n" + "".join(runs))


def cpu_seconds_so_far() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--keep", type=Path, help="write the inputs to this folder")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        # A child's peak memory starts from this process's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, folder).result()
        costs, cpu_s = {}, {}
        for max_down in 100, 500:
            before = cpu_seconds_so_far()
            costs[max_down] = measure(
                [args.berth, "upgrade", "plan", folder / "cluster.json", "--pending", folder / "pending.csv",
                 "--history", folder / "history.csv", "--window", "22:00-06:00", "--time-zone", "UTC",
                 "--from", FIRST_NIGHT, "--max-down", max_down, "--json"],
                REPEATS, folder / f"{max_down}.json", statuses=(0, 1))
            cpu_s[max_down] = (cpu_seconds_so_far() - before) / REPEATS
        rows = []
        for max_down, cost in costs.items():
            totals = json.loads((folder / f"{max_down}.json").read_text())["totals"]
            rows.append([max_down, f"{totals['hosts']:,}", totals["windows"], f"{totals['migrations']:,}",
                         f"{cpu_s[max_down]:.1f} s", f"{cost.peak_mib:.0f} MiB"])
    print_table(f"Scheduling {len(MEDIAN_MINUTES)} upgrades on each of {HOSTS:,} hosts (synthetic)",
                ["Down at once", "Hosts scheduled", "Nights", "Migrations", "CPU time", "Memory"], rows)


if __name__ == "__main__":
    main()
