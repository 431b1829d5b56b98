#!/usr/bin/python3
"""Measure the time and peak memory of `berth import azure` on a table the size of Azure's 2019 one.

The table is made up, with the published layout and id lengths. It needs about 1 GB in TMPDIR.
Exits 1 if the import needs 1 GiB or more.
"""
import base64
import gzip
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import measure, parser_for, print_table

STEP_S = 300
LAST_STEP = 8638
SUBSCRIPTIONS = 6_700
VMS_PER_DEPLOYMENT = 80
SIZES = ["2,2", "2,4", "2,8", "4,8", "4,32", "8,32", "8,64", "24,64", ">24,>64"]
LIMIT_MIB = 1024


def hashed_id(rng: random.Random, length: int) -> str:
    return base64.b64encode(rng.randbytes(length * 3 // 4)).decode()


def vm_rows(count: int) -> Iterator[str]:
    rng = random.Random(1)
    subscriptions = [hashed_id(rng, 64) for _ in range(SUBSCRIPTIONS)]
    deployments = count // VMS_PER_DEPLOYMENT + 1
    owners = [f"{rng.choice(subscriptions)},{hashed_id(rng, 88)}" for _ in range(deployments)]
    for _ in range(count):
        created = 0 if rng.random() < 0.05 else rng.randrange(LAST_STEP)
        deleted = min(created + int(rng.lognormvariate(2, 2.5)), LAST_STEP)
        load = rng.uniform(0, 100)
        yield (f"{hashed_id(rng, 64)},{rng.choice(owners)},{created * STEP_S},{deleted * STEP_S},"
               f"{load:.6f},{load / 4:.6f},{load / 2:.6f},Unknown,{rng.choice(SIZES)}\n")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=2_700_000, help="VMs in the table")
    args = parser.parse_args()
    if not args.berth.is_file():
        parser.error(f"{args.berth} does not exist; run make first")

    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "vmtable.csv.gz")
        print(f"Writing {args.rows:,} rows", file=sys.stderr)
        with gzip.open(table, "wt", compresslevel=1) as file:
            file.writelines(vm_rows(args.rows))
        cost = measure([args.berth, "import", "azure", table, Path(folder, "trace")])
        figures = [f"{args.rows:,}", f"{table.stat().st_size / 1e6:.0f} MB", f"{cost.seconds:.1f} s",
                   f"{cost.peak_mib:.0f} MiB"]
    print_table("Importing an Azure table", ["Rows", "Gzipped", "Time", "Peak memory"], [figures])
    return 0 if cost.peak_mib < LIMIT_MIB else 1


if __name__ == "__main__":
    sys.exit(main())
