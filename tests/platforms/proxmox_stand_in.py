"""One node's API, over TLS, in front of a make-believe cluster. It offers only what Berth calls."""
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from proxmox_cluster import GIB, NO_CEPH, SECRET, TOKEN_ID, Cluster, Guest, Task
from proxmox_schema import Json, official_schema
from stand_in import Reply, Request, StandIn, json_reply

Row = dict[str, Any]


class Refusal(Exception):
    def __init__(self, message: str, status: int = 500) -> None:
        super().__init__(message)
        self.status = status


class Proxmox(StandIn):
    def __init__(self, cluster: Cluster, node: str = "pve1") -> None:
        super().__init__(tls=True)
        self.cluster = cluster
        self.node = node
        self.given: dict[str, str] = {}  # The parameters of the request in hand.
        guest = r"/nodes/([^/]+)/(qemu|lxc)/(\d+)"
        self._routes: dict[str, Callable[..., Json]] = {
            "GET /version": lambda: {"version": f"{cluster.major}.1.1", "release": f"{cluster.major}.1",
                                     "repoid": "0123abcd"},
            "GET /access/permissions": lambda: cluster.permissions,
            "GET /access/acl": lambda: cluster.acl,
            "GET /cluster/status": self.status,
            "GET /cluster/resources": self.resources,
            "GET /cluster/options": lambda: cluster.options,
            "GET /cluster/replication": lambda: cluster.replication,
            "GET /cluster/config/nodes": lambda: [{"node": name, "quorum_votes": str(node.votes)}
                                                  for name, node in cluster.nodes.items()],
            "GET /cluster/ha/status/current": self.ha_status,
            "GET /cluster/ha/rules": lambda: self.since_nine(cluster.rules),
            "GET /cluster/ha/groups": self.ha_groups,
            "GET /cluster/ceph/metadata": lambda: self.with_ceph(self.node, self.ceph_metadata()),
            "GET /cluster/ceph/status":
                lambda: self.with_ceph(self.node, {"health": {"status": cluster.ceph_health}}),
            "GET /nodes/([^/]+)/ceph/mon": lambda name: self.with_ceph(name, []),
            "GET /nodes/([^/]+)/status": self.node_status,
            "GET /nodes/([^/]+)/network": lambda name: [{"iface": bridge, "type": "bridge", "active": 1}
                                                        for bridge in cluster.nodes[name].bridges],
            "GET /nodes/([^/]+)/time":
                lambda _: {"time": cluster.now(), "localtime": cluster.now(), "timezone": "UTC"},
            "GET /nodes/([^/]+)/rrddata": self.node_history,
            "GET /nodes/([^/]+)/tasks": self.task_list,
            "GET /nodes/[^/]+/tasks/([^/]+)/status": self.task_status,
            "GET /nodes/[^/]+/tasks/([^/]+)/log": self.task_log,
            "DELETE /nodes/[^/]+/tasks/([^/]+)": self.stop_task,
            f"GET {guest}/config": lambda *where: {"digest": "0" * 40} | self.guest_at(*where).config,
            f"GET {guest}/status/current": self.guest_status,
            f"GET {guest}/rrddata": self.guest_history,
            f"GET {guest}/migrate": self.precheck,
            f"POST {guest}/migrate": self.migrate,
            f"POST {guest}/status/(shutdown|start)": self.switch,
        }

    def calls(self, method: str, ending: str = "") -> list[Request]:
        with self.lock:
            return [call for call in self.requests if call.method == method and call.path.endswith(ending)]

    def stop(self) -> None:
        """Also fails the test if any request broke the schema, even one that was answered with a fault."""
        super().stop()
        schema = official_schema()
        for request in self.requests if schema else []:
            assert schema and request.path.startswith("/api2/json/")
            faults = schema.request_faults(request.method, request.path.removeprefix("/api2/json"),
                                           request.query | request.form())
            assert not faults, faults

    def handle(self, request: Request) -> Reply:
        if request.headers.get("authorization") != f"PVEAPIToken={TOKEN_ID}={SECRET}":
            return Reply(401, reason="invalid token value!")
        path = request.path.removeprefix("/api2/json")
        self.given = request.query | request.form()
        try:
            data = self.route(request.method, path)
        except Refusal as refusal:
            body = {"data": None} | ({"message": f"{refusal}\n"} if self.cluster.major >= 9 else {})
            return json_reply(body, refusal.status, str(refusal))
        if schema := official_schema():
            faults = schema.reply_faults(request.method, path, data)
            assert not faults, faults
        return json_reply({"data": data})

    def route(self, method: str, path: str) -> Json:
        # Only history is kept on every node. Other requests are passed on.
        if path.startswith("/nodes/") and not path.endswith("/rrddata"):
            node = self.cluster.nodes[path.split("/")[2]]
            if not (node.online and node.answers):
                raise Refusal("No route to host", 595)
        for pattern, answer in self._routes.items():
            if match := re.fullmatch(pattern, f"{method} {path}"):
                return answer(*map(unquote, match.groups()))
        raise AssertionError(f"unexpected: {method} {path}")

    def since_nine(self, data: Json) -> Json:
        if self.cluster.major < 9:
            # How an older Proxmox answers for a route that it lacks.
            raise Refusal("Method not implemented", 501)
        return data

    def with_ceph(self, name: str, data: Json) -> Json:
        if not self.cluster.nodes[name].ceph:
            raise Refusal(NO_CEPH)
        return data

    def quorate(self) -> int:
        return int(self.node not in self.cluster.cut_off)

    def status(self) -> list[Row]:
        nodes = self.cluster.nodes
        cluster: Row = {"id": "cluster", "type": "cluster", "name": "lab", "nodes": len(nodes),
                        "quorate": self.quorate()}
        return [cluster] + [{"id": f"node/{name}", "type": "node", "name": name, "online": int(node.online),
                             "local": int(name == self.node)} for name, node in nodes.items()]

    def resources(self) -> list[Row]:
        rows: list[Row] = []
        for name, node in self.cluster.nodes.items():
            figures = {"maxcpu": 32, "maxmem": 128 * GIB, "mem": 40 * GIB} if node.online else {}
            rows.append({"id": f"node/{name}", "type": "node", "node": name,
                         "status": "online" if node.online else "offline"} | figures)
            rows += [{"id": f"storage/{name}/{storage}", "type": "storage", "node": name, "storage": storage,
                      "plugintype": kind, "shared": int(kind in ("nfs", "rbd")), "maxdisk": 1000 * GIB,
                      "disk": (1000 - node.free_gib) * GIB,
                      "status": "available" if node.online else "unknown"}
                     for storage, kind in node.storage.items()]
        return rows + [self.guest_row(vmid, guest) for vmid, guest in self.cluster.guests.items()]

    def guest_row(self, vmid: int, guest: Guest) -> Row:
        row: Row = {"id": f"{guest.kind}/{vmid}", "type": guest.kind, "vmid": vmid, "node": guest.node,
                    "status": "unknown"}
        if self.cluster.nodes[guest.node].online:
            row |= {"status": guest.status, "name": f"guest{vmid}", "maxcpu": 4, "maxmem": 8 * GIB,
                    "template": 0, "cpu": 0.25, "mem": 3 * GIB, "uptime": 5000}
            row |= {"memhost": 6 * GIB} if self.cluster.major >= 9 and guest.kind == "qemu" else {}
        return row | ({"lock": guest.lock} if guest.lock else {}) | guest.listed

    def ha_status(self) -> list[Row]:
        self.cluster.advance()  # Berth asks this once in each look and each poll.
        rows: list[Row] = [
            {"id": "quorum", "type": "quorum", "node": self.node, "status": "OK", "quorate": self.quorate()},
            {"id": "master", "type": "master", "node": "pve1", "status": "pve1 (active)",
             "timestamp": self.cluster.now() + self.cluster.ha_lead}]
        rows += [{"id": f"lrm:{name}", "type": "lrm", "node": name,
                  "status": f"{name} ({'maintenance mode' if node.maintenance else 'active'}, today)"}
                 for name, node in self.cluster.nodes.items()]
        for vmid, guest in self.cluster.guests.items():
            sid = f"{'vm' if guest.kind == 'qemu' else 'ct'}:{vmid}"
            if guest.ha:
                rows.append({"id": f"service:{sid}", "type": "service", "sid": sid, "status": sid} | guest.ha)
        return rows

    def ha_groups(self) -> list[Row]:
        if self.cluster.major >= 9:
            raise Refusal("cannot index groups: ha groups have been migrated to rules")
        return self.cluster.groups

    def ceph_metadata(self) -> Row:
        about: Row = dict.fromkeys(
            ["addr", "addrs", "ceph_release", "ceph_version", "ceph_version_short", "name"], "")
        about |= {"mem_swap_kb": 0, "mem_total_kb": 0}
        nodes = self.cluster.nodes.items()
        daemons: Row = {
            kind: {f"{name}@{name}": about | {"hostname": name} for name, node in nodes if node.ceph == kind}
            for kind in ("mon", "mgr", "mds")}
        return daemons | {"node": {}, "osd": [{"id": 0, "hostname": f"{name}.example.com"}
                                              for name, node in nodes if node.ceph == "osd"]}

    def node_status(self, name: str) -> Row:
        model = self.cluster.nodes[name].cpu_model
        return {"boot-info": {"mode": "efi"}, "cpu": 0.1, "loadavg": ["1", "1", "1"], "pveversion": "pve",
                "cpuinfo": {"cores": 16, "cpus": 32, "sockets": 1, "model": model},
                "current-kernel": dict.fromkeys(["machine", "release", "sysname", "version"], ""),
                "memory": {"total": 128 * GIB, "used": 40 * GIB, "free": 80 * GIB, "available": 88 * GIB},
                "rootfs": dict.fromkeys(["avail", "free", "total", "used"], GIB)}

    def minutes(self) -> list[int]:
        latest = self.cluster.now() // 60 * 60
        return list(range(latest - 3540, latest + 1, 60))

    def reported_rows(self, name: str) -> int:
        """Of the hour's 60. The last is always empty."""
        node = self.cluster.nodes[name]
        return 59 if node.online and node.reports else 50

    def node_history(self, name: str) -> list[Row]:
        figures = {"maxcpu": 32, "memtotal": 128 * GIB, "memused": 40 * GIB}
        figures |= {"arcsize": 16 * GIB} if self.cluster.major >= 9 else {}
        filled = self.reported_rows(name)
        return [{"time": time} | (figures if at < filled else {}) for at, time in enumerate(self.minutes())]

    def guest_history(self, name: str, _kind: str, vmid: str) -> list[Row]:
        guest = self.cluster.guests[int(vmid)]
        if guest.history == []:
            raise Refusal("RRD error: opening the file failed")
        figures: Row = {"maxcpu": 4, "maxmem": 8 * GIB}
        if guest.status == "running":
            figures |= {"cpu": 0.25, "mem": 3 * GIB}
            figures |= {"memhost": 6 * GIB} if self.cluster.major >= 9 else {}
        times = self.minutes()
        rows: list[Row] = guest.history or [figures] * self.reported_rows(name) + [{}] * 60
        return [{"time": time} | row for time, row in zip(times[-len(rows):], rows)]

    def guest_at(self, name: str, kind: str, vmid: str) -> Guest:
        guest = self.cluster.guests.get(int(vmid))
        if guest is None or (guest.node, guest.kind) != (name, kind):
            raise Refusal(f"Configuration file 'nodes/{name}/{kind}/{vmid}.conf' does not exist")
        return guest

    def guest_status(self, name: str, kind: str, vmid: str) -> Row:
        guest = self.guest_at(name, kind, vmid)
        row: Row = {"vmid": int(vmid), "status": "stopped" if guest.status == "stopped" else "running",
                    "cpus": 4, "maxmem": 8 * GIB, "ha": {"managed": int(guest.ha is not None)}}
        row |= {"qmpstatus": guest.status} if kind == "qemu" else {}
        return row | ({"lock": guest.lock} if guest.lock else {})

    def migratable_guest(self, name: str, kind: str, vmid: str) -> Guest:
        permissions = self.cluster.permissions
        if "VM.Migrate" not in permissions.get(f"/vms/{vmid}", permissions["/vms"]):
            raise Refusal(f"Permission check failed (/vms/{vmid}, VM.Migrate)", 403)
        if not self.quorate():
            raise Refusal("cluster not ready - no quorum?")
        guest = self.guest_at(name, kind, vmid)
        if guest.lock:
            raise Refusal(f"VM is locked ({guest.lock})")
        return guest

    def precheck(self, name: str, kind: str, vmid: str) -> Json:
        guest = self.migratable_guest(name, kind, vmid)
        row: Row = {"running": int(guest.status == "running")}
        if kind == "lxc":
            return self.since_nine(row)
        others: Row = {other: {} for other in self.cluster.nodes if other != name}
        return row | {"has-dbus-vmstate": 1, "local_disks": [], "local_resources": [], "mapped-resources": [],
                      "mapped-resource-info": {}, "not_allowed_nodes": others} | guest.precheck

    def migrate(self, name: str, kind: str, vmid: str) -> str:
        guest = self.migratable_guest(name, kind, vmid)
        if guest.status == "running" and self.given.get("online" if kind == "qemu" else "restart") != "1":
            raise Refusal("can't migrate running guest without --online")
        return self.cluster.migrate(int(vmid), self.given["target"]).upid

    def switch(self, name: str, kind: str, vmid: str, verb: str) -> str:
        self.guest_at(name, kind, vmid)
        return self.cluster.switch(int(vmid), verb).upid

    def task(self, upid: str) -> Task:
        return next(task for task in self.cluster.tasks if task.upid == upid)

    def task_row(self, task: Task) -> Row:
        user, _, token = task.user.partition("!")
        row: Row = {"upid": task.upid, "node": task.node, "type": task.kind, "id": str(task.vmid), "pid": 1,
                    "pstart": 1, "starttime": task.started, "user": user}
        return row | ({"tokenid": token} if token else {})

    def task_list(self, name: str) -> list[Row]:
        rows = []
        for task in reversed(self.cluster.tasks):
            if task.node != name or str(task.vmid) != self.given["vmid"]:
                continue
            row = self.task_row(task)
            if task.outcome:
                rows.append(row | {"status": task.outcome, "endtime": task.started})
            elif self.given.get("source") == "all":
                row.pop("tokenid", None)  # Until a task is archived, its user is the token's whole id.
                rows.append(row | {"status": "RUNNING", "user": task.user})
        return rows

    def task_status(self, upid: str) -> Row:
        task = self.task(upid)
        return self.task_row(task) | ({"status": "stopped", "exitstatus": task.outcome} if task.outcome
                                      else {"status": "running"})

    def task_log(self, upid: str) -> list[Row]:
        log = self.task(upid).log or ["no content"]
        lines = [{"n": number, "t": line} for number, line in enumerate(log, 1)]
        return lines[int(self.given["start"]):][:int(self.given["limit"])]

    def stop_task(self, upid: str) -> None:
        if self.task(upid).user != TOKEN_ID:
            raise Refusal("Permission check failed (Sys.Modify)", 403)
        self.task(upid).interrupted = True
