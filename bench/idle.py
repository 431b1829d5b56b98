#!/usr/bin/python3
"""Measures what `berth serve` uses, at its defaults and in real time, to watch ten stand-in Proxmox nodes."""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import ROOT, parser_for, percent, print_table

sys.path += [str(ROOT / "tests" / "support"), str(ROOT / "tests" / "platforms")]
from proxmox_cluster import SECRET, TOKEN_ID, Cluster  # noqa: E402
from proxmox_stand_in import Proxmox  # noqa: E402

HOSTS, VMS = 10, 100
SETTLING_S = 30


def cpu_seconds(pid: int) -> float:
    """User and system time, of all its threads and of the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def configure(folder: Path, server: Proxmox) -> Path:
    (folder / "token").touch(0o600)
    (folder / "token").write_text(SECRET)
    config = folder / "berth.toml"
    config.write_text('cluster = "lab"\nstate = "berth.db"\n[defaults]\ncpu_overcommit = 4\n'
                      f'[proxmox]\nurl = "{server.url}"\ntoken_id = "{TOKEN_ID}"\ntoken_file = "token"\n'
                      f'ca_file = "{server.ca_file}"\n')
    return config


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--minutes", type=int, default=5, help="how long to measure")
    args = parser.parse_args()
    cluster = Cluster(HOSTS)
    for index in range(VMS):
        cluster.add(100 + index, f"pve{index % HOSTS + 1}")
    with tempfile.TemporaryDirectory() as scratch, Proxmox(cluster) as server:
        config = configure(Path(scratch), server)
        command = [args.berth, "serve", "--config", config, "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as service:
            try:
                time.sleep(SETTLING_S)
                cpu_before, asked_before = cpu_seconds(service.pid), len(server.requests)
                time.sleep(60 * args.minutes)
                share = (cpu_seconds(service.pid) - cpu_before) / (60 * args.minutes)
                asked = (len(server.requests) - asked_before) / args.minutes
                if service.poll() is not None or asked < 1:
                    raise SystemExit("berth serve did not keep watching the cluster")
                peak = peak_mib(service.pid)
            finally:
                service.terminate()
    print_table(f"Watching {HOSTS} hosts and {VMS} VMs for {args.minutes} minutes",
                ["", "Measured", "Target"],
                [["Peak memory", f"{peak:.0f} MiB", "100 MiB"],
                 ["Share of one core", percent(share, 2), "1%"],
                 ["Requests to the platform", f"{asked:.0f} a minute", "-"]])


if __name__ == "__main__":
    main()
