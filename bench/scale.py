#!/usr/bin/python3
"""Measures the autoscalers: speed and memory, savings over the HPA, and what each branch adds."""
import importlib
import math
import resource
import statistics
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import Json, parser_for, percent, print_table, run_json, shared_folder

BRANCHES = ["seasonal", "temporal", "autoregressive", "exogenous"]


@dataclass(frozen=True)
class Outcome:
    saving: float  # Against the cheapest HPA that falls short no more often, or in at most 1% of rows.
    usual_saving: float  # Against a target of 70%.
    shortfall: float
    reversals: int
    rival: Json


class Service:
    """One series, sized, split and scored as the auditor does it, with the auditor's own functions."""

    def __init__(self, audit: Any, path: Path, scratch: Path) -> None:
        self.audit, self.path, self.scratch = audit, path, scratch
        self.name = path.name.split(".")[0]
        table = audit.pd.read_csv(path)
        step = int(table.time.diff().median())
        self.related = list(table.columns[2:])
        self.load_only = scratch / f"{self.name}.csv"
        table.iloc[:, :2].to_csv(self.load_only, index=False)
        times = range(table.time.iloc[0], table.time.iloc[-1] + 1, step)
        load = table.set_index("time").iloc[:, 0].reindex(times).ffill()
        first, self.lag = len(load) // 2, math.ceil(180 / step)
        capacity = load.iloc[:first].max() / 50
        self.flags = ["--capacity", capacity, "--from", times[first], "--json"]
        need = (load / capacity).to_numpy()
        self.need = need[first:]
        window = max(1, 300 // step)
        self.rivals = {target: self.score(audit.hpa(need.tolist(), target / 100, first, self.lag, window))
                       for target in range(10, 100, 2)}

    def score(self, replicas: Any) -> Json:
        found: Json = self.audit.scaling_metrics(self.need, replicas, self.lag)
        return found

    def replay(self, berth: Path, flags: Sequence[str], load_only: bool = False) -> Outcome:
        decisions = self.scratch / "decisions.csv"
        run_json([berth, "scale", "replay", self.load_only if load_only else self.path, *self.flags, *flags,
                  "--decisions", decisions])
        ours = self.score(self.audit.pd.read_csv(decisions).replicas.to_numpy())
        allowed = [{**rival, "target": target} for target, rival in self.rivals.items()
                   if rival["shortfall"] <= max(ours["shortfall"], 0.01)]
        rival = min(allowed, key=lambda rival: rival["replicas"])
        return Outcome(1 - ours["replicas"] / rival["replicas"],
                       1 - ours["replicas"] / self.rivals[70]["replicas"],
                       ours["shortfall"], ours["reversals"], rival)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_speed(timer: Path) -> None:
    def row(policy: str, metrics: int) -> list[object]:
        cost = run_json([timer, policy, metrics, 500 if metrics == 6 else 1])
        return [f"`{policy}`", metrics, f"{cost['training_s']:.2f} s", f"{cost['retraining_s']:.2f} s",
                f"{1e6 * cost['median_s']:.0f} µs", f"{1e6 * cost['slowest_s']:.0f} µs",
                f"{cost['peak_mib']} MiB" if metrics == 6 else "-"]

    print_table("A synthetic service with two weeks of rows a minute, and a capacity for every metric",
                ["Policy", "Metrics", "First training", "A day later", "Median decision", "Slowest of 1,440",
                 "500 services"],
                (row(policy, metrics) for policy in ("berth", "starix") for metrics in (3, 6, 12)))


def print_savings(berth: Path, services: Sequence[Service]) -> None:
    outcomes, rows = [], []
    for service in services:
        began = children_seconds()
        ours = service.replay(berth, [])
        outcomes.append(ours)
        rows.append([f"`{service.name}`", percent(ours.saving), percent(ours.shortfall, 2), ours.reversals,
                     f"{ours.rival['target']}%", ours.rival["reversals"], percent(ours.usual_saving),
                     percent(service.rivals[70]["shortfall"], 2), f"{children_seconds() - began:.1f} s"])
    rows.append(["Mean or total", percent(statistics.mean(ours.saving for ours in outcomes)), "",
                 sum(ours.reversals for ours in outcomes), "",
                 sum(ours.rival["reversals"] for ours in outcomes),
                 percent(statistics.mean(ours.usual_saving for ours in outcomes)), "", ""])
    print_table("`berth` on the later half of each series",
                ["Series", "Saving over the tuned HPA", "Shortfall", "Reversals", "Tuned target",
                 "Its reversals", "Saving over 70%", "Shortfall at 70%", "Replay of all three"], rows)


def print_ablations(berth: Path, services: Sequence[Service], policy: str) -> None:
    def run(*flags: str) -> list[Outcome]:
        return [service.replay(berth, ["--policy", policy, *flags]) for service in services]

    def with_related(load_only: bool) -> list[Outcome]:
        """Either drops the related metrics or makes them outside series. Others keep their outcome."""
        return [service.replay(berth, ["--policy", policy, *(f"--outside={name}" for name in service.related
                                                             if not load_only)], load_only)
                if service.related else plain for service, plain in zip(services, whole)]

    whole = run()
    variants = {"As it is": whole, **{f"No {name} branch": run("--without", name) for name in BRANCHES[:3]},
                "No extra metrics": with_related(load_only=True)}
    if policy == "starix":
        variants["Extra metrics in the exogenous branch"] = with_related(load_only=False)
        variants.update({f"Aggregation {share}": run("--aggregation", share) for share in ("0%", "35%")})
    print_table(f"`{policy}`, with parts left out or changed",
                ["Variant", "Mean saving", "On series with extra metrics", "Worst saving", "Worst shortfall",
                 "Reversals"],
                ([name, percent(statistics.mean(ours.saving for ours in found)),
                  percent(statistics.mean(ours.saving for ours, service in zip(found, services)
                                          if service.related)),
                  percent(min(ours.saving for ours in found)),
                  percent(max(ours.shortfall for ours in found), 2), sum(ours.reversals for ours in found)]
                 for name, found in variants.items()))


def main() -> None:
    berth = parser_for(__doc__).parse_args().berth
    timer = berth.with_name("scale_speed")
    if not timer.exists():
        raise SystemExit(f"{timer} is missing: cmake --build {berth.parent} --target scale_speed")
    if shared := shared_folder():
        sys.dont_write_bytecode = True
        sys.path.append(str(shared))
        audit = importlib.import_module("audit")
        with tempfile.TemporaryDirectory() as scratch:
            services = [Service(audit, path, Path(scratch))
                        for path in sorted((shared / "data" / "services").glob("*.csv*"))]
            print_savings(berth, services)
            for policy in ("berth", "starix"):
                print_ablations(berth, services, policy)
    print_speed(timer)


if __name__ == "__main__":
    main()
