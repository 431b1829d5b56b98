#!/usr/bin/python3
"""Time whole replays of azure-2017, reading and training included."""
from common import measure, parser_for, print_table, shared_folder

TARGETS = {"best-fit": "1 s", "best-fit --search scan": "-", "dvla": "30 s, 1 GiB"}


def main() -> None:
    berth = parser_for(__doc__).parse_args().berth
    if shared := shared_folder():
        rows = []
        for run, target in TARGETS.items():
            trace = shared / "data" / "azure-2017"
            cost = measure([berth, "simulate", trace, "--policy", *run.split()], repeats=5)
            rows.append([f"`{run}`", f"{cost.seconds:.2f} s", f"{cost.peak_mib:.0f} MiB", target])
        print_table("Replaying azure-2017: the median of five runs",
                    ["Policy", "Time", "Peak memory", "Target"], rows)


if __name__ == "__main__":
    main()
