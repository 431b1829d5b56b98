#!/usr/bin/env python3
"""Measures duration predictions, and compares upgrade policies on generated fleets."""
import csv
import gzip
import math
import random
import resource
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import Json, measure, parser_for, percent, print_table, run_json, shared_folder

PARTS = ("straggler-cuts", "calibration", "versions", "sums", "racks", "host-order", "targets", "lifetimes")
IN_ORDER = "host-order,targets,lifetimes"
HEADINGS = ("Policy", "Window use", "Scheduled", "Completed", "Cancelled", "Repairs", "Coverage",
            "Windows needed", "Migrations")


def write_csv(path: Path, rows: Sequence[Sequence[str]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def predict(berth: Path, history: Path, requests: Path, method: str) -> tuple[list[float], float, float]:
    """The predictions, the CPU seconds and the peak MiB."""
    output = requests.with_name("predicted.csv")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost = measure([berth, "upgrade", "predict", "--history", history, requests, "--method", method],
                   output=output)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    with output.open(newline="") as file:
        predicted = [float(row["predicted_s"]) for row in csv.DictReader(file)]
    return predicted, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, cost.peak_mib


def accuracy(predicted: Sequence[float], actual: Sequence[float]) -> list[str]:
    spare = [bound - took for bound, took in zip(predicted, actual, strict=True)]
    return [percent(statistics.fmean(left >= 0 for left in spare)),
            f"{statistics.fmean(map(abs, spare)):,.0f} s"]


def lcg(berth: Path, scratch: Path) -> None:
    shared = shared_folder()
    if shared is None:
        return
    with gzip.open(shared / "data" / "durations" / "lcg.csv.gz", "rt", newline="") as file:
        header, *runs = csv.reader(file)
    took, estimate = header.index("duration_s"), header.index("estimate_s")
    rows: list[list[str]] = []
    for known, method in ((80, "berth"), (80, "acela"), (60, "berth"), (60, "acela"), (40, "berth"),
                          (40, "acela")):
        split = len(runs) * known // 100
        later = runs[split:len(runs) * (known + 20) // 100]
        history = write_csv(scratch / "history.csv", [header, *runs[:split]])
        hidden = [row[:took] + row[took + 1:] for row in [header, *later]]
        predicted, cpu_s, _ = predict(berth, history, write_csv(scratch / "requests.csv", hidden), method)
        actual = [float(row[took]) for row in later]
        if not rows:
            rows.append([f"{known}%", "The users' own",
                         *accuracy([float(row[estimate]) for row in later], actual), "-"])
        rows.append([f"{known}%", f"`{method}`", *accuracy(predicted, actual), f"{cpu_s:.1f} s"])
    print_table("LCG: the next fifth of the log",
                ("History", "Estimates", "Coverage", "Mean absolute error", "CPU time"), rows)


def million(berth: Path, scratch: Path) -> None:
    """Ten types in 170 days, so that the rolling window leaves no row out."""
    draw = random.Random(1)
    header = ["start", "type", "duration_s", "host", "rack", "model", "version", "days_since_last"]
    with (scratch / "history.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for row in range(1_000_000):
            host, kind, age = draw.randrange(10_000), row % 10, draw.randrange(200)
            level = 6 + kind / 10 + host % 5 / 10 + host // 40 % 7 / 20 + age / 500
            writer.writerow([row * 14, f"t{kind}", round(math.exp(draw.gauss(level, 0.3))), f"h{host}",
                             f"r{host // 40}", f"m{host % 5}", f"v{row // 100_000}", age])
    request = ["0", "t0", "", "h1", "r0", "m1", "v9", "30"]
    requests = write_csv(scratch / "requests.csv", [header, request])
    _, cpu_s, peak_mib = predict(berth, scratch / "history.csv", requests, "berth")
    print_table("Training", ("History rows", "CPU time", "Memory"),
                [("1,000,000", f"{cpu_s:.0f} s", f"{peak_mib:.0f} MiB")])


def replays(berth: Path, seeds: int, flags: Sequence[str]) -> dict[str, list[Json]]:
    """Each policy's run for each seed."""
    by_policy: dict[str, list[Json]] = {}
    for seed in range(1, seeds + 1):
        for run in run_json([berth, "upgrade", "replay", "--json", "--seed", seed, *flags])["runs"]:
            by_policy.setdefault(run["policy"], []).append(run)
    return by_policy


def mean_row(label: str, runs: Sequence[Json]) -> list[str]:
    def mean(key: str) -> float:
        return statistics.fmean(run[key] for run in runs)

    finished = all(run["windows_needed"] is not None for run in runs)
    return [label, percent(mean("window_use")), f"{mean('scheduled'):,.0f}", f"{mean('completed'):,.0f}",
            percent(mean("cancelled_share")), f"{mean('repairs'):.1f}", percent(mean("coverage")),
            f"{mean('windows_needed'):.0f}" if finished else "-", f"{mean('migrations'):,.0f}"]


def policies(berth: Path, seeds: int) -> None:
    runs = replays(berth, seeds, [])
    print_table(f"Synthetic fleets, mean of {seeds} seeds", HEADINGS,
                (mean_row(f"`{name}`", own) for name, own in runs.items()))
    print_table("`berth` by seed", ("Seed", "Over `worst-case`", "Over `acela`", "Cancelled"),
                ((seed, percent(own["completed"] / worst["completed"] - 1),
                  percent(own["completed"] / acela["completed"] - 1), percent(own["cancelled_share"]))
                 for seed, (own, worst, acela)
                 in enumerate(zip(runs["berth"], runs["worst-case"], runs["acela"]), 1)))


def variants(berth: Path, seeds: int, title: str, flag_sets: Sequence[str]) -> None:
    print_table(f"{title}, synthetic, seeds 1 to {seeds}", HEADINGS,
                (mean_row(f"`{' '.join([name, *flags.split()[1:]])}`", runs) for flags in flag_sets
                 for name, runs in replays(berth, seeds, ["--policy", *flags.split()]).items()))


def main() -> None:
    sections = ("lcg", "million", "policies", "ablations", "tuned", "replan")
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=sections, action="append", help="measure only this")
    args = parser.parse_args()
    wanted = args.only or sections
    with tempfile.TemporaryDirectory() as scratch:
        if "lcg" in wanted:
            lcg(args.berth, Path(scratch))
        if "million" in wanted:
            million(args.berth, Path(scratch))
    if "policies" in wanted:
        policies(args.berth, 5)
    if "ablations" in wanted:
        variants(args.berth, 3, "Ablations",
                 ["berth", *(f"berth --without {part}" for part in (*PARTS, IN_ORDER))])
    if "tuned" in wanted:
        variants(args.berth, 3, "Other settings",
                 ["berth,acela --slo 80%", "mean,squared-loss --margin 25%"])
    if "replan" in wanted:
        variants(args.berth, 1, "Scheduling again", ["berth,acela,worst-case --replan"])


if __name__ == "__main__":
    main()
