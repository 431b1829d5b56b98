"""What the benchmarks share: finding and running Berth, and printing Markdown tables."""
import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Json = dict[str, Any]


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--berth", type=Path, default=ROOT / "build" / "berth", help="the program to measure")
    return parser


def shared_folder() -> Path | None:
    """The folder with the public traces, or None after saying that the caller is skipped."""
    if "BERTH_SHARED" not in os.environ:
        print("Skipped: BERTH_SHARED does not name the folder with the public traces.")
        return None
    return Path(os.environ["BERTH_SHARED"])


def run_json(command: Sequence[object]) -> Json:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed: {done.stderr.strip()}")
    document: Json = json.loads(done.stdout)
    return document


def audited_run(berth: Path, shared: Path, trace: str, flags: Sequence[str]) -> Json:
    """One replay of a public trace, once the auditor has checked its log and agreed with its metrics."""
    folder = shared / "data" / trace
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "events.csv"
        result: Json = run_json([berth, "simulate", folder, "--json", "--events", log, *flags])["runs"][0]
        audited = run_json([sys.executable, shared / "audit.py", "replay", folder, log])
    for metric, value in audited.items():
        if not math.isclose(result[metric], value, rel_tol=0.001):
            raise SystemExit(f"{trace}, {flags}: {metric} is {result[metric]}, but the auditor finds {value}")
    return result


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def measure(command: Sequence[object], repeats: int = 1, output: Path = Path(os.devnull),
            statuses: Sequence[int] = (0,)) -> Cost:
    """The median wall time and the highest resident memory of a command that ends in one of `statuses`."""
    seconds, peak_kib = [], 0
    for _ in range(repeats):
        with output.open("wb") as file:
            began = time.perf_counter()
            child = subprocess.Popen([str(word) for word in command], stdout=file, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            seconds.append(time.perf_counter() - began)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in statuses:
            raise SystemExit(f"{' '.join(map(str, command))} exited with {child.returncode}")
        peak_kib = max(peak_kib, usage.ru_maxrss)
    return Cost(statistics.median(seconds), peak_kib / 1024)


def percent(share: float | None, decimals: int = 1) -> str:
    return "-" if share is None else f"{100 * share:.{decimals}f}%"


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    print("| " + " | ".join(headings) + " |")
    print("|---|" + "---:|" * (len(headings) - 1))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
