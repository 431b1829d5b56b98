#!/usr/bin/python3
"""Replay the public traces under every policy, and have the independent auditor check each log."""
from common import Json, audited_run, parser_for, percent, print_table, shared_folder

# Each with class edges short enough for its span.
TRACES = {"azure-2017": "10m,1h,6h,1d,3d", "alibaba-2025": "1h,6h,1d,7d,14d"}
RUNS = ["best-fit", "first-fit", "spread", "random", "la-binary", "nilas", "lava", "dvla",
        "dvla --class-edges {edges}", "best-fit --move-budget 2%", "nilas --predictions oracle",
        "dvla --predictions oracle", "berth --move-budget 0", "berth --move-budget 2%"]


def cells(result: Json) -> list[str]:
    rejected = f" ({result['rejected']:,} rejected)" if result["rejected"] else ""
    return [percent(result["packing_density"], 2) + rejected, f"{result['migrations']:,}"]


def main() -> None:
    berth = parser_for(__doc__).parse_args().berth
    if shared := shared_folder():
        print_table("Packing density on the public traces (simulated; the auditor agrees to 0.1%)",
                    ["Policy", *(heading for trace in TRACES for heading in (f"`{trace}`", "Migrations"))],
                    ([f"`{run.format(edges='...')}`",
                      *(cell for trace, edges in TRACES.items() for cell in cells(
                          audited_run(berth, shared, trace, ["--policy", *run.format(edges=edges).split()])))]
                     for run in RUNS))


if __name__ == "__main__":
    main()
