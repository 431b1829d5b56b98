#!/usr/bin/python3
"""Rerun DVLA's study on generated clusters: 23 of 200 to 2,200 hosts, over 60 days.

Each finished replay is kept under --out, so an interrupted study resumes where it stopped.
Results are filed by the program's checksum, so two builds never mix.
"""
import hashlib
import json
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, Json, parser_for, percent, print_table, run_json

CLUSTERS = 23
CLOSE_LOOK = (2, 7, 12, 17, 22)  # The clusters that also get the ablations and the recall sweep.
ORACLE = "--predictions oracle"
PUBLISHED_GAINS = {"la-binary": "+0.6", "nilas": "-", "lava": "+0.9", "dvla": "+1.5"}
PUBLISHED_ABLATIONS = {"groups": "+0.34", "rectification": "+0.31", "daily-tagging": "+0.21",
                       "event-tagging": "+0.14",
                       "affinity": "-", "initial-model,remaining-model,tenant-table": "-"}
RECALLS = (20, 40, 60, 80, 100)
MOVING_BASELINE = "best-fit --move-budget 2%"


def recall_run(recall: int) -> str:
    return f"dvla {ORACLE}" + (f" --recall {recall}%" if recall < 100 else "")


@dataclass(frozen=True)
class Cluster:
    number: int  # From 1; also its seed.

    @property
    def hosts(self) -> int:
        return 200 + round(2000 * (self.number - 1) / (CLUSTERS - 1))

    def runs(self) -> list[str]:
        """Each is a policy's name and its flags."""
        runs = ["best-fit", MOVING_BASELINE, *PUBLISHED_GAINS]
        runs += [f"{name} {ORACLE}" for name in PUBLISHED_GAINS]
        if self.number in CLOSE_LOOK:
            runs += [f"dvla --without {part}" for part in PUBLISHED_ABLATIONS]
            runs += [recall_run(recall) for recall in RECALLS if recall < 100]
        return runs


class Study:
    def __init__(self, berth: Path, out: Path) -> None:
        self.folder = out / hashlib.sha256(berth.read_bytes()).hexdigest()[:12]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.berth = berth

    def path(self, cluster: Cluster, run: str) -> Path:
        return self.folder / f"{cluster.number:02}_{run.replace(' --', '_').replace(' ', '=')}.json"

    def complete(self, cluster: Cluster) -> None:
        missing = [run for run in cluster.runs() if not self.path(cluster, run).exists()]
        if not missing:
            return
        with tempfile.TemporaryDirectory() as trace:
            run_json([self.berth, "generate", trace, "--hosts", cluster.hosts, "--seed", cluster.number,
                      "--json"])
            for run in missing:
                result = run_json([self.berth, "simulate", trace, "--json", "--policy", *run.split()])
                draft = self.path(cluster, run).with_suffix(".part")
                draft.write_text(json.dumps(result["runs"][0]))
                draft.replace(self.path(cluster, run))
        print(f"cluster {cluster.number} ({cluster.hosts} hosts) is done", file=sys.stderr)

    def results(self, clusters: Sequence[Cluster], run: str) -> list[Json]:
        return [json.loads(self.path(cluster, run).read_text()) for cluster in clusters]

    def mean(self, clusters: Sequence[Cluster], run: str, metric: str) -> float | None:
        values = [result[metric] for result in self.results(clusters, run) if result[metric] is not None]
        return statistics.fmean(values) if values else None

    def gain(self, clusters: Sequence[Cluster], run: str, over: str = "best-fit") -> str:
        """Points of packing density, with the standard error across clusters."""
        gains = [100 * (ours["packing_density"] - theirs["packing_density"])
                 for ours, theirs in zip(self.results(clusters, run), self.results(clusters, over))]
        return f"{statistics.fmean(gains):+.2f} ± {statistics.stdev(gains) / len(gains) ** 0.5:.2f}"


def report_gains(study: Study, clusters: Sequence[Cluster]) -> None:
    rows = [[f"`{name}`", study.gain(clusters, name), study.gain(clusters, f"{name} {ORACLE}"), published]
            for name, published in PUBLISHED_GAINS.items()]
    rows.append([f"`{MOVING_BASELINE}`", study.gain(clusters, MOVING_BASELINE), "-", "-"])
    print_table("Points of packing density gained over best-fit (synthetic, simulated)",
                ["Policy", "Learned lifetimes", "True lifetimes", "Published"], rows)


def report_metrics(study: Study, clusters: Sequence[Cluster]) -> None:
    shares = ["packing_density", "long_lived_density", "stranded_share", "risk_aggregation"]
    rows = [[f"`{run}`", *(percent(study.mean(clusters, run, metric)) for metric in shares),
             *(f"{study.mean(clusters, run, metric):.2f}" for metric in ("debt_hosts", "sensitivity")),
             *(f"{sum(result[count] for result in study.results(clusters, run)):,}"
               for count in ("migrations", "rejected"))]
            for run in ["best-fit", MOVING_BASELINE, *PUBLISHED_GAINS]]
    print_table("Means over the clusters, with learned lifetimes; the counts are totals",
                ["Policy", "Packing density", "Long-lived density", "Stranded", "Risk aggregation",
                 "Debt (hosts)", "Sensitivity", "Migrations", "Rejected"], rows)

    scores = ["accuracy", "long_lived_recall", "long_lived_precision"]
    print_table(f"dvla's predictions; cache hits {percent(study.mean(clusters, 'dvla', 'cache_hit_share'))}",
                ["Layer", "Accuracy", "Long-lived recall", "Long-lived precision", "Published accuracy"],
                [[layer, *(percent(study.mean(clusters, "dvla", f"{layer}_{score}")) for score in scores),
                  published]
                 for layer, published in (("initial", "82%"), ("remaining", "92%"))])


def report_close_look(study: Study, clusters: Sequence[Cluster]) -> None:
    print_table(f"Points lost without each part, on {len(clusters)} clusters",
                ["Part", "Measured", "Published"],
                [[f"`{part}`", study.gain(clusters, "dvla", over=f"dvla --without {part}"), published]
                 for part, published in PUBLISHED_ABLATIONS.items()])
    print_table(f"Points gained by dvla at each long-lived recall, on {len(clusters)} clusters",
                ["Recall", "Measured", "Published"],
                [[f"{recall}%", study.gain(clusters, recall_run(recall)), "+1.02" if recall == 40 else "-"]
                 for recall in RECALLS])


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "bench" / "out" / "dvla",
                        help="where results are kept")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many replays run at once")
    args = parser.parse_args()

    clusters = [Cluster(number) for number in range(1, CLUSTERS + 1)]
    with tempfile.TemporaryDirectory() as private:
        # A copy, so that a rebuild during the study cannot change the program under it.
        study = Study(Path(shutil.copy(args.berth, private)), args.out)
        with ThreadPoolExecutor(args.jobs) as pool:
            list(pool.map(study.complete, reversed(clusters)))
    report_gains(study, clusters)
    report_metrics(study, clusters)
    report_close_look(study, [cluster for cluster in clusters if cluster.number in CLOSE_LOOK])


if __name__ == "__main__":
    main()
