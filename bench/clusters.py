"""Seeded, synthetic cluster snapshots for the planner's benchmark."""
import random
from dataclasses import dataclass

from common import Json

# Cpus and GiB, with how common each is.
VM_SIZES = {(1, 2): 10, (2, 4): 22, (2, 8): 22, (4, 8): 14, (4, 16): 16, (8, 32): 10, (16, 64): 5,
            (32, 128): 1}
SMALL_VM_SIZES = {size: weight for size, weight in VM_SIZES.items() if size[0] <= 8}
HOST_SIZES = {(48, 256): 3, (64, 384): 4, (96, 512): 2, (128, 1024): 1}
CPU_OVERCOMMIT = 4
RESERVED_GIB = 8
HOSTS_PER_RACK = 20
FULLNESS = 0.7
BROKEN_RULES = 0.03
HOT_HOSTS = 0.02


def draw(rng: random.Random, weights: dict[tuple[int, int], int], count: int) -> list[tuple[int, int]]:
    return rng.choices(list(weights), list(weights.values()), k=count)


def draw_vms(rng: random.Random, sizes: dict[tuple[int, int], int], count: int) -> list[Json]:
    return [{"id": f"vm{number}", "host": None, "cpus": cpus, "memory_gib": gib,
             "cpu_used": round(cpus * rng.betavariate(1.5, 4), 2)}
            for number, (cpus, gib) in enumerate(draw(rng, sizes, count))]


def room_gib(host: Json) -> int:
    return int(host["memory_gib"] - host.get("reserved_memory_gib", 0))


@dataclass
class Tenancy:
    host: Json
    vms: list[Json]
    free_cpus: int
    free_gib: int


def scatter(rng: random.Random, hosts: list[Json], vms: list[Json]) -> list[Tenancy]:
    """Give each VM a host with room. Some hosts draw three times as many as others of their size."""
    tenancies = [Tenancy(host, [], host["cpus"] * CPU_OVERCOMMIT, room_gib(host)) for host in hosts]
    tickets = [tenancy for tenancy in tenancies
               for _ in range(round(tenancy.free_gib / 16 * rng.uniform(1, 3)))]
    # The largest go first, so that each finds room.
    for vm in sorted(vms, key=lambda vm: -int(vm["memory_gib"])):
        home = rng.choice(tickets)
        while home.free_gib < vm["memory_gib"] or home.free_cpus < vm["cpus"]:
            home = rng.choice(tickets)
        vm["host"] = home.host["id"]
        home.vms.append(vm)
        home.free_cpus -= vm["cpus"]
        home.free_gib -= vm["memory_gib"]
    return tenancies


def uneven_cluster(host_count: int, vm_count: int, seed: int) -> Json:
    """Equal hosts, 60% full on average, and no rules: a job that any balancer can do."""
    rng = random.Random(seed)
    vms = draw_vms(rng, SMALL_VM_SIZES, vm_count)
    gib = round(sum(vm["memory_gib"] for vm in vms) / host_count / 0.6)
    cpus = round(sum(vm["cpu_used"] for vm in vms) / host_count / 0.4)
    hosts = [{"id": f"host{number}", "cpus": cpus, "memory_gib": gib, "cpu_overcommit": CPU_OVERCOMMIT}
             for number in range(host_count)]
    scatter(rng, hosts, vms)
    return {"version": 1, "cluster": f"uneven-{host_count}", "hosts": hosts, "vms": vms}


def draw_hosts(rng: random.Random, count: int, total_gib: float) -> list[Json]:
    """Each rack holds one model. Memory is scaled so that the hosts have `total_gib` for VMs."""
    models = draw(rng, HOST_SIZES, count // HOSTS_PER_RACK + 1)
    scale = total_gib / sum(models[number // HOSTS_PER_RACK][1] for number in range(count))
    hosts = []
    for number in range(count):
        rack = number // HOSTS_PER_RACK
        cpus, gib = models[rack]
        tags = [f"storage:pool{rack % 4}", "cpu:avx2"] + (["cpu:avx512"] if cpus >= 96 else [])
        hosts.append({"id": f"host{number}", "cpus": cpus, "memory_gib": round(gib * scale) + RESERVED_GIB,
                      "reserved_memory_gib": RESERVED_GIB, "cpu_overcommit": CPU_OVERCOMMIT,
                      "rack": f"rack{rack}", "tags": tags})
    return hosts


def add_quirks(rng: random.Random, tenancy: Tenancy) -> None:
    """Required tags, stopped and unmovable VMs, and now and then enough load to make the host hot."""
    for vm in tenancy.vms:
        if rng.random() < 0.3:
            vm["requires"] = [rng.choice(tenancy.host["tags"])]
        if rng.random() < 0.01:
            vm["migratable"] = False
        if rng.random() < 0.02:
            vm["state"] = "stopped"
            del vm["cpu_used"]
    running = [vm for vm in tenancy.vms if "cpu_used" in vm]
    used = sum(vm["cpu_used"] for vm in running)
    share = rng.uniform(0.88, 0.99) if rng.random() < HOT_HOSTS else min(used / tenancy.host["cpus"], 0.8)
    for vm in running if used else []:
        vm["cpu_used"] = round(min(vm["cpu_used"] * share * tenancy.host["cpus"] / used, vm["cpus"]), 2)


def draw_rule(rng: random.Random, racks: list[list[Tenancy]], taken: set[str]) -> Json:
    """A rule over VMs that are in no other, so that none contradicts another."""
    def members(homes: list[Tenancy]) -> list[str]:
        ids = []
        for home in homes:
            free = [vm["id"] for vm in home.vms if vm["id"] not in taken]
            ids += rng.sample(free, min(len(free), 1))
            taken.update(ids)
        return ids

    broken = rng.random() < BROKEN_RULES
    rack = rng.choice(racks)
    homes = rng.sample(rack, rng.randint(2, 5))
    kind = rng.random()
    if kind < 0.5:
        return {"type": "apart", "vms": members(homes + homes[:1] if broken else homes), "soft": kind < 0.1}
    if kind < 0.7:
        homes = [rng.choice(other) for other in rng.sample(racks, 3)]
        return {"type": "apart", "level": "rack", "vms": members(homes + homes[:1] if broken else homes)}
    if kind < 0.85:
        return {"type": "together", "vms": members(homes[:2] if broken else homes[:1] * 2)}
    allowed = [home.host["id"] for home in rack if not (broken and home is homes[0])]
    return {"type": "on_hosts", "vms": members(homes), "hosts": allowed}


def large_cluster(rack_count: int, vm_count: int, seed: int) -> Json:
    """Mixed hosts in racks, 70% full and uneven, with tags, hot hosts, and a rule for every 20 VMs."""
    rng = random.Random(seed)
    vms = draw_vms(rng, VM_SIZES, vm_count)
    hosts = draw_hosts(rng, rack_count * HOSTS_PER_RACK, sum(vm["memory_gib"] for vm in vms) / FULLNESS)
    tenancies = scatter(rng, hosts, vms)
    for tenancy in tenancies:
        add_quirks(rng, tenancy)
    racks = [tenancies[first:first + HOSTS_PER_RACK] for first in range(0, len(hosts), HOSTS_PER_RACK)]
    taken: set[str] = set()
    rules = [draw_rule(rng, racks, taken) for _ in range(vm_count // 20)]
    return {"version": 1, "cluster": f"large-{len(hosts)}", "hosts": hosts, "vms": vms, "rules": rules}
