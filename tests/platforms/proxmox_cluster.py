"""The state of a make-believe Proxmox cluster, and how its migrations unfold."""
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

GIB = 1 << 30
AUDIT = ["Sys.Audit", "VM.Audit", "Datastore.Audit", "SDN.Audit", "Pool.Audit"]
TOKEN_ID = "berth@pve!test"
SECRET = "5ec2e7aa-0000-4000-8000-0123456789ab"
NO_CEPH = "binary not installed: /usr/bin/ceph-mon"


@dataclass
class Node:
    online: bool = True
    answers: bool = True
    reports: bool = True
    maintenance: bool = False
    cpu_model: str = "AMD EPYC 7313 16-Core Processor"
    bridges: list[str] = field(default_factory=lambda: ["vmbr0"])
    storage: dict[str, str] = field(default_factory=lambda: {"nas": "nfs", "local": "dir", "lvm": "lvmthin"})
    free_gib: int = 500
    votes: int = 1
    ceph: str = ""  # The kind of daemon that it carries.


@dataclass
class Guest:
    node: str
    kind: str = "qemu"
    status: str = "running"
    config: dict[str, Any] = field(default_factory=dict)
    listed: dict[str, Any] = field(default_factory=dict)  # More of its row in the index.
    precheck: dict[str, Any] = field(default_factory=dict)
    lock: str = ""
    ha: dict[str, Any] | None = None
    history: list[dict[str, float]] | None = None
    # How its next migration goes: "arrives", "fails", "crashes", "stays locked", "stalls", "stalls in
    # handover", and for HA also "is blocked", "is dropped" or "fails back".
    fate: str = "arrives"


@dataclass
class Task:
    upid: str
    node: str
    kind: str
    vmid: int
    user: str
    started: int
    log: list[str] = field(default_factory=list)
    outcome: str = ""
    interrupted: bool = False


class Cluster:
    """Moves advance a step at each `advance`, so that no test depends on the speed of the machine."""

    def __init__(self, nodes: int = 3) -> None:
        self.nodes = {f"pve{number}": Node() for number in range(1, nodes + 1)}
        self.guests: dict[int, Guest] = {}
        self.major = 9
        self.cut_off: set[str] = set()  # The nodes that see no quorum.
        self.permissions = {path: dict.fromkeys(AUDIT, 1)
                            for path in ("/", "/vms", "/nodes", "/storage", "/sdn")}
        self.acl: list[dict[str, Any]] = []
        self.options: dict[str, Any] = {}
        self.rules: list[dict[str, Any]] = []
        self.groups: list[dict[str, Any]] = []
        self.replication: list[dict[str, Any]] = []
        self.ceph_health = "HEALTH_OK"
        self.clock_offset = 0
        self.ha_lead = 0  # How far the HA manager's rounds have got beyond the clock.
        self.tasks: list[Task] = []
        self._moves: list[Iterator[None]] = []

    def now(self) -> int:
        return int(time.time()) + self.clock_offset

    def allow_migration(self) -> None:
        self.permissions["/vms"]["VM.Migrate"] = 1

    def add(self, vmid: int, node: str = "pve1", kind: str = "qemu", ha: bool = False,
            **config: Any) -> Guest:
        usual = ({"scsi0": f"nas:{vmid}/vm-{vmid}-disk-0.qcow2,size=32G", "ide2": "none,media=cdrom",
                  "net0": "virtio=BC:24:11:00:00:01,bridge=vmbr0", "scsihw": "virtio-scsi-single"}
                 if kind == "qemu" else
                 {"rootfs": f"nas:{vmid}/vm-{vmid}-disk-0.raw,size=8G", "net0": "name=eth0,bridge=vmbr0"})
        self.guests[vmid] = Guest(node, kind, config=usual | config)
        if ha:
            self.guests[vmid].ha = {"crm_state": "started", "request_state": "started", "node": node}
        return self.guests[vmid]

    def advance(self) -> None:
        self._moves = [move for move in self._moves if next(move, "over") is None]

    def migrate(self, vmid: int, target: str) -> Task:
        guest = self.guests[vmid]
        if guest.ha is None:
            task = self._begin("qmigrate" if guest.kind == "qemu" else "vzmigrate", vmid, TOKEN_ID)
            self._moves.append(self._transfer(task, target))
            next(self._moves[-1])
            return task
        task = self._begin("hamigrate", vmid, TOKEN_ID)
        task.log.append(f"Requesting HA migration for VM {vmid} to node {target}")
        if guest.fate == "is blocked":
            task.log += [f"cannot migrate resource 'vm:{vmid}' to node '{target}':", "",
                         "- resource 'vm:8' is in the way", "- so is 'vm:9'", "TASK ERROR: command failed"]
            task.outcome = f"command 'ha-manager migrate vm:{vmid} {target}' failed: exit code 2"
        else:
            task.outcome = "OK"
            self._moves.append(self._manage(vmid, target))
        return task

    def switch(self, vmid: int, verb: str) -> Task:
        """A shutdown or a start. A guest whose fate is "stalls" does not react."""
        guest = self.guests[vmid]
        kind = ("qm" if guest.kind == "qemu" else "vz") + verb
        state = "started" if verb == "start" else "stopped"
        task = self._begin("ha" + verb.replace("shutdown", "stop") if guest.ha else kind, vmid, TOKEN_ID)
        if guest.ha:
            task.outcome, guest.ha["request_state"] = "OK", state

        def unfold() -> Iterator[None]:
            if guest.ha and state == "stopped":
                guest.ha["crm_state"] = "request_stop"
            yield
            while guest.fate == "stalls":
                yield
            guest.status, task.outcome = state.replace("started", "running"), "OK"
            if guest.ha:
                guest.ha["crm_state"] = state
        self._moves.append(unfold())
        return task

    def _begin(self, kind: str, vmid: int, user: str) -> Task:
        node, now = self.guests[vmid].node, self.now()
        upid = f"UPID:{node}:{len(self.tasks) + 1:08X}:00000001:{now:08X}:{kind}:{vmid}:{user}:"
        self.tasks.append(Task(upid, node, kind, vmid, user, now))
        return self.tasks[-1]

    def _transfer(self, task: Task, target: str) -> Iterator[None]:
        guest = self.guests[task.vmid]
        guest.lock = "migrate"
        if guest.status == "running":
            task.log.append(f"starting VM {task.vmid} on remote node '{target}'" if guest.kind == "qemu"
                            else f"shutdown CT {task.vmid}")
        task.log.append("migration active, transferred 512.0 MiB of 2.0 GiB VM-state, 110.0 MiB/s")
        if guest.fate == "stalls in handover":
            task.log.append("migration status: completed")
        yield
        while guest.fate.startswith("stalls") and not task.interrupted:
            yield
        if task.interrupted or guest.fate == "fails":
            task.log.append("ERROR: online migrate failure - " +
                            ("interrupted by signal" if task.interrupted else "unable to write to socket"))
            guest.lock, task.outcome = "", "migration problems"
            return
        guest.node = target
        yield  # The index shows it on the target before the task has ended.
        if guest.fate == "stays locked":
            task.log.append("ERROR: failed to clear migrate lock")
            task.outcome = "migration problems"
            return
        guest.lock, task.outcome = "", "OK"
        if guest.fate == "crashes":
            guest.status = "stopped"

    def _manage(self, vmid: int, target: str) -> Iterator[None]:
        yield  # The manager has not yet read the request.
        if self.guests[vmid].fate == "is dropped":
            self.ha_lead = 600
            return
        party = {vmid}
        for rule in self.rules:
            members = {int(sid[3:]) for sid in rule["resources"].split(",")}
            if rule.get("affinity") == "positive" and vmid in members:
                party |= members
        moved_states = ["started"] if self.guests[vmid].status == "running" else ["started", "stopped"]
        services = {member: service for member in sorted(party, key=lambda other: other != vmid)
                    if (service := self.guests[member].ha) and service["crm_state"] in moved_states
                    and service["node"] != target}
        for service in services.values():
            service["crm_state"] = "migrate"
        for member, service in services.items():
            guest = self.guests[member]
            yield from self._transfer(self._begin("qmigrate", member, "root@pam"), target)
            if guest.fate == "fails back":
                guest.node = service["node"]
            service.update(crm_state=service["request_state"], node=guest.node)
