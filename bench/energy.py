#!/usr/bin/python3
"""Measure the power policies: frontiers on the public traces, speed, and the papers' scenarios."""
import os
import statistics
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import Json, audited_run, measure, parser_for, percent, print_table, run_json, shared_folder

TRACES = ("planetlab", "bitbrains")
# Each policy's own setting for energy against overload, from bold to careful. A star marks the default.
SETTINGS = {"berth": ("--overload-price", "15 30 60* 120 500"),
            "lr-mmt": ("--lr-safety", "1 1.2* 1.5 2 3"),
            "gp-threshold": ("--thresholds", "50%,95% 30%,85%* 50%,75% 40%,65% 30%,50%"),
            "cost-matrix": ("--thresholds", "30%,100% 30%,85%* 30%,70% 30%,55%")}
SCENARIO_SEEDS = range(1, 6)
SCENARIO_RUNS = {"office": ["best-fit", "lr-mmt", "gp-threshold", "cost-matrix", "berth",
                            "berth --spare-hosts 0"],
                 "mixed": ["random", "best-fit", "cost-power", "cost-overheads", "cost-matrix", "lr-mmt",
                           "gp-threshold", "berth", "berth --spare-hosts 0"]}
SCENARIO_COLUMNS = {
    "office": {"energy_kwh": ("kWh", ",.0f"), "least_hosts_on": ("Fewest hosts on", ".1f"),
               "mean_load": ("Mean load", ".0%"), "overload_share": ("Overload", ".2%"),
               "migrations": ("Migrations", ",.0f"), "crashed_vms": ("VMs crashed", ".1f")},
    "mixed": {"energy_kwh": ("kWh", ",.0f"), "money": ("Cost", ",.0f"), "migrations": ("Migrations", ",.0f"),
              "wait_s": ("Wait (s)", ",.0f"), "batch_missed_deadlines": ("Missed deadlines", ".1f"),
              "web_down_hours": ("Web down (h)", ".1f"), "lost_work_hours": ("Lost work (h)", ".1f")}}

Point = tuple[str, str]
Frontier = dict[Point, list[Json]]


def measure_frontier(berth: Path, shared: Path) -> Frontier:
    """Each policy and setting, with a result for each trace. The auditor checks the defaults."""
    def results(point: Point) -> list[Json]:
        policy, value = point
        flags = ["--policy", policy, SETTINGS[policy][0], value.rstrip("*")]
        if value.endswith("*"):
            return [audited_run(berth, shared, trace, flags) for trace in TRACES]
        return [run_json([berth, "simulate", shared / "data" / trace, "--json", *flags])["runs"][0]
                for trace in TRACES]

    points = [(policy, value) for policy, (_, values) in SETTINGS.items() for value in values.split()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(points, pool.map(results, points)))


def print_frontier(frontier: Frontier) -> None:
    def row(policy: str, value: str, runs: Sequence[Json]) -> list[str]:
        cells = [f"`{policy} {SETTINGS[policy][0]} {value.rstrip('*')}`"]
        for run in runs:
            cells += [f"{run['energy_kwh']:,.1f}", f"{run['migrations']:,}",
                      percent(run["overload_share"], 2)]
        return [f"**{cell}**" for cell in cells] if value.endswith("*") else cells

    print_table("Energy, moves and overload (simulated; the defaults are bold, and audited)",
                ["Policy", *(name for trace in TRACES for name in (f"`{trace}` kWh", "Moves", "Overload"))],
                (row(*point, runs) for point, runs in frontier.items()))


def plot_frontier(frontier: Frontier, path: Path) -> None:
    from matplotlib import pyplot, rcParams  # type: ignore[import]

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "berth", "font.size": 9})
    figure, panels = pyplot.subplots(2, len(TRACES), figsize=(9, 6), sharex="col", layout="constrained")
    for column, trace in enumerate(TRACES):
        for (policy, _), marker in zip(SETTINGS.items(), "os^D"):
            runs = [results[column] for (name, _), results in frontier.items() if name == policy]
            overloads = [100 * run["overload_share"] for run in runs]
            for row, metric in zip(panels, ("energy_kwh", "migrations")):
                row[column].plot(overloads, [run[metric] for run in runs], marker=marker, label=policy)
        panels[0][column].set(title=f"{trace} (simulated)", ylabel="Energy (kWh)", xscale="log")
        panels[1][column].set(xlabel="Overload (% of host-hours)", ylabel="Migrations", yscale="log")
    panels[0][0].legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def print_speed(berth: Path, shared: Path) -> None:
    runs = [("lr-mmt", "planetlab", 9), ("berth", "planetlab", 3), ("berth", "bitbrains", 3)]
    costs = (measure([berth, "simulate", shared / "data" / trace, "--policy", policy], repeats)
             for policy, trace, repeats in runs)
    print_table("Time to replay, reading included", ["Policy", "Trace", "Seconds", "MiB"],
                ([f"`{policy}`", f"`{trace}`", f"{cost.seconds:.2f}", f"{cost.peak_mib:.0f}"]
                 for (policy, trace, _), cost in zip(runs, costs)))


def print_all_on(berth: Path, shared: Path) -> None:
    def row(trace: str) -> list[str]:
        result = run_json([berth, "simulate", shared / "data" / trace, "--json", "--policy", "best-fit"])
        return [f"`{trace}`", f"{result['runs'][0]['energy_kwh']:,.0f}"]

    print_table("With every host on, as `best-fit` leaves them", ["Trace", "kWh"], map(row, TRACES))


def print_scenario(berth: Path, scenario: str) -> None:
    columns = SCENARIO_COLUMNS[scenario]

    def row(flags: str) -> list[str]:
        runs = [run_json([berth, "simulate", "--scenario", scenario, "--queue", "--seed", seed, "--json",
                          "--policy", *flags.split()])["runs"][0] for seed in SCENARIO_SEEDS]
        return [f"`{flags}`", *(format(statistics.mean(run[key] for run in runs), spec)
                                for key, (_, spec) in columns.items())]

    print_table(f"The {scenario} scenario (synthetic; means of {len(SCENARIO_SEEDS)} seeds)",
                ["Policy", *(heading for heading, _ in columns.values())], map(row, SCENARIO_RUNS[scenario]))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--chart", type=Path, help="also draw the frontiers, as in docs/frontier.svg")
    args = parser.parse_args()
    if shared := shared_folder():
        print_speed(args.berth, shared)
        print_all_on(args.berth, shared)
        frontier = measure_frontier(args.berth, shared)
        print_frontier(frontier)
        if args.chart:
            plot_frontier(frontier, args.chart)
    for scenario in SCENARIO_RUNS:
        print_scenario(args.berth, scenario)


if __name__ == "__main__":
    main()
