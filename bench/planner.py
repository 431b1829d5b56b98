#!/usr/bin/python3
"""Measure `berth plan`: beside Ganeti's hbal on small clusters, and alone on 100,000 VMs.

The clusters are synthetic and seeded. The target for the large one is 2 s and 500 MiB.
"""
import json
import math
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from clusters import large_cluster, uneven_cluster
from common import Cost, Json, measure, parser_for, print_table
from hbal import hbal_command, hbal_moves

UNEVEN_SIZES = [(5, 100), (16, 300), (30, 800)]
LARGE_RACKS, LARGE_VMS = 250, 100_000
DRAINED_HOSTS = 20
DEFAULT_TOLERANCE = 10.0
LIMIT = Cost(seconds=2, peak_mib=500)
DONE_OR_BLOCKED = (0, 1)
QUICK_REPEATS = 9

Moves = list[tuple[str, str]]


@dataclass(frozen=True)
class Run:
    seconds: float
    moves: Moves


def write_snapshots(folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for hosts, vms in UNEVEN_SIZES:
        (folder / f"uneven-{hosts}.json").write_text(json.dumps(uneven_cluster(hosts, vms, seed)))
    (folder / "large.json").write_text(json.dumps(large_cluster(LARGE_RACKS, LARGE_VMS, seed)))


def spreads(snapshot: Json, moves: Moves) -> list[float]:
    """After the moves, the points between the fullest and emptiest host: of memory, then of used CPU."""
    homes = {vm["id"]: vm["host"] for vm in snapshot["vms"]} | dict(moves)
    points = []
    for amount, capacity in ("memory_gib", "memory_gib"), ("cpu_used", "cpus"):
        totals = {host["id"]: 0.0 for host in snapshot["hosts"]}
        for vm in snapshot["vms"]:
            totals[homes[vm["id"]]] += vm[amount]
        shares = [totals[host["id"]] / host[capacity] for host in snapshot["hosts"]]
        points.append(100 * (max(shares) - min(shares)))
    return points


def migrations(plan: Json) -> Moves:
    return [(action["vm"], action["to"]) for action in plan["actions"] if action["type"] == "migrate"]


def run_even(berth: Path, path: Path, tolerance: float) -> Run:
    output = path.with_suffix(".plan")
    cost = measure([berth, "plan", path, "--goal", "even", "--spare-hosts", 0, "--tolerance", tolerance,
                    "--json"], QUICK_REPEATS, output, DONE_OR_BLOCKED)
    return Run(cost.seconds, migrations(json.loads(output.read_text())))


def run_hbal(snapshot: Json, folder: Path, *flags: str) -> Run:
    output = folder / "hbal.txt"
    cost = measure([*hbal_command(snapshot, folder), *flags], output=output)
    return Run(cost.seconds, hbal_moves(output.read_text()))


def compare_with_hbal(berth: Path, path: Path) -> None:
    """Each run of hbal is followed by Berth, asked for the same balance."""
    snapshot = json.loads(path.read_text())

    def reached(run: Run) -> float:
        return math.ceil(10 * max(spreads(snapshot, run.moves))) / 10

    def spread_cells(moves: Moves) -> list[str]:
        return [f"{points:.1f}" for points in spreads(snapshot, moves)]

    def row(label: str, run: Run, speed: str = "") -> list[object]:
        return [label, f"{1000 * run.seconds:,.1f} ms", len(run.moves), *spread_cells(run.moves), speed]

    usual = run_hbal(snapshot, path.parent)
    longest = run_hbal(snapshot, path.parent, "--min-gain=0")
    # hbal has no tolerance, so it is told afterwards how few of its steps would have done.
    steps = len(longest.moves)
    enough = next((count for count in range(steps)
                   if max(spreads(snapshot, longest.moves[:count])) <= DEFAULT_TOLERANCE), steps)
    shortest = run_hbal(snapshot, path.parent, "--min-gain=0", f"--max-length={enough}")

    rows: list[list[object]] = [["Before", "", "", *spread_cells([]), ""]]
    for label, theirs, tolerance in [(f"hbal --max-length={enough}", shortest, DEFAULT_TOLERANCE),
                                     ("hbal", usual, reached(usual)),
                                     ("hbal --min-gain=0", longest, reached(longest))]:
        ours = run_even(berth, path, tolerance)
        rows += [row(label, theirs),
                 row(f"berth --tolerance {tolerance:g}", ours, f"{theirs.seconds / ours.seconds:,.0f}x")]
    print_table(f"Evening out {len(snapshot['hosts'])} hosts and {len(snapshot['vms'])} VMs",
                ["Run", "Time", "Moves", "Memory spread", "CPU spread", "Speed"], rows)


def measure_scale(berth: Path, path: Path) -> None:
    jobs = {f"--goal {goal}": ["--goal", goal] for goal in ("relieve", "even", "pack")}
    jobs[f"Drain {DRAINED_HOSTS} hosts"] = [word for number in range(DRAINED_HOSTS)
                                            for word in ("--drain", f"host{number}")]
    outputs = {label: path.with_suffix(f".plan{number}") for number, label in enumerate(jobs)}
    costs = {label: measure([berth, "plan", path, "--spare-hosts", 1, "--json", *flags], 3, outputs[label],
                            DONE_OR_BLOCKED) for label, flags in jobs.items()}
    rows = []
    for label, cost in costs.items():
        plan = json.loads(outputs[label].read_text())
        met = cost.seconds <= LIMIT.seconds and cost.peak_mib <= LIMIT.peak_mib
        rows.append([label, f"{cost.seconds:.2f} s", f"{cost.peak_mib:.0f} MiB", f"{len(migrations(plan)):,}",
                     len(plan["blockers"]), "met" if met else "missed"])
    print_table(f"Planning for {LARGE_VMS:,} VMs in {LARGE_RACKS} racks, with rules and one spare host",
                ["Plan", "Time", "Peak memory", "Moves", "Blockers", "Target"], rows)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=["scale", "hbal"], help="run one of the two parts")
    parser.add_argument("--write", type=Path, metavar="DIR", help="only write the snapshots, into DIR")
    parser.add_argument("--seed", type=int, default=1, help="of the clusters")
    args = parser.parse_args()
    if args.write:
        write_snapshots(args.write, args.seed)
        return
    if not args.berth.is_file():
        parser.error(f"{args.berth} does not exist; run make first")
    if args.only != "scale" and not shutil.which("hbal"):
        parser.error("hbal is not installed; install ganeti-htools, or give --only scale")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory is never reported below its parent's, so this process stays small.
        with ProcessPoolExecutor(1) as worker:
            worker.submit(write_snapshots, folder, args.seed).result()
        if args.only != "hbal":
            measure_scale(args.berth, folder / "large.json")
        if args.only != "scale":
            for hosts, _ in UNEVEN_SIZES:
                compare_with_hbal(args.berth, folder / f"uneven-{hosts}.json")


if __name__ == "__main__":
    main()
