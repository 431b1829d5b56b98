#!/usr/bin/python3
"""Measure the `berth` policy: against the others, without each of its parts, and for speed."""
import os
import statistics
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from common import Json, measure, parser_for, percent, print_table, run_json, shared_folder
from dvla_study import CLUSTERS, Cluster

SEEDS = range(1, 6)
BUDGETS = ("0", "2%")
PACKERS = "best-fit,first-fit,la-binary,nilas,lava,dvla"
WITH_POWER = PACKERS + ",lr-mmt,gp-threshold,cost-power,cost-overheads,cost-matrix"
# DVLA's study shows that `lava` and `la-binary`, which are slow, trail `best-fit` on `churn`.
SCENARIOS = {"churn": "best-fit,first-fit,nilas,dvla", "bursty": PACKERS, "office": WITH_POWER,
             "mixed": WITH_POWER, "combined": WITH_POWER}
DENSER_ON_COMBINED = {"0": ["best-fit"], "2%": ["gp-threshold", "gp-threshold --upgrades berth"]}
# Each with the budget at which it is measured. Pinning only keeps hosts fit to be emptied, so it needs moves.
TERMS = {"fit": "0", "shape": "0", "extension": "0", "occupancy": "0", "order": "0", "pinning": "2%"}
MOVING_PARTS = ("emptying", "mending", "chains", "saving")
SLIGHT_TERMS = ("fit", "occupancy", "pinning")  # Too slight to show on the ablation's few seeds.
POOR_WEIGHTS = "shape=100,extension=10,occupancy=10,order=1,pinning=100"  # Little better than best fit.

Source = Sequence[object]


def replays(berth: Path, sources: Sequence[Source], flags: str) -> list[list[Json]]:
    """For each source, a run for each policy."""
    def replay(source: Source) -> list[Json]:
        document = run_json([berth, "simulate", *source, "--json", "--threads", 1, *flags.split()])
        runs: list[Json] = document["runs"]
        return runs

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(replay, sources))


def seeded(scenario: str, seeds: Sequence[int] = SEEDS) -> list[Source]:
    queue = ["--queue"] if SCENARIOS[scenario] == WITH_POWER else []
    return [["--scenario", scenario, "--seed", seed, *queue] for seed in seeds]


def points(runs: Sequence[Json]) -> float:
    return 100 * statistics.fmean(run["packing_density"] for run in runs)


def lead(ours: Sequence[Json], theirs: Sequence[Json]) -> str:
    gains = [points([one]) - points([other]) for one, other in zip(ours, theirs)]
    return f"{statistics.fmean(gains):+.2f} ± {statistics.stdev(gains) / len(gains) ** 0.5:.2f}"


def scenarios(berth: Path) -> None:
    def row(scenario: str, budget: str) -> list[object]:
        flags = f"--move-budget {budget} --policy berth,{SCENARIOS[scenario]}"
        ours, *others = zip(*replays(berth, seeded(scenario), flags))
        best = max(others, key=points)
        return [f"`{scenario}`", budget, f"{points(ours):.2f}%", f"`{best[0]['policy']}`", lead(ours, best),
                sum(run["rejected"] for run in ours)]

    print_table("Packing density over five seeds (synthetic, simulated)",
                ["Scenario", "Budget", "`berth`", "Best other", "Lead in points", "Rejected"],
                (row(scenario, budget) for scenario in SCENARIOS for budget in BUDGETS))


def overload(berth: Path) -> None:
    def row(flags: str, budget: str) -> list[str]:
        runs = [each[0] for each in
                replays(berth, seeded("combined"), f"--move-budget {budget} --policy {flags}")]
        return [f"`{flags}`", budget, f"{points(runs):.2f}%",
                percent(statistics.fmean(run["overload_share"] for run in runs), 2)]

    print_table("Density against overload on `combined` (synthetic, simulated)",
                ["Policy", "Budget", "Packing density", "Overload"],
                (row(flags, budget) for budget, rivals in DENSER_ON_COMBINED.items()
                 for flags in ("berth", "berth --overload-price 1", *rivals)))


def clusters(berth: Path) -> None:
    def complete(cluster: Cluster) -> list[Json]:
        with tempfile.TemporaryDirectory() as trace:
            run_json([berth, "generate", trace, "--hosts", cluster.hosts, "--seed", cluster.number, "--json"])
            return [run for flags in ("--policy best-fit", "--policy best-fit,berth --move-budget 2%")
                    for run in replays(berth, [[trace]], flags)[0]]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        still, *moving = zip(*pool.map(complete, map(Cluster, range(CLUSTERS, 0, -1))))
    print_table(f"The {CLUSTERS} clusters of DVLA's study, with a budget of 2% (synthetic, simulated)",
                ["Policy", "Points over `best-fit` without moves", "Migrations", "Rejected"],
                [[f"`{runs[0]['policy']}`", lead(runs, still),
                  *(f"{sum(run[count] for run in runs):,}" for count in ("migrations", "rejected"))]
                 for runs in moving])


def ablations(berth: Path) -> None:
    groups = {"`churn`": seeded("churn", SEEDS[:3]), "`bursty`": seeded("bursty")}
    if shared := shared_folder():
        public: dict[str, list[Source]] = {
            f"`{name}`": [[shared / "data" / name]] for name in ("azure-2017", "alibaba-2025")}
        groups = public | groups

    def densities(flags: str) -> list[float]:
        runs = iter(replays(berth, [source for group in groups.values() for source in group],
                            f"--policy berth {flags}"))
        return [points([next(runs)[0] for _ in group]) for group in groups.values()]

    # Tuning would make up for a missing part, so it is off but for its own row.
    untuned = {budget: f"--move-budget {budget} --without tuning" for budget in BUDGETS}
    whole = {budget: densities(flags) for budget, flags in untuned.items()}

    def row(name: str, budget: str, flags: str, sign: int = 1) -> list[str]:
        return [f"`{name}`", budget,
                *(f"{sign * (one - other):+.2f}" for one, other in zip(whole[budget], densities(flags)))]

    rows = [row(term, budget, f"{untuned[budget]} --weights {term}=0") for term, budget in TERMS.items()]
    rows += [row(part, "2%", f"{untuned['2%']} --without {part}") for part in MOVING_PARTS]
    rows += [row("tuning", budget, f"--move-budget {budget}", -1) for budget in BUDGETS]
    poor = f"--move-budget 0 --weights {POOR_WEIGHTS}"
    rows.append(["`tuning`, from poor weights", "0",
                 *(f"{one - other:+.2f}"
                   for one, other in zip(densities(poor), densities(f"{poor} --without tuning")))])
    print_table("Points of packing density that each part earns (simulated)",
                ["Part", "Budget", *groups], rows)


def slight(berth: Path) -> None:
    @cache
    def runs(flags: str) -> list[Json]:
        return [each[0] for each in replays(berth, seeded("churn", range(1, 13)), flags)]

    def row(term: str) -> list[str]:
        whole = f"--policy berth --without tuning --move-budget {TERMS[term]}"
        return [f"`{term}`", TERMS[term], lead(runs(whole), runs(f"{whole} --weights {term}=0"))]

    print_table("The slight terms on 12 seeds of `churn` (synthetic, simulated)",
                ["Term", "Budget", "Points earned"], map(row, SLIGHT_TERMS))


def speed(berth: Path) -> None:
    large = run_json([berth.parent / "placement_speed"])
    rows = [["Requests a second", f"{1 / large['mean_s']:,.0f}", "50,000"],
            ["99th percentile", f"{1e6 * large['p99_s']:.0f} µs", "200 µs"],
            ["Peak memory", f"{large['peak_mib']:,} MiB", "2 GiB"],
            ["Against `best-fit`'s plain scan", f"{large['plain_scan_s'] / large['mean_s']:,.0f}x", "20x"],
            ["Against a scan that stops at 64 hosts", f"{large['own_scan_s'] / large['mean_s']:,.0f}x", "-"]]
    seconds = []
    for days in (60, 600):
        with tempfile.TemporaryDirectory() as trace:
            run_json([berth, "generate", trace, "--hosts", 60, "--days", days, "--json"])
            seconds.append(measure([berth, "simulate", trace, "--policy", "berth"]).seconds)
    rows.append(["600 days of `churn` on 60 hosts, against 60", f"{seconds[1] / seconds[0]:.1f}x", "12x"])
    if shared := shared_folder():
        cost = measure([berth, "simulate", shared / "data" / "azure-2017", "--policy", "berth"])
        rows.append(["`azure-2017`, tuning included", f"{cost.seconds:.1f} s", "30 s"])
    print_table("The speed of `berth`", ["Measure", "Result", "Target"], rows)


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        part.__name__: part for part in (speed, ablations, slight, clusters, scenarios, overload)}
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="measure only this")
    args = parser.parse_args()
    for name in args.only or parts:
        parts[name](args.berth)


if __name__ == "__main__":
    main()
