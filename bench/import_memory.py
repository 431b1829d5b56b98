#!/usr/bin/python3
"""Measure the time and peak memory of `berth import azure` on a table the size of Azure's 2019 one.

The table is made up, with the published layout and id lengths. It needs about 1 GB in TMPDIR.
Exits 1 if the import needs 1 GiB or more.
"""
import argparse
import base64
import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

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
    owners = [f"{rng.choice(subscriptions)},{hashed_id(rng, 88)}" for _ in range(count // VMS_PER_DEPLOYMENT + 1)]
    for _ in range(count):
        created = 0 if rng.random() < 0.05 else rng.randrange(LAST_STEP)
        deleted = min(created + int(rng.lognormvariate(2, 2.5)), LAST_STEP)
        load = rng.uniform(0, 100)
        yield (f"{hashed_id(rng, 64)},{rng.choice(owners)},{created * STEP_S},{deleted * STEP_S},"
               f"{load:.6f},{load / 4:.6f},{load / 2:.6f},Unknown,{rng.choice(SIZES)}\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--berth", default="build/berth", help="the program to measure (default: %(default)s)")
    parser.add_argument("--rows", type=int, default=2_700_000, help="VMs in the table (default: %(default)s)")
    args = parser.parse_args()
    if not Path(args.berth).is_file():
        parser.error(f"{args.berth} does not exist; run make first")

    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "vmtable.csv.gz")
        print(f"Writing {args.rows:,} rows", file=sys.stderr)
        with gzip.open(table, "wt", compresslevel=1) as file:
            file.writelines(vm_rows(args.rows))
        began = time.monotonic()
        output = subprocess.check_output([args.berth, "import", "azure", str(table), f"{folder}/trace", "--json"])
        wall_s = time.monotonic() - began
        table_mb = table.stat().st_size / 1e6

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_mib = usage.ru_maxrss / 1024
    print(f"{json.loads(output)['vms']:,} VMs from {table_mb:.0f} MB of gzip in {wall_s:.1f} s "
          f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), with a peak of {peak_mib:.0f} MiB resident")
    return 0 if peak_mib < LIMIT_MIB else 1


if __name__ == "__main__":
    sys.exit(main())
