#!/usr/bin/python3
"""Time the forecasters, set the sparse Gaussian process beside the exact one, and backtest real series."""
import math
import random
import statistics
import tempfile
from pathlib import Path

from common import Json, parser_for, percent, print_table, run_json, shared_folder

MODELS = ["persistence", "seasonal-naive", "gp", "sparse-gp", "auto", "starix"]
GAUSSIAN = ["gp", "sparse-gp"]
Scores = dict[str, dict[str, Json]]  # By series, then model.


def write_synthetic(path: Path) -> Path:
    """A daily wave with drifting and white noise, every 5 minutes."""
    draw = random.Random(1)
    drift, lines = 0.0, ["time,load"]
    for row in range(6100):
        drift = 0.9 * drift + draw.gauss(0, 1)
        lines.append(f"{300 * row},{50 + 20 * math.sin(math.tau * row / 288) + drift + draw.gauss(0, 1):.2f}")
    path.write_text("\n".join(lines) + "\n")
    return path


def name_of(series: Path) -> str:
    return series.name.split(".")[0]


def time_models(timer: Path, series: Path) -> None:
    print_table("Processor time on 2,016 synthetic rows; a forecast is 12 steps at two quantiles",
                ["Model", "First fit", "Refit a day later", "Forecast"],
                ([f"`{model}`", f"{1e3 * cost['first_fit_s']:.0f} ms", f"{1e3 * cost['refit_s']:.0f} ms",
                  f"{1e6 * cost['predict_s']:.0f} µs"]
                 for model, cost in run_json([timer, "models", series]).items()))


def solver_row(timer: Path, series: Path) -> list[str]:
    found = run_json([timer, "solvers", series])
    exact, sparse = found["exact"], found["sparse"]
    return [f"`{name_of(series)}`", f"{1e3 * exact['seconds']:,.0f} ms", f"{1e3 * sparse['seconds']:.1f} ms",
            f"{exact['seconds'] / sparse['seconds']:.0f}",
            f"{sparse['mean_error'] / exact['mean_error']:.3f}"]


def backtests(berth: Path, every_series: list[Path], *flags: str) -> Scores:
    scores: Scores = {}
    for series in every_series:
        found = run_json([berth, "forecast", series, "--json", "--backtest", "1y", *flags])
        scores[name_of(series)] = {entry["model"]: entry for entry in found["backtest"]}
    return scores


def print_losses(scores: Scores) -> None:
    shares = {name: [models[model]["pinball_loss"] / models["persistence"]["pinball_loss"]
                     for model in MODELS]
              for name, models in scores.items()}
    rows = [[f"`{name}`", *(f"{share:.2f}" for share in row)] for name, row in shares.items()]
    means = [f"{statistics.geometric_mean(column):.2f}" for column in zip(*shares.values())]
    print_table("Pinball loss up to an hour ahead, as a multiple of persistence's",
                ["Series", *(f"`{model}`" for model in MODELS)], [*rows, ["Geometric mean", *means]])


def print_coverage(scores: Scores, uncalibrated: Scores) -> None:
    def cell(name: str, model: str) -> str:
        before = f" ({percent(uncalibrated[name][model]['band_held'])})" if model in GAUSSIAN else ""
        return percent(scores[name][model]["band_held"]) + before

    print_table("How often the 95% band held (in brackets: uncalibrated)",
                ["Series", *(f"`{model}`" for model in MODELS)],
                ([f"`{name}`", *(cell(name, model) for model in MODELS)] for name in scores))


def main() -> None:
    berth = parser_for(__doc__).parse_args().berth
    timer = berth.with_name("forecast_speed")
    if not timer.exists():
        raise SystemExit(f"{timer} is missing: cmake --build {berth.parent} --target forecast_speed")
    shared = shared_folder()
    real = sorted((shared / "data" / "services").glob("*.csv*")) if shared else []
    if shared and not real:
        print(f"Skipped: {shared / 'data' / 'services'} has no series.")
    with tempfile.TemporaryDirectory() as scratch:
        synthetic = write_synthetic(Path(scratch) / "synthetic.csv")
        time_models(timer, synthetic)
        print_table("One likelihood and one 12-step forecast on 4,000 points, with the same kernel",
                    ["Series", "Exact", "Sparse", "Times faster", "Sparse error / exact"],
                    (solver_row(timer, series) for series in [synthetic, *real]))
    if real:
        scores = backtests(berth, real, "--model", "starix")
        print_losses(scores)
        print_coverage(scores, backtests(berth, real, "--uncalibrated"))


if __name__ == "__main__":
    main()
