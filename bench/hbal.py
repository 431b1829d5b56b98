"""Runs Ganeti's balancer, hbal, on a snapshot of equal hosts."""
import re
from pathlib import Path

from common import Json

GROUP = "00000000-0000-0000-0000-000000000001"
# hbal also evens out allocated cpus, disks and spindles, which the benchmark does not judge.
# Plenty of each makes those terms vanish from its score.
PLENTY = 1_000_000


def cluster_text(snapshot: Json) -> str:
    """The text format of htools(1). Storage is shared, so that every move is a migration."""
    nodes = []
    for number, host in enumerate(snapshot["hosts"]):
        total_mib = host["memory_gib"] * 1024
        free_mib = total_mib - 1024 * sum(vm["memory_gib"] for vm in snapshot["vms"]
                                          if vm["host"] == host["id"])
        role = "M" if number == 0 else "N"
        nodes.append(f"{host['id']}|{total_mib}|0|{free_mib}|{PLENTY}|{PLENTY}|{PLENTY}|{role}|{GROUP}|"
                     f"{PLENTY}||N|{PLENTY}|0|1.0")
    instances = [f"{vm['id']}|{vm['memory_gib'] * 1024}|0|{vm['cpus']}|running|Y|{vm['host']}||rbd||0|-"
                 for vm in snapshot["vms"]]
    any_size = f"128,1,0,1,1,1|0,0,0,0,0,0;{PLENTY},{PLENTY},{PLENTY},16,8,12|rbd|4.0|32.0"
    policies = [f"|{any_size}", f"default|{any_size}"]
    sections: list[list[str]] = [[f"default|{GROUP}|preferred||"], nodes, instances, [], policies]
    return "\n".join("".join(line + "\n" for line in section) for section in sections)


def load_text(snapshot: Json) -> str:
    """Each VM's CPU use, as a share of a host, which hbal then weighs the same as free memory."""
    cpus = snapshot["hosts"][0]["cpus"]
    return "".join(f"{vm['id']} {vm['cpu_used'] / cpus:.6f} 0 0 0\n" for vm in snapshot["vms"])


def hbal_command(snapshot: Json, folder: Path) -> list[object]:
    """Writes hbal's input files into `folder`."""
    cluster, load = folder / "cluster.txt", folder / "load.txt"
    cluster.write_text(cluster_text(snapshot))
    load.write_text(load_text(snapshot))
    return ["hbal", f"--text-data={cluster}", f"--dynu-file={load}", "--no-disk-moves",
            "--static-kvm-node-memory=0"]


def hbal_moves(output: str) -> list[tuple[str, str]]:
    """Each step's VM and target."""
    return re.findall(r"^ *\d+\. (\S+) +\S+ +=> (\S+)", output, re.MULTILINE)
