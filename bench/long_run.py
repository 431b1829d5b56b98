#!/usr/bin/python3
"""Runs the service's loops for 90 simulated days with everything on auto: memory, records and outcome."""
import json
import subprocess
import tempfile
from pathlib import Path

from common import Json, parser_for, percent, print_table

HOSTS, DAYS, SEED = 24, 90, 1
SHORT_KEEP, USUAL_KEEP = 14, 400
SHOWN_DAYS = [1, 15, 30, 45, 60, 75, 90]


def run(program: Path, keep_days: int, mode: str) -> list[Json]:
    """The figures at the end of each day. All but the sizes count from the start."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [program, Path(scratch, "berth.db"), HOSTS, DAYS, keep_days, SEED, mode]
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{program} failed: {done.stderr[-1000:]}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def sizes(name: str, days: list[Json], key: str) -> list[str]:
    return [name, *(f"{days[day - 1][key]:.1f}" for day in SHOWN_DAYS)]


def outcome(name: str, end: Json) -> list[str]:
    return [name, f"{end['host_hours'] / DAYS / 24:.1f}", f"{end['kwh']:,.0f}", f"{end['moves'] / DAYS:.1f}",
            f"{end['switched_off'] / DAYS:.1f}", f"{end['broken_rule_hours']:,.1f}",
            f"{end['hot_host_hours']:,.1f}", percent(end["turned_away"] / end["requests"], 2)]


def main() -> None:
    program = parser_for(__doc__).parse_args().berth.with_name("long_run")
    if not program.exists():
        raise SystemExit(f"{program} is missing: cmake --build {program.parent} --target long_run")
    short, usual = run(program, SHORT_KEEP, "served"), run(program, USUAL_KEEP, "served")
    print_table(f"{HOSTS} simulated hosts, in MiB at the end of each day",
                ["Day", *map(str, SHOWN_DAYS)],
                [sizes(f"{what}, keeping {keep} days", days, key)
                 for keep, days in [(SHORT_KEEP, short), (USUAL_KEEP, usual)]
                 for what, key in [("Memory", "resident_mib"), ("Records", "records_mib")]])
    print_table(f"What happened in {DAYS} simulated days",
                ["", "Hosts on", "kWh", "Moves a day", "Switch-offs a day", "Hours of broken rules",
                 "Hot host-hours", "Requests turned away"],
                [outcome("Left alone", run(program, USUAL_KEEP, "alone")[-1]), outcome("`auto`", usual[-1])])
    print(f"\nOne run took {usual[-1]['cpu_s']:.0f} s of CPU time.")


if __name__ == "__main__":
    main()
